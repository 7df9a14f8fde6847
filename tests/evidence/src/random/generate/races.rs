//! Slips that may make a race. In a program that is to have none of them, nothing here draws a
//! random number, so the seeds that tests name keep their programs.

use super::Generator;
use crate::random::tree::Binary::{Add, BitXor, Equal, Remainder, Subtract};
use crate::random::tree::{Block, Expr, Object, Pointer, Statement};

impl Generator {
    /// Other slips are left out, since their faults would hide a race that was missed.
    pub fn turn_to_races(&mut self) {
        (self.sloppiness, self.recklessness) = (0, 0);
        self.uses_barriers = self.shape.observes_group;
        self.raciness = self.pick(&[10, 30, 50, 80]);
    }

    /// A few statements that use shared memory, which a program may else be short of.
    pub fn sharing(&mut self) -> Block {
        if self.raciness == 0 {
            return Block::new();
        }
        let made = match self.rng.u32(..4) {
            0 => self.exchange(),
            1 => self.reduction(),
            _ => None,
        };
        made.unwrap_or_else(|| (0..2).filter_map(|_| self.store()).collect())
    }

    pub fn races(&mut self) -> bool {
        self.raciness > 0 && self.chance(self.raciness)
    }

    /// The global and the local id, by which a work-item finds the memory that it takes for its own.
    pub fn claimed_ids(&mut self) -> [Expr; 2] {
        let ids = self.ids.map(Expr::from);
        if !self.races() {
            return ids;
        }
        let group_len = self.shape.group_len() as i32;
        let shift = match self.rng.u32(..4) {
            0 => 1.into(),
            1 => self.below(2, 1),
            // Only one work-item strays, and only for some inputs.
            _ => ids[0].clone().with(Equal, self.natural(1)),
        };
        let [global, local] = ids;
        let local = local.with(Add, shift.clone()).with(Remainder, group_len);
        match self.rng.u32(..6) {
            0 if self.shape.observes_group => [self.ids[1].into(), local],
            1 | 2 => [global.with(BitXor, shift), local],
            _ => [global.with(Add, shift), local],
        }
    }

    /// Memory with an element for each work-item of the group, which may be a part of a buffer.
    pub fn shared_row(&mut self) -> Pointer {
        if self.raciness == 0 || self.chance(50) {
            return self.local_row();
        }
        let [global, local] = self.ids;
        Pointer::Object(Object::Work).plus(Expr::from(global).with(Subtract, local))
    }

    pub fn losing_barriers(&mut self, mut block: Block) -> Block {
        block.retain(|statement| !(matches!(statement, Statement::Barrier) && self.races()));
        block
    }
}
