//! Branches, jumps and barriers.

use super::{Generator, Kind};
use crate::random::tree::Binary::*;
use crate::random::tree::{Block, Expr, Int, Loop, LoopForm, Query, Statement, Unary, Variable};

impl Generator {
    /// Whether to put a barrier here.
    pub fn may_wait(&mut self) -> bool {
        self.uses_barriers && (!self.scope.diverged || self.chance(self.recklessness))
    }

    /// A block that runs under a condition.
    pub fn arm(&mut self, uniform: bool) -> Block {
        self.nested(|this| {
            this.scope.diverged |= !uniform;
            let mut block = this.statements();
            if this.chance(30) && this.may_wait() {
                block.push(Statement::Barrier);
            }
            block
        })
    }

    pub fn branch(&mut self) -> Statement {
        let uniform = self.chance(if self.uses_barriers { 50 } else { 15 });
        let condition = match uniform {
            true => self.uniform_condition(),
            false => self.condition(2),
        };
        let then = self.arm(uniform);
        let otherwise = self.chance(40).then(|| self.arm(uniform));
        Statement::If(condition, then, otherwise.unwrap_or_default())
    }

    pub fn switch(&mut self) -> Statement {
        let selector = self.below(4, 1).cast(Int::Int);
        let cases = (0..3).map(|_| {
            let mut case = self.arm(false);
            case.extend(self.chance(70).then_some(Statement::Break));
            case
        });
        Statement::Switch(selector, cases.collect())
    }

    /// A condition that puts `index` below `limit` and not below zero, unless the generator slips.
    fn guard(&mut self, index: Variable, limit: Expr) -> Expr {
        let i = || Expr::from(index);
        let signed = i().with(AtLeast, 0);
        if self.chance(3 * self.sloppiness) {
            return match self.rng.u32(..6) {
                0 => i().with(Less, limit),
                1 => signed.with(And, i().with(AtMost, limit)),
                2 => signed.with(And, i().with(Add, 1).with(Less, limit)),
                3 => signed.with(And, i().with(Multiply, 4).with(Less, limit)),
                4 => i().cast(Int::Uchar).with(Less, limit),
                _ => signed.with(Or, i().with(Less, limit)),
            };
        }
        match self.rng.u32(..4) {
            0 => i().cast(Int::Ulong).with(Less, limit),
            1 => {
                let outside = i().with(Less, 0).with(Or, i().with(AtLeast, limit));
                Expr::Unary(Unary::Not, Box::new(outside))
            }
            2 => limit.with(Greater, i()).with(And, signed),
            _ => signed.with(And, i().with(Less, limit)),
        }
    }

    /// Declares an index that may be anything. Gives that, its guard, and what the guard makes it.
    fn doubtful_index(&mut self) -> (Statement, Variable, Expr, Kind) {
        let value = match self.rng.u32(..3) {
            0 => self.natural(1).with(Subtract, 2),
            1 => self.natural(1).with(Add, self.free()),
            _ => self.any(2),
        };
        let (ty, end) = (self.any_type(), self.rng.i32(1..10));
        let index = self.fresh(ty);
        let (limit, kind) = match self.chance(60) {
            true => (self.size(), Kind::Natural),
            false => (end.into(), Kind::Below(end)),
        };
        let declaration = Statement::Declare(index, Some(value));
        (declaration, index, self.guard(index, limit), kind)
    }

    pub fn guarded(&mut self) -> Block {
        let (declaration, index, guard, kind) = self.doubtful_index();
        let then = self.nested(|this| {
            this.scope.diverged = true;
            this.know(index, kind, false);
            let spoiler = Statement::Assign(index, Some(Add), this.size());
            let mut block = Vec::from_iter(this.slips().then_some(spoiler));
            block.push(this.assign());
            block.extend(this.statement());
            block
        });
        vec![declaration, Statement::If(guard, then, Vec::new())]
    }

    /// A jump out of the loop or function, which would part the group before a barrier.
    fn exit(&mut self) -> Option<Statement> {
        if self.uses_barriers && !self.chance(self.recklessness) {
            return None;
        }
        Some(match self.rng.u32(..5) {
            0 | 1 if self.scope.in_loop => Statement::Break,
            2 | 3 if self.scope.in_loop => Statement::Continue,
            _ => Statement::Return(self.scope.in_helper.then(|| self.any(1))),
        })
    }

    pub fn jump(&mut self) -> Option<Statement> {
        let exit = vec![self.exit()?];
        Some(Statement::If(self.condition(1), exit, Vec::new()))
    }

    /// Guards the rest of the block by leaving it.
    pub fn early_exit(&mut self) -> Option<Block> {
        let exit = vec![self.exit()?];
        let (declaration, index, guard, kind) = self.doubtful_index();
        self.know(index, kind, false);
        let fails = Expr::Unary(Unary::Not, Box::new(guard));
        Some(vec![declaration, Statement::If(fails, exit, Vec::new())])
    }

    /// A loop that one test lets the whole group into, and another only some of it.
    pub fn loop_after_mixed_tests(&mut self) -> Option<Block> {
        let flag = self.uniform_condition();
        let mine = self.load(0).with(BitAnd, 1);
        if self.rng.bool() {
            let exit = Statement::If(flag.with(And, mine), vec![self.exit()?], Vec::new());
            return Some([vec![exit], self.any_loop()].concat());
        }
        let repeat = self.nested(|this| {
            this.scope.diverged = true;
            this.any_loop()
        });
        Some(vec![Statement::If(flag.with(Or, mine), repeat, Vec::new())])
    }

    /// Each work-item writes local memory, and reads what another wrote.
    pub fn exchange(&mut self) -> Option<Block> {
        if self.scope.in_helper || !self.may_wait() {
            return None;
        }
        let (row, mine) = (self.shared_row(), Expr::from(self.ids[1]));
        let write = Statement::Store(row.clone().at(mine), None, self.any(2));
        let theirs = row.at(self.below(self.shape.group_len() as i32, 1));
        let value = self.fresh(Int::Int);
        self.know(value, Kind::Free, false);
        let read = Statement::Declare(value, Some(Expr::Load(Box::new(theirs))));
        Some(self.losing_barriers(vec![write, Statement::Barrier, read, Statement::Barrier]))
    }

    /// The usual sum by halves in local memory.
    pub fn reduction(&mut self) -> Option<Block> {
        if self.scope.in_helper || !self.may_wait() {
            return None;
        }
        let (row, mine) = (self.shared_row(), Expr::from(self.ids[1]));
        let (half, sum) = (self.fresh(Int::Int), self.fresh(Int::Int));
        let at = |index: Expr| row.clone().at(index);
        let partner = Expr::Load(Box::new(at(mine.clone().with(Add, half))));
        let add = Statement::Store(at(mine.clone()), Some(Add), partner);
        let is_active = mine
            .clone()
            .with(if self.slips() { AtMost } else { Less }, half);
        let width = Expr::Query(Query::LocalSize, 0).with(Divide, 2);
        let halving = Loop {
            form: LoopForm::For {
                start: Box::new(Statement::Declare(half, Some(width))),
                step: Box::new(Statement::Assign(half, Some(ShiftRight), 1.into())),
            },
            condition: Expr::from(half).with(Greater, 0),
            body: self.losing_barriers(vec![
                Statement::If(is_active, vec![add], Vec::new()),
                Statement::Barrier,
            ]),
        };
        let block = vec![
            Statement::Store(at(mine), None, self.load(1)),
            Statement::Barrier,
            Statement::Loop(Box::new(halving)),
            Statement::Declare(sum, Some(Expr::Load(Box::new(at(0.into()))))),
            Statement::Barrier,
        ];
        self.know(sum, Kind::Free, false);
        Some(self.losing_barriers(block))
    }
}
