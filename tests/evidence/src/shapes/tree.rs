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
    /// Gives its function's variable this value.
    Set(usize),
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
    /// Each function has one, which starts as the first flag.
    Variable,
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
            uses_variable: seed % 4 == 1,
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
        let mut follower = Follower {
            flags,
            variable: 0,
            made: Vec::new(),
        };
        follower.function(&self.body);
        follower.made
    }
}

struct Maker {
    rng: Rng,
    constructs_left: u64,
    uses_variable: bool,
    stores: usize,
}

impl Maker {
    fn block(&mut self, jumps: &[Jump]) -> Block {
        let len = self.rng.usize(1..=3);
        (0..len).map(|_| self.statement(jumps)).collect()
    }

    fn statement(&mut self, jumps: &[Jump]) -> Statement {
        if self.uses_variable && self.rng.usize(..5) == 0 {
            return Statement::Set(self.rng.usize(..VALUES));
        }
        let kinds = if self.constructs_left > 0 { 12 } else { 8 };
        match self.rng.usize(..kinds) {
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
            3..6 if self.uses_variable => Steer::Variable,
            _ => Steer::Argument(self.rng.usize(..FLAGS)),
        }
    }
}

struct Follower {
    flags: [usize; FLAGS],
    variable: usize,
    made: Vec<Store>,
}

/// The error is the jump that leaves a statement.
type Flow = Result<(), Jump>;

impl Follower {
    fn block(&mut self, block: &Block) -> Flow {
        block.iter().try_for_each(|each| self.statement(each))
    }

    fn statement(&mut self, statement: &Statement) -> Flow {
        match statement {
            Statement::Store(store) => self.made.push(*store),
            Statement::Barrier => {}
            Statement::Set(value) => self.variable = *value,
            Statement::If(steer, then, _) if self.value(*steer) != 0 => self.block(then)?,
            Statement::If(_, _, otherwise) => self.block(otherwise)?,
            Statement::Switch(steer, arms) => {
                let mut arms = arms.iter().skip(self.value(*steer));
                land(Jump::Break, arms.try_for_each(|arm| self.block(arm)))?;
            }
            Statement::Loop(steer, body) => land(Jump::Break, self.rounds(*steer, body))?,
            Statement::Call(body) => self.function(body),
            Statement::Jump(jump) => return Err(*jump),
        }
        Ok(())
    }

    fn rounds(&mut self, limit: Steer, body: &Block) -> Flow {
        let mut round = 0;
        while round < self.value(limit) {
            land(Jump::Continue, self.block(body))?;
            round += 1;
        }
        Ok(())
    }

    fn function(&mut self, body: &Block) {
        let outer = std::mem::replace(&mut self.variable, self.flags[0]);
        assert!(land(Jump::Return, self.block(body)).is_ok());
        self.variable = outer;
    }

    fn value(&self, steer: Steer) -> usize {
        match steer {
            Steer::Argument(flag) | Steer::Loaded(flag) => self.flags[flag],
            Steer::Variable => self.variable,
            Steer::One => 1,
        }
    }
}

fn land(own: Jump, flow: Flow) -> Flow {
    if flow == Err(own) { Ok(()) } else { flow }
}
