//! Random statements, other than loops.

use super::expression::{binary, read};
use super::{Family, Generator};
use crate::integer::Operator::*;
use crate::kernel::{Access, Action, Arm, Block, Expr, Node, Statement, VariableId};

impl Generator<'_> {
    /// A few statements that nest at most `depth` deep, and mostly an access after them.
    pub(super) fn block(&mut self, depth: u32) -> Block {
        let mut block = Vec::new();
        for _ in 0..self.rng.u32(depth.min(1)..=depth.clamp(1, 2)) {
            self.statements(depth, &mut block);
        }
        if !self.one_in(4) {
            let index = self.index();
            block.push(self.access(index));
        }
        block
    }

    pub(super) fn statements(&mut self, depth: u32, block: &mut Block) {
        let family = self.style.family;
        match family {
            Family::Indirect if self.rng.bool() => self.indirect(block),
            Family::Sharing if self.one_in(4) => block.push(self.barrier()),
            _ => {}
        }
        if self.one_in(3) {
            block.push(self.definition());
        }
        let statement = match self.rng.u32(if depth == 0 { 0..8 } else { 0..24 }) {
            0..3 => self.update(),
            3 => self.point(),
            4 | 5 => self.early_exit(),
            6 | 7 if !self.helpers.is_empty() => self.call(),
            6 | 7 => self.definition(),
            8..11 => self.guarded_access(),
            11..14 => self.branch(depth - 1),
            14 => self.switch(depth - 1),
            _ => return self.repeat(depth - 1, block),
        };
        block.push(statement);
    }

    pub(super) fn definition(&mut self) -> Statement {
        let depth = self.pick(&[1, 1, 2]);
        let value = self.expression(depth);
        Statement::Assign(self.new_variable(), None, value)
    }

    /// Changes a variable that may be any loop's counter or limit.
    fn update(&mut self) -> Statement {
        let ops = [Add, Add, Subtract, Multiply, Divide, ShiftLeft, ShiftRight];
        let op = (!self.one_in(3)).then(|| self.pick(&ops));
        let value = self.expression(op.is_none().into());
        Statement::Assign(self.target(), op, value)
    }

    pub(super) fn target(&mut self) -> VariableId {
        let variable = self.variable();
        self.recent_variables.push(variable);
        variable
    }

    fn point(&mut self) -> Statement {
        let (base, index) = (self.pointer(), self.expression(1));
        let pointer = match self.pointer() {
            pointer if pointer >= self.function.given_pointers => pointer,
            _ => self.new_pointer(),
        };
        Statement::Point {
            pointer,
            base,
            index,
        }
    }

    fn index(&mut self) -> Expr {
        match self.rng.u32(..24) {
            0..12 => read(self.variable()),
            12..15 => self.recent_expression(),
            15..20 => self.expression(1),
            20 => self.cancelling(),
            _ => self.expression(2),
        }
    }

    pub(super) fn access(&mut self, index: Expr) -> Statement {
        let mut access = Access {
            site: self.counts.sites,
            action: Action::StoreOne,
            pointer: self.pointer(),
            index,
            lanes: if self.one_in(10) {
                self.rng.i128(2..=4)
            } else {
                1
            },
        };
        self.counts.sites += 1;
        if self.one_in(5) {
            access.action = Action::Load;
            return Statement::Load(self.new_variable(), access);
        }
        if self.style.family == Family::Sharing {
            access.action = match self.rng.u32(..12) {
                0 => Action::StoreOne,
                1 if access.lanes == 1 => Action::Atomic,
                _ => Action::StoreOwn,
            };
        }
        Statement::Store(access)
    }

    /// Tests an index against a limit, and mostly against 0 too.
    fn guarded_access(&mut self) -> Statement {
        let (index, op) = (self.expression(2), self.pick(&[Less, Less, LessEqual]));
        let mut guard = binary(op, index.clone(), self.invariant());
        if !self.one_in(3) {
            let op = self.pick(&[GreaterEqual, GreaterEqual, Greater, NotEqual]);
            guard = Node::And(binary(op, index.clone(), Node::Constant(0).into()), guard).into();
        }
        Statement::If(guard, vec![self.access(index)], Vec::new())
    }

    fn early_exit(&mut self) -> Statement {
        let condition = self.condition(1);
        let exit = match self.rng.u32(..5) {
            0 | 1 if self.is_in_loop => Statement::Break,
            2 | 3 if self.is_in_loop => Statement::Continue,
            _ => Statement::Return(self.is_helper.then(|| self.expression(1))),
        };
        Statement::If(condition, vec![exit], Vec::new())
    }

    fn call(&mut self) -> Statement {
        let helper = self.rng.usize(..self.helpers.len());
        let parameters = 0..self.helpers[helper].parameters;
        Statement::Call {
            helper,
            pointer: self.pointer(),
            arguments: parameters.map(|_| self.expression(1)).collect(),
            result: if self.one_in(4) {
                self.target()
            } else {
                self.new_variable()
            },
        }
    }

    fn branch(&mut self, depth: u32) -> Statement {
        let (condition, then) = (self.condition(1), self.block(depth));
        let otherwise = if self.one_in(3) {
            self.block(depth)
        } else {
            Vec::new()
        };
        Statement::If(condition, then, otherwise)
    }

    fn switch(&mut self, depth: u32) -> Statement {
        let value = self.operand(1);
        let mut cases = [None, Some(-1), Some(0), Some(1), Some(2), Some(5)];
        self.rng.shuffle(&mut cases);

        let mut arms = Vec::new();
        for &case in &cases[..self.rng.usize(1..=3)] {
            let mut body = self.block(depth.min(1));
            body.extend((!self.one_in(3)).then_some(Statement::Break));
            arms.push(Arm { case, body });
        }
        Statement::Switch(value, arms)
    }
}
