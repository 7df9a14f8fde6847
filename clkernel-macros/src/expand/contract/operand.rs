//! What the names in a clause mean.
//!
//! A name is the kernel's parameter if it has one, else a constant of the C source, which a guard
//! holds to its value, else a Rust constant.

use clkernel_syntax::{Image, Number, ParamKind, Space, Type};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprIndex, ExprMethodCall, ExprPath, Lit};

use super::lower::{Kind, Lowering, Mistake, Term, geometry, mistake};
use crate::report::suggest;

const SUBSET: &str = "a clause holds only parameters, their fields, `.len()`, constants, \
     `global[d]`, `local[d]`, arithmetic, comparisons, `&&` and `||`";

impl Lowering<'_> {
    pub(super) fn operand(&mut self, expr: &Expr) -> Result<Term, Mistake> {
        match expr {
            Expr::Index(index)
                if is_name(&index.expr, "global") || is_name(&index.expr, "local") =>
            {
                let dimension = literal_index(index, 3)?;
                self.dimensions = self.dimensions.max(dimension as usize + 1);
                self.names_local |= is_name(&index.expr, "local");
                let field = format_ident!(
                    "{}",
                    if is_name(&index.expr, "local") {
                        "local"
                    } else {
                        "global"
                    }
                );
                let (geometry, dimension) = (geometry(), Literal::u64_unsuffixed(dimension));
                Ok(Term {
                    kind: Kind::Integer,
                    code: quote!(#geometry.#field[#dimension]),
                })
            }
            Expr::Index(index) if matches!(&*index.expr, Expr::MethodCall(call) if call.method == "size") => {
                self.image_size(&index.expr, Some(index))
            }
            Expr::MethodCall(call) if call.method == "size" => self.image_size(expr, None),
            Expr::MethodCall(call) => self.len(call),
            Expr::Path(_) if is_name(expr, "global") || is_name(expr, "local") => mistake(
                expr,
                format!(
                    "a size needs its dimension\nhelp: write `{}[0]`",
                    quote!(#expr)
                ),
            ),
            Expr::Path(path) if self.param(expr).is_none() => self.constant(path),
            _ => self.read(expr),
        }
    }

    fn param(&self, expr: &Expr) -> Option<usize> {
        let name = name(expr)?.unraw();
        let is_it = |param: &clkernel_syntax::Param| {
            name == param.name.text || name == crate::names::spelling(&param.name.text)
        };
        self.kernel.params.iter().position(is_it)
    }

    pub(super) fn named_param(&self, expr: &Expr) -> Result<usize, Mistake> {
        match (self.param(expr), name(expr)) {
            (Some(param), _) => Ok(param),
            (None, Some(name)) => {
                let help = suggest(
                    &name.to_string(),
                    self.kernel.params.iter().map(|param| &*param.name.text),
                );
                mistake(
                    expr,
                    format!(
                        "`{}` has no parameter `{name}`{help}",
                        self.kernel.name.text
                    ),
                )
            }
            (None, None) => mistake(expr, SUBSET),
        }
    }

    fn len(&mut self, call: &ExprMethodCall) -> Result<Term, Mistake> {
        if call.method != "len" || !call.args.is_empty() || call.turbofish.is_some() {
            return mistake(
                &call.method,
                "a clause can call only `.len()`, and `.size()` of an image",
            );
        }
        let kind = self
            .param(&call.receiver)
            .map(|index| (&self.params[index], &self.kernel.params[index].kind));
        let len = match kind {
            Some((
                param,
                ParamKind::Pointer {
                    space: Space::Local,
                    ..
                },
            )) => quote!(::clkernel::Local::len(&#param)),
            Some((param, ParamKind::Pointer { .. })) => {
                quote!(::clkernel::DeviceSlice::len(&*#param))
            }
            _ => match self.place(self.program.interface(), &call.receiver)?.ty {
                Type::Array(_, len) => quote!(#len),
                _ => {
                    return mistake(
                        &call.receiver,
                        "only a buffer, local memory or an array has a length",
                    );
                }
            },
        };
        Ok(self.capture(Kind::Integer, &quote!(#len as ::core::primitive::i128)))
    }

    fn image_size(&mut self, size: &Expr, index: Option<&ExprIndex>) -> Result<Term, Mistake> {
        let Expr::MethodCall(call) = size else {
            return mistake(size, SUBSET);
        };
        let param = self.named_param(&call.receiver)?;
        let (ParamKind::Image(image, _), true) =
            (&self.kernel.params[param].kind, call.args.is_empty())
        else {
            return mistake(
                call,
                "only an image has `.size()`\nhelp: a buffer has `.len()`",
            );
        };
        let dimensions = match image {
            Image::Image1d | Image::Image1dBuffer => 1,
            Image::Image1dArray | Image::Image2d => 2,
            Image::Image2dArray | Image::Image3d => 3,
        };
        let dimension = match (index, dimensions) {
            (None, 1) => None,
            (None, _) => {
                return mistake(
                    call,
                    "a size needs its dimension\nhelp: the width is `.size()[0]`",
                );
            }
            (Some(index), 1) => {
                return mistake(
                    index,
                    "this image has one dimension\nhelp: remove the index",
                );
            }
            (Some(index), _) => Some(Literal::u64_unsuffixed(literal_index(index, dimensions)?)),
        };
        let (image, param, dimension) = (
            format_ident!("{}", format!("{image:?}")),
            &self.params[param],
            dimension.into_iter(),
        );
        let size =
            quote!(::clkernel::#image::size(&*#param) #([#dimension])* as ::core::primitive::i128);
        Ok(self.capture(Kind::Integer, &size))
    }

    fn constant(&mut self, path: &ExprPath) -> Result<Term, Mistake> {
        let name = path
            .path
            .get_ident()
            .map(|name| name.unraw().to_string())
            .unwrap_or_default();
        let found: Vec<_> = self
            .program
            .launchable(self.kernel)
            .into_iter()
            .map(|number| {
                self.program
                    .constant(&self.program.instances[number], &name)
            })
            .collect();
        if found.iter().all(Option::is_none) {
            let params = self.kernel.params.iter().map(|param| &*param.name.text);
            let is_lower_case = name.starts_with(char::is_lowercase);
            if let Some(meant) = clkernel_syntax::closest(&name, params).filter(|_| is_lower_case) {
                return mistake(
                    path,
                    format!(
                        "`{}` has no parameter `{name}`\nhelp: did you mean `{meant}`?",
                        self.kernel.name.text
                    ),
                );
            }
            return Ok(Term {
                kind: Kind::Rust,
                code: quote_spanned!(Span::call_site().located_at(path.span())=> const { #path }),
            });
        }
        let mut values = Vec::new();
        for constant in found {
            values.push(
                match constant.map(|constant| constant.as_ref().map(|constant| constant.value)) {
                    Some(Ok(Number::Int(value))) => (Kind::Integer, quote!(#value)),
                    Some(Ok(Number::Float(value))) => {
                        let bits = value.to_bits();
                        (
                            Kind::Float,
                            quote!(::core::primitive::f64::from_bits(#bits)),
                        )
                    }
                    Some(Err(why)) => return mistake(path, why),
                    None => {
                        return mistake(
                            path,
                            format!("`{name}` is not defined for every type of the program"),
                        );
                    }
                },
            );
        }
        self.for_instance(values, path)
    }

    /// The one of `values` that belongs to the instance being launched.
    pub(super) fn for_instance(
        &mut self,
        values: Vec<(Kind, TokenStream)>,
        at: &impl quote::ToTokens,
    ) -> Result<Term, Mistake> {
        let (kind, first) = &values[0];
        if values.iter().any(|value| value.0 != *kind) {
            return mistake(
                at,
                "this is an integer for some types of the program and a float for others",
            );
        }
        let instance = self.instance;
        let numbered = self
            .program
            .launchable(self.kernel)
            .into_iter()
            .zip(&values);
        let others: Vec<_> = numbered
            .filter(|(_, (_, value))| value.to_string() != first.to_string())
            .map(|(number, (_, value))| quote!(#number => #value,))
            .collect();
        let code = if others.is_empty() {
            first.clone()
        } else {
            quote!(match #instance { #(#others)* _ => #first })
        };
        Ok(self.capture(*kind, &code))
    }
}

fn name(expr: &Expr) -> Option<&Ident> {
    match expr {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        Expr::Group(group) => name(&group.expr),
        _ => None,
    }
}

fn is_name(expr: &Expr, text: &str) -> bool {
    name(expr).is_some_and(|name| name == text)
}

pub fn literal_index(index: &ExprIndex, len: u64) -> Result<u64, Mistake> {
    let mut expr = &*index.index;
    while let Expr::Group(group) = expr {
        expr = &group.expr;
    }
    let value = match expr {
        Expr::Lit(syn::ExprLit {
            lit: Lit::Int(int), ..
        }) => int.base10_parse().ok(),
        _ => None,
    };
    match value {
        Some(value) if value < len => Ok(value),
        _ => mistake(expr, format!("the index must be a literal below {len}")),
    }
}
