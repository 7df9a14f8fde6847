//! The guards of a kernel's signature.

use std::collections::BTreeSet;

use super::Guard;
use crate::device::script::Script;
use crate::interface::ReachedKernel;
use crate::typed::types::{Node, TaggedId};

impl Guard<'_> {
    /// Spells a kernel's parameters, and gives the types that they reach directly.
    fn parameters(&mut self, kernel: &ReachedKernel) -> (Vec<String>, BTreeSet<TaggedId>) {
        let list = &kernel.parameters;
        let spelled = list
            .iter()
            .filter_map(|&ty| self.speller.parameter(ty))
            .collect();
        let within = list.iter().filter_map(|&ty| self.types.innermost(ty));
        (
            spelled,
            within.filter(|id| self.prepared.contains_key(id)).collect(),
        )
    }

    /// Confirms the widths that the host assumes of what the parameters point to.
    fn widths(&mut self, kernel: &ReachedKernel, phrase: &str) {
        let types = self.types;
        for &parameter in &kernel.parameters {
            let Some(mut ty) = types.element(parameter) else {
                continue;
            };
            while let Node::Array(element, _) = types.node(ty) {
                ty = element;
            }
            if matches!(
                types.node(ty),
                Node::Bool | Node::Sized(_) | Node::Pointer(_) | Node::Atomic(..)
            ) && let (Some(name), Some(layout)) = (self.speller.parameter(ty), types.layout(ty))
            {
                let phrase = format!("the size of `{name}` in {phrase}");
                self.assert_size(types.holds_address(ty), &name, layout.size, &phrase);
            }
        }
    }

    pub(super) fn kernel(&mut self, index: usize, kernel: &ReachedKernel) {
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
    pub(super) fn body(&mut self, index: usize, kernel: &ReachedKernel) -> Script {
        let name = self.text.text(kernel.name);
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
        while let Some(&id) = within.iter().find(|&&id| self.types.tagged[id].local) {
            within.remove(&id);
            if let Some((checks, inner, _)) = self.prepared.remove(&id) {
                self.lines.append(&checks);
                within.extend(inner);
            }
        }
        self.require(&within, true);
        let checks = std::mem::take(&mut self.lines);
        let words = self.speller.keywords.clone();
        for word in words.iter().filter(|word| !word.starts_with("__")) {
            self.plain(format!("#pragma push_macro(\"{word}\")\n#undef {word}"));
        }
        self.lines.append(&checks);
        for word in words.iter().filter(|word| !word.starts_with("__")) {
            self.plain(format!("#pragma pop_macro(\"{word}\")"));
        }
        self.plain(format!("#define __clkernel_guarded_{index}"));
        std::mem::take(&mut self.lines)
    }
}
