//! A shape: branches, loops, calls and jumps that a whole group makes together, around barriers
//! and stores.

use fastrand::Rng;

/// How many flags steer a shape, and how many values each takes.
pub const FLAGS: usize = 3;
pub const VALUES: usize = 3;

pub type Block = Vec<Statement>;

pub enum Statement {
    Store(Store),
    Barrier,
    If(Steer, Block, Block),
    /// An arm for each value but the last, or for that too as the default.
    Switch(Steer, Vec<Block>),
    /// As many rounds as the value says.
    Loop(Steer, Block),
    Call(Block),
    Jump(Jump),
}

#[derive(Clone, Copy)]
pub struct Store {
    pub number: usize,
    /// Only some of the work-items make it.
    pub guarded: bool,
}

/// A value that is the same for the whole group.
#[derive(Clone, Copy)]
pub enum Steer {
    Argument(usize),
    /// The same flag from memory, which takes a vote.
    Loaded(usize),
    One,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Jump {
    Break,
    Continue,
    Return,
}

pub struct Shape {
    pub body: Block,
    pub stores: usize,
}

impl Shape {
    pub fn new(seed: u64) -> Self {
        let mut maker = Maker {
            rng: Rng::with_seed(seed),
            constructs_left: 2 + seed % 3,
            stores: 0,
        };
        let mut body = maker.block(&[Jump::Return]);
        while maker.constructs_left > 0 {
            body.extend(maker.block(&[Jump::Return]));
        }
        Self {
            body,
            stores: maker.stores,
        }
    }

    /// The stores that are made, in their order.
    pub fn trace(&self, flags: [usize; FLAGS]) -> Vec<Store> {
        let mut made = Vec::new();
        let _ = follow(&self.body, flags, &mut made);
        made
    }
}

struct Maker {
    rng: Rng,
    constructs_left: u64,
    stores: usize,
}

impl Maker {
    fn block(&mut self, jumps: &[Jump]) -> Block {
        let len = self.rng.usize(1..=3);
        (0..len).map(|_| self.statement(jumps)).collect()
    }

    fn statement(&mut self, jumps: &[Jump]) -> Statement {
        match self
            .rng
            .usize(..if self.constructs_left > 0 { 12 } else { 8 })
        {
            0..4 => {
                self.stores += 1;
                Statement::Store(Store {
                    number: self.stores - 1,
                    guarded: self.rng.usize(..3) == 0,
                })
            }
            4..7 => Statement::Barrier,
            7 => Statement::If(self.steer(), vec![self.jump(jumps)], Block::new()),
            _ => self.construct(jumps),
        }
    }

    fn construct(&mut self, jumps: &[Jump]) -> Statement {
        self.constructs_left -= 1;
        let steer = self.steer();
        match self.rng.usize(..8) {
            0..2 => Statement::If(steer, self.arm(jumps, 3), Block::new()),
            2..4 => Statement::If(steer, self.arm(jumps, 4), self.arm(jumps, 4)),
            4 => {
                let jumps = [jumps, &[Jump::Break; 4]].concat();
                let arms = 0..self.rng.usize(VALUES - 1..=VALUES);
                Statement::Switch(steer, arms.map(|_| self.arm(&jumps, 1)).collect())
            }
            5 => Statement::Call(self.block(&[Jump::Return])),
            _ => {
                let jumps = [Jump::Break, Jump::Continue, Jump::Return];
                Statement::Loop(steer, self.block(&jumps))
            }
        }
    }

    /// The odds are `odds` to 2 against its ending in a jump.
    fn arm(&mut self, jumps: &[Jump], odds: usize) -> Block {
        let mut arm = self.block(jumps);
        if self.rng.usize(..odds + 2) < 2 {
            arm.push(self.jump(jumps));
        }
        arm
    }

    fn jump(&mut self, jumps: &[Jump]) -> Statement {
        Statement::Jump(jumps[self.rng.usize(..jumps.len())])
    }

    fn steer(&mut self) -> Steer {
        match self.rng.usize(..8) {
            0 => Steer::One,
            1..3 => Steer::Loaded(self.rng.usize(..FLAGS)),
            _ => Steer::Argument(self.rng.usize(..FLAGS)),
        }
    }
}

/// The error is the jump that leaves the block.
fn follow(block: &Block, flags: [usize; FLAGS], made: &mut Vec<Store>) -> Result<(), Jump> {
    let value = |steer: &Steer| match *steer {
        Steer::Argument(flag) | Steer::Loaded(flag) => flags[flag],
        Steer::One => 1,
    };
    let landing = |own| move |jump| if jump == own { Ok(()) } else { Err(jump) };
    block.iter().try_for_each(|statement| match statement {
        Statement::Store(store) => {
            made.push(*store);
            Ok(())
        }
        Statement::Barrier => Ok(()),
        Statement::If(steer, then, _) if value(steer) != 0 => follow(then, flags, made),
        Statement::If(_, _, otherwise) => follow(otherwise, flags, made),
        Statement::Switch(steer, arms) => (arms.iter().skip(value(steer)))
            .try_for_each(|arm| follow(arm, flags, made))
            .or_else(landing(Jump::Break)),
        Statement::Loop(steer, body) => (0..value(steer))
            .try_for_each(|_| follow(body, flags, made).or_else(landing(Jump::Continue)))
            .or_else(landing(Jump::Break)),
        Statement::Call(body) => follow(body, flags, made).or_else(landing(Jump::Return)),
        Statement::Jump(jump) => Err(*jump),
    })
}
