//! `clkernel inspect`: a file's interface, as compile time sees it.

mod json;
mod text;

use std::path::{Path, PathBuf};

use clkernel_syntax::{Analysis, Body, Field, Input, Options, Severity, Type, analyze};

#[derive(clap::Args)]
pub struct Arguments {
    /// An OpenCL C file
    file: PathBuf,
    /// Compiler options, such as "-cl-std=CL2.0 -DTILE=16 -Iinclude"
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true
    )]
    options: String,
    /// Print JSON, for tools
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<String, String> {
    let analysis = load(&arguments.file, &arguments.options)?;
    Ok(if arguments.json {
        format!("{:#}\n", json::interface(&analysis))
    } else {
        text::interface(&analysis)
    })
}

/// Analyses a file and prints its warnings. The error is all its mistakes, rendered.
pub fn load(path: &Path, options: &str) -> Result<Analysis, String> {
    let mut input =
        Input::file(path).map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
    let (options, errors) = Options::parse(options);
    input.options = options;
    let analysis = analyze(&input);
    let mut errors: Vec<_> = errors.into_iter().map(|error| error.message).collect();
    for diagnostic in &analysis.diagnostics {
        let text = diagnostic.render(&analysis.sources);
        match diagnostic.severity {
            Severity::Error => errors.push(text),
            Severity::Warning => eprintln!("warning: {text}\n"),
        }
    }
    if errors.is_empty() {
        Ok(analysis)
    } else {
        Err(errors.join("\n\nerror: "))
    }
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
