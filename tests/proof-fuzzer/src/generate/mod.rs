//! Random kernels.
//!
//! A slip in the proof shows only at an access that it proves, so most of what is made here is like
//! real code: indices follow the variables that were set last, and guards test those very indices.

mod expression;
mod indirect;
mod loops;
mod sharing;
mod statement;

use fastrand::Rng;

use crate::integer::Type;
use crate::kernel::{Buffer, Expr, Function, Kernel, PointerId, Statement, VariableId};

const TYPES: [Type; 16] = {
    const I: Type = Type::INT;
    const U: Type = Type::UINT;
    [
        I,
        I,
        I,
        I,
        I,
        I,
        I,
        U,
        U,
        U,
        Type::LONG,
        Type::ULONG,
        Type::SHORT,
        Type::USHORT,
        Type::CHAR,
        Type::UCHAR,
    ]
};

/// What a kernel is made to test.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// Arithmetic, branches and loops.
    Plain,
    /// The same with out-parameters, tables, null pointers and sub-groups.
    Indirect,
    /// Races, barriers and atomics.
    Sharing,
}

/// What the functions of a kernel have in common.
#[derive(Clone, Copy)]
struct Style {
    family: Family,
    is_version_2: bool,
}

#[derive(Default)]
struct Counts {
    sites: usize,
    barriers: usize,
}

pub fn kernel(family: Family, rng: &mut Rng) -> Kernel {
    let mut buffers = vec![Buffer::Argument; rng.usize(1..=3)];
    let is_local = rng.u32(..if family == Family::Sharing { 2 } else { 4 }) == 0;
    if is_local {
        buffers.push(Buffer::Array(rng.i128(1..=16)));
    }
    let is_version_2 = family != Family::Plain && rng.u32(..3) == 0;
    let style = Style {
        family,
        is_version_2,
    };

    let (mut helpers, mut counts) = (Vec::new(), Counts::default());
    for _ in 0..rng.usize(..4).saturating_sub(1) {
        let helper = Generator::new(rng, style, &helpers, &mut counts, 1).helper();
        helpers.push(helper);
    }
    let entry = Generator::new(rng, style, &helpers, &mut counts, buffers.len()).entry(is_local);
    let element = match family {
        Family::Sharing => [Type::INT, Type::UINT][rng.usize(..2)],
        _ => TYPES[rng.usize(..TYPES.len())],
    };
    Kernel {
        space: if is_local { "local" } else { "global" },
        element,
        buffers,
        helpers,
        entry,
        sites: counts.sites,
        has_barriers: counts.barriers > 0,
        is_version_2,
    }
}

/// Makes one function.
struct Generator<'a> {
    rng: &'a mut Rng,
    style: Style,
    helpers: &'a [Function],
    counts: &'a mut Counts,
    function: Function,
    is_helper: bool,
    is_in_loop: bool,
    /// The variables that were set last, and the expressions that were made last, the newest last.
    recent_variables: Vec<VariableId>,
    recent_expressions: Vec<Expr>,
}

impl<'a> Generator<'a> {
    fn new(
        rng: &'a mut Rng,
        style: Style,
        helpers: &'a [Function],
        counts: &'a mut Counts,
        given_pointers: usize,
    ) -> Self {
        let parameters = rng.usize(2..=3);
        let variables = (0..parameters)
            .map(|_| TYPES[rng.usize(..TYPES.len())])
            .collect();
        Self {
            rng,
            style,
            helpers,
            counts,
            function: Function {
                variables,
                parameters,
                pointers: given_pointers,
                given_pointers,
                body: Vec::new(),
            },
            is_helper: false,
            is_in_loop: false,
            recent_variables: Vec::new(),
            recent_expressions: Vec::new(),
        }
    }

    fn helper(mut self) -> Function {
        self.is_helper = true;
        self.function.body = self.block(1);
        let result = self.expression(2);
        self.function.body.push(Statement::Return(Some(result)));
        self.function
    }

    fn entry(mut self, is_local: bool) -> Function {
        if self.style.family == Family::Sharing {
            self.function.body = self.sharing_body(is_local);
            return self.function;
        }
        let mut body = Vec::new();
        for _ in 0..self.rng.usize(..3) {
            let id = self.id();
            body.push(Statement::Assign(self.new_variable(), None, id));
        }
        body.extend(self.block(3));
        self.function.body = body;
        self.function
    }

    fn one_in(&mut self, times: u32) -> bool {
        self.rng.u32(..times) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn ty(&mut self) -> Type {
        self.pick(&TYPES)
    }

    fn new_variable(&mut self) -> VariableId {
        let (variable, ty) = (self.function.variables.len(), self.ty());
        self.function.variables.push(ty);
        self.recent_variables.push(variable);
        variable
    }

    /// Mostly one of the last few that were set.
    fn variable(&mut self) -> VariableId {
        let age = self.pick(&[0, 0, 0, 1, 1, 2, 3, usize::MAX]);
        match self.recent_variables.iter().rev().nth(age) {
            Some(&variable) => variable,
            None => self.rng.usize(..self.function.variables.len()),
        }
    }

    fn new_pointer(&mut self) -> PointerId {
        self.function.pointers += 1;
        self.function.pointers - 1
    }

    /// Half of the time the newest.
    fn pointer(&mut self) -> PointerId {
        let (newest, any) = (
            self.function.pointers - 1,
            self.rng.usize(..self.function.pointers),
        );
        self.pick(&[newest, any])
    }
}
