//! Finds the sums that a compiler could fuse with a product from outside their expression.
//!
//! A value is fusable if the last step that makes it may be a product. NVIDIA's compiler fuses one
//! whose only use is a sum in the same basic block. With any other, it depends on the number of
//! uses, on hoisting and on unrolling, all of which a transformation changes. Values are numbered as
//! a compiler numbers them, so that copies and repeated expressions count as one.

use std::collections::{HashMap, HashSet};
use std::mem;

use clkernel_syntax::typed::{AddressSpace, Contraction};

use super::operations::{
    adds_to_operands, is_approximate, is_product, is_sum, is_unit, is_zero, may_branch, passes_on,
};
use crate::analysis::is_private;
use crate::ir::{
    Access, Block, ExprId, ExprKind, Function, Label, Loop, ObjectId, Offset, Pool, Statement,
    StatementKind, Type, VariableId, assigned_within,
};
use crate::transform::is_table;

/// A fusable value with one use, which is a sum.
pub struct Fusion {
    pub source: ExprId,
    /// The sum's operand: the source itself, or a read of a variable that holds it.
    pub operand: ExprId,
    /// For a source that is no plain product: a read within it of a value that no compiler knows.
    pub input: Option<ExprId>,
}

/// Gives `None` if some sum may or may not be fused.
pub fn fusions(kernel: &Function, pool: &mut Pool) -> Option<Vec<Fusion>> {
    let mut carried = HashMap::new();
    loop {
        let mut walk = Walk {
            pool,
            contraction: kernel.contraction,
            carried: carried.clone(),
            state: State::default(),
        };
        walk.block(&kernel.body);
        if walk.carried == carried {
            return walk.state.fusions();
        }
        carried = walk.carried;
    }
}

/// The first expression that gave a value stands for it.
type Value = ExprId;

/// What a compiler knows of a value. It may move an operation into the branch that gives a constant.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Constancy {
    #[default]
    Never,
    /// On some path it is zero, or made of that.
    MaybeZero,
    Maybe,
    Always,
}

#[derive(Clone, Copy, Default)]
struct Facts {
    constancy: Constancy,
    /// It is fusable, or may be once branches and loads are folded away.
    is_open: bool,
    /// The enclosing loops from one iteration of which to the next it may change. The outermost has
    /// the lowest bit.
    loops: u64,
}

struct Fusable {
    basic_block: usize,
    /// A compiler may compute it in another basic block.
    may_move: bool,
    uses: usize,
    holders: Vec<VariableId>,
    operand: Option<ExprId>,
    input: Option<ExprId>,
    needs_input: bool,
    /// The branches and loops that came before its sum, unless that is stored at once.
    before_sum: Option<Turns>,
}

/// Counts what ends a basic block. The compiler may sink a sum past any of these, and leave its
/// product behind.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Turns {
    branches: usize,
    loops: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Variable(VariableId),
    PrivateMemory,
    /// `None` for a pointer that may be into any object.
    Memory(Option<ObjectId>),
}

#[derive(Default)]
struct State {
    variables: HashMap<VariableId, Value>,
    operations: HashMap<(ExprKind, Type), Value>,
    loads: Vec<(Value, Offset, Type, Value)>,
    facts: HashMap<Value, Facts>,
    fusable: HashMap<Value, Fusable>,
    /// For the variables that have been given a constant, what a later choice may be.
    constants: HashMap<VariableId, Constancy>,
    /// The same for private memory as a whole.
    private_constants: Constancy,
    /// The places that have been given an open value, in order.
    opened: Vec<Place>,
    /// How many of those came before the last barrier.
    before_barrier: usize,
    /// The variables that are read where they may hold one of several values, some of them open.
    merged_reads: HashSet<VariableId>,
    basic_block: usize,
    depth: usize,
    turns: Turns,
    /// The branches before the outermost loop. Unrolling puts those within it after each sum.
    branches_before_loop: usize,
    is_storing: bool,
    is_unsure: bool,
}

struct Walk<'a> {
    pool: &'a mut Pool,
    contraction: Contraction,
    /// For each loop, the places in which one iteration may leave an open value for the next.
    carried: HashMap<Label, HashSet<Place>>,
    state: State,
}

impl State {
    fn fusions(self) -> Option<Vec<Fusion>> {
        let added = (self.fusable.iter()).filter_map(|(&id, it)| Some((id, it, it.operand?)));
        let fusions = added.map(|(source, fusable, operand)| {
            let escapes = (fusable.holders.iter()).any(|it| self.merged_reads.contains(it));
            let may_sink = fusable.before_sum.is_some_and(|turns| turns != self.turns);
            let is_loose = fusable.needs_input && (fusable.input.is_none() || may_sink);
            (fusable.uses == 1 && !escapes && !fusable.may_move && !is_loose).then_some(Fusion {
                source,
                operand,
                input: fusable.input,
            })
        });
        fusions.collect::<Option<_>>().filter(|_| !self.is_unsure)
    }

    fn facts(&self, value: Value) -> Facts {
        self.facts.get(&value).copied().unwrap_or_default()
    }

    /// The bits of all the loops around this place, and that of the innermost.
    fn enclosing_loops(&self) -> [u64; 2] {
        let all = (1 << self.depth.min(63)) - 1;
        [all, all ^ (all >> 1)]
    }

    fn count_use(&mut self, value: Value) {
        if let Some(fusable) = self.fusable.get_mut(&value) {
            fusable.uses += 1;
        }
    }

    /// `operand` of a sum gives `value`.
    fn add(&mut self, operand: ExprId, value: Value) {
        let is_open = self.facts(value).is_open;
        match self.fusable.get_mut(&value) {
            Some(fusable) if fusable.basic_block == self.basic_block => {
                fusable.operand = Some(operand);
                fusable.before_sum = match self.depth {
                    0 => (!self.is_storing).then_some(self.turns),
                    _ => Some(Turns {
                        branches: self.branches_before_loop,
                        ..self.turns
                    }),
                };
            }
            _ => self.is_unsure |= is_open,
        }
    }
}

impl Walk<'_> {
    fn block(&mut self, block: &Block) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Assign(variable, path, value) => {
                let value = self.value(*value);
                self.assign(*variable, value, path.is_empty());
            }
            StatementKind::Load(variable, access) => {
                let value = self.load(access);
                self.assign(*variable, value, true);
            }
            StatementKind::Store(access, value) => {
                self.state.is_storing = true;
                let value = self.operand(*value);
                self.state.is_storing = false;
                if is_private(access, self.pool) {
                    self.note_private(value);
                }
                if self.state.facts(value).is_open {
                    self.state.opened.push(self.place(access));
                }
            }
            StatementKind::Loop(repeat) => self.repeat(statement, repeat),
            StatementKind::Contract(setting, body) => {
                let outer = mem::replace(&mut self.contraction, *setting);
                self.inner(body);
                self.contraction = outer;
            }
            _ => self.other(statement),
        }
    }

    fn other(&mut self, statement: &Statement) {
        for expression in statement.expressions() {
            self.operand(expression);
        }
        for variable in statement.assigned() {
            self.forget(variable, false);
        }
        if statement.is_barrier() {
            self.state.before_barrier = self.state.opened.len();
            self.state.basic_block += 1;
        }
        let is_choice = matches!(
            statement.kind,
            StatementKind::If(..) | StatementKind::Switch(..)
        );
        self.state.turns.branches += usize::from(is_choice || statement.is_barrier());
        statement.blocks().into_iter().for_each(|it| self.inner(it));
    }

    /// A block that control may skip, or leave early.
    fn inner(&mut self, block: &Block) {
        let (start, mut assigned) = (self.state.opened.len(), Vec::new());
        for variable in assigned_within(block).into_keys() {
            assigned.push((variable, self.holds_open(variable)));
        }
        self.state.basic_block += 1;
        self.block(block);
        self.state.basic_block += 1;

        let opened = HashSet::<Place>::from_iter(self.state.opened[start..].iter().copied());
        for (variable, was_open) in assigned {
            self.forget(
                variable,
                was_open || opened.contains(&Place::Variable(variable)),
            );
        }
    }

    fn repeat(&mut self, statement: &Statement, repeat: &Loop) {
        let carried = self.carried.remove(&repeat.exit).unwrap_or_default();
        let assigned = assigned_within(std::slice::from_ref(statement));
        if self.state.depth == 0 {
            self.state.branches_before_loop = self.state.turns.branches;
        }
        self.state.turns.loops += 1;
        self.state.depth += 1;
        for &variable in assigned.keys() {
            let is_open = self.holds_open(variable) || carried.contains(&Place::Variable(variable));
            self.forget(variable, is_open);
        }
        let start = self.state.opened.len();
        self.state.opened.extend(carried);
        statement.blocks().into_iter().for_each(|it| self.inner(it));
        self.state.depth -= 1;
        for variable in assigned.into_keys() {
            self.forget(variable, self.holds_open(variable));
        }
        // The test at its top is part of the loop, and goes with it.
        let has_test = repeat.body.first().is_some_and(Statement::is_plain_jump);
        self.state.turns.branches -= usize::from(has_test);
        let opened = self.state.opened[start..].iter().copied();
        self.carried.insert(repeat.exit, opened.collect());
    }

    fn holds_open(&self, variable: VariableId) -> bool {
        let value = self.state.variables.get(&variable);
        value.is_some_and(|&value| self.state.facts(value).is_open)
    }

    /// Gives a variable a value that equals no other.
    fn forget(&mut self, variable: VariableId, is_open: bool) -> Value {
        let value = self.pool.read(variable);
        let [enclosing, innermost] = self.state.enclosing_loops();
        let earlier = self.state.variables.get(&variable);
        let earlier = earlier.map_or(0, |&earlier| self.state.facts(earlier).loops);
        let facts = Facts {
            constancy: (self.state.constants.get(&variable).copied()).unwrap_or_default(),
            is_open,
            loops: earlier & enclosing | innermost,
        };
        self.state.facts.insert(value, facts);
        self.state.variables.insert(variable, value);
        value
    }

    fn assign(&mut self, variable: VariableId, value: Value, is_whole: bool) {
        let is_open = self.state.facts(value).is_open;
        let chosen = self.as_choice(value);
        let known = self.state.constants.entry(variable).or_default();
        *known = chosen.max(*known);
        let is_addressed = self.pool.variables[variable].addressed;
        if is_addressed {
            self.note_private(value);
        }
        if is_open {
            self.state.opened.push(Place::Variable(variable));
            (self.state.opened).extend(is_addressed.then_some(Place::PrivateMemory));
        }
        if !is_whole || is_addressed {
            self.state.count_use(value);
            self.forget(variable, is_open || self.holds_open(variable));
            return;
        }
        if let Some(fusable) = self.state.fusable.get_mut(&value) {
            fusable.holders.push(variable);
        }
        self.state.variables.insert(variable, value);
    }

    fn note_private(&mut self, stored: Value) {
        self.state.private_constants = self.as_choice(stored).max(self.state.private_constants);
    }

    /// What a compiler knows of a choice between this value and an unknown one.
    fn as_choice(&self, value: Value) -> Constancy {
        match self.state.facts(value).constancy {
            Constancy::Always if is_zero(value, self.pool) => Constancy::MaybeZero,
            Constancy::Always => Constancy::Maybe,
            other => other,
        }
    }

    fn place(&self, access: &Access) -> Place {
        match is_private(access, self.pool) {
            true => Place::PrivateMemory,
            false => Place::Memory(self.pool.object_of(access.region)),
        }
    }

    /// A compiler may forward what was stored, but not in local memory across a barrier.
    fn load(&mut self, access: &Access) -> Value {
        let (region, mut offset) = (self.value(access.region), access.offset.clone());
        for term in &mut offset.terms {
            term.index = self.operand(term.index);
        }
        let (place, state) = (self.place(access), &mut self.state);
        let is_local = self.pool.space_of(access.region) == AddressSpace::Local;
        let since = if is_local { state.before_barrier } else { 0 };
        let is_open = state.opened[since..]
            .iter()
            .any(|&other| match (place, other) {
                (Place::Memory(Some(a)), Place::Memory(Some(b))) => a == b,
                (Place::Memory(_), Place::Memory(_)) => true,
                _ => place == other,
            });

        let mut known = state.loads.iter().filter(|_| !is_open);
        if let Some(same) = known.find(|it| (it.0, &it.1, it.2) == (region, &offset, access.ty)) {
            return same.3;
        }
        let value = self.pool.add(ExprKind::Zero, access.ty);
        let loops = offset.terms.iter().map(|it| state.facts(it.index).loops);
        let indices = offset
            .terms
            .iter()
            .map(|it| state.facts(it.index).constancy);
        let facts = Facts {
            constancy: match place {
                _ if is_table(access.region, self.pool) => indices.fold(Constancy::Maybe, Ord::min),
                Place::PrivateMemory => state.private_constants,
                _ => Constancy::Never,
            },
            is_open,
            loops: loops.fold(0, |all, more| all | more),
        };
        state.facts.insert(value, facts);
        state.loads.push((region, offset, access.ty, value));
        value
    }

    fn read(&mut self, variable: VariableId) -> Value {
        if self.pool.variables[variable].addressed {
            return self.forget(variable, self.state.opened.contains(&Place::PrivateMemory));
        }
        let Some(&value) = self.state.variables.get(&variable) else {
            let argument = self.forget(variable, false);
            self.state.facts.remove(&argument);
            return argument;
        };
        if self.state.facts(value).is_open && !self.state.fusable.contains_key(&value) {
            self.state.merged_reads.insert(variable);
        }
        value
    }

    fn operand(&mut self, id: ExprId) -> Value {
        let value = self.value(id);
        self.state.count_use(value);
        value
    }

    fn value(&mut self, id: ExprId) -> Value {
        match *self.pool.kind(id) {
            ExprKind::Read(variable) => self.read(variable),
            ExprKind::Binary(op, left, right) if is_sum(id, self.pool) => {
                let [left, right] = self.summands([left, right]);
                self.number(id, ExprKind::Binary(op, left, right))
            }
            _ => {
                let kind = self.with_values(id);
                let is_product = is_product(id, self.pool) && self.contraction != Contraction::Off;
                let is_fusable = is_product || is_approximate(id, self.pool);
                self.state.turns.branches += usize::from(may_branch(id, self.pool));
                let value = self.number(id, kind);
                if is_fusable {
                    self.note_fusable(value, id, !is_product);
                }
                value
            }
        }
    }

    /// The front end fuses a product that is written within the sum, and the first one of two.
    fn summands(&mut self, operands: [ExprId; 2]) -> [Value; 2] {
        let fuses =
            |&id: &ExprId| self.contraction != Contraction::Off && is_product(id, self.pool);
        let fused = operands.into_iter().find(fuses);
        let values = operands.map(|id| match Some(id) == fused {
            // It is numbered apart from the same product outside a sum, which is rounded.
            true => {
                let factors = self.with_values(id).operands();
                self.state.is_unsure |= self.may_leave_open(&factors);
                self.number(id, ExprKind::Call("fused".into(), factors))
            }
            false => self.operand(id),
        });
        if fused.is_none() {
            self.state.is_unsure |= values.iter().all(|&it| self.state.facts(it).is_open);
            for (operand, value) in operands.into_iter().zip(values) {
                self.state.add(operand, value);
            }
        }
        values
    }

    /// A compiler drops a factor of one, and may then fuse the sum with the other's last product.
    fn may_leave_open(&self, factors: &[Value]) -> bool {
        let facts = |&factor: &Value| self.state.facts(factor);
        let may_be_unit = |factor: &Value| {
            is_unit(*factor, self.pool) || facts(factor).constancy == Constancy::Maybe
        };
        factors.iter().any(may_be_unit) && factors.iter().any(|factor| facts(factor).is_open)
    }

    /// An expression's operation, with the values of its operands.
    fn with_values(&mut self, id: ExprId) -> ExprKind {
        let mut kind = self.pool.kind(id).clone();
        for operand in kind.operands_mut() {
            *operand = self.operand(*operand);
        }
        kind
    }

    fn number(&mut self, id: ExprId, kind: ExprKind) -> Value {
        let constancy = self.constancy(&kind);
        let state = &mut self.state;
        let operands = Vec::from_iter(kind.operands().into_iter().map(|it| state.facts(it)));
        let has_open = operands.iter().any(|facts| facts.is_open);
        state.is_unsure |= has_open && adds_to_operands(&kind);
        let facts = Facts {
            constancy,
            is_open: has_open && passes_on(&kind),
            loops: operands.iter().fold(0, |all, facts| all | facts.loops),
        };
        let value = *(state.operations.entry((kind, self.pool.ty(id)))).or_insert(id);
        state.facts.entry(value).or_insert(facts);
        value
    }

    fn constancy(&self, kind: &ExprKind) -> Constancy {
        let of = |value| self.state.facts(value).constancy;
        match *kind {
            ExprKind::Query(..) | ExprKind::ImageSize(..) => Constancy::Never,
            ExprKind::Select([test, a, b]) if of(test) != Constancy::Always => {
                self.as_choice(a).max(self.as_choice(b))
            }
            _ => (kind.operands().into_iter().map(of).min()).unwrap_or(Constancy::Always),
        }
    }

    /// `id` is one of the expressions that give this value. What is constant is folded in every form.
    fn note_fusable(&mut self, value: Value, id: ExprId, needs_input: bool) {
        let facts = self.state.facts(value);
        match facts.constancy {
            Constancy::Always => return,
            // A builtin that is folded gives other bits than one that runs.
            Constancy::Maybe => self.state.is_unsure |= needs_input,
            _ => {}
        }
        // Once an inner loop is unrolled, a call can be hoisted out of the next. A product is pinned.
        let [enclosing, innermost] = self.state.enclosing_loops();
        let must_vary = if needs_input { enclosing } else { innermost };
        let fusable = Fusable {
            basic_block: self.state.basic_block,
            may_move: must_vary & !facts.loops != 0 || facts.constancy != Constancy::Never,
            uses: 0,
            holders: Vec::new(),
            operand: None,
            input: needs_input.then(|| self.unknown_input(id)).flatten(),
            needs_input,
            before_sum: None,
        };
        self.state.fusable.entry(value).or_insert(fusable).uses += usize::from(value != id);
        let is_open = true;
        self.state.facts.insert(value, Facts { is_open, ..facts });
    }

    /// A read of a number within an expression, such that hiding it keeps nothing from being folded.
    fn unknown_input(&self, id: ExprId) -> Option<ExprId> {
        let ExprKind::Read(variable) = self.pool.kind(id) else {
            let mut operands = self.pool.kind(id).operands().into_iter();
            return operands.find_map(|operand| self.unknown_input(operand));
        };
        let facts = self.state.facts(*self.state.variables.get(variable)?);
        let is_number = matches!(self.pool.ty(id), Type::Number(..));
        (is_number && facts.constancy == Constancy::Never && !facts.is_open).then_some(id)
    }
}
