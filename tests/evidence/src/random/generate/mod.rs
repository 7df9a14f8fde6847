//! Makes a random program from a seed.
//!
//! Most choices are those of a careful author, so that sound runs are common and there is
//! something to prove. Now and then the generator slips on purpose: a bound is off by one, a guard
//! misses a side, a sum can overflow, a barrier is divergent. Only the judge knows what comes of it.
//! Every loop ends, whatever the inputs are.

mod control;
mod effects;
mod expression;
mod loops;
mod memory;
mod races;
mod statement;

use fastrand::Rng;

use super::tree::*;

/// A variable in scope, with what a careful author would believe of it.
#[derive(Clone, Copy)]
struct Known {
    variable: Variable,
    kind: Kind,
    /// Whether all work-items of a group have one value.
    uniform: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Anything. It may be assigned, unless it is uniform.
    Free,
    /// Small and not negative.
    Natural,
    /// Natural, and less than this.
    Below(i32),
}

/// A pointer in scope.
#[derive(Clone, Copy)]
struct KnownPointer {
    variable: PointerVariable,
    /// How many elements it may be used for, unless that is up to a buffer's length.
    reach: Option<i32>,
}

/// What holds at one point of the program.
#[derive(Clone, Default)]
struct Scope {
    variables: Vec<Known>,
    pointers: Vec<KnownPointer>,
    in_helper: bool,
    in_loop: bool,
    /// Whether work-items of one group may differ in getting here.
    diverged: bool,
    depth: usize,
}

struct Generator {
    rng: Rng,
    shape: Shape,
    /// The chance of each slip, in percent.
    sloppiness: u32,
    uses_barriers: bool,
    /// The chance of a barrier or a jump that may part the group, in percent.
    recklessness: u32,
    /// The chance of each slip that may make a race, in percent.
    raciness: u32,
    /// How many elements of `out` and of `work` belong to each work-item.
    share: i32,
    variables: usize,
    helpers: Vec<Helper>,
    scope: Scope,
    /// A number for the work-item that is unique in the range, and one that is in its group.
    ids: [Variable; 2],
}

pub fn generate(seed: u64, is_racy: bool) -> Program {
    let mut rng = Rng::with_seed(seed);
    let shape = shape(&mut rng);
    let id_type = [Int::Int, Int::Int, Int::Uint, Int::Ulong][rng.usize(..4)];
    let mut generator = Generator {
        shape,
        sloppiness: [0, 0, 3, 6, 15][rng.usize(..5)],
        uses_barriers: shape.observes_group && rng.u32(..4) > 0,
        recklessness: [0, 0, 30, 90][rng.usize(..4)],
        raciness: 0,
        share: [1, 1, 2, 4][rng.usize(..4)],
        variables: SCALARS.len() + 2,
        helpers: Vec::new(),
        scope: Scope::default(),
        ids: [0, 1].map(|n| Variable {
            number: SCALARS.len() + n,
            ty: id_type,
        }),
        rng,
    };
    if is_racy {
        generator.turn_to_races();
    }
    let body = generator.kernel();
    Program {
        shape,
        helpers: generator.helpers,
        body,
        variables: generator.variables,
    }
}

fn shape(rng: &mut Rng) -> Shape {
    let observes_group = rng.bool();
    let groups = match observes_group {
        true => [[4, 1], [8, 1], [8, 1], [6, 1], [4, 2], [64, 1]],
        false => [[1, 1], [7, 1], [13, 1], [16, 1], [5, 3], [37, 1]],
    };
    let group = groups[rng.usize(..groups.len())];
    Shape {
        dimensions: if group[1] > 1 { 2 } else { 1 },
        group,
        observes_group,
        offset: if rng.u32(..8) == 0 { 3 } else { 0 },
        own_len: rng.usize(4..10),
        own_is_initialised: rng.u32(..4) > 0,
    }
}

impl Generator {
    fn kernel(&mut self) -> Block {
        for (number, (_, ty)) in SCALARS.into_iter().enumerate() {
            let kind = if number < 2 {
                Kind::Natural
            } else {
                Kind::Free
            };
            self.know(Variable { number, ty }, kind, true);
        }
        let [global, local] = self.ids;
        let mut body = vec![self.id(global, Query::GlobalId, Query::GlobalSize)];
        if self.shape.observes_group {
            body.push(self.id(local, Query::LocalId, Query::LocalSize));
        }
        let total = self.fresh(Int::Uint);
        body.push(Statement::Declare(total, Some(0.into())));
        self.know(total, Kind::Free, false);

        for _ in 0..self.rng.usize(2..6) {
            body.extend(self.statement());
        }
        body.extend(self.sharing());
        if self.uses_barriers && self.chance(60) {
            body.extend(self.jump());
            body.push(Statement::Barrier);
        }
        // Whatever was computed shows in the result.
        let free = self.scope.variables.iter().filter(|known| !known.uniform);
        let mix = free.fold(Expr::from(1), |mix, known| {
            mix.with(Binary::BitXor, known.variable)
        });
        let slot = Expr::from(global).with(Binary::Multiply, self.share);
        let place = Pointer::Object(Object::Out).at(slot);
        body.push(Statement::Store(place, Some(Binary::BitXor), mix));
        body
    }

    fn id(&mut self, variable: Variable, id: Query, size: Query) -> Statement {
        let mut value = Expr::Query(id, 0);
        if self.shape.dimensions == 2 {
            let row = Expr::Query(id, 1).with(Binary::Multiply, Expr::Query(size, 0));
            value = row.with(Binary::Add, value);
        }
        self.know(variable, Kind::Natural, false);
        Statement::Declare(variable, Some(value))
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn slips(&mut self) -> bool {
        self.chance(self.sloppiness)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn number(&mut self) -> usize {
        self.variables += 1;
        self.variables - 1
    }

    fn fresh(&mut self, ty: Int) -> Variable {
        Variable {
            number: self.number(),
            ty,
        }
    }

    fn know(&mut self, variable: Variable, kind: Kind, uniform: bool) {
        self.scope.variables.push(Known {
            variable,
            kind,
            uniform,
        });
    }

    /// A variable that suits, more likely a recent one.
    fn recall(&mut self, suits: impl Fn(&Known) -> bool) -> Option<Variable> {
        let known = self.scope.variables.iter().filter(|known| suits(known));
        let found: Vec<_> = known.map(|known| known.variable).collect();
        match self.chance(40) {
            true => found.last().copied(),
            false => self.rng.choice(found),
        }
    }

    /// Runs `make` in a scope of its own.
    fn nested<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        self.scope.depth += 1;
        let made = make(self);
        self.scope = outer;
        made
    }
}
