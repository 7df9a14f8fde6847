//! Holds a list of arguments to a kernel's signature, as rustc does for a generated function.

use crate::frontend::{Element, Parameter, Signature, Takes};
use crate::launch::{Argument, ListItem, RustType};
use crate::order::Access;
use crate::{ArgList, Error, Result};

/// Gives the list back, with each `&mut` that the kernel only reads marked so.
pub(super) fn check<'a>(kernel: &Signature, mut args: ArgList<'a>) -> Result<ArgList<'a>> {
    if let Some(reason) = &kernel.obstacle {
        return Err(Error::invalid(reason));
    }
    if args.items.len() != kernel.parameters.len() {
        return Err(miscount(kernel, args.items.len()));
    }
    for (parameter, item) in kernel.parameters.iter().zip(&mut args.items) {
        if !accept(&parameter.takes, item) {
            return Err(mismatch(parameter, item));
        }
    }
    Ok(args)
}

fn accept(takes: &Takes, item: &mut ListItem<'_>) -> bool {
    let ty = &item.ty;
    match (takes, &mut item.argument) {
        (Takes::Value(element), Argument::Value(..))
        | (Takes::Local(element), Argument::Local { .. }) => fits(element, ty),
        (Takes::Buffer(element, needed), Argument::Buffer(_, given)) => {
            fits(element, ty) && narrow(given, *needed)
        }
        (Takes::Image(kind, needed), Argument::Image(image, given)) => {
            image.kind_name() == kind && narrow(given, *needed)
        }
        (Takes::Sampler, Argument::Sampler(_)) => true,
        _ => false,
    }
}

fn fits(element: &Element, ty: &RustType) -> bool {
    match element {
        Element::Exactly(id, _) => *id == ty.id,
        Element::OfSize(size, _) => *size == ty.size as u64,
        Element::Any => true,
    }
}

fn narrow(given: &mut Access, needed: Access) -> bool {
    if needed == Access::Read {
        *given = Access::Read;
    }
    *given == needed
}

#[cold]
fn miscount(kernel: &Signature, given: usize) -> Error {
    let count = kernel.parameters.len();
    let missing = kernel.parameters.get(given);
    let missing = missing.map(|parameter| format!(", so `{}` has none", parameter.name));
    Error::invalid(format_args!(
        "`{}` takes {count} argument{}, but was given {given}{}",
        kernel.declaration,
        if count == 1 { "" } else { "s" },
        missing.unwrap_or_default(),
    ))
}

#[cold]
fn mismatch(parameter: &Parameter, item: &ListItem<'_>) -> Error {
    let element = |element: &Element| match element {
        Element::Exactly(_, name) => format!("`{name}`"),
        Element::OfSize(size, name) => format!("a type of {size} bytes, as {name} has"),
        Element::Any => "any type".into(),
    };
    let takes = match &parameter.takes {
        Takes::Value(ty) => format!("a value of {}", element(ty)),
        Takes::Buffer(ty, access) => format!("a `{}` buffer of {}", borrow(*access), element(ty)),
        Takes::Local(ty) => format!("a `Local` of {}", element(ty)),
        Takes::Image(kind, access) => format!("a `{}` `{kind}`", borrow(*access)),
        Takes::Sampler => "a `&Sampler`".into(),
    };

    let RustType { name, size, .. } = item.ty;
    let ty = format!("`{name}` ({size} bytes)");
    let given = match item.argument {
        Argument::Value(..) => format!("a value of {ty}"),
        Argument::Buffer(_, access) => format!("a `{}` buffer of {ty}", borrow(access)),
        Argument::Enclosing(..) => "a part of a buffer".into(),
        Argument::Local { .. } => format!("a `Local` of {ty}"),
        Argument::Image(image, access) => format!("a `{}` `{}`", borrow(access), image.kind_name()),
        Argument::Sampler(_) => "a `&Sampler`".into(),
    };
    Error::invalid(format_args!(
        "parameter `{}` takes {takes}, but was given {given}",
        parameter.name
    ))
}

fn borrow(access: Access) -> &'static str {
    match access {
        Access::Read => "&",
        Access::Write => "&mut",
    }
}
