//! Whether a program that was read again still has the interface that Rust was compiled with.

use std::collections::HashSet;

use clkernel_syntax::{Analysis, Body, DefinitionId, Diagnostic, Export, Field, Kernel, Name};
use clkernel_syntax::{Number, ParamKind, Site, Type};

/// The first kernel, shared type or exported constant that is gone or different. New ones do no harm.
pub(super) fn first_change(before: &Analysis, after: &Analysis) -> Option<Diagnostic> {
    let mut comparison = Comparison {
        before,
        after,
        equal: HashSet::new(),
    };
    let kernels = before
        .kernels
        .iter()
        .try_for_each(|old| comparison.kernel(old));
    let mut exports = before.exports.iter().zip(&after.exports);
    let compared =
        kernels.and_then(|()| exports.try_for_each(|(old, new)| comparison.export(old, new)));
    let help = "Rust was compiled with the earlier one; compile again to change it";
    compared.err().map(|change| change.with_help(help))
}

/// The first of the `declared` names that `found` has only in another place. Types cannot reveal
/// two parameters that changed places, and a parameter that was merely renamed does no harm.
pub(super) fn moved_parameter<'a>(
    declared: impl Iterator<Item = &'a str>,
    found: &[&str],
) -> Option<&'a str> {
    let mut pairs = declared.zip(found);
    let moved = pairs.find(|(name, in_its_place)| name != *in_its_place && found.contains(name));
    moved.map(|(name, _)| name)
}

/// The first change that was found, or else a value.
type ChangeOr<T = ()> = Result<T, Box<Diagnostic>>;

struct Comparison<'a> {
    before: &'a Analysis,
    after: &'a Analysis,
    equal: HashSet<(DefinitionId, DefinitionId)>,
}

impl Comparison<'_> {
    fn kernel(&mut self, old: &Kernel) -> ChangeOr {
        let name = &old.name.text;
        let Some(new) = self.after.kernels.iter().find(|new| new.name.text == *name) else {
            return Err(self.gone(&old.name, "kernel"));
        };
        let old_names = old.params.iter().map(|param| &*param.name.text);
        let new_names: Vec<_> = new.params.iter().map(|param| &*param.name.text).collect();
        let mut is_same = old.params.len() == new.params.len()
            && moved_parameter(old_names, &new_names).is_none();
        for (old, new) in old.params.iter().zip(&new.params) {
            is_same = is_same && self.parameter(&old.kind, &new.kind)?;
        }
        let change = || {
            format!(
                "the signature of kernel `{name}` has changed from `{}`",
                old.signature
            )
        };
        require(is_same, new.name.site, change)
    }

    fn export(&mut self, old: &Result<Export, String>, new: &Result<Export, String>) -> ChangeOr {
        match (old, new) {
            (Ok(Export::Type(_, old)), Ok(Export::Type(name, new))) => {
                let change = || format!("the type `{}` has changed", name.text);
                require(self.same_type(old, new)?, name.site, change)
            }
            (Ok(Export::Type(name, _)), _) => Err(self.gone(name, "the type")),
            (Ok(Export::Constant(old)), Ok(Export::Constant(new))) => {
                let change = || format!("the exported constant `{}` has changed", new.name.text);
                require(same_number(old.value, new.value), new.name.site, change)
            }
            (Ok(Export::Constant(old)), _) => Err(self.gone(&old.name, "the exported constant")),
            _ => Ok(()),
        }
    }

    fn parameter(&mut self, old: &ParamKind, new: &ParamKind) -> ChangeOr<bool> {
        use ParamKind::{Pointer, Value};

        Ok(match (old, new) {
            (Value(old), Value(new)) => self.same_type(old, new)?,
            (
                Pointer {
                    space,
                    read_only,
                    pointee,
                },
                Pointer {
                    space: new_space,
                    read_only: is_read_only,
                    pointee: new,
                },
            ) => (space, read_only) == (new_space, is_read_only) && self.same_type(pointee, new)?,
            _ => old == new,
        })
    }

    /// If a named type has changed inside, the error names that type, not the one that contains it.
    fn same_type(&mut self, old: &Type, new: &Type) -> ChangeOr<bool> {
        Ok(match (old, new) {
            (Type::Array(old, old_len), Type::Array(new, new_len)) => {
                old_len == new_len && self.same_type(old, new)?
            }
            (Type::Defined(old), Type::Defined(new)) => self.same_definition(*old, *new)?,
            _ => old == new,
        })
    }

    fn same_definition(&mut self, old: DefinitionId, new: DefinitionId) -> ChangeOr<bool> {
        if self.equal.contains(&(old, new)) {
            return Ok(true);
        }
        let pair = (old, new);
        let (old, new) = (self.before.definition(old), self.after.definition(new));
        if old.name.text != new.name.text {
            return Ok(false);
        }
        let is_same = match (&old.body, &new.body) {
            (Body::Struct(old), Body::Struct(new)) | (Body::Union(old), Body::Union(new)) => {
                self.same_fields(old, new)?
            }
            (Body::Enum(old_type, old), Body::Enum(new_type, new)) => {
                let value = |name: &str| {
                    new.iter()
                        .find(|new| new.name.text == name)
                        .map(|new| new.value)
                };
                old_type == new_type
                    && old
                        .iter()
                        .all(|old| value(&old.name.text) == Some(old.value))
            }
            _ => false,
        };
        let change = || format!("the type `{}` has changed", new.name.text);
        require(is_same && old.layout == new.layout, new.name.site, change)?;
        self.equal.insert(pair);
        Ok(true)
    }

    fn same_fields(&mut self, old: &[Field], new: &[Field]) -> ChangeOr<bool> {
        let place = |field: &Field| {
            (
                field.name.as_ref().map(|name| name.text.clone()),
                field.offset,
            )
        };
        let mut is_same = old.len() == new.len();
        for (old, new) in old.iter().zip(new) {
            is_same = is_same && place(old) == place(new) && self.same_type(&old.ty, &new.ty)?;
        }
        Ok(is_same)
    }

    /// What is gone has no place in the new text, so this points at the end of the file that had it.
    fn gone(&self, name: &Name, what: &str) -> Box<Diagnostic> {
        let file = self.before.sources.position(name.site.span).file;
        let site = self.after.sources.end_of(file);
        Box::new(Diagnostic::error(
            site,
            format!("{what} `{}` is gone", name.text),
        ))
    }
}

fn same_number(old: Number, new: Number) -> bool {
    match (old, new) {
        (Number::Float(old), Number::Float(new)) if old.is_nan() => new.is_nan(),
        _ => old == new,
    }
}

fn require(holds: bool, site: Site, change: impl FnOnce() -> String) -> ChangeOr {
    if holds {
        return Ok(());
    }
    Err(Box::new(Diagnostic::error(site, change())))
}
