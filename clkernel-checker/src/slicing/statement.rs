//! Statements, as jumps between instructions.

use std::collections::HashSet;
use std::mem;

use super::layout::{Value, pieces, width};
use super::translate::Translator;
use crate::analysis::is_private;
use crate::ir::{
    Arm, Effect, ExprId, Function, Label, Loop, Module, Search, Statement, StatementKind, Step,
    VariableId,
};
use crate::plan::slice::{Instruction, Operator, Register, Start, Width};

/// A kernel is followed as far as this many statements and instructions, with its helpers inlined.
const MOST_WORK: usize = 40_000;

/// Where a work-item may learn what another has done.
pub struct Listening {
    pub uses_atomic_result: bool,
    pub may_wait: bool,
    /// The loops that read an atomic or `volatile` memory, by their exits.
    loops: HashSet<Label>,
}

impl Listening {
    pub fn of(module: &Module) -> Self {
        let pool = &module.pool;
        let mut read = HashSet::new();
        module.visit(|statement| {
            let expressions = statement.expressions().into_iter();
            read.extend(expressions.flat_map(|expression| pool.reads(expression)));
        });
        let listens = |statement: &Statement| {
            statement.communicates() && (statement.assigned().iter()).any(|it| read.contains(it))
        };
        let is_atomic = |it: &Statement| matches!(it.effect(), Some(Effect::Atomic(_)));

        let search = Search::new(&module.functions, listens);
        let mut loops = HashSet::new();
        module.visit(|statement| match &statement.kind {
            StatementKind::Loop(repeat) if search.in_statement(statement) => {
                loops.insert(repeat.exit);
            }
            _ => {}
        });
        Self {
            uses_atomic_result: module.any(|statement| is_atomic(statement) && listens(statement)),
            may_wait: !loops.is_empty(),
            loops,
        }
    }
}

impl Translator<'_> {
    pub fn body(&mut self, function: &Function) {
        self.block(&function.body);
        self.arrive(function.exit);
    }

    fn block(&mut self, block: &[Statement]) {
        for statement in block {
            self.statements += 1;
            if self.statements + self.slice.instructions.len() + self.slice.registers.len() / 4
                > MOST_WORK
            {
                return self.emit(Instruction::Stop);
            }
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Assign(variable, path, value) => {
                let value = self.expression(*value);
                self.assign(*variable, path, &value);
            }
            StatementKind::Load(variable, access) => {
                let value = self.load(access, self.pool.variables[*variable].ty);
                self.assign(*variable, &[], &value);
            }
            StatementKind::Store(access, value) => {
                let is_followed = is_private(access, self.pool);
                let value = is_followed.then(|| self.expression(*value));
                self.store(access, &value.unwrap_or_default());
            }
            StatementKind::Point(variable, access, _) => {
                let region = self.member(access);
                let value = self.build(self.pool.variables[*variable].ty, |_, _| region);
                self.assign(*variable, &[], &value);
            }
            StatementKind::Call(result, callee, arguments) => {
                self.call(*result, &self.module.functions[*callee], arguments);
            }
            StatementKind::If(condition, then, otherwise) => {
                self.branch(*condition, then, otherwise);
            }
            StatementKind::Switch(value, arms, end) => self.switch(*value, arms, *end),
            StatementKind::Loop(repeat) => self.repeat(repeat),
            StatementKind::Labelled(body, end) => {
                self.block(body);
                self.arrive(*end);
            }
            StatementKind::Contract(_, body) => self.block(body),
            StatementKind::Exit(label) => self.exit(*label),
            _ => self.opaque(statement),
        }
    }

    /// Anything that a group or a sub-group does together counts as a barrier for the whole group.
    fn opaque(&mut self, statement: &Statement) {
        let mut synchronizes = statement.group().is_some() && !statement.marks_copy();
        if let StatementKind::Builtin(call) = &statement.kind {
            synchronizes |= call.name.contains("sub_group");
            if let Some(access) = statement.access() {
                self.access_of_builtin(call, access);
            }
        }
        if synchronizes {
            self.emit(Instruction::Barrier);
        }
        for variable in statement.assigned() {
            self.assign(variable, &[], &Value::default());
        }
    }

    fn assign(&mut self, variable: VariableId, path: &[Step], value: &Value) {
        let target = self.variable(variable);
        // One part of the value may be another of the variable, as in `v = v.yx`.
        let value = match value.0.len() {
            0 | 1 => value.clone(),
            _ => self.snapshot(value),
        };
        let pieces = pieces(self.pool.variables[variable].ty, path, &self.pool.types);
        for (leaf, register) in target.0 {
            let source = match path {
                [] => Some(leaf),
                _ => pieces.iter().find_map(|piece| piece.to_part(leaf)),
            };
            if let Some(source) = source {
                self.emit(Instruction::Copy(register, value.get(source)));
            }
        }
    }

    fn call(&mut self, result: Option<VariableId>, callee: &Function, arguments: &[ExprId]) {
        let arguments: Vec<_> = arguments.iter().map(|&it| self.expression(it)).collect();
        let caller = mem::take(&mut self.frame);
        for (&parameter, argument) in callee.parameters.iter().zip(&arguments) {
            self.assign(parameter, &[], argument);
        }
        self.body(callee);
        let returned = callee.result.map(|returned| self.variable(returned));

        let frame = mem::replace(&mut self.frame, caller);
        if let (Some(result), Some(returned)) = (result, returned) {
            self.assign(result, &[], &returned);
        }
        if self.loops > 0 {
            self.reset(&frame);
        }
    }

    fn branch(&mut self, condition: ExprId, then: &[Statement], otherwise: &[Statement]) {
        let condition = self.scalar(condition);
        let to_otherwise = self.jump(Instruction::JumpIfZero(condition, 0));
        self.block(then);
        if otherwise.is_empty() {
            return self.land(to_otherwise);
        }
        let to_end = self.jump(Instruction::Jump(0));
        self.land(to_otherwise);
        self.block(otherwise);
        self.land(to_end);
    }

    fn switch(&mut self, value: ExprId, arms: &[Arm], end: Label) {
        let within = self.pool.ty(value).integer().map_or(Width::LONG, width);
        let value = self.scalar(value);
        let mut jumps = vec![Vec::new(); arms.len()];
        for (arm, jumps) in arms.iter().zip(&mut jumps) {
            for &case in &arm.cases {
                let misses = self.is_outside(value, case, within);
                jumps.push(self.jump(Instruction::JumpIfZero(misses, 0)));
            }
        }
        match arms.iter().position(|arm| arm.default) {
            Some(default) => jumps[default].push(self.jump(Instruction::Jump(0))),
            None => self.exit(end),
        }

        for (arm, jumps) in arms.iter().zip(jumps) {
            jumps.into_iter().for_each(|jump| self.land(jump));
            self.block(&arm.body);
        }
        self.arrive(end);
    }

    fn is_outside(&mut self, value: Register, range: (i128, i128), within: Width) -> Register {
        let [first, last] = [range.0, range.1].map(|end| self.constant(within.wrap(end as i64)));
        let below = self.compute(Operator::Less, within, value, first);
        let above = self.compute(Operator::Less, within, last, value);
        self.compute(Operator::Or, Width::LONG, below, above)
    }

    fn repeat(&mut self, repeat: &Loop) {
        let (counter, zero) = (self.register(Start::Unknown), self.constant(0));
        self.emit(Instruction::Copy(counter, zero));
        let head = self.slice.instructions.len() as u32;
        if self.listening.loops.contains(&repeat.exit) {
            self.emit(Instruction::Wait);
        }

        self.loops += 1;
        self.block(&repeat.body);
        self.arrive(repeat.next);
        self.block(&repeat.step);
        self.loops -= 1;

        self.emit(Instruction::Repeat {
            head,
            counter,
            is_outermost: self.loops == 0,
        });
        self.arrive(repeat.exit);
    }

    /// Emits a jump whose target `land` sets.
    fn jump(&mut self, jump: Instruction) -> usize {
        self.emit(jump);
        self.slice.instructions.len() - 1
    }

    fn land(&mut self, jump: usize) {
        let here = self.slice.instructions.len() as u32;
        if let Some(target) = self.slice.instructions[jump].target_mut() {
            *target = here;
        }
    }

    fn exit(&mut self, label: Label) {
        let jump = self.jump(Instruction::Jump(0));
        self.frame.jumps.entry(label).or_default().push(jump);
    }

    fn arrive(&mut self, label: Label) {
        for jump in self.frame.jumps.remove(&label).unwrap_or_default() {
            self.land(jump);
        }
    }
}
