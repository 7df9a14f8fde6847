//! Side effects inside expressions. Each has a variable of its own, which nothing else can name
//! until its statement has ended.

use super::{Generator, Kind};
use crate::random::tree::Binary::{Add, And, BitAnd, Greater, Less, Or, Subtract};
use crate::random::tree::{Block, Expr, Int, Loop, LoopForm, Object, Pointer, Statement};

impl Generator {
    /// Reads or writes at an index that moves on the way.
    pub fn cursor(&mut self) -> Block {
        let (cursor, result) = (self.fresh(Int::Int), self.fresh(Int::Int));
        let (pointer, start) = match self.scope.in_helper {
            true => (Pointer::Object(Object::Weights), self.below(3, 1)),
            false => (Pointer::Object(Object::In), self.natural(1)),
        };
        let load = |index: Expr| Expr::Load(Box::new(pointer.clone().at(index)));
        let next = || load(Expr::Step(cursor, Add));
        let later = Expr::AddThen(cursor, Box::new([1.into(), load(cursor.into())]));

        let is_large = next().with(Greater, 4);
        let value = match self.rng.u32(..3) {
            0 => self.condition(1).with(self.pick(&[And, Or]), is_large),
            1 => Expr::Choice(Box::new([is_large, later, next()])),
            _ => Expr::Choice(Box::new([self.condition(1), later, self.any(1)])),
        };
        let mut block = vec![
            Statement::Declare(cursor, Some(start)),
            Statement::Declare(result, Some(value)),
        ];
        if !self.scope.in_helper && self.chance(40) {
            let slot = Expr::Step(cursor, Add).with(BitAnd, 3);
            let place = Pointer::Object(Object::Own).at(slot);
            block.push(Statement::Store(place, Some(Add), result.into()));
        }
        self.know(result, Kind::Free, false);
        self.know(cursor, Kind::Natural, false);
        block
    }

    /// `while (i-- > 0)` or `while (i++ < n)`.
    pub fn stepping_loop(&mut self) -> Block {
        let counter = self.fresh(Int::Int);
        let (start, condition) = match self.chance(50) {
            true => (self.size(), Expr::Step(counter, Subtract).with(Greater, 0)),
            false => (0.into(), Expr::Step(counter, Add).with(Less, self.size())),
        };
        let repeat = Loop {
            form: LoopForm::While,
            condition,
            body: self.loop_body(counter, Kind::Natural, true),
        };
        vec![
            Statement::Declare(counter, Some(start)),
            Statement::Loop(Box::new(repeat)),
        ]
    }
}
