//! Follows shadows through statements, and checks them where a value is used.

use clkernel_syntax::typed::{BinaryOp, UnaryOp};

use super::shadow::{Shadow, Shadows};
use super::tracker::{Subject, Suspects, Tracker};
use crate::ir::{
    Access, Arm, Block, Builtin, Effect, ExprId, ExprKind, Label, Loop, SiteId, Statement,
    StatementKind, Step, Type, VariableId,
};
use crate::plan::Use;

impl Tracker<'_> {
    /// A copy of the block with the statements that keep its shadows.
    pub fn block(&mut self, block: &[Statement]) -> Block {
        let walk = |tracker: &mut Self| block.iter().for_each(|it| tracker.statement(it));
        self.apart(walk).0
    }

    pub fn statement(&mut self, statement: &Statement) {
        self.extent = statement.extent;
        let kind = match &statement.kind {
            StatementKind::If(condition, then, otherwise) => {
                self.branch(*condition, then, otherwise)
            }
            StatementKind::Switch(value, arms, exit) => {
                self.require(*value, Use::Branch, None);
                let before = self.suspects.clone();
                if !arms.iter().any(|arm| arm.default) {
                    self.jump(*exit);
                }
                let arms = arms.iter().map(|arm| {
                    self.join(before.clone());
                    Arm {
                        cases: arm.cases.clone(),
                        default: arm.default,
                        body: self.block(&arm.body),
                    }
                });
                StatementKind::Switch(*value, arms.collect(), *exit)
            }
            StatementKind::Loop(repeat) => self.repeat(repeat),
            StatementKind::Labelled(body, end) => StatementKind::Labelled(self.block(body), *end),
            StatementKind::Contract(pragma, body) => {
                StatementKind::Contract(*pragma, self.block(body))
            }
            StatementKind::Exit(label) => {
                if *label == self.functions[self.function_id()].exit {
                    self.give_result();
                }
                self.jump(*label);
                StatementKind::Exit(*label)
            }
            StatementKind::Call(result, callee, arguments) => {
                return self.call(*result, *callee, arguments);
            }
            other => {
                self.simple(statement);
                other.clone()
            }
        };
        self.emit(kind);
        for label in statement.labels() {
            self.arrive(label);
        }
    }

    fn branch(&mut self, condition: ExprId, then: &Block, otherwise: &Block) -> StatementKind {
        self.require(condition, Use::Branch, None);
        let before = self.suspects.clone();
        let then = self.block(then);
        let after_then = std::mem::replace(&mut self.suspects, before);
        let otherwise = self.block(otherwise);
        self.join(after_then);
        StatementKind::If(condition, then, otherwise)
    }

    fn repeat(&mut self, repeat: &Loop) -> StatementKind {
        self.join(self.known.loops.get(&repeat.exit).cloned());
        let at_start = self.suspects.clone().unwrap_or_default();
        let body = self.block(&repeat.body);
        self.arrive(repeat.next);
        let step = self.block(&repeat.step);

        if let Some(at_end) = self.suspects.take()
            && at_start.clone().add_all(&at_end)
        {
            (self.known.loops.entry(repeat.exit).or_default()).add_all(&at_end);
            self.known.has_grown = true;
        }
        StatementKind::Loop(Box::new(Loop {
            body,
            step,
            ..*repeat
        }))
    }

    fn join(&mut self, other: Option<Suspects>) {
        match (&mut self.suspects, other) {
            (Some(own), Some(other)) => drop(own.add_all(&other)),
            (own @ None, other) => *own = other,
            (Some(_), None) => {}
        }
    }

    fn jump(&mut self, label: Label) {
        if let Some(suspects) = self.suspects.take() {
            let first = suspects.clone();
            self.jumps.entry(label).or_insert(first).add_all(&suspects);
        }
    }

    fn arrive(&mut self, label: Label) {
        let jumps = self.jumps.remove(&label);
        self.join(jumps);
    }

    /// A statement that neither jumps nor calls.
    fn simple(&mut self, statement: &Statement) {
        if let Some(access) = statement.access() {
            for term in &access.offset.terms {
                self.require(term.index, Use::Index, Some(access.site));
            }
        }
        match &statement.kind {
            StatementKind::Assign(variable, path, value) => self.assign(*variable, path, *value),
            StatementKind::Load(variable, access) => {
                let shadows = self.read_cells(access);
                self.write(*variable, &[], shadows);
            }
            StatementKind::Store(access, value) => self.store(access, *value),
            StatementKind::Builtin(call) => {
                let result = self.builtin(call, statement.site());
                for variable in statement.assigned() {
                    let shadows = Some(result.clone()).filter(|_| Some(variable) == call.result);
                    self.write(variable, &[], shadows.unwrap_or_default());
                }
            }
            _ => {}
        }
    }

    fn assign(&mut self, variable: VariableId, path: &[Step], value: ExprId) {
        if path.is_empty() && self.pool.leaves_unset(variable, value) {
            return self.unset(variable);
        }
        let to_element = path.iter().any(|step| matches!(step, Step::Element(_)));
        let shadows = match self.subject {
            Subject::Values { .. } if to_element => {
                self.require(value, Use::Store, None);
                Shadows::default()
            }
            _ => self.operand(value, self.makes_room_in(variable, value)),
        };
        self.write(variable, path, shadows);
    }

    /// Whether the assignment is like `x <<= 8` or `x &= ~mask`, after which other bits are put in.
    fn makes_room_in(&self, variable: VariableId, value: ExprId) -> bool {
        let ExprKind::Binary(op, old, other) = *self.pool.kind(value) else {
            return false;
        };
        let is_mask = self.pool.constant(other).is_some()
            || matches!(
                self.pool.kind(other),
                ExprKind::Unary(UnaryOp::Complement, _)
            );
        (op != BinaryOp::BitAnd || is_mask) && self.pool.reads(old) == [variable]
    }

    /// Elements are moved about in local and private memory without being used.
    fn store(&mut self, access: &Access, value: ExprId) {
        if self.may_have_cells(access) {
            let shadows = self.shadows(value);
            self.write_cells(access, &shadows);
        } else {
            self.require(value, Use::Store, Some(access.site));
        }
    }

    /// Gives the shadows of its result. What a group exchanges or prints is not used.
    fn builtin(&mut self, call: &Builtin, site: Option<SiteId>) -> Shadows {
        let values: Vec<ExprId> = call.values().collect();
        let is_on_image =
            (values.first()).is_some_and(|&id| matches!(self.pool.ty(id), Type::Image(..)));
        match &call.effect {
            Effect::Memory(access) | Effect::Atomic(access) if self.may_have_cells(access) => {
                return self.builtin_on_cells(call, access);
            }
            Effect::Memory(_) | Effect::Atomic(_) => {
                (values.iter()).for_each(|&value| self.require(value, Use::Store, site));
            }
            effect if is_on_image => {
                let writes = matches!(effect, Effect::Pixel(pixel) if pixel.writes);
                for (index, &value) in values.iter().enumerate() {
                    let is_stored = writes && index + 1 == values.len();
                    self.require(value, if is_stored { Use::Store } else { Use::Index }, site);
                }
            }
            _ => {}
        }
        Shadows::default()
    }

    /// Checks that a value is defined. `site` is that of the access which uses it.
    pub fn require(&mut self, value: ExprId, how: Use, site: Option<SiteId>) {
        let shadows = self.shadows(value);
        let whole = self.as_whole(&shadows, self.pool.ty(value));
        let Some(Shadow { word, causes }) = self.pin(whole) else {
            return;
        };
        let fault = self.uses.fault(word, how, site, self.pool);
        let fault = vec![fault.at(self.extent)];
        self.emit(StatementKind::If(word, fault, Block::new()));
        let extent = site.map_or(self.extent, |site| self.pool.sites[site].extent);
        self.checks.push((extent, causes));
    }
}
