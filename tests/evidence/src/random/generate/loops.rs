//! Loops. Those whose end depends on data or on wrapping have a fuse that ends them.

use super::{Generator, Kind};
use crate::random::tree::Binary::{self, *};
use crate::random::tree::{Block, Expr, Int, Loop, LoopForm, Query, Statement, Variable};

/// The most rounds of a loop with a fuse.
const FUSE: i32 = 6;

/// The three parts of a `for`, and what they make of its counter.
struct Count {
    start: Expr,
    test: (Binary, Expr),
    step: (Binary, Expr),
    kind: Kind,
    uniform: bool,
    /// Whether it ends soon whatever the inputs are.
    ends: bool,
}

impl Generator {
    pub fn any_loop(&mut self) -> Block {
        let (count, ty) = match self.rng.u32(..10) {
            0 | 1 => return self.open_loop(),
            2 => (self.wrapping_count(), self.any_type()),
            3 => (self.falling_count(), self.pick(&[Int::Int, Int::Long])),
            _ => (self.rising_count(), self.any_type().promoted()),
        };
        let counter = self.fresh(ty);
        let meddles = self.slips();
        let (mut block, mut body) = match count.ends && !meddles {
            true => Default::default(),
            false => self.fuse(),
        };
        if meddles {
            body.push(Statement::Assign(counter, Some(Add), self.free()));
        }
        body.extend(self.loop_body(counter, count.kind, count.uniform));
        block.push(Statement::Loop(Box::new(Loop {
            form: LoopForm::For {
                start: Box::new(Statement::Declare(counter, Some(count.start))),
                step: Box::new(Statement::Assign(counter, Some(count.step.0), count.step.1)),
            },
            condition: Expr::from(counter).with(count.test.0, count.test.1),
            body,
        })));
        block
    }

    /// What goes before a loop, and at the start of its body.
    fn fuse(&mut self) -> (Block, Block) {
        let rounds = self.fresh(Int::Int);
        let is_blown = Expr::from(rounds).with(Greater, FUSE);
        let check = vec![
            Statement::Assign(rounds, Some(Add), 1.into()),
            Statement::If(is_blown, vec![Statement::Break], Vec::new()),
        ];
        (vec![Statement::Declare(rounds, Some(0.into()))], check)
    }

    pub fn loop_body(&mut self, counter: Variable, kind: Kind, uniform: bool) -> Block {
        self.nested(|this| {
            this.scope.in_loop = true;
            this.scope.diverged |= !uniform;
            this.know(counter, kind, false);
            let mut body = vec![this.assign()];
            body.extend(this.statement());
            if this.chance(30) && this.may_wait() {
                body.push(Statement::Barrier);
            }
            body
        })
    }

    fn rising_count(&mut self) -> Count {
        let end = self.rng.i32(1..7);
        let test = if self.slips() { AtMost } else { Less };
        let plain = Count {
            start: 0.into(),
            test: (test, self.size()),
            step: (Add, 1.into()),
            kind: Kind::Natural,
            uniform: true,
            ends: true,
        };
        match self.rng.u32(..8) {
            0 | 1 => Count {
                test: (test, end.into()),
                kind: Kind::Below(end),
                ..plain
            },
            2 => Count {
                start: Expr::Query(Query::GlobalId, 0),
                step: (Add, Expr::Query(Query::GlobalSize, 0)),
                uniform: false,
                ..plain
            },
            3 => Count {
                step: (Add, (end + 1).into()),
                ..plain
            },
            4 => Count {
                start: 1.into(),
                step: (Multiply, 2.into()),
                ..plain
            },
            5 => Count {
                start: self.below(4, 1),
                test: (test, self.below(8, 1)),
                uniform: false,
                ends: false,
                ..plain
            },
            _ => plain,
        }
    }

    fn falling_count(&mut self) -> Count {
        let back = i32::from(!self.slips());
        Count {
            start: self.size().with(Subtract, back),
            test: (AtLeast, 0.into()),
            step: (Subtract, self.rng.i32(1..3).into()),
            kind: Kind::Natural,
            uniform: true,
            ends: true,
        }
    }

    /// A counter that extreme scalars make wrap.
    fn wrapping_count(&mut self) -> Count {
        let trusted = self.chance(4 * self.sloppiness);
        Count {
            start: self.natural(0),
            test: (self.pick(&[Less, AtMost, Unequal]), self.any(0)),
            step: (self.pick(&[Add, Add, Subtract]), self.free()),
            kind: if trusted { Kind::Natural } else { Kind::Free },
            uniform: false,
            ends: false,
        }
    }

    /// A `while` or `do` that steps at the start of its body.
    fn open_loop(&mut self) -> Block {
        let counter = self.fresh(Int::Int);
        let (mut block, mut body) = self.fuse();
        block.push(Statement::Declare(counter, Some(0.into())));
        body.push(Statement::Assign(counter, Some(Add), self.size()));

        let uniform = self.chance(50);
        let condition = match uniform {
            true => Expr::from(counter).with(Less, self.size()),
            false => self.condition(1),
        };
        body.extend(self.loop_body(counter, Kind::Natural, uniform));
        let form = match self.chance(60) {
            true => LoopForm::While,
            false => LoopForm::DoWhile,
        };
        block.push(Statement::Loop(Box::new(Loop {
            form,
            condition,
            body,
        })));
        self.know(counter, Kind::Natural, false);
        block
    }
}
