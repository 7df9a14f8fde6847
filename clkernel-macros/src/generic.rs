//! Which type parameters an interface holds, and which of its types Rust can make generic.

use std::collections::BTreeSet;

use clkernel_syntax::{Analysis, Body, DefinitionId, Kernel, ParamKind, Type};

/// The type of a parameter's value or elements.
pub fn carried(kind: &ParamKind) -> Option<&Type> {
    match kind {
        ParamKind::Value(ty) | ParamKind::Pointer { pointee: ty, .. } => Some(ty),
        _ => None,
    }
}

/// The type under all array dimensions.
pub fn element(mut ty: &Type) -> &Type {
    while let Type::Array(inner, _) = ty {
        ty = inner;
    }
    ty
}

/// For each definition, the places of the type parameters that it holds at any depth.
pub struct Held(Vec<Vec<usize>>);

impl Held {
    pub fn new(interface: &Analysis) -> Self {
        let mut held = Self(Vec::new());
        for definition in &interface.definitions {
            let own = match &definition.body {
                Body::Struct(fields) | Body::Union(fields) => {
                    held.by(fields.iter().map(|field| &field.ty))
                }
                Body::Enum(..) => Vec::new(),
            };
            held.0.push(own);
        }
        held
    }

    pub fn by_definition(&self, id: DefinitionId) -> &[usize] {
        &self.0[id.0]
    }

    pub fn by_kernel(&self, kernel: &Kernel) -> Vec<usize> {
        self.by(kernel
            .params
            .iter()
            .filter_map(|param| carried(&param.kind)))
    }

    pub fn by<'a>(&self, types: impl IntoIterator<Item = &'a Type>) -> Vec<usize> {
        let mut params = BTreeSet::new();
        for ty in types {
            match element(ty) {
                Type::Generic(param, _) => params.extend([*param]),
                Type::Defined(id) => params.extend(&self.0[id.0]),
                _ => {}
            }
        }
        params.into_iter().collect()
    }
}
