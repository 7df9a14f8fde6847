//! The interface for tools. docs/language.md describes the keys.

use clkernel_syntax::{Analysis, Body, Definition, Fault, Kernel, Param, ParamKind, Space, Type};
use serde_json::{Map, Value, json};

use super::{fields_of, keyword, named_fields};

pub fn interface(analysis: &Analysis) -> Value {
    let kernels = analysis.kernels.iter().map(|found| kernel(analysis, found));
    let types = analysis.definitions.iter().filter(|found| !found.anonymous);
    json!({
        "kernels": kernels.collect::<Value>(),
        "types": types.map(|found| definition(analysis, found)).collect::<Value>(),
    })
}

fn kernel(analysis: &Analysis, kernel: &Kernel) -> Value {
    let uncallable = match &kernel.fault {
        Some(Fault::Uncallable(reason)) => Some(reason),
        _ => None,
    };
    json!({
        "name": kernel.name.text,
        "signature": kernel.signature,
        "doc": kernel.doc,
        "condition": kernel.condition,
        "uncallable": uncallable,
        "reqd_work_group_size": kernel.reqd_work_group_size,
        "params": kernel.params.iter().map(|found| param(analysis, found)).collect::<Value>(),
    })
}

fn param(analysis: &Analysis, param: &Param) -> Value {
    let (kind, ty, handle, access) = match &param.kind {
        ParamKind::Value(ty) => ("value", Some(ty), None, None),
        ParamKind::Pointer {
            space: Space::Global,
            pointee,
            ..
        } => ("global", Some(pointee), None, None),
        ParamKind::Pointer {
            space: Space::Constant,
            pointee,
            ..
        } => ("constant", Some(pointee), None, None),
        ParamKind::Pointer {
            space: Space::Local,
            pointee,
            ..
        } => ("local", Some(pointee), None, None),
        ParamKind::Pipe(packet) => ("pipe", Some(packet), None, None),
        ParamKind::Image(image, access) => ("image", None, Some(image.c_name()), Some(*access)),
        ParamKind::Sampler => ("sampler", None, Some("sampler_t"), None),
        ParamKind::Handle(name, access @ Some(_)) => ("image", None, Some(*name), *access),
        ParamKind::Handle(name, None) => ("value", None, Some(*name), None),
        ParamKind::Invalid => ("value", None, None, None),
    };
    let offsets = ty.and_then(|ty| fields_of(analysis, ty)).map(|fields| {
        let named = named_fields(analysis, fields).into_iter();
        named
            .map(|(name, offset, _)| (name.to_owned(), offset.into()))
            .collect::<Map<_, _>>()
    });
    json!({
        "name": param.name.text,
        "kind": kind,
        "const": matches!(param.kind, ParamKind::Pointer { read_only: true, .. }),
        "type": ty.map(|ty| type_name(analysis, ty)).or(handle.map(str::to_owned)),
        "definition": ty.and_then(|ty| definition_name(analysis, ty)),
        "size": param.layout.map(|layout| layout.size),
        "align": param.layout.map(|layout| layout.align),
        "access": access.map(|access| access.c_name()),
        "offsets": offsets,
    })
}

fn definition(analysis: &Analysis, definition: &Definition) -> Value {
    let mut value = json!({
        "name": definition.name.text,
        "kind": keyword(&definition.body),
        "size": definition.layout.size,
        "align": definition.layout.align,
    });
    match &definition.body {
        Body::Struct(fields) | Body::Union(fields) => {
            let field = |(name, offset, ty)| {
                json!({
                    "name": name,
                    "type": type_name(analysis, ty),
                    "definition": definition_name(analysis, ty),
                    "offset": offset,
                    "size": analysis.layout(ty).size,
                })
            };
            value["fields"] = named_fields(analysis, fields)
                .into_iter()
                .map(field)
                .collect();
        }
        Body::Enum(scalar, enumerators) => {
            value["type"] = scalar.c_name().into();
            let values = enumerators
                .iter()
                .map(|found| (found.name.text.clone(), json!(found.value)));
            value["values"] = values.collect::<Map<_, _>>().into();
        }
    }
    value
}

fn definition_name<'a>(analysis: &'a Analysis, ty: &Type) -> Option<&'a str> {
    match ty {
        Type::Array(element, _) => definition_name(analysis, element),
        Type::Defined(id) => Some(&analysis.definition(*id).name.text),
        _ => None,
    }
}

fn type_name(analysis: &Analysis, mut ty: &Type) -> String {
    let mut dimensions = String::new();
    loop {
        let name = match ty {
            Type::Array(element, length) => {
                dimensions += &format!("[{length}]");
                ty = element;
                continue;
            }
            Type::Vector(scalar, lanes) => {
                return format!("{}{lanes}{dimensions}", scalar.c_name());
            }
            // `size_t` and its kin go by the integer that they are.
            Type::Mapped(name, scalar) if name.ends_with("_t") => scalar.c_name(),
            Type::Mapped(name, _) | Type::Opaque(name) => name,
            Type::Scalar(scalar) => scalar.c_name(),
            Type::Generic(_, numeric) => return format!("{numeric}{dimensions}"),
            Type::Defined(id) => keyword(&analysis.definition(*id).body),
        };
        return format!("{name}{dimensions}");
    }
}
