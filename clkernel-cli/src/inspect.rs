//! `clkernel inspect`: a file's interface, as compile time sees it.

mod json;
mod text;

use clkernel_syntax::{Analysis, Body, Field, Type};

use crate::file::File;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    file: File,
    /// Print JSON, for tools
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<String, String> {
    let analysis = arguments.file.interface()?;
    Ok(if arguments.json {
        format!("{:#}\n", json::interface(&analysis))
    } else {
        text::interface(&analysis)
    })
}

/// A struct's or union's named fields with their offsets, those of anonymous members included.
fn named_fields<'a>(analysis: &'a Analysis, fields: &'a [Field]) -> Vec<(&'a str, u64, &'a Type)> {
    let mut named = Vec::new();
    for field in fields {
        if let Some(name) = &field.name {
            named.push((name.text.as_str(), field.offset, &field.ty));
        } else if let Some(inner) = fields_of(analysis, &field.ty) {
            let inner = named_fields(analysis, inner).into_iter();
            named.extend(inner.map(|(name, offset, ty)| (name, field.offset + offset, ty)));
        }
    }
    named
}

fn fields_of<'a>(analysis: &'a Analysis, ty: &Type) -> Option<&'a [Field]> {
    let Type::Defined(id) = ty else { return None };
    match &analysis.definition(*id).body {
        Body::Struct(fields) | Body::Union(fields) => Some(fields),
        Body::Enum(..) => None,
    }
}

fn keyword(body: &Body) -> &'static str {
    match body {
        Body::Struct(_) => "struct",
        Body::Union(_) => "union",
        Body::Enum(..) => "enum",
    }
}
