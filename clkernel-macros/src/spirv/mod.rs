//! Holds the module of `#![spirv]` against the C signatures.

mod codes;
mod module;

use std::path::{Path, PathBuf};

use clkernel_syntax::{Access, Analysis, Body, Image, Kernel, ParamKind, Scalar, Space, Type};

use crate::program::Program;
use crate::report::Report;
use codes::{AccessQualifier, Dim, StorageClass, Word};
use module::{Kind, Module};

const REBUILD: &str = "compile the module again from this source";

/// The path of the module to embed.
pub fn check(program: &Program, folder: &Path, report: &mut Report) -> Option<PathBuf> {
    let literal = program.attributes.spirv.as_ref()?;
    let name = literal.value();
    let path = folder.join(&name);
    let module = if path.is_file() {
        let bytes = std::fs::read(&path).map_err(|error| format!("cannot read `{name}`: {error}"));
        bytes.and_then(|bytes| {
            Module::parse(&bytes)
                .map_err(|why| format!("`{name}` is not a usable SPIR-V module: {why}"))
        })
    } else {
        Err(format!(
            "cannot find the file `{name}`\nhelp: the path is relative to the folder of Cargo.toml"
        ))
    };
    let module = module
        .map_err(|message| report.error(literal.span(), message))
        .ok()?;
    let comparison = Comparison {
        module: &module,
        interface: program.interface(),
    };
    for kernel in program
        .interface()
        .kernels
        .iter()
        .filter(|kernel| kernel.fault.is_none())
    {
        comparison.kernel(kernel, &name, program, report);
    }
    std::path::absolute(path).ok()
}

struct Comparison<'a> {
    module: &'a Module,
    interface: &'a Analysis,
}

impl Comparison<'_> {
    fn kernel(&self, kernel: &Kernel, file: &str, program: &Program, report: &mut Report) {
        let name = &kernel.name.text;
        let Some(parameters) = self.module.parameters(name) else {
            let others = self.module.entry_points();
            let message = format!("`{file}` has no entry point `{name}`");
            let help = match others.len() {
                1..=12 => format!("it has `{}`; {REBUILD}", others.join("`, `")),
                _ => REBUILD.into(),
            };
            return program.error(kernel.name.site, message, help, report);
        };
        if parameters.len() != kernel.params.len() {
            let (ours, theirs) = (kernel.params.len(), parameters.len());
            let message = format!(
                "the number of parameters of `{name}` is {ours} here, but {theirs} in `{file}`"
            );
            return program.error(kernel.name.site, message, REBUILD.into(), report);
        }
        for (param, &id) in kernel.params.iter().zip(parameters) {
            if !self.parameter(&param.kind, id) {
                let found = self.describe(id, 0);
                let message = format!(
                    "parameter `{}` of `{name}` has another type in `{file}`: {found}",
                    param.name.text
                );
                program.error(param.name.site, message, REBUILD.into(), report);
            }
        }
    }

    fn parameter(&self, param: &ParamKind, id: Word) -> bool {
        match (param, &self.module.ty(id).kind) {
            (
                ParamKind::Value(ty @ Type::Defined(definition)),
                Kind::Pointer(StorageClass::Function, pointee),
            ) => {
                let is_record =
                    !matches!(self.interface.definition(*definition).body, Body::Enum(..));
                is_record && pointee.is_none_or(|pointee| self.same(ty, pointee))
            }
            (ParamKind::Value(ty), _) => self.same(ty, id),
            (
                ParamKind::Pointer {
                    space, pointee: ty, ..
                },
                Kind::Pointer(class, pointee),
            ) => {
                *class == storage_class(*space)
                    && pointee.is_none_or(|pointee| self.may_point_to(ty, pointee))
            }
            (
                ParamKind::Image(image, wanted),
                Kind::Image {
                    dim,
                    arrayed,
                    access,
                },
            ) => {
                (*dim, *arrayed) == shape(*image)
                    && access.is_none_or(|access| access == qualifier(*wanted))
            }
            (ParamKind::Sampler, Kind::Sampler) => true,
            _ => false,
        }
    }

    /// LLVM's pointers have no types, so its translator infers them from their uses. It may settle
    /// on bytes, or on what the element starts with.
    fn may_point_to(&self, ty: &Type, id: Word) -> bool {
        let first = match ty {
            Type::Opaque(_) => return true,
            Type::Array(element, _) => Some(&**element),
            Type::Defined(definition) => match &self.interface.definition(*definition).body {
                Body::Struct(fields) => fields.first().map(|field| &field.ty),
                Body::Union(fields)
                    if fields.iter().any(|field| self.may_point_to(&field.ty, id)) =>
                {
                    return true;
                }
                _ => None,
            },
            _ => None,
        };
        self.same(ty, id)
            || self.is_scalar(Scalar::Uchar, id)
            || first.is_some_and(|first| self.may_point_to(first, id))
    }

    fn same(&self, ty: &Type, id: Word) -> bool {
        let theirs = self.module.ty(id);
        match (ty, &theirs.kind) {
            (Type::Mapped("pointer", _), Kind::Pointer(..)) => true,
            (Type::Scalar(scalar) | Type::Mapped(_, scalar), _) => self.is_scalar(*scalar, id),
            (Type::Vector(scalar, lanes), Kind::Vector(lane, count)) => {
                u32::from(*lanes) == *count && self.is_scalar(*scalar, *lane)
            }
            (Type::Array(element, len), Kind::Array(theirs, count)) => {
                len == count && self.same(element, *theirs)
            }
            (Type::Defined(definition), kind) => {
                let definition = self.interface.definition(*definition);
                definition.layout.size == theirs.size
                    && match (&definition.body, kind) {
                        (Body::Enum(scalar, _), _) => self.is_scalar(*scalar, id),
                        (Body::Union(_), Kind::Struct(_)) => true,
                        (Body::Struct(fields), Kind::Struct(members)) => {
                            fields.iter().all(|field| {
                                let holds = |&(offset, member): &(u64, Word)| {
                                    offset == field.offset && self.same(&field.ty, member)
                                };
                                self.interface.layout(&field.ty).size == 0
                                    || members.iter().any(holds)
                            })
                        }
                        _ => false,
                    }
            }
            _ => false,
        }
    }

    /// SPIR-V for OpenCL does not say whether an integer is signed.
    fn is_scalar(&self, scalar: Scalar, id: Word) -> bool {
        let ty = self.module.ty(id);
        ty.size == scalar.size()
            && matches!(
                (&ty.kind, scalar.is_float()),
                (Kind::Int, false) | (Kind::Float, true)
            )
    }

    fn describe(&self, id: Word, depth: usize) -> String {
        let ty = self.module.ty(id);
        let inner = |id: &Word| self.describe(*id, depth + 1);
        match &ty.kind {
            _ if depth > 4 => "another type".into(),
            Kind::Int => format!("an integer of {} bits", ty.size.saturating_mul(8)),
            Kind::Float => format!("a float of {} bits", ty.size.saturating_mul(8)),
            Kind::Vector(lane, count) => format!("a vector of {count}, each {}", inner(lane)),
            Kind::Array(element, len) => format!("an array of {len}, each {}", inner(element)),
            Kind::Struct(members) if depth < 2 && members.len() <= 8 => {
                let members: Vec<_> = members
                    .iter()
                    .map(|(offset, id)| format!("{} at {offset}", self.describe(*id, 2)))
                    .collect();
                format!("a struct of {} bytes, with {}", ty.size, members.join(", "))
            }
            Kind::Struct(_) => format!("a struct of {} bytes", ty.size),
            Kind::Pointer(StorageClass::Function, Some(pointee)) => inner(pointee),
            Kind::Pointer(class, pointee) => {
                let spaces = [
                    (Space::Global, "global "),
                    (Space::Constant, "constant "),
                    (Space::Local, "local "),
                ];
                let space = spaces
                    .iter()
                    .find(|(space, _)| storage_class(*space) == *class)
                    .map_or("", |space| space.1);
                let pointee = pointee
                    .as_ref()
                    .map(|pointee| format!(" to {}", inner(pointee)));
                format!("a {space}pointer{}", pointee.unwrap_or_default())
            }
            Kind::Image {
                dim,
                arrayed,
                access,
            } => {
                let array = if *arrayed { " array" } else { "" };
                format!(
                    "a {:?} image{array} of {dim:?}",
                    access.unwrap_or(AccessQualifier::ReadOnly)
                )
            }
            Kind::Sampler => "a sampler".into(),
            Kind::Other => "another type".into(),
        }
    }
}

fn storage_class(space: Space) -> StorageClass {
    match space {
        Space::Global => StorageClass::CrossWorkgroup,
        Space::Constant => StorageClass::UniformConstant,
        Space::Local => StorageClass::Workgroup,
    }
}

fn shape(image: Image) -> (Dim, bool) {
    match image {
        Image::Image1d => (Dim::Line, false),
        Image::Image1dArray => (Dim::Line, true),
        Image::Image1dBuffer => (Dim::Buffer, false),
        Image::Image2d => (Dim::Plane, false),
        Image::Image2dArray => (Dim::Plane, true),
        Image::Image3d => (Dim::Volume, false),
    }
}

fn qualifier(access: Access) -> AccessQualifier {
    match access {
        Access::ReadOnly => AccessQualifier::ReadOnly,
        Access::WriteOnly => AccessQualifier::WriteOnly,
        Access::ReadWrite => AccessQualifier::ReadWrite,
    }
}
