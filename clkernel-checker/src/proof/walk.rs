//! Symbolic execution of statements.

use std::collections::HashMap;
use std::mem;

use clkernel_syntax::typed::BinaryOp;

use super::Origins;
use super::access::LeadingAccesses;
use super::atom::Fact;
use super::condition::Condition;
use super::launch::Launch;
use super::path::Path;
use super::polynomial::{Atom, Polynomial};
use super::private::Locals;
use super::races::{Phases, Touch, Unfollowed};
use super::solver::Solver;
use super::value::{Integer, Value};
use crate::ir::{
    Arm, Builtin, Effect, ExprId, FunctionId, Label, Module, Parameter, Pool, SiteId, Statement,
    StatementKind, Step, VariableId,
};

/// The statements, operators and solver's steps after which the proof gives up.
const WORK: u64 = 1_500_000;

/// The depth of calls at which it gives up.
const CALL_DEPTH: u32 = 64;

pub struct Walker<'a> {
    pub module: &'a Module,
    pub pool: &'a Pool,
    pub solver: Solver,
    pub launch: Launch,
    /// The current path. It has no meaning unless the point is `reached`.
    pub path: Path,
    pub reached: bool,
    /// The paths that have jumped to each label that is still ahead.
    pub jumped: HashMap<Label, Vec<Path>>,
    temporaries: HashMap<VariableId, Value>,
    pub locals: Locals,
    /// How many joins there have been, and the one that made each atom of merged values.
    pub joins: u64,
    pub joined_at: HashMap<Atom, u64>,
    call_depth: u32,
    /// How many calls have returned so far.
    pub returned_calls: u64,
    pub phases: Phases,
    pub findings: Findings,
}

/// Each is the conjunction over all the times that its place was reached.
#[derive(Default)]
pub struct Findings {
    pub sites: HashMap<SiteId, SiteFinding>,
    pub arithmetic: HashMap<ExprId, Condition>,
    /// That a loop takes few iterations, and that the launch bounds them.
    pub loops: HashMap<Label, [Condition; 2]>,
    /// For each loop, what it takes to be sure that it ends.
    pub endings: HashMap<Label, Condition>,
    pub leading: LeadingAccesses,
    pub touches: Vec<Touch>,
    pub unfollowed: Vec<Unfollowed>,
}

pub struct SiteFinding {
    pub safe: Condition,
    /// That its offset can be summed in an `int`.
    pub small: Condition,
    /// What to tell the user if `safe` can never hold.
    pub reason: &'static str,
    pub origins: Origins,
}

impl<'a> Walker<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut solver = Solver::new(module.kernel.scale);
        Self {
            module,
            pool: &module.pool,
            launch: Launch::new(module, &mut solver.atoms),
            solver,
            path: Path::default(),
            reached: true,
            jumped: HashMap::new(),
            temporaries: HashMap::new(),
            locals: Locals::new(),
            joins: 0,
            joined_at: HashMap::new(),
            call_depth: 0,
            returned_calls: 0,
            phases: Phases::new(),
            findings: Findings::default(),
        }
    }

    pub fn kernel(module: &'a Module) -> Self {
        let mut walker = Self::new(module);
        walker.enter_function(module.entry_id());
        for (index, parameter) in (0..).zip(&module.kernel.parameters) {
            if let Parameter::Value(variable) = *parameter {
                let value = walker.argument(index, walker.pool.variables[variable].ty);
                walker.set(variable, value);
            }
        }
        walker.solver.work = module.inlined_size() / 2;
        if !walker.gave_up() {
            walker.solver.work = 0;
            walker.block(&module.entry().body);
            walker.end_phase();
        }
        walker
    }

    /// Every way out of the kernel leads to its end, which ends a phase as a barrier does.
    fn end_phase(&mut self) {
        let returned = self.jumped.values().flatten().map(|path| path.point);
        let last = self.reached.then_some(self.path.point);
        let end = self.phases.join(returned.chain(last));
        self.phases.barrier(end);
    }

    pub fn gave_up(&self) -> bool {
        self.solver.work > WORK
    }

    /// A condition under which `goal <= 0` here.
    pub fn at_most_zero(&mut self, goal: Option<Polynomial>) -> Condition {
        let facts: Vec<&Fact> = self.path.facts.recent().collect();
        goal.map_or(Condition::FALSE, |goal| {
            self.solver.at_most_zero(&goal, &facts)
        })
    }

    /// A condition under which an exact integer is at least `least` here.
    pub fn at_least(&mut self, value: &Integer, least: i128) -> Condition {
        let holds = self.at_most_zero(Some(value.polynomial.negated().shifted(least)));
        self.both(value.provided, holds)
    }

    pub fn both(&mut self, a: Condition, b: Condition) -> Condition {
        self.solver.conditions.both(a, b)
    }

    pub fn get(&mut self, variable: VariableId) -> Value {
        let declared = &self.pool.variables[variable];
        let known = if declared.temporary && !declared.addressed {
            self.temporaries.get(&variable)
        } else {
            self.path.get(variable)
        };
        if let Some(value) = known {
            return value.clone();
        }
        let value = self.data(declared.ty);
        if !declared.addressed {
            self.set(variable, value.clone());
        }
        value
    }

    pub fn set(&mut self, variable: VariableId, value: Value) {
        let declared = &self.pool.variables[variable];
        if !self.follows(variable) {
            return;
        }
        if !declared.temporary || declared.addressed {
            self.path.set(variable, value);
        } else if value == Value::Other {
            self.temporaries.remove(&variable);
        } else {
            self.temporaries.insert(variable, value);
        }
    }

    pub fn block(&mut self, block: &'a [Statement]) {
        for statement in block {
            if !self.reached || self.gave_up() {
                return;
            }
            self.solver.work += 1;
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &'a Statement) {
        let is_control = !statement.blocks().is_empty()
            || statement.effect().is_some()
            || statement.group().is_some();
        if is_control || matches!(statement.kind, StatementKind::Call(..)) {
            self.findings.leading.ended = true;
        }

        match &statement.kind {
            StatementKind::Assign(variable, path, value) => self.assign(*variable, path, *value),
            StatementKind::Load(variable, access) => {
                let accessed = self.access(access);
                self.touch_memory(access, &accessed, false);
                let ty = self.pool.variables[*variable].ty;
                let value = self.load_followed(access, &accessed);
                let value = value.unwrap_or_else(|| self.loaded(access, ty));
                self.set(*variable, value);
            }
            StatementKind::Store(access, value) => {
                let value = self.evaluate(*value);
                let accessed = self.access(access);
                self.store(access, &accessed, Some(value));
                self.touch_memory(access, &accessed, false);
            }
            StatementKind::Point(variable, access, object) => {
                let valid = self.access(access).valid;
                self.set(*variable, Value::Region([*object].into(), valid));
            }
            StatementKind::Call(result, function, arguments) => {
                let value = self.call(*function, arguments);
                if let Some(result) = result {
                    self.set(*result, value);
                }
            }
            StatementKind::Builtin(call) => {
                self.builtin(call);
                for variable in statement.assigned() {
                    self.set(variable, Value::Other);
                }
            }
            StatementKind::If(condition, then, otherwise) => {
                let condition = self.evaluate(*condition);
                self.branch(&condition, |walker, holds| {
                    walker.block(if holds { then } else { otherwise });
                    Value::Other
                });
            }
            StatementKind::Switch(value, arms, exit) => self.switch(*value, arms, *exit),
            StatementKind::Loop(repeat) => self.repeat(repeat),
            StatementKind::Labelled(body, label) => {
                self.block(body);
                self.arrive(*label);
            }
            StatementKind::Contract(_, body) => self.block(body),
            StatementKind::Exit(label) => self.jump(*label),
            StatementKind::Barrier(_) if statement.is_barrier() => {
                self.path.point = self.phases.barrier(self.path.point);
            }
            StatementKind::Barrier(_) | StatementKind::Fault(_) | StatementKind::Vote(..) => {}
        }
    }

    fn assign(&mut self, variable: VariableId, path: &[Step], value: ExprId) {
        let mut value = self.evaluate(value);
        if self.pool.variables[variable].addressed {
            return self.set_part(variable, path, value);
        }
        if !path.is_empty() {
            value = self.get(variable).with(path, value);
        }
        self.set(variable, value);
    }

    fn builtin(&mut self, call: &Builtin) {
        let operands: Vec<_> = call.values().map(|id| (id, self.evaluate(id))).collect();
        match &call.effect {
            Effect::Memory(access) | Effect::Atomic(access) => {
                let is_atomic = matches!(call.effect, Effect::Atomic(_));
                let accessed = self.access(access);
                self.touch_memory(access, &accessed, is_atomic);
                if access.writes || is_atomic {
                    self.store(access, &accessed, None);
                }
            }
            Effect::Pixel(pixel) => {
                let (coordinate, value) = &operands[1];
                self.pixel(pixel, &operands[0].1, value, self.pool.ty(*coordinate));
            }
            _ => {}
        }
    }

    fn call(&mut self, id: FunctionId, arguments: &[ExprId]) -> Value {
        let function = &self.module.functions[id];
        let values: Vec<Value> = arguments.iter().map(|&id| self.evaluate(id)).collect();
        if self.call_depth == CALL_DEPTH {
            self.solver.work += WORK;
            return Value::Other;
        }

        let callers = self.path.variables.clone();
        self.enter_function(id);
        for (&parameter, value) in function.parameters.iter().zip(values) {
            self.set(parameter, value);
        }
        self.call_depth += 1;
        self.block(&function.body);
        self.arrive(function.exit);
        self.call_depth -= 1;
        self.returned_calls += 1;

        let result = function.result.map(|result| self.get(result));
        self.leave_function(id, callers);
        result.unwrap_or(Value::Other)
    }

    fn switch(&mut self, value: ExprId, arms: &'a [Arm], exit: Label) {
        let value = self.evaluate_exactly(value);
        let before = self.path.clone();
        let constant = value.as_constant();
        let selects = |arm: &Arm| {
            let within =
                |&(low, high): &(i128, i128)| constant.is_some_and(|c| low <= c && c <= high);
            arm.cases.iter().any(within)
        };
        let may_miss = !arms.iter().any(selects);

        if may_miss && !arms.iter().any(|arm| arm.default) {
            self.jump(exit);
        }
        self.reached = false;
        for arm in arms {
            let mut paths = Vec::from_iter(self.leave());
            if may_miss && arm.default {
                paths.push(before.clone());
            } else if let Some((low, high)) = span(&arm.cases) {
                (self.path, self.reached) = (before.clone(), true);
                self.assume_that(BinaryOp::GreaterEqual, &value, &Integer::exactly(low));
                self.assume_that(BinaryOp::LessEqual, &value, &Integer::exactly(high));
                paths.extend(self.leave());
            }
            self.join(paths);
            self.block(&arm.body);
        }
        self.arrive(exit);
    }

    /// Takes the current path away, if there is one.
    pub fn leave(&mut self) -> Option<Path> {
        mem::take(&mut self.reached).then(|| mem::take(&mut self.path))
    }

    pub fn jump(&mut self, label: Label) {
        let path = self.leave();
        self.jumped.entry(label).or_default().extend(path);
    }

    pub fn arrive(&mut self, label: Label) {
        self.jump(label);
        let paths = self.jumped.remove(&label).unwrap_or_default();
        self.join(paths);
    }
}

/// The least and the greatest value among the cases.
fn span(cases: &[(i128, i128)]) -> Option<(i128, i128)> {
    cases
        .iter()
        .copied()
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}
