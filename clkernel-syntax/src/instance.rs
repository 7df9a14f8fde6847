//! Compares two instances of a generic program.

use crate::{Analysis, Body, Definition, Diagnostic, Kernel, Name, ParamKind, Type};

pub fn difference(first: &Analysis, second: &Analysis) -> Option<Diagnostic> {
    let error = |what: &str, name: &Name| {
        let message = format!(
            "{what} `{}` is not the same for every type of the generic program",
            name.text
        );
        let help = "an interface may name the generic type, but nothing else that depends on it";
        Some(Diagnostic::error(name.site, message).with_help(help))
    };
    for (index, kernel) in first.kernels.iter().enumerate() {
        if !second
            .kernels
            .get(index)
            .is_some_and(|other| same_kernel(kernel, other))
        {
            return error("kernel", &kernel.name);
        }
    }
    for (index, definition) in first.definitions.iter().enumerate() {
        let same = |other| same_definition(definition, other);
        if !second.definitions.get(index).is_some_and(same) {
            return error("type", &definition.name);
        }
    }
    // The second instance may have read files that the first has not, so only its root site holds.
    let mut name = second.kernels.get(first.kernels.len())?.name.clone();
    name.site = first.sources.site(name.site.root);
    error("kernel", &name)
}

fn all_same<T>(first: &[T], second: &[T], same: impl Fn(&T, &T) -> bool) -> bool {
    first.len() == second.len() && first.iter().zip(second).all(|(a, b)| same(a, b))
}

fn same_kernel(first: &Kernel, second: &Kernel) -> bool {
    let same_kind = |a: &ParamKind, b: &ParamKind| match (a, b) {
        (ParamKind::Value(a), ParamKind::Value(b)) | (ParamKind::Pipe(a), ParamKind::Pipe(b)) => {
            same_type(a, b)
        }
        (
            ParamKind::Pointer {
                space,
                read_only,
                pointee,
            },
            ParamKind::Pointer {
                space: other_space,
                read_only: other_read_only,
                pointee: other,
            },
        ) => (space, read_only) == (other_space, other_read_only) && same_type(pointee, other),
        _ => a == b,
    };
    first.name.text == second.name.text
        && all_same(&first.params, &second.params, |a, b| {
            same_kind(&a.kind, &b.kind)
        })
}

fn same_type(first: &Type, second: &Type) -> bool {
    match (first, second) {
        (Type::Generic(place, _), Type::Generic(other, _)) => place == other,
        (Type::Array(a, length), Type::Array(b, other)) => length == other && same_type(a, b),
        _ => first == second,
    }
}

fn same_definition(first: &Definition, second: &Definition) -> bool {
    let same_body = match (&first.body, &second.body) {
        (Body::Struct(a), Body::Struct(b)) | (Body::Union(a), Body::Union(b)) => {
            all_same(a, b, |a, b| {
                let names = [a, b].map(|field| field.name.as_ref().map(|name| &name.text));
                names[0] == names[1]
                    && (first.generic || a.offset == b.offset)
                    && same_type(&a.ty, &b.ty)
            })
        }
        (Body::Enum(scalar, a), Body::Enum(other, b)) => {
            scalar == other
                && all_same(a, b, |a, b| {
                    a.name.text == b.name.text && a.value == b.value
                })
        }
        _ => false,
    };
    first.name.text == second.name.text
        && (first.generic || first.layout == second.layout)
        && same_body
}
