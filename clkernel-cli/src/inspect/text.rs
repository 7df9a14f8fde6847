//! The interface for people: Rust signatures, and layouts with their padding.

use clkernel_syntax::{
    Access, Analysis, Body, Definition, Fault, Field, Kernel, Layout, ParamKind, Space, Type,
};

use super::{keyword, named_fields};

/// Signatures longer than this get a line for each parameter.
const WIDTH: usize = 100;

const RUST_KEYWORDS: &str = "abstract as async await become box dyn false final fn gen impl in let \
    loop macro match mod move mut override priv pub ref trait true try type typeof unsafe unsized \
    use virtual where yield";

pub fn interface(analysis: &Analysis) -> String {
    let mut blocks: Vec<_> = analysis
        .kernels
        .iter()
        .map(|found| kernel(analysis, found))
        .collect();
    if blocks.is_empty() {
        blocks.push("// The file defines no kernel.\n".to_owned());
    }
    let types = analysis.definitions.iter().filter(|found| !found.anonymous);
    blocks.extend(types.map(|found| definition(analysis, found)));
    blocks.join("\n")
}

fn kernel(analysis: &Analysis, kernel: &Kernel) -> String {
    let mut text: String = kernel
        .doc
        .lines()
        .map(|line| format!("/// {line}").trim_end().to_owned() + "\n")
        .collect();
    if let Some(condition) = &kernel.condition {
        text += &format!("// Only on devices that take {condition}\n");
    }
    if let Some([x, y, z]) = kernel.reqd_work_group_size {
        text += &format!("// Required work-group size: [{x}, {y}, {z}]\n");
    }
    if let Some(Fault::Uncallable(reason)) = &kernel.fault {
        return text
            + &format!(
                "// {}\n// It cannot be called: {reason}.\n",
                kernel.signature
            );
    }
    let params = kernel.params.iter();
    let params: Vec<_> = params
        .map(|param| {
            format!(
                "{}: {}",
                identifier(&param.name.text),
                param_type(analysis, &param.kind)
            )
        })
        .collect();
    let name = identifier(&kernel.name.text);
    let line = format!("fn {name}({})\n", params.join(", "));
    text + &if line.len() <= WIDTH {
        line
    } else {
        format!("fn {name}(\n    {},\n)\n", params.join(",\n    "))
    }
}

fn identifier(name: &str) -> String {
    match name {
        "self" | "Self" | "super" | "crate" | "_" => format!("{name}_"),
        _ if RUST_KEYWORDS.split(' ').any(|keyword| keyword == name) => format!("r#{name}"),
        _ => name.to_owned(),
    }
}

fn param_type(analysis: &Analysis, kind: &ParamKind) -> String {
    match kind {
        ParamKind::Value(ty) => rust_type(analysis, ty),
        ParamKind::Pointer {
            space: Space::Local,
            pointee,
            ..
        } => format!("Local<{}>", rust_type(analysis, pointee)),
        ParamKind::Pointer {
            read_only, pointee, ..
        } => {
            format!(
                "&{}DeviceSlice<{}>",
                if *read_only { "" } else { "mut " },
                rust_type(analysis, pointee)
            )
        }
        ParamKind::Image(image, Access::ReadOnly) => format!("&{image:?}"),
        ParamKind::Image(image, _) => format!("&mut {image:?}"),
        ParamKind::Sampler => "&Sampler".to_owned(),
        ParamKind::Pipe(_) | ParamKind::Handle(..) | ParamKind::Invalid => "_".to_owned(),
    }
}

fn rust_type(analysis: &Analysis, ty: &Type) -> String {
    match ty {
        Type::Scalar(scalar) | Type::Mapped(_, scalar) => scalar.rust_name().to_owned(),
        Type::Vector(scalar, lanes) => format!("{scalar:?}{lanes}"),
        Type::Array(element, length) => format!("[{}; {length}]", rust_type(analysis, element)),
        Type::Defined(id) => identifier(&analysis.definition(*id).name.text),
        Type::Generic(_, numeric) => rust_type(analysis, &numeric.concrete()),
        Type::Opaque(_) => "u8".to_owned(),
    }
}

fn definition(analysis: &Analysis, definition: &Definition) -> String {
    let Layout { size, align } = definition.layout;
    let head = format!(
        "{} {}",
        keyword(&definition.body),
        identifier(&definition.name.text)
    );
    match &definition.body {
        Body::Struct(fields) | Body::Union(fields) => {
            format!(
                "{head}: size {size}, alignment {align}\n{}",
                table(analysis, fields, size)
            )
        }
        Body::Enum(scalar, enumerators) => {
            let rows = enumerators
                .iter()
                .map(|found| format!("    {} = {}\n", identifier(&found.name.text), found.value));
            format!(
                "{head}: {}\n{}",
                scalar.rust_name(),
                rows.collect::<String>()
            )
        }
    }
}

fn table(analysis: &Analysis, fields: &[Field], size: u64) -> String {
    let mut fields = named_fields(analysis, fields);
    fields.sort_by_key(|&(_, offset, _)| offset);
    let width = size.to_string().len().max("offset".len());
    let row = |offset: u64, size: u64, what: &str| {
        format!("    {offset:width$}  {size:width$}  {what}\n")
    };
    let padding = |from, to| (from < to).then(|| row(from, to - from, "(padding)"));
    let (mut text, mut end) = (format!("    {:>width$}  {:>width$}\n", "offset", "size"), 0);
    for (name, offset, ty) in fields {
        let size = analysis.layout(ty).size;
        text.extend(padding(end, offset));
        text += &row(
            offset,
            size,
            &format!("{}: {}", identifier(name), rust_type(analysis, ty)),
        );
        end = end.max(offset + size);
    }
    text.extend(padding(end, size));
    text
}
