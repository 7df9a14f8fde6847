//! Passes shadows to functions as further parameters, and back in a struct with the result.

use std::collections::BTreeMap;

use clkernel_syntax::Layout;

use super::shadow::{self, Shadow, Shadows};
use super::tracker::{Suspects, Tracker};
use crate::ir::{
    Block, ExprId, Field, Function, FunctionId, Hazard, Record, SiteKind, StatementKind, Step,
    Type, VariableId, visit,
};
use crate::plan::Use;

/// What a function takes and gives beyond its own values.
#[derive(Clone, Default)]
pub struct Signature {
    /// A parameter's position, one of its leaves, and the variable for that leaf's shadow.
    parameters: Vec<(usize, usize, VariableId)>,
    /// The leaves of the result whose shadows are returned.
    returned: Vec<usize>,
    /// If there are any, the struct of the result and those shadows.
    packed: Option<VariableId>,
}

impl Signature {
    pub fn apply_to(self, function: &mut Function) {
        let words = self.parameters.iter().map(|parameter| parameter.2);
        function.parameters.extend(words);
        function.result = self.packed.or(function.result);
    }
}

impl Tracker<'_> {
    /// Gives the function's new body.
    pub fn function(&mut self, id: FunctionId) -> Block {
        let function = &self.functions[id];
        self.extent = function.extent;
        self.suspects = Some(Suspects::default());
        let signature = self.signature(function);
        self.signatures.push(signature);

        let (body, ()) = self.apart(|tracker| {
            for variable in tracker.unset_from_start(function) {
                tracker.unset(variable);
            }
            function.body.iter().for_each(|it| tracker.statement(it));
            if tracker.suspects.is_some() {
                tracker.give_result();
            }
        });
        self.jumps.clear();
        body
    }

    fn signature(&mut self, function: &Function) -> Signature {
        let mut signature = Signature::default();
        for (position, &parameter) in function.parameters.iter().enumerate() {
            for leaf in self.passed_leaves(parameter) {
                let slot = (parameter.index(), leaf);
                (self.suspects.get_or_insert_default()).set(slot, self.known.passed.get(slot));
                let word = self.known.words.get(&slot);
                (signature.parameters).extend(word.map(|&word| (position, leaf, word)));
            }
        }
        if let Some(result) = function.result {
            signature.returned = self.passed_leaves(result);
            let words = signature.returned.len() as u64;
            signature.packed = (words > 0).then(|| self.packed_result(result, words));
        }
        signature
    }

    fn passed_leaves(&mut self, variable: VariableId) -> Vec<usize> {
        let ty = self.pool.variables[variable].ty;
        let leaves = 0..self.leaves.of(ty, &self.pool.types).len();
        (leaves.filter(|&leaf| self.known.passed.get((variable.index(), leaf)).any())).collect()
    }

    fn packed_result(&mut self, result: VariableId, words: u64) -> VariableId {
        let (ty, types) = (self.pool.variables[result].ty, &mut self.pool.types);
        let value = types.layout(ty);
        let (offset, align) = (value.size.next_multiple_of(4), value.align.max(4));
        let field = |name: &str, ty, offset| Field {
            name: name.into(),
            ty,
            offset,
        };
        let shadows = types.array(Type::UINT, words);
        let record = types.records.add(Record {
            name: "result".into(),
            union: false,
            fields: vec![field("value", ty, 0), field("undefined", shadows, offset)],
            layout: Layout {
                size: (offset + 4 * words).next_multiple_of(align),
                align,
            },
            sealed: types.is_sealed(ty),
        });
        self.pool.variable("result", Type::Record(record))
    }

    /// A number is made unset where it is declared. Anything larger, and a result, is unset from
    /// the function's start.
    fn unset_from_start(&self, function: &Function) -> Vec<VariableId> {
        let mut found = BTreeMap::from_iter(function.result.map(|it| (it.index(), it)));
        visit(&function.body, &mut |statement| {
            let reads = statement.expressions().into_iter();
            for variable in reads.flat_map(|id| self.pool.reads(id)) {
                let declared = &self.pool.variables[variable];
                let kind = declared.unset.map(|site| &self.pool.sites[site].kind);
                let is_result = matches!(kind, Some(SiteKind::Hazard(Hazard::NoReturn(_))));
                if is_result || !declared.addressed && !matches!(declared.ty, Type::Number(..)) {
                    found.insert(variable.index(), variable);
                }
            }
        });
        found.into_values().collect()
    }

    /// Comes before each return.
    pub fn give_result(&mut self) {
        let id = self.function_id();
        let Some(result) = self.functions[id].result else {
            return;
        };
        let value = self.pool.read(result);
        if id + 1 == self.functions.len() {
            return self.require(value, Use::Result, None);
        }
        let shadows = self.shadows(value);
        self.pass(result, &shadows);

        let signature = self.signatures[id].clone();
        let Some(packed) = signature.packed else {
            return;
        };
        self.emit(StatementKind::Assign(packed, vec![Step::Field(0)], value));
        for (index, leaf) in (0..).zip(signature.returned) {
            let word = shadow::word(shadows.get(leaf), self.pool);
            self.emit(StatementKind::Assign(packed, path_to_word(index), word));
        }
    }

    fn pass(&mut self, to: VariableId, shadows: &Shadows) {
        for (leaf, shadow) in shadows.0.iter().enumerate() {
            let causes = shadow.map(|shadow| shadow.causes).unwrap_or_default();
            self.known.has_grown |= self.known.passed.add((to.index(), leaf), causes);
        }
    }

    pub fn call(&mut self, result: Option<VariableId>, callee: FunctionId, arguments: &[ExprId]) {
        let (function, signature) = (&self.functions[callee], self.signatures[callee].clone());
        let shadows: Vec<Shadows> = arguments.iter().map(|&id| self.shadows(id)).collect();
        for (&parameter, shadows) in function.parameters.iter().zip(&shadows) {
            self.pass(parameter, shadows);
        }
        let words = (signature.parameters.iter())
            .map(|&(position, leaf, _)| shadow::word(shadows[position].get(leaf), self.pool));
        let arguments = arguments.iter().copied().chain(words).collect();

        let (Some(result), Some(packed), Some(own)) = (result, signature.packed, function.result)
        else {
            self.emit(StatementKind::Call(result, callee, arguments));
            return (result.into_iter()).for_each(|it| self.write(it, &[], Shadows::default()));
        };
        let both = (self.pool).temporary("returned", self.pool.variables[packed].ty);
        self.emit(StatementKind::Call(Some(both), callee, arguments));
        let both = self.pool.read(both);
        let value = self.pool.part(both, Step::Field(0));
        self.emit(StatementKind::assign(result, value));

        let mut shadows = vec![None; signature.returned.last().map_or(0, |last| last + 1)];
        for (index, leaf) in (0..).zip(signature.returned) {
            let steps = path_to_word(index).into_iter();
            shadows[leaf] = Some(Shadow {
                word: steps.fold(both, |whole, step| self.pool.part(whole, step)),
                causes: self.known.passed.get((own.index(), leaf)),
            });
        }
        self.write(result, &[], Shadows(shadows));
    }
}

fn path_to_word(index: u64) -> Vec<Step> {
    vec![Step::Field(1), Step::Element(index)]
}
