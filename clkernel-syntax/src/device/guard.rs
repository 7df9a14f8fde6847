//! Guards: C that compiles only if the device sees the interface that the host was given.
//!
//! They stand after the user's text. A kernel is declared again if the device can name its types,
//! which does no harm if the device has dropped it. Otherwise its name is declared as a type, which
//! fails only if the device has the kernel after all.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::RUN_TIME_DEFINES;
use super::marker::Marker;
use super::spelling::{FP16, FP64, Speller};
use crate::check::{Reached, ReachedKernel};
use crate::ctype::{CType, Contents, Length, Member, Node, Owner, TaggedId};
use crate::parse::Parser;
use crate::sources::OriginId;
use crate::symbol::Symbol;
use crate::token::Token;
use crate::{Constant, Number, Scalar};

#[derive(Debug, Default)]
pub struct GuardText {
    /// Saves what the driver makes of each word that the guards use.
    pub prologue: String,
    /// For each reached kernel, the guards at the start of its body.
    pub bodies: Vec<Vec<Line>>,
    pub epilogue: Vec<Line>,
}

#[derive(Debug)]
pub struct Line {
    pub text: String,
    /// What it protects, unless it only serves other lines.
    pub phrase: Option<String>,
}

/// What the guards of a type, and of all within it, take for granted.
#[derive(Clone, Default)]
struct Needs {
    features: BTreeSet<&'static str>,
    markers: BTreeSet<Marker>,
}

struct Guard<'p, 'a> {
    parser: &'p Parser<'a>,
    speller: Speller<'p, 'a>,
    lines: Vec<Line>,
    count: usize,
    markers: HashSet<Marker>,
    /// For each type: its checks, the types directly within it, and its needs.
    types: HashMap<TaggedId, (Vec<Line>, BTreeSet<TaggedId>, Needs)>,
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
    parser: &Parser,
    reached: &Reached,
    undefined: &HashSet<Symbol>,
) -> (GuardText, HashSet<Marker>) {
    let mut guard = Guard {
        parser,
        speller: Speller::new(parser),
        lines: Vec::new(),
        count: 0,
        markers: HashSet::new(),
        types: HashMap::new(),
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
        guard.constant(*token, constant);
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
        text.prologue = guard.restore_words(undefined);
    }
    text.epilogue = guard.lines;
    text.epilogue.extend(checks);
    (text, guard.markers)
}

impl Guard<'_, '_> {
    fn plain(&mut self, text: impl Into<String>) {
        self.lines.push(Line {
            text: text.into(),
            phrase: None,
        });
    }

    fn guard(&mut self, text: String, phrase: &str) {
        self.lines.push(Line {
            text,
            phrase: Some(phrase.to_owned()),
        });
    }

    fn assert(&mut self, condition: &str, phrase: &str) {
        self.count += 1;
        self.speller.keyword("typedef char sizeof");
        self.guard(
            format!(
                "typedef char __clkernel_{}[{condition} ? 1 : -1];",
                self.count
            ),
            phrase,
        );
    }

    /// Undoes the user's macros, such as `#define double float`, for the words that guards use.
    /// A driver's own stay, since some rename functions, and with them fields, by macro.
    fn restore_words(&mut self, undefined: &HashSet<Symbol>) -> String {
        let undefined: HashSet<_> = undefined
            .iter()
            .map(|name| self.parser.pp.symbols.text(*name))
            .collect();
        let (mut prologue, mut text) = (String::new(), String::new());
        for word in self.speller.keywords.union(&self.speller.names) {
            if undefined.contains(word.as_str()) && !self.speller.keywords.contains(word) {
                text += &format!("#undef {word}\n");
            } else {
                prologue += &format!("#pragma push_macro(\"{word}\")\n");
                text += &format!("#pragma pop_macro(\"{word}\")\n");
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
            .filter_map(|origin| Marker::of(&self.parser.pp, origin))
            .collect()
    }

    /// What has been spelled since the last call needs, together with the types in `within`.
    fn take_needs(&mut self, within: &BTreeSet<TaggedId>) -> Needs {
        let origins = std::mem::take(&mut self.speller.origins);
        let mut needs = Needs {
            features: std::mem::take(&mut self.speller.features),
            markers: self.markers_of(origins),
        };
        for (_, _, inner) in within.iter().filter_map(|id| self.types.get(id)) {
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

    /// Spells a kernel's parameters, and gives the types that they reach directly.
    fn parameters(&mut self, kernel: &ReachedKernel) -> (Vec<String>, BTreeSet<TaggedId>) {
        let list = &kernel.parameters.list;
        let spelled = list
            .iter()
            .filter_map(|parameter| self.speller.parameter(parameter.ty))
            .collect();
        let within = list
            .iter()
            .filter_map(|parameter| self.parser.types.innermost(parameter.ty));
        (
            spelled,
            within
                .map(|(id, _)| id)
                .filter(|id| self.types.contains_key(id))
                .collect(),
        )
    }

    /// Confirms the widths that the host assumes of what the parameters point to.
    fn widths(&mut self, kernel: &ReachedKernel, phrase: &str) {
        let types = &self.parser.types;
        for parameter in &kernel.parameters.list {
            let Some(mut ty) = types.element(parameter.ty) else {
                continue;
            };
            while let Node::Array(element, _) = types.node(ty) {
                ty = *element;
            }
            if matches!(
                types.node(ty),
                Node::DeviceSized(..) | Node::Pointer(_) | Node::Atomic(_)
            ) && let (Some(name), Ok(layout)) = (self.speller.parameter(ty), types.layout(ty))
            {
                self.assert(
                    &format!("sizeof({name}) == {}", layout.size),
                    &format!("the size of `{name}` in {phrase}"),
                );
            }
        }
    }

    fn kernel(&mut self, index: usize, kernel: &ReachedKernel) {
        let name = self.speller.name(kernel.name);
        let phrase = format!("the signature of kernel `{name}`");
        let absent = format!("{} {name};", self.speller.keyword("typedef int"));
        if kernel.body.is_some() {
            self.plain(format!("#ifndef __clkernel_guarded_{index}"));
            self.guard(absent, &phrase);
            return self.plain("#endif");
        }
        let (parameters, within) = self.parameters(kernel);
        let needs = self.take_needs(&within);
        // A macro may give the kernel another name on a device without its types.
        let condition = self.condition(&kernel.origins, &needs, kernel.by_macro);
        if let Some(condition) = &condition {
            self.plain(format!("#if {condition}"));
        }
        let head = self.speller.keyword("__kernel void");
        let list = if parameters.is_empty() {
            "void".to_owned()
        } else {
            parameters.join(", ")
        };
        self.guard(format!("{head} {name}({list});"), &phrase);
        self.widths(kernel, &phrase);
        self.take_needs(&BTreeSet::new());
        self.require(&within, condition.is_some());
        if condition.is_some() {
            self.plain("#else");
            self.guard(absent, &phrase);
            self.plain("#endif");
        }
    }

    /// The guards of a kernel whose parameter list declares a type, which only its body can name.
    fn body(&mut self, index: usize, kernel: &ReachedKernel) -> Vec<Line> {
        let name = self.parser.pp.text(kernel.name);
        let phrase = format!("the signature of kernel `{name}`");
        let (parameters, mut within) = self.parameters(kernel);
        // No statement may start with `__kernel`.
        let head = self.speller.keyword("void __kernel");
        self.guard(
            format!("{head} {name}({});", parameters.join(", ")),
            &phrase,
        );
        self.widths(kernel, &phrase);
        self.take_needs(&BTreeSet::new());
        while let Some(&id) = within
            .iter()
            .find(|&&id| self.parser.types.tagged[id].local)
        {
            within.remove(&id);
            if let Some((checks, inner, _)) = self.types.remove(&id) {
                self.lines.extend(checks);
                within.extend(inner);
            }
        }
        self.require(&within, true);
        let checks = std::mem::take(&mut self.lines);
        let words = self.speller.keywords.clone();
        for word in words.iter().filter(|word| !word.starts_with("__")) {
            self.plain(format!("#pragma push_macro(\"{word}\")\n#undef {word}"));
        }
        self.lines.extend(checks);
        for word in words.iter().filter(|word| !word.starts_with("__")) {
            self.plain(format!("#pragma pop_macro(\"{word}\")"));
        }
        self.plain(format!("#define __clkernel_guarded_{index}"));
        std::mem::take(&mut self.lines)
    }

    fn export(&mut self, name: Token, ty: CType) {
        let within = self.parser.types.innermost(ty).map(|(id, _)| id);
        let within = within
            .into_iter()
            .filter(|id| self.types.contains_key(id))
            .collect();
        let needs = self.take_needs(&within);
        // Nothing stands in for a type that the device lacks: no kernel there can use it.
        let markers = needs
            .markers
            .union(&self.markers_of([name.origin]))
            .copied()
            .collect();
        let terms = self.all_defined(&markers);
        if !terms.is_empty() {
            self.plain(format!("#if {}", terms.join(" && ")));
        }
        self.require(&within, !terms.is_empty());
        if !terms.is_empty() {
            self.plain("#endif");
        }
    }

    fn constant(&mut self, token: Token, constant: &Constant) {
        let name = &constant.name.text;
        let phrase = format!("the value of `{name}`");
        self.plain(format!("#ifndef {RUN_TIME_DEFINES}"));
        let marker = self.markers_of([token.origin]);
        let read = self.all_defined(&marker).pop();
        if let Some(read) = &read {
            self.plain(format!("#if {read} || defined({name})"));
        }
        let suffix = if constant.ty == Scalar::Double {
            ""
        } else {
            "f"
        };
        let holds = match constant.value {
            Number::Int(value @ 0..) => format!(
                "(({name}) == {value}ul) & ((({name}) > 0) == {})",
                u8::from(value > 0)
            ),
            Number::Int(value) => format!("(({name}) < 0) & (({name}) == -{}l - 1)", -(value + 1)),
            Number::Float(value) if value.is_nan() => format!("({name}) != ({name})"),
            Number::Float(value) if value.is_infinite() => {
                format!("({name}) == {:?}f / 0.0f", value.signum())
            }
            Number::Float(value) => format!("({name}) == {value:?}{suffix}"),
        };
        // An enumerator may be any expression that folds, which an array's size may not.
        self.count += 1;
        let folded = format!("__clkernel_{}", self.count);
        self.guard(
            format!("enum {{ {folded} = {holds} }}; typedef char {folded}_[{folded} ? 1 : -1];"),
            &phrase,
        );
        if read.is_some() {
            self.plain("#else");
            self.guard(format!("typedef struct {folded}_ {name};"), &phrase);
            self.plain("#endif");
        }
        self.plain("#endif");
    }

    /// Writes a type's checks, to be placed once it is known which devices need them.
    fn prepare_type(&mut self, id: TaggedId) {
        let tagged = &self.parser.types.tagged[id];
        let (false, Ok(layout)) = (
            matches!(tagged.owner, Some(Owner::Parent(_))),
            tagged.layout,
        ) else {
            return;
        };
        let Some(handle) = self.speller.handle(id) else {
            return;
        };
        let shown = self.shown(id);
        let mut within = BTreeSet::new();
        match &tagged.contents {
            Contents::Enumerators(scalar, members) => {
                let integer = self.speller.scalar(*scalar);
                let same = |other: &str| format!("__builtin_types_compatible_p({handle}, {other})");
                let signed = if *scalar == Scalar::Char {
                    format!(" | {}", same("signed char"))
                } else {
                    String::new()
                };
                self.assert(
                    &format!("({}{signed})", same(&integer)),
                    &format!("the integer type of {shown}"),
                );
                for member in members.iter() {
                    let (name, value) = (
                        self.speller.name(member.name),
                        member.value.unwrap_or_default(),
                    );
                    let value = if value < 0 {
                        format!("-{}l - 1", -(value + 1))
                    } else {
                        format!("{value}ul")
                    };
                    self.assert(
                        &format!("{name} == {value}"),
                        &format!("the value of `{name}` in {shown}"),
                    );
                }
            }
            Contents::Members(members) => self.fields(&handle, &shown, members, 0, &mut within),
            Contents::Undefined => {}
        }
        self.assert(
            &format!("sizeof({handle}) == {}", layout.size),
            &format!("the size of {shown}"),
        );
        let needs = self.take_needs(&within);
        self.types
            .insert(id, (std::mem::take(&mut self.lines), within, needs));
    }

    /// How a phrase refers to a type.
    fn shown(&self, id: TaggedId) -> String {
        let (tagged, pp) = (&self.parser.types.tagged[id], &self.parser.pp);
        match (
            tagged
                .typedefs
                .first()
                .map(|typedef| typedef.0)
                .or(tagged.tag),
            tagged.owner,
        ) {
            (Some(name), _) => format!("{} `{}`", tagged.keyword, pp.text(name)),
            (
                _,
                Some(
                    Owner::Typedef(name, _) | Owner::Member(_, name, _) | Owner::Parameter(name, _),
                ),
            ) => {
                format!("the {} of `{}`", tagged.keyword, pp.text(name))
            }
            _ => format!("an unnamed {}", tagged.keyword),
        }
    }

    fn fields(
        &mut self,
        handle: &str,
        shown: &str,
        members: &[Member],
        base: u64,
        within: &mut BTreeSet<TaggedId>,
    ) {
        let types = &self.parser.types;
        for member in members {
            let offset = base + member.offset;
            let Some(name) = member.name else {
                if let Some((id, _)) = types.innermost(member.ty)
                    && let Contents::Members(inner) = &types.tagged[id].contents
                {
                    self.fields(handle, shown, inner, offset, within);
                }
                continue;
            };
            let name = self.speller.name(name);
            let (mut field, mut ty, mut terms) =
                (format!("(({handle} *)0)->{name}"), member.ty, Vec::new());
            let size = |field: &str, ty| {
                types
                    .layout(ty)
                    .map(|layout| format!("sizeof({field}) == {}", layout.size))
                    .ok()
            };
            while let Node::Array(element, length) = *types.node(ty) {
                terms.extend(size(&field, ty).filter(|_| !matches!(length, Length::Open)));
                (field, ty) = (field + "[0]", element);
            }
            terms.extend(size(&field, ty));
            if let Node::Tagged(id) = types.node(ty) {
                within.insert(*id);
            }
            if matches!(types.node(ty), Node::Pointer(_)) {
                terms.push(format!("__builtin_classify_type({field}) == 5"));
            } else if let Some(expected) = self.speller.declare(ty.unqualified(), String::new()) {
                terms.push(format!(
                    "__builtin_types_compatible_p(__typeof__({field}), {expected})"
                ));
            }
            // Older clangs warn of `&&` between constants.
            self.assert(
                &format!("({})", terms.join(") & (")),
                &format!("the type of field `{name}` of {shown}"),
            );
            let placed = format!("__builtin_offsetof({handle}, {name}) == {offset}");
            self.assert(&placed, &format!("the offset of field `{name}` of {shown}"));
        }
    }

    /// Comes after every type that holds this one.
    fn place_type(&mut self, id: TaggedId) {
        let Some((checks, within, _)) = self.types.remove(&id) else {
            return;
        };
        if self.always.contains(&id) {
            self.require(&within, false);
            self.lines.extend(checks);
        } else if self.sometimes.contains(&id) {
            self.plain(format!("#ifdef __clkernel_needs_{id}"));
            self.require(&within, true);
            self.lines.extend(checks);
            self.plain("#endif");
        }
    }
}
