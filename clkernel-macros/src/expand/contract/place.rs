//! Parts of the parameters that are passed by value.
//!
//! They are read at their C offsets, so that a bound type cannot show a contract other bytes than
//! it shows the device.

use clkernel_syntax::{Body, ParamKind, Scalar, Type};
use proc_macro2::Literal;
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
    pub(super) fn place(&self, expr: &Expr) -> Result<Place, Mistake> {
        let interface = self.program.interface();
        let part = |whole: Place, offset, ty| {
            Ok(Place {
                offset: whole.offset + offset,
                ty,
                ..whole
            })
        };
        match expr {
            Expr::Paren(paren) => self.place(&paren.expr),
            Expr::Group(group) => self.place(&group.expr),
            Expr::Index(index) => {
                let whole = self.place(&index.expr)?;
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
                let whole = self.place(&field.base)?;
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
                match &self.kernel.params[param].kind {
                    ParamKind::Value(ty) => Ok(Place {
                        param,
                        offset: 0,
                        ty: ty.clone(),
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

    pub(super) fn read(&mut self, place: &Place, expr: &Expr) -> Result<Term, Mistake> {
        let scalars = match &place.ty {
            Type::Scalar(scalar) | Type::Mapped(_, scalar) => vec![*scalar],
            Type::Generic(_) => self.program.generic_types().to_vec(),
            Type::Defined(id) => match self.program.interface().definition(*id).body {
                Body::Enum(scalar, _) => vec![scalar],
                _ => return mistake(expr, "this is not a number\nhelp: name one of its fields"),
            },
            _ => {
                return mistake(
                    expr,
                    "this is not a number\nhelp: name one of its elements, as in `v[0]`",
                );
            }
        };
        let (param, offset) = (
            &self.params[place.param],
            Literal::u64_unsuffixed(place.offset),
        );
        let read = |&scalar: &Scalar| {
            let ty = scalar_type(scalar);
            let (kind, wide) = if scalar.is_float() {
                (Kind::Float, quote!(f64))
            } else {
                (Kind::Integer, quote!(i128))
            };
            let value = quote!(::clkernel::__private::read::<#ty, _>(&#param, #offset));
            (
                kind,
                quote!(<::core::primitive::#wide as ::core::convert::From<#ty>>::from(#value)),
            )
        };
        self.for_instance(scalars.iter().map(read).collect(), expr)
    }
}
