//! The text of a `Module`, and what its kernels take in Rust's terms.

use std::any::TypeId;
use std::borrow::Cow;

use clkernel_syntax::{Access as Qualifier, Analysis, Fault, Guards, Input, Kernel, Options};
use clkernel_syntax::{ParamKind, Scalar, Space, Type};
use half::f16;

use super::{describe, refuse};
use crate::order::Access;
use crate::spec::{IncludedFile, Original, ProgramSpec};
use crate::{Error, ErrorKind, Result, vector};

/// The file name that messages give a module's text.
const NAME: &str = "<module>";

pub(crate) struct Signature {
    pub name: String,
    pub declaration: String,
    pub parameters: Vec<Parameter>,
    /// Why the host cannot call the kernel.
    pub obstacle: Option<String>,
}

pub(crate) struct Parameter {
    pub name: String,
    pub takes: Takes,
}

pub(crate) enum Takes {
    Value(Element),
    Buffer(Element, Access),
    Local(Element),
    /// An image, with the name of its Rust type.
    Image(String, Access),
    Sampler,
}

pub(crate) enum Element {
    /// One particular Rust type, with its name.
    Exactly(TypeId, String),
    /// Any type of this size, with a description of the C type for messages.
    OfSize(u64, String),
    Any,
}

pub(crate) fn read_module(source: &str, options: &str) -> Result<(ProgramSpec, Vec<Signature>)> {
    let in_module = |error: Error| error.context("cannot make a module");
    let (parsed, errors) = Options::parse(options);
    if let Some(error) = errors.first() {
        return Err(in_module(Error::new(ErrorKind::Build, &error.message)));
    }
    let mut input = Input::new(NAME, source, ".");
    input.reads_disk = parsed.has_folders();
    input.options = parsed;
    let analysis = clkernel_syntax::analyze(&input);
    refuse(&analysis, analysis.mistakes()).map_err(in_module)?;

    let first = analysis.kernels.first();
    let name = first.map_or(NAME, |kernel| &kernel.name.text);
    let mut spec = describe(name, &analysis, Guards::With);
    spec.original = original(source, options, &analysis).map(Cow::Owned);
    let kernels = analysis.kernels.iter();
    Ok((spec, kernels.map(|k| signature(k, &analysis)).collect()))
}

fn original(source: &str, options: &str, analysis: &Analysis) -> Option<Original> {
    let files = analysis.sources.included().map(|file| IncludedFile {
        name: file.name.to_owned().into(),
        bytes: file.text.as_bytes().to_vec().into(),
    });
    let files: Vec<_> = files.collect();
    (!files.is_empty()).then(|| Original {
        name: NAME.into(),
        text: source.to_owned().into(),
        start: (1, 1),
        options: options.to_owned().into(),
        files: files.into(),
        ..Original::default()
    })
}

fn signature(kernel: &Kernel, analysis: &Analysis) -> Signature {
    let parameters = kernel.params.iter().map(|param| {
        Some(Parameter {
            name: param.name.text.clone(),
            takes: takes(&param.kind, analysis)?,
        })
    });
    let parameters: Option<Vec<_>> = parameters.collect();
    let obstacle = match &kernel.fault {
        Some(Fault::Uncallable(reason)) => Some(reason.clone()),
        _ if parameters.is_none() => Some("Rust has no type for one of its parameters".into()),
        _ => None,
    };
    Signature {
        name: kernel.name.text.clone(),
        declaration: kernel.signature.clone(),
        parameters: parameters.unwrap_or_default(),
        obstacle,
    }
}

fn takes(kind: &ParamKind, analysis: &Analysis) -> Option<Takes> {
    let access = |read_only| {
        if read_only {
            Access::Read
        } else {
            Access::Write
        }
    };
    Some(match kind {
        ParamKind::Value(ty) => Takes::Value(element(ty, analysis)?),
        ParamKind::Pointer {
            space: Space::Local,
            pointee,
            ..
        } => Takes::Local(element(pointee, analysis)?),
        ParamKind::Pointer {
            read_only, pointee, ..
        } => Takes::Buffer(element(pointee, analysis)?, access(*read_only)),
        ParamKind::Image(image, qualifier) => Takes::Image(
            format!("{image:?}"),
            access(*qualifier == Qualifier::ReadOnly),
        ),
        ParamKind::Sampler => Takes::Sampler,
        ParamKind::Pipe(_) | ParamKind::Handle(..) | ParamKind::Invalid => return None,
    })
}

fn element(ty: &Type, analysis: &Analysis) -> Option<Element> {
    let size = analysis.layout(ty).size;
    Some(match ty {
        Type::Scalar(scalar) | Type::Mapped(_, scalar) => {
            Element::Exactly(scalar_id(*scalar), scalar.rust_name().into())
        }
        Type::Vector(scalar, lanes) => {
            let (id, name) = vector::by_c_name(&format!("{}{lanes}", scalar.c_name()))?;
            Element::Exactly(id, name.into())
        }
        Type::Opaque(_) => Element::Any,
        Type::Defined(id) => {
            Element::OfSize(size, format!("`{}`", analysis.definition(*id).name.text))
        }
        _ => Element::OfSize(size, "its array".into()),
    })
}

fn scalar_id(scalar: Scalar) -> TypeId {
    match scalar {
        Scalar::Char => TypeId::of::<i8>(),
        Scalar::Uchar => TypeId::of::<u8>(),
        Scalar::Short => TypeId::of::<i16>(),
        Scalar::Ushort => TypeId::of::<u16>(),
        Scalar::Int => TypeId::of::<i32>(),
        Scalar::Uint => TypeId::of::<u32>(),
        Scalar::Long => TypeId::of::<i64>(),
        Scalar::Ulong => TypeId::of::<u64>(),
        Scalar::Half => TypeId::of::<f16>(),
        Scalar::Float => TypeId::of::<f32>(),
        Scalar::Double => TypeId::of::<f64>(),
    }
}
