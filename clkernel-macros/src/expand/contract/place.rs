//! Parts of the parameters that are passed by value.
//!
//! They are read at their C offsets, so that a bound type cannot show a contract other bytes than
//! it shows the device.

use clkernel_syntax::{Analysis, Body, ParamKind, Type};
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Expr, Member};

use super::lower::{Kind, Lowering, Mistake, Term, mistake};
use super::operand::literal_index;
use crate::expand::{members, scalar_type};
use crate::report::suggest;

pub struct Place {
    param: usize,
    offset: u64,
    pub ty: Type,
}

impl Lowering<'_> {
    pub(super) fn place(&self, interface: &Analysis, expr: &Expr) -> Result<Place, Mistake> {
        let part = |whole: Place, offset, ty| {
            Ok(Place {
                offset: whole.offset + offset,
                ty: concrete(ty),
                ..whole
            })
        };
        match expr {
            Expr::Paren(paren) => self.place(interface, &paren.expr),
            Expr::Group(group) => self.place(interface, &group.expr),
            Expr::Index(index) => {
                let whole = self.place(interface, &index.expr)?;
                let (element, len) = match &whole.ty {
                    Type::Array(element, len) => ((**element).clone(), *len),
                    Type::Vector(scalar, lanes) => (Type::Scalar(*scalar), u64::from(*lanes)),
                    _ => return mistake(&index.expr, "only an array or a vector can be indexed"),
                };
                part(
                    whole,
                    literal_index(index, len)? * interface.layout(&element).size,
                    element,
                )
            }
            Expr::Field(field) => {
                let whole = self.place(interface, &field.base)?;
                let fields: Vec<(&str, u64, Type)> = match &whole.ty {
                    Type::Vector(scalar, lanes) => {
                        let lanes = ["x", "y", "z", "w"].into_iter().zip(0..u64::from(*lanes));
                        lanes
                            .map(|(name, lane)| (name, lane * scalar.size(), Type::Scalar(*scalar)))
                            .collect()
                    }
                    Type::Defined(id) => match &interface.definition(*id).body {
                        Body::Enum(scalar, _) => vec![("value", 0, Type::Scalar(*scalar))],
                        _ => members(interface, *id)
                            .iter()
                            .map(|member| (&*member.name.text, member.offset, member.ty.clone()))
                            .collect(),
                    },
                    _ => Vec::new(),
                };
                let name = match &field.member {
                    Member::Named(name) => name.unraw().to_string(),
                    Member::Unnamed(index) => index.index.to_string(),
                };
                match fields
                    .iter()
                    .find(|field| field.0 == name || crate::names::spelling(field.0) == name)
                {
                    Some((_, offset, ty)) => part(whole, *offset, ty.clone()),
                    None => {
                        let help = suggest(&name, fields.iter().map(|field| field.0));
                        mistake(&field.member, format!("there is no field `{name}`{help}"))
                    }
                }
            }
            _ => {
                let param = self.named_param(expr)?;
                let name = &self.kernel.params[param].name.text;
                match &interface.kernels[self.index].params[param].kind {
                    ParamKind::Value(ty) => Ok(Place {
                        param,
                        offset: 0,
                        ty: concrete(ty.clone()),
                    }),
                    ParamKind::Pointer { .. } => mistake(
                        expr,
                        format!(
                            "a clause cannot read the memory behind `{name}`\nhelp: its length is `{name}.len()`"
                        ),
                    ),
                    ParamKind::Image(..) => mistake(
                        expr,
                        format!("`{name}` is an image\nhelp: use `{name}.size()`"),
                    ),
                    _ => mistake(
                        expr,
                        format!("a clause cannot use `{name}`, which is not a number"),
                    ),
                }
            }
        }
    }

    pub(super) fn read(&mut self, expr: &Expr) -> Result<Term, Mistake> {
        let program = self.program;
        let value = |number: usize| {
            let instance = if program.is_uniform { number } else { 0 };
            self.value(&program.instances[instance], expr)
        };
        let values: Result<_, _> = program
            .launchable(self.kernel)
            .into_iter()
            .map(value)
            .collect();
        self.for_instance(values?, expr)
    }

    fn value(&self, instance: &Analysis, expr: &Expr) -> Result<(Kind, TokenStream), Mistake> {
        let place = self.place(instance, expr)?;
        let scalar = match place.ty {
            Type::Scalar(scalar) | Type::Mapped(_, scalar) => scalar,
            Type::Defined(id) => match instance.definition(id).body {
                Body::Enum(scalar, _) => scalar,
                _ => return mistake(expr, "this is not a number\nhelp: name one of its fields"),
            },
            _ => {
                return mistake(
                    expr,
                    "this is not a number\nhelp: name one of its elements, as in `v[0]`",
                );
            }
        };
        let (kind, wide) = if scalar.is_float() {
            (Kind::Float, quote!(f64))
        } else {
            (Kind::Integer, quote!(i128))
        };
        let (param, ty) = (&self.params[place.param], scalar_type(scalar));
        let offset = Literal::u64_unsuffixed(place.offset);
        let value = quote!(::clkernel::__private::read::<#ty, _>(&#param, #offset));
        Ok((
            kind,
            quote!(<::core::primitive::#wide as ::core::convert::From<#ty>>::from(#value)),
        ))
    }
}

/// A type parameter as the type that it has in its instance.
fn concrete(ty: Type) -> Type {
    match ty {
        Type::Generic(_, numeric) => numeric.concrete(),
        other => other,
    }
}
