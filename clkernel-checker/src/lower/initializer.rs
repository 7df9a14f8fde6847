//! Initialisers.

use std::collections::BTreeMap;

use clkernel_syntax::Scalar;
use clkernel_syntax::typed::{self, AddressSpace, Extent, Initializer, Part};

use super::{Lowered, Lowerer, Result, refuse};
use crate::ir::{ExprId, ExprKind, StatementKind, Step, Type, VariableId};

/// A private array of more constants than this keeps its braces, so a compiler sees a table.
const FEW_PARTS: usize = 4;

/// A struct up to this size is cleared by assigning a zero literal.
const SMALL_STRUCT_BYTES: u64 = 256;

/// A constant whose parts are still being gathered.
enum Tree {
    Whole(ExprId),
    Parts(BTreeMap<u64, Tree>),
}

impl Lowerer<'_> {
    pub(super) fn constant_variable(&mut self, id: typed::VariableId) -> Result<VariableId> {
        let declared = &self.program.variables[id];
        if self.holds_pointer(declared.ty) {
            return refuse(
                "a pointer that is kept in a constant array or struct",
                declared.extent,
            );
        }
        let variable = self.new_variable(id)?;
        let ty = self.pool.variables[variable].ty;

        self.bindings.insert(id, super::Binding::Variable(variable));
        let (statements, initial) = self.apart(|lowerer| match &declared.initializer {
            Some(Initializer::Value(value)) => lowerer.initial_value(*value),
            Some(Initializer::Parts(parts)) => lowerer.aggregate(parts, ty),
            None if declared.ty.space() == AddressSpace::Global => Ok(lowerer.pool.zero(ty)),
            None => refuse(
                format!("`{}`, which is defined elsewhere", declared.name),
                declared.extent,
            ),
        })?;
        if !statements.is_empty() {
            return refuse(
                "a constant whose value is read from memory",
                declared.extent,
            );
        }
        self.pool.variables[variable].initial = Some(initial);
        Ok(variable)
    }

    /// Reading a constant that has a single value gives that value, so that the proof knows it.
    pub(super) fn constant_value(&mut self, id: typed::VariableId) -> Result<Option<Lowered>> {
        let declared = &self.program.variables[id];
        let is_volatile = declared.ty.qualifiers.volatile && !self.holds_pointer(declared.ty);
        let (true, Some(Initializer::Value(value))) = (
            self.is_constant_variable(id) && !is_volatile,
            &declared.initializer,
        ) else {
            return Ok(None);
        };
        if !self.constants.contains_key(&id) {
            self.constants.insert(id, None);
            let (statements, value) = self.apart(|lowerer| lowerer.lower(*value))?;
            self.constants
                .insert(id, statements.is_empty().then_some(value));
        }
        match &self.constants[&id] {
            None => refuse(
                "a constant whose value is read from memory",
                declared.extent,
            ),
            value => Ok(value.clone()),
        }
    }

    pub(super) fn string_variable(&mut self, index: u32) -> VariableId {
        let bytes = &self.program.strings[index as usize];
        let ty = self
            .pool
            .types
            .array(Type::Number(Scalar::Char, 1), bytes.len() as u64 + 1);
        let initial = self
            .pool
            .add(ExprKind::Literal(crate::ir::quoted(bytes)), ty);

        let variable = self.pool.variable("string", ty);
        self.pool.variables[variable].space = AddressSpace::Constant;
        self.pool.variables[variable].initial = Some(initial);
        variable
    }

    pub(super) fn initialize(
        &mut self,
        variable: VariableId,
        declared: &typed::Variable,
        initializer: &Initializer,
    ) -> Result<()> {
        let parts = match initializer {
            Initializer::Parts(parts) => parts,
            Initializer::Value(value) => {
                let value = self.value(*value)?;
                self.assign(variable, value);
                return Ok(());
            }
        };
        let ty = self.pool.variables[variable].ty;
        let parts: &Vec<_> = &parts.iter().map(|part| self.regrouped(part, ty)).collect();
        let is_array = matches!(ty, Type::Array(..));
        let is_set_once = !self.frame.repeats || declared.ty.qualifiers.constant;

        if is_array
            && is_set_once
            && parts.len() > FEW_PARTS
            && parts.iter().all(|p| self.is_constant(p.value))
        {
            self.pool.variables[variable].initial = Some(self.aggregate(parts, ty)?);
            return Ok(());
        }
        // Assigning zero to a large struct would take a second struct of that size.
        let is_large = self.pool.types.size(ty) > SMALL_STRUCT_BYTES;
        let starts_as_zero = match ty {
            Type::Array(..) => !self.frame.repeats || self.covers(parts, ty),
            _ => !self.frame.repeats && is_large,
        };
        if !starts_as_zero {
            let zero = if let Type::Number(..) = ty {
                self.pool.integer(0, ty)
            } else {
                self.pool.zero(ty)
            };
            self.assign(variable, zero);
        } else {
            self.pool.variables[variable].initial = Some(self.pool.zero(ty));
        }
        self.in_layout_order(parts, ty)
            .into_iter()
            .try_for_each(|part| self.initialize_part(variable, part, declared.extent))
    }

    /// A part whose path follows the module's records, and not C's structs.
    fn regrouped(&self, part: &Part, mut ty: Type) -> Part {
        let mut path = Vec::new();
        for &position in &part.path {
            let start = path.len();
            match ty {
                Type::Record(_) => {
                    let fields = self.member_fields(ty, position as u32);
                    path.extend(fields.into_iter().map(u64::from));
                }
                _ => path.push(position),
            }
            ty = self
                .pool
                .types
                .follow(ty, &self.steps(ty, &path[start..]))
                .0;
        }
        Part { path, ..*part }
    }

    /// Clang evaluates the parts by position, and skips those that a later designator overrides.
    fn in_layout_order<'p>(&self, parts: &'p [Part], ty: Type) -> Vec<&'p Part> {
        let mut kept: BTreeMap<&[u64], &Part> = BTreeMap::new();
        for part in parts {
            // A part overrides what lies within it, and the other members of each union around it.
            let (mut scope, mut inner) = (part.path.len(), ty);
            let mut unions = Vec::new();
            for (depth, &position) in part.path.iter().enumerate() {
                if self.is_union(inner) {
                    scope = scope.min(depth);
                    unions.push(depth);
                }
                inner = self.pool.types.part(inner, &step_to(inner, position)).0;
            }
            let is_overridden = |path: &&[u64]| {
                let shared = path
                    .iter()
                    .zip(&part.path)
                    .take_while(|(a, b)| a == b)
                    .count();
                shared == part.path.len() || shared < path.len() && unions.contains(&shared)
            };

            let scope = &part.path[..scope];
            let nearby = kept.range(scope..).map(|(path, _)| *path);
            let nearby = nearby.take_while(|path| path.starts_with(scope));
            for path in nearby.filter(is_overridden).collect::<Vec<_>>() {
                kept.remove(path);
            }
            kept.insert(&part.path, part);
        }
        kept.into_values().collect()
    }

    fn is_union(&self, ty: Type) -> bool {
        matches!(ty, Type::Record(id) if self.pool.types.records[id].union)
    }

    fn initialize_part(&mut self, variable: VariableId, part: &Part, extent: Extent) -> Result<()> {
        let path = self.steps(self.pool.variables[variable].ty, &part.path);
        let value = match self.lower(part.value)? {
            Lowered::Pointer(pointer) => self.packed(&pointer, self.node(part.value).ty),
            Lowered::Value(value) => value,
            Lowered::Nothing => return refuse("an initialiser without a value", extent),
        };
        self.emit(StatementKind::Assign(variable, path, value));
        Ok(())
    }

    fn is_constant(&self, id: typed::ExprId) -> bool {
        let is_vector = matches!(
            self.node(id).kind,
            typed::ExprKind::Vector(_) | typed::ExprKind::Splat(_)
        );
        self.program.value(id).is_some()
            || is_vector
                && self
                    .program
                    .children(id)
                    .into_iter()
                    .all(|part| self.is_constant(part))
    }

    /// Whether the parts set each element of a plain array, in order.
    fn covers(&self, parts: &[Part], ty: Type) -> bool {
        let in_order = (0..).zip(parts).all(|(index, part)| part.path == [index]);
        matches!(ty, Type::Array(_, length) if in_order && length == parts.len() as u64)
    }

    fn steps(&self, mut ty: Type, positions: &[u64]) -> Vec<Step> {
        let step = |&position: &u64| {
            let step = step_to(ty, position);
            ty = self.pool.types.part(ty, &step).0;
            step
        };
        positions.iter().map(step).collect()
    }

    fn initial_value(&mut self, id: typed::ExprId) -> Result<ExprId> {
        let outer = std::mem::replace(&mut self.in_initializer, true);
        let value = self.value(id);
        self.in_initializer = outer;
        value
    }

    fn aggregate(&mut self, parts: &[Part], ty: Type) -> Result<ExprId> {
        let mut tree = Tree::Parts(BTreeMap::new());
        for part in parts {
            let value = self.initial_value(part.value)?;
            self.graft(&mut tree, ty, &part.path, value);
        }
        Ok(self.flatten(tree, ty))
    }

    fn graft(&self, tree: &mut Tree, ty: Type, path: &[u64], value: ExprId) {
        let Some((&position, rest)) = path.split_first() else {
            *tree = Tree::Whole(value);
            return;
        };
        if let Tree::Whole(_) = tree {
            *tree = Tree::Parts(BTreeMap::new());
        }
        if let Tree::Parts(parts) = tree {
            if self.is_union(ty) {
                parts.retain(|&other, _| other == position);
            }
            let part = parts
                .entry(position)
                .or_insert(Tree::Parts(BTreeMap::new()));
            self.graft(
                part,
                self.pool.types.part(ty, &step_to(ty, position)).0,
                rest,
                value,
            );
        }
    }

    fn flatten(&mut self, tree: Tree, ty: Type) -> ExprId {
        let parts = match tree {
            Tree::Whole(value) => return value,
            Tree::Parts(parts) if parts.is_empty() => return self.pool.zero(ty),
            Tree::Parts(parts) => parts,
        };
        let parts = parts.into_iter().map(|(position, part)| {
            let (part_ty, _) = self.pool.types.part(ty, &step_to(ty, position));
            (position, self.flatten(part, part_ty))
        });
        let parts: Vec<(u64, ExprId)> = parts.collect();

        let Type::Number(_, lanes) = ty else {
            return self.pool.add(ExprKind::Aggregate(parts), ty);
        };
        let mut all = vec![self.pool.zero(ty.with_lanes(1)); lanes.into()];
        for (lane, value) in parts {
            all[lane as usize] = value;
        }
        self.pool.add(ExprKind::Vector(all), ty)
    }
}

fn step_to(ty: Type, position: u64) -> Step {
    match ty {
        Type::Array(..) => Step::Element(position),
        Type::Record(_) => Step::Field(position as u32),
        _ => Step::Lanes(vec![position as u8]),
    }
}
