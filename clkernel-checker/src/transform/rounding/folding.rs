//! Finds float operations that a compiler may or may not work out in advance.
//!
//! It folds `exp(2.0f)`, or the product in `0.3f * 3.0f + x`, to other bits than it computes at run
//! time. Whether it folds `exp(k)` in `for (k = 0; k < 40; k++)` depends on whether it unrolls the
//! loop, and so on the form.

use std::collections::HashMap;

use clkernel_syntax::typed::BinaryOp;

use super::operations::{is_approximate, is_product, is_sum, is_zero};
use crate::analysis::{Storage, is_private};
use crate::ir::{
    Access, Block, ExprId, ExprKind, Function, Loop, Pool, Statement, StatementKind, VariableId,
    assigned_within,
};
use crate::transform::is_table;

/// Whether a value is a constant to the compiler of the first form.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Folded {
    Always,
    Perhaps,
    /// A variable's zero, such as a sum starts from. Folding that in one branch changes nothing.
    PerhapsZero,
    /// If a transformation could make it one, `float_bits` conceals it.
    Never,
}

/// Whatever it lacks is never folded.
type Values = HashMap<Storage, Folded>;

pub fn is_uncertain(function: &Function, pool: &Pool) -> bool {
    let mut walk = Walk {
        pool,
        places: assigned_within(&function.body),
        values: Values::new(),
        writes: Vec::new(),
        is_uncertain: false,
    };
    walk.block(&function.body);
    walk.is_uncertain
}

struct Walk<'a> {
    pool: &'a Pool,
    /// In how many places each variable is assigned.
    places: HashMap<VariableId, usize>,
    values: Values,
    /// Each assignment and private store so far.
    writes: Vec<(Storage, Folded)>,
    is_uncertain: bool,
}

impl Walk<'_> {
    fn block(&mut self, block: &Block) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        for expression in statement.expressions() {
            self.inspect(expression);
        }
        match &statement.kind {
            StatementKind::Assign(variable, path, value) => {
                let folded = match self.folded(*value) {
                    Folded::Always if self.places[variable] > 1 && is_zero(*value, self.pool) => {
                        Folded::PerhapsZero
                    }
                    other => other,
                };
                self.assign(*variable, folded, path.is_empty());
            }
            StatementKind::Load(variable, access) => {
                self.assign(*variable, self.loaded(access), true);
            }
            StatementKind::Store(access, value) if is_private(access, self.pool) => {
                self.write(Storage::PrivateMemory, self.folded(*value), false);
            }
            StatementKind::If(condition, ..) | StatementKind::Switch(condition, ..) => {
                self.branch(*condition, statement);
            }
            StatementKind::Loop(repeat) => self.repeat(repeat),
            _ => {
                for variable in statement.assigned() {
                    self.assign(variable, Folded::Never, true);
                }
                (statement.blocks().into_iter()).for_each(|inner| self.block(inner));
            }
        }
    }

    fn assign(&mut self, variable: VariableId, value: Folded, is_whole: bool) {
        let storage = Storage::of(variable, self.pool);
        let replaces = is_whole && storage != Storage::PrivateMemory;
        match self.places[&variable] {
            1 => self.write(storage, value, replaces),
            _ => self.write(storage, value.max(Folded::Perhaps), replaces),
        }
    }

    fn write(&mut self, storage: Storage, value: Folded, replaces: bool) {
        self.writes.push((storage, value));
        if replaces {
            self.values.insert(storage, value);
        } else if value < Folded::Never {
            let either = value.min(self.stored(storage));
            self.values.insert(storage, either.max(Folded::Perhaps));
        }
    }

    /// A compiler may copy what follows into each arm, whatever it knows of the condition.
    fn branch(&mut self, condition: ExprId, statement: &Statement) {
        let (before, first_write) = (self.values.clone(), self.writes.len());
        let mut after = Values::new();
        for (place, arm) in statement.blocks().into_iter().enumerate() {
            self.values.clone_from(&before);
            if place == 0 {
                self.assume(condition);
            }
            self.block(arm);
            for &(storage, _) in &self.writes[first_write..] {
                let known = after.entry(storage).or_insert(Folded::Never);
                *known = self.stored(storage).min(*known);
            }
        }
        self.values = before;
        let is_decided = self.folded(condition) < Folded::Never;
        for (storage, value) in after {
            match value.min(self.stored(storage)).max(Folded::Perhaps) {
                Folded::PerhapsZero if !is_decided => self.values.remove(&storage),
                chosen => self.values.insert(storage, chosen),
            };
        }
    }

    /// Within `if (x == 3)`, a compiler knows `x`.
    fn assume(&mut self, condition: ExprId) {
        match *self.pool.kind(condition) {
            ExprKind::Binary(BinaryOp::And, a, b) => {
                [a, b].into_iter().for_each(|it| self.assume(it))
            }
            ExprKind::Binary(BinaryOp::Equal, a, b)
                if self.folded(a).min(self.folded(b)) < Folded::Never =>
            {
                for variable in self.pool.reads(condition) {
                    let storage = Storage::of(variable, self.pool);
                    (self.values).insert(storage, self.stored(storage).min(Folded::Perhaps));
                }
            }
            _ => {}
        }
    }

    /// A loop of constant length may be unrolled, and is taken to run at least once.
    fn repeat(&mut self, repeat: &Loop) {
        let mut tests =
            (repeat.body.iter().chain(&repeat.step)).filter(|it| it.leaves(repeat.exit));
        let has_constant_length =
            tests.any(|test| self.folded(test.expressions()[0]) < Folded::Never);
        let blocks = [&repeat.body, &repeat.step];
        if !has_constant_length {
            for variable in blocks
                .into_iter()
                .flat_map(|block| assigned_within(block).into_keys())
            {
                self.values.remove(&Storage::of(variable, self.pool));
            }
        }
        let first_write = self.writes.len();
        blocks.into_iter().for_each(|block| self.block(block));
        for &(storage, value) in &self.writes[first_write..] {
            if !has_constant_length || value == Folded::Never {
                self.values.remove(&storage);
            }
        }
    }

    fn stored(&self, storage: Storage) -> Folded {
        self.values.get(&storage).copied().unwrap_or(Folded::Never)
    }

    fn loaded(&self, access: &Access) -> Folded {
        let contents = match is_table(access.region, self.pool) {
            _ if access.volatile => Folded::Never,
            true => Folded::Always,
            false if is_private(access, self.pool) => self.stored(Storage::PrivateMemory),
            false => Folded::Never,
        };
        let indices = access
            .offset
            .terms
            .iter()
            .map(|term| self.folded(term.index));
        indices.fold(contents, Folded::max)
    }

    fn folded(&self, id: ExprId) -> Folded {
        let kind = self.pool.kind(id);
        match *kind {
            ExprKind::Read(variable) => match self.stored(Storage::of(variable, self.pool)) {
                Folded::PerhapsZero => Folded::Perhaps,
                other => other,
            },
            ExprKind::Query(..) | ExprKind::Saved(..) | ExprKind::ImageSize(..) => Folded::Never,
            ExprKind::Select([condition, a, b]) => {
                let is_settled = self.folded(condition) == Folded::Always;
                let arms = [a, b].into_iter();
                let arms = arms.filter(|&arm| is_settled || !is_zero(arm, self.pool));
                match arms.map(|arm| self.folded(arm)).collect::<Vec<_>>()[..] {
                    [Folded::Always, Folded::Always] if is_settled => Folded::Always,
                    ref arms if arms.iter().all(|&arm| arm == Folded::Never) => Folded::Never,
                    _ => Folded::Perhaps,
                }
            }
            _ => {
                let operands = kind.operands().into_iter().map(|it| self.folded(it));
                operands.max().unwrap_or(Folded::Always)
            }
        }
    }

    fn inspect(&mut self, id: ExprId) {
        let (pool, operands) = (self.pool, self.pool.kind(id).operands());
        let is_open = |parts: &[ExprId]| {
            parts.iter().map(|&part| self.folded(part)).max() == Some(Folded::Perhaps)
        };
        self.is_uncertain |= match pool.kind(id) {
            ExprKind::Call(name, _) if name == "mad" => is_open(&operands[..2]),
            _ if is_sum(id, pool) => {
                (operands.iter()).any(|&term| is_product(term, pool) && is_open(&[term]))
            }
            _ => is_approximate(id, pool) && is_open(&[id]),
        };
        operands
            .into_iter()
            .for_each(|operand| self.inspect(operand));
    }
}
