//! The guards of structs, unions and enums.

use std::collections::BTreeSet;

use super::Guard;
use crate::Scalar;
use crate::lex::token::TokenId;
use crate::typed::types::{CType, Contents, Length, Member, Node, Owner, TaggedId};

/// The struct or union whose fields are being guarded.
#[derive(Clone, Copy)]
struct Record<'a> {
    /// How C can name it.
    handle: &'a str,
    shown: &'a str,
    holds_address: bool,
}

impl Guard<'_> {
    pub(super) fn export(&mut self, name: TokenId, ty: CType) {
        let within = self.types.innermost(ty);
        let within = within
            .into_iter()
            .filter(|id| self.prepared.contains_key(id))
            .collect();
        let needs = self.take_needs(&within);
        // Nothing stands in for a type that the device lacks: no kernel there can use it.
        let markers = needs
            .markers
            .union(&self.markers_of([self.text.token(name).origin]))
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

    /// Writes a type's checks, to be placed once it is known which devices need them.
    pub(super) fn prepare_type(&mut self, id: TaggedId) {
        let tagged = &self.types.tagged[id];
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
                    &(same(&integer) + &signed),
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
            Contents::Members(members) => {
                let record = Record {
                    handle: &handle,
                    shown: &shown,
                    holds_address: tagged.holds_address,
                };
                self.fields(record, members, 0, &mut within);
            }
            Contents::Undefined => {}
        }
        let phrase = format!("the size of {shown}");
        self.assert_size(tagged.holds_address, &handle, layout.size, &phrase);
        let needs = self.take_needs(&within);
        self.prepared
            .insert(id, (std::mem::take(&mut self.lines), within, needs));
    }

    /// How a phrase refers to a type.
    fn shown(&self, id: TaggedId) -> String {
        let (tagged, pp) = (&self.types.tagged[id], self.text);
        match (
            tagged
                .typedefs
                .first()
                .map(|typedef| typedef.0)
                .or(tagged.tag),
            tagged.owner,
        ) {
            (Some(name), _) => format!("{} `{}`", tagged.keyword.c_name(), pp.text(name)),
            (
                _,
                Some(Owner::Typedef(name, _) | Owner::Member(_, name, _) | Owner::Object(name, _)),
            ) => {
                format!("the {} of `{}`", tagged.keyword.c_name(), pp.text(name))
            }
            _ => format!("an unnamed {}", tagged.keyword.c_name()),
        }
    }

    fn fields(
        &mut self,
        record: Record,
        members: &[Member],
        base: u64,
        within: &mut BTreeSet<TaggedId>,
    ) {
        let (types, Record { handle, shown, .. }) = (self.types, record);
        for member in members {
            let offset = base + member.offset;
            let Some(name) = member.name else {
                if let Some(id) = types.innermost(member.ty)
                    && let Contents::Members(inner) = &types.tagged[id].contents
                {
                    self.fields(record, inner, offset, within);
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
            };
            let mut subscripts = String::new();
            while let Node::Array(element, length) = types.node(ty) {
                terms.extend(size(&field, ty).filter(|_| !matches!(length, Length::Open)));
                (field, ty) = (field + "[0]", element);
                subscripts += "[0]";
            }
            terms.extend(size(&field, ty));
            if let Node::Tagged(id) = types.node(ty) {
                within.insert(id);
            }
            if matches!(types.node(ty), Node::Pointer(_)) {
                terms.push(format!("__builtin_classify_type({field}) == 5"));
            } else if let Some(expected) = self.speller.declare(ty.unqualified(), String::new()) {
                terms.push(format!(
                    "__builtin_types_compatible_p(__typeof__({field}), {expected})"
                ));
            }
            // Older clangs warn of `&&` between constants.
            self.assert_layout(
                record.holds_address,
                &format!("({})", terms.join(") & (")),
                &format!("the type of field `{name}` of {shown}"),
            );
            // Unlike an expression, this takes a subscript only after an array.
            let placed = format!("__builtin_offsetof({handle}, {name}{subscripts}) == {offset}");
            let phrase = format!("the offset of field `{name}` of {shown}");
            self.assert_layout(record.holds_address, &placed, &phrase);
        }
    }

    /// Comes after every type that holds this one.
    pub(super) fn place_type(&mut self, id: TaggedId) {
        let Some((checks, within, _)) = self.prepared.remove(&id) else {
            return;
        };
        if self.always.contains(&id) {
            self.require(&within, false);
            self.lines.append(&checks);
        } else if self.sometimes.contains(&id) {
            self.plain(format!("#ifdef __clkernel_needs_{id}"));
            self.require(&within, true);
            self.lines.append(&checks);
            self.plain("#endif");
        }
    }
}
