//! Guards: C that compiles only if the device sees the interface that the host was given.
//!
//! They stand after the user's text. A kernel is declared again if the device can name its types,
//! which does no harm if the device has dropped it. Otherwise its name is declared as a type, which
//! fails only if the device has the kernel after all.

mod constant;
mod kernel;
mod tagged;

use std::collections::{BTreeSet, HashMap, HashSet};

use super::marker::Marker;
use super::script::Script;
use crate::interface::Reached;
use crate::preprocess::Preprocessed;
use crate::source::OriginId;
use crate::spelling::{FP16, FP64, Speller};
use crate::typed::Types;
use crate::typed::types::TaggedId;

#[derive(Debug, Default)]
pub struct GuardText {
    /// Saves what the driver makes of each word that the guards use.
    pub prologue: String,
    /// For each reached kernel, the guards at the start of its body.
    pub bodies: Vec<Script>,
    pub epilogue: Script,
}

/// What the guards of a type, and of all within it, take for granted.
#[derive(Clone, Default)]
struct Needs {
    features: BTreeSet<&'static str>,
    markers: BTreeSet<Marker>,
}

struct Guard<'a> {
    text: &'a Preprocessed,
    types: &'a Types,
    speller: Speller<'a>,
    lines: Script,
    count: usize,
    markers: HashSet<Marker>,
    /// For each type: its checks, the types directly within it, and its needs.
    prepared: HashMap<TaggedId, (Script, BTreeSet<TaggedId>, Needs)>,
    /// The types that are checked on every device, and those checked on some.
    always: HashSet<TaggedId>,
    sometimes: HashSet<TaggedId>,
    features: BTreeSet<&'static str>,
}

pub fn enable(extension: &str) -> String {
    format!("#ifdef {extension}\n#pragma OPENCL EXTENSION {extension} : enable\n#endif\n")
}

/// Gives the guards, and the markers that they ask about.
pub fn write(
    text: &Preprocessed,
    types: &Types,
    reached: &Reached,
) -> (GuardText, HashSet<Marker>) {
    let mut guard = Guard {
        text,
        types,
        speller: Speller::new(text, types),
        lines: Script::default(),
        count: 0,
        markers: HashSet::new(),
        prepared: HashMap::new(),
        always: HashSet::new(),
        sometimes: HashSet::new(),
        features: BTreeSet::new(),
    };
    for &id in &reached.types {
        guard.prepare_type(id);
    }
    let mut text = GuardText::default();
    for (index, kernel) in reached.kernels.iter().enumerate() {
        text.bodies.push(
            kernel
                .body
                .map(|_| guard.body(index, kernel))
                .unwrap_or_default(),
        );
    }
    // Constants come first, while the user's macros still hold.
    for (token, constant) in &reached.constants {
        guard.contract_constant(*token, constant);
    }
    for exported in &reached.exported_constants {
        guard.exported_constant(exported);
    }
    let constants = std::mem::take(&mut guard.lines);
    for (index, kernel) in reached.kernels.iter().enumerate() {
        guard.kernel(index, kernel);
    }
    for &(name, ty) in &reached.exports {
        guard.export(name, ty);
    }
    for &id in reached.types.iter().rev() {
        guard.place_type(id);
    }
    let checks = std::mem::replace(&mut guard.lines, constants);
    if !checks.is_empty() {
        text.prologue = guard.restore_words();
    }
    text.epilogue = guard.lines;
    text.epilogue.append(&checks);
    (text, guard.markers)
}

impl Guard<'_> {
    fn plain(&mut self, line: impl AsRef<str>) {
        self.lines.plain(line.as_ref());
    }

    fn guard(&mut self, line: String, phrase: &str) {
        self.lines.guard(&line, phrase);
    }

    fn assert(&mut self, condition: &str, phrase: &str) {
        self.count += 1;
        self.speller.keyword("typedef char sizeof");
        self.guard(
            format!(
                "typedef char __clkernel_{}[({condition}) ? 1 : -1];",
                self.count
            ),
            phrase,
        );
    }

    /// Like `assert`, for a fact about a type that may hold an address. With 32 address bits, only
    /// the kernels that take such a type are refused, not the whole program.
    fn assert_layout(&mut self, holds_address: bool, condition: &str, phrase: &str) {
        if !holds_address {
            return self.assert(condition, phrase);
        }
        let size_t = self.speller.keyword("size_t");
        self.assert(&format!("(sizeof({size_t}) == 4) | ({condition})"), phrase);
    }

    /// A smaller type still fits in the local memory that the host sets aside for it.
    fn assert_size(&mut self, holds_address: bool, name: &str, size: u64, phrase: &str) {
        self.assert_layout(holds_address, &format!("sizeof({name}) == {size}"), phrase);
        if holds_address {
            self.assert(&format!("sizeof({name}) <= {size}"), phrase);
        }
    }

    /// Undoes the user's macros, such as `#define double float`, for the words that guards use.
    /// A driver's own stay, since some rename functions, and with them fields, by macro.
    fn restore_words(&mut self) -> String {
        let undefined = &self.text.untaken.undefined;
        let (mut prologue, mut text) = (String::new(), String::new());
        let keywords = &self.speller.keywords;
        let names = self
            .speller
            .names
            .iter()
            .map(|&name| (self.text.symbols.text(name), undefined.contains(&name)));
        let names = names.filter(|(name, _)| !keywords.contains(*name));
        for (word, undefined) in keywords
            .iter()
            .map(|word| (word.as_str(), false))
            .chain(names)
        {
            if undefined {
                text.extend(["#undef ", word, "\n"]);
            } else {
                prologue.extend(["#pragma push_macro(\"", word, "\")\n"]);
                text.extend(["#pragma pop_macro(\"", word, "\")\n"]);
            }
        }
        for (feature, extension) in [(FP64, "cl_khr_fp64"), (FP16, "cl_khr_fp16")] {
            text.extend(self.features.contains(feature).then(|| enable(extension)));
        }
        self.plain(text.trim_end());
        prologue
    }

    fn markers_of(&self, origins: impl IntoIterator<Item = OriginId>) -> BTreeSet<Marker> {
        origins
            .into_iter()
            .filter_map(|origin| Marker::of(self.text, origin))
            .collect()
    }

    /// What has been spelled since the last call needs, together with the types in `within`.
    fn take_needs(&mut self, within: &BTreeSet<TaggedId>) -> Needs {
        let origins = std::mem::take(&mut self.speller.origins);
        let mut needs = Needs {
            features: std::mem::take(&mut self.speller.features),
            markers: self.markers_of(origins),
        };
        for (_, _, inner) in within.iter().filter_map(|id| self.prepared.get(id)) {
            needs.features.extend(&inner.features);
            needs.markers.extend(&inner.markers);
        }
        self.features.extend(&needs.features);
        needs
    }

    fn all_defined(&mut self, markers: &BTreeSet<Marker>) -> Vec<String> {
        self.markers.extend(markers);
        markers
            .iter()
            .map(|marker| format!("defined({marker})"))
            .collect()
    }

    /// The condition under which something that stands at `origins` can be guarded, unless it
    /// always can: the device read that same text, or has all that the guards name.
    fn condition(&mut self, origins: &[OriginId], needs: &Needs, by_macro: bool) -> Option<String> {
        let own = self.markers_of(origins.iter().copied());
        if own.is_empty() && !by_macro {
            return None;
        }
        // NVIDIA takes `half` without announcing it, so text that the device read speaks for that.
        let (half, mut terms): (Vec<_>, Vec<_>) = needs
            .features
            .iter()
            .map(|&f| f.to_owned())
            .partition(|f| f == FP16);
        if !own.is_empty() {
            let otherwise = [half, self.all_defined(&needs.markers)].concat();
            if !otherwise.is_empty() {
                terms.push(format!(
                    "({} || {})",
                    self.all_defined(&own).join(" && "),
                    otherwise.join(" && ")
                ));
            }
        }
        (!terms.is_empty()).then(|| terms.join(" && "))
    }

    /// Has the types checked, on the devices that get here.
    fn require(&mut self, ids: &BTreeSet<TaggedId>, conditional: bool) {
        for &id in ids {
            if conditional {
                self.sometimes.insert(id);
                self.plain(format!("#define __clkernel_needs_{id}"));
            } else {
                self.always.insert(id);
            }
        }
    }
}
