//! Structs that hold a type parameter. Their padding differs from instance to instance.

use clkernel_syntax::{Analysis, DefinitionId, Type};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

use super::{Record, Slot};
use crate::expand::layout::Member;
use crate::expand::types::{bytes, numeric_type};
use crate::expand::{Context, LARGE, members};
use crate::generic::element;
use crate::names::{self, Scope};

impl Context<'_> {
    /// The instances that a generic definition tells apart.
    fn instances_of(&self, id: DefinitionId) -> Vec<(usize, &Analysis)> {
        let generics = &self.program.attributes.generics;
        let numbers = generics
            .instances(self.program.held.by_definition(id))
            .into_iter();
        numbers
            .map(|number| (number, &self.program.instances[number]))
            .collect()
    }

    fn alignment(&self, instance: &Analysis, member: &Member) -> u64 {
        match element(member.ty) {
            Type::Defined(id) if !instance.definition(*id).generic => self.shapes[id.0].align,
            ty => instance.layout(ty).align,
        }
    }

    /// The `repr(align)` that a generic struct needs, or why Rust cannot have the struct.
    pub(in crate::expand) fn generic_alignment(
        &self,
        id: DefinitionId,
    ) -> Result<Option<u64>, &'static str> {
        let mut alignments = Vec::new();
        for (_, instance) in self.instances_of(id) {
            let (layout, members) = (instance.definition(id).layout, members(instance, id));
            if members.iter().any(|member| member.union.is_some()) {
                return Err("is a union, or holds one without a name");
            }
            if layout.size > LARGE {
                return Err("is larger than 64 KiB");
            }
            let aligns = || {
                members
                    .iter()
                    .map(|member| self.alignment(instance, member))
            };
            let mut placed = members.iter().zip(aligns());
            if placed.any(|(member, align)| align > layout.align || member.offset % align != 0) {
                return Err("is packed");
            }
            alignments.push((aligns().fold(1, u64::max), layout.align));
        }

        let wanted = alignments.iter().filter(|(natural, own)| own > natural);
        let raised = wanted.map(|&(_, own)| own).max();
        if alignments
            .iter()
            .any(|&(natural, own)| natural.max(raised.unwrap_or(1)) != own)
        {
            return Err("asks for an alignment that depends on it");
        }
        Ok(raised)
    }
}

impl Record<'_> {
    /// Each field, and after it a gap unless no instance has one there.
    pub(super) fn generic_slots(&self, scope: &mut Scope) -> Vec<Slot<'_>> {
        let context = self.context;
        let mut gaps = vec![Vec::new(); context.program.instances.len()];
        for (number, instance) in context.instances_of(self.id) {
            let members = members(instance, self.id);
            let starts = members.iter().skip(1).map(|member| member.offset);
            let starts = starts.chain([instance.definition(self.id).layout.size]);
            let gap = |(member, next): (&Member, u64)| next - member.offset - member.size;
            gaps[number] = members.iter().zip(starts).map(gap).collect();
        }

        let mut slots = Vec::new();
        for (place, member) in self.members.iter().enumerate() {
            slots.push(Slot::Field(member));
            if gaps
                .iter()
                .any(|own| own.get(place).is_some_and(|&gap| gap > 0))
            {
                let name = Ident::new(&scope.fresh(&format!("_pad{place}")), Span::call_site());
                let ty = context.picked(self.params, &|number| bytes(gaps[number][place]));
                slots.push(Slot::Gap(name, ty));
            }
        }
        slots
    }

    /// Asserts every instance's size and offsets. The gaps then leave no byte out.
    pub(super) fn instance_assertions(&self) -> TokenStream {
        let (name, generics) = (&self.name, &self.context.program.attributes.generics);
        let fields = self.members.iter();
        let fields: Vec<_> = fields
            .map(|it| names::ident(&it.name.text, Span::call_site()))
            .collect();

        let assertion = |(number, instance): (usize, &Analysis)| {
            let arguments = self
                .params
                .iter()
                .map(|&param| numeric_type(generics.choice(param, number)));
            let ty = quote!(#name<#(#arguments),*>);
            let size = instance.definition(self.id).layout.size;
            let offsets = members(instance, self.id)
                .into_iter()
                .map(|member| member.offset);
            let expected = [size]
                .into_iter()
                .chain(offsets)
                .map(Literal::u64_unsuffixed);
            quote! {
                let [#(#expected),*] = [::core::mem::size_of::<#ty>(), #(::core::mem::offset_of!(#ty, #fields)),*] else {
                    ::core::panic!("an instance of a generic struct has another layout than in OpenCL C");
                };
            }
        };
        self.context
            .instances_of(self.id)
            .into_iter()
            .map(assertion)
            .collect()
    }
}
