//! Simple statements, helpers, and the choice among all kinds of statement.

use super::{Generator, Kind, Scope};
use crate::random::tree::{Binary, Block, Helper, Int, Object, Pointer, Statement};

/// How deep blocks nest.
const DEPTH: usize = 3;

impl Generator {
    /// A few statements in the current scope.
    pub fn statements(&mut self) -> Block {
        let count = self.rng.usize(1..4);
        (0..count).flat_map(|_| self.statement()).collect()
    }

    /// One statement, or a few that belong together.
    pub fn statement(&mut self) -> Block {
        loop {
            let nests = self.scope.depth < DEPTH && self.chance(55 >> self.scope.depth);
            let made = match nests {
                true => self.compound(),
                false => self.simple().map(|statement| vec![statement]),
            };
            if let Some(block) = made {
                return block;
            }
        }
    }

    fn compound(&mut self) -> Option<Block> {
        match self.rng.u32(..21) {
            16 | 17 => Some(self.cursor()),
            18 => Some(self.stepping_loop()),
            19 | 20 => self.loop_after_mixed_tests(),
            0..=2 => Some(self.guarded()),
            3 | 4 => Some(vec![self.branch()]),
            5 => Some(vec![self.switch()]),
            6..=9 => Some(self.any_loop()),
            10 | 11 if !self.scope.in_helper => self.call().map(|call| vec![call]),
            12 | 13 => self.exchange(),
            14 => self.reduction(),
            _ => self.early_exit(),
        }
    }

    fn simple(&mut self) -> Option<Statement> {
        match self.rng.u32(..16) {
            0 | 1 => Some(self.declare()),
            2..=6 => Some(self.assign()),
            7..=10 => self.store(),
            11 if !self.scope.in_helper => {
                let place = Pointer::Object(Object::Counts).at(self.natural(2));
                Some(match self.races() {
                    true => Statement::Store(place, None, self.any(1)),
                    false => Statement::AtomicAdd(place, self.any(1)),
                })
            }
            12 => self.declare_pointer(),
            13 => self.move_pointer(),
            14 => self.may_wait().then_some(Statement::Barrier),
            _ => self.jump(),
        }
    }

    fn declare(&mut self) -> Statement {
        let ty = self.any_type();
        let (kind, ty, value) = match self.chance(40) {
            true => (Kind::Natural, ty.promoted(), self.natural(2)),
            false => (Kind::Free, ty, self.any(2)),
        };
        let variable = self.fresh(ty);
        self.know(variable, kind, false);
        Statement::Declare(variable, Some(value).filter(|_| !self.slips()))
    }

    pub fn assignment_operator(&mut self) -> Option<Binary> {
        let operator = self.pick(&[Binary::Add, Binary::Add, Binary::Subtract, Binary::BitXor]);
        self.chance(70).then_some(operator)
    }

    pub fn assign(&mut self) -> Statement {
        let Some(variable) = self.recall(|known| known.kind == Kind::Free && !known.uniform) else {
            return self.declare();
        };
        let value = match self.chance(60) {
            true => self.load(1),
            false => self.any(2),
        };
        Statement::Assign(variable, self.assignment_operator(), value)
    }

    /// Calls a new helper, or the last one again with other arguments.
    fn call(&mut self) -> Option<Statement> {
        let writable = self.chance(35);
        let (pointer, reach) = self.stretch(writable, 1)?;
        let last = self.helpers.last();
        let fits = last.is_some_and(|helper| helper.pointer.ty == pointer.ty());
        let may_differ = reach.is_none() && !self.uses_barriers;
        if !(fits && (may_differ || self.slips())) {
            let helper = self.nested(|this| this.helper(&pointer, reach));
            self.helpers.push(helper);
        }

        let arguments = [self.natural(1), self.any(1)];
        let result = self.fresh(Int::Int);
        self.know(result, Kind::Free, false);
        let helper = self.helpers.len() - 1;
        Some(Statement::Call(result, helper, pointer, arguments))
    }

    fn helper(&mut self, pointer: &Pointer, reach: Option<i32>) -> Helper {
        self.scope = Scope {
            in_helper: true,
            diverged: self.scope.diverged,
            depth: 1,
            ..Scope::default()
        };
        let pointer = self.know_pointer(pointer.ty(), reach);
        let scalars = [Kind::Natural, Kind::Free].map(|kind| {
            let ty = self.any_type().promoted();
            let variable = self.fresh(ty);
            self.know(variable, kind, false);
            variable
        });
        let mut body = self.statements();
        if !self.slips() {
            let result = self.load(1).with(Binary::BitXor, scalars[1]);
            body.push(Statement::Return(Some(result)));
        }
        Helper {
            pointer,
            scalars,
            body,
        }
    }
}
