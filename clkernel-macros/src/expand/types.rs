//! C types as Rust types.

use std::collections::BTreeSet;

use clkernel_syntax::{DefinitionId, Export, Numeric, Scalar, Type};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::{Context, members};
use crate::generic::{carried, element};

pub fn scalar_type(scalar: Scalar) -> TokenStream {
    let (module, name) = (
        scalar_module(scalar),
        format_ident!("{}", scalar.rust_name()),
    );
    quote!(#module::#name)
}

fn scalar_module(scalar: Scalar) -> TokenStream {
    if scalar == Scalar::Half {
        quote!(::clkernel)
    } else {
        quote!(::core::primitive)
    }
}

/// The name in `clkernel::vector`, such as `Float4`.
fn vector_name(scalar: Scalar, lanes: u8) -> String {
    let (first, rest) = scalar.c_name().split_at(1);
    format!("{}{rest}{lanes}", first.to_uppercase())
}

pub fn numeric_type(ty: Numeric) -> TokenStream {
    let name = format_ident!("{}", numeric_name(ty));
    match ty.lanes {
        1 => scalar_type(ty.scalar),
        _ => quote!(::clkernel::vector::#name),
    }
}

pub fn numeric_name(ty: Numeric) -> String {
    match ty.lanes {
        1 => ty.scalar.rust_name().into(),
        lanes => vector_name(ty.scalar, lanes),
    }
}

pub fn bytes(len: u64) -> TokenStream {
    let len = Literal::u64_unsuffixed(len);
    quote!([::core::primitive::u8; #len])
}

impl Context<'_> {
    pub(super) fn ty(&self, ty: &Type) -> TokenStream {
        match ty {
            Type::Scalar(scalar) | Type::Mapped(_, scalar) => {
                self.library(&scalar_module(*scalar), scalar.rust_name())
            }
            Type::Opaque(_) => self.ty(&Type::Scalar(Scalar::Uchar)),
            Type::Vector(scalar, lanes) => {
                self.library(&quote!(::clkernel::vector), &vector_name(*scalar, *lanes))
            }
            Type::Array(element, len) => {
                let (element, len) = (self.ty(element), Literal::u64_unsuffixed(*len));
                quote!([#element; #len])
            }
            Type::Defined(id) => match self.program.bound.get(id) {
                Some(&index) => {
                    let ty = &self.program.attributes.binds[index].ty;
                    quote!(#ty)
                }
                None => {
                    // With the C name's span, every use would be a place that "go to definition" offers.
                    let name = &self.program.interface().definition(*id).name.text;
                    let name = crate::names::ident(name, proc_macro2::Span::call_site());
                    let arguments = self.type_arguments(self.program.held.by_definition(*id));
                    quote!(#name #arguments)
                }
            },
            Type::Generic(param, _) => {
                let name = &self.program.attributes.generics.params[*param].name;
                quote!(#name)
            }
        }
    }

    /// The definitions that need a Rust type: those that kernels and exports reach other than
    /// through a bound type.
    pub(super) fn generated_definitions(&self) -> BTreeSet<DefinitionId> {
        let interface = self.program.interface();
        let params = interface.kernels.iter().flat_map(|kernel| &kernel.params);
        let exports = interface.exports[..self.program.attributes.exports.len()].iter();
        let mut pending: Vec<&Type> = params.filter_map(|param| carried(&param.kind)).collect();
        for export in exports.flatten() {
            match export {
                Export::Type(_, ty) => pending.push(ty),
                Export::Function(_, parameters, result) => {
                    pending.extend(parameters.iter().chain([result]));
                }
                Export::Constant(_) => {}
            }
        }
        let mut reached = BTreeSet::new();
        while let Some(ty) = pending.pop() {
            if let Type::Defined(id) = element(ty)
                && !self.program.bound.contains_key(id)
                && reached.insert(*id)
            {
                pending.extend(members(interface, *id).iter().map(|member| member.ty));
            }
        }
        reached
    }
}
