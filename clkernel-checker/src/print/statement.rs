//! Statements.

use clkernel_syntax::typed::{BinaryOp, Contraction, UnaryOp, Unroll};

use super::Printer;
use super::expression::Binding;
use crate::ir::{
    Arm, Barrier, Builtin, Clearing, Effect, ExprId, ExprKind, Label, Loop, Operand, Statement,
    StatementKind, Step, Type, VariableId,
};

pub fn pragma(contraction: Contraction) -> String {
    let pragma = contraction.pragma();
    pragma.expect("lowering refuses an unknown pragma").into()
}

impl Printer<'_> {
    pub(super) fn block(&mut self, block: &[Statement]) {
        for statement in block {
            let is_call = |id| self.pool.any(id, |kind| matches!(kind, ExprKind::Call(..)));
            let computes = match statement.kind {
                StatementKind::Assign(variable, ..) => !self.pool.variables[variable].temporary,
                StatementKind::Store(..)
                | StatementKind::Call(..)
                | StatementKind::Builtin(_)
                | StatementKind::Barrier(_) => true,
                _ => false,
            };
            let exact = computes || statement.expressions().into_iter().any(is_call);
            self.text.comes_from(statement.extent, exact);
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let value = match &statement.kind {
            StatementKind::Assign(variable, path, value) => {
                return self.assign(*variable, path, *value);
            }
            StatementKind::If(..) => return self.conditional(statement),
            StatementKind::Switch(value, arms, exit) => return self.switch(*value, arms, *exit),
            StatementKind::Loop(repeat) => return self.repeat(repeat),
            StatementKind::Labelled(body, label) => {
                self.block(body);
                return self.label(*label);
            }
            StatementKind::Contract(contraction, body) => {
                self.text.open("{");
                self.text.line(pragma(*contraction));
                self.block(body);
                return self.text.close("}");
            }
            StatementKind::Exit(label) => self.jump(*label),
            StatementKind::Load(_, access) => self.place(access),
            StatementKind::Store(access, value) => {
                format!("{} = {}", self.place(access), self.expression(*value))
            }
            StatementKind::Point(_, access, member) => self.member_region(access, *member),
            StatementKind::Call(_, function, arguments) => {
                let arguments = arguments.iter().map(|&id| self.expression(id)).collect();
                self.function_call(*function, arguments)
            }
            StatementKind::Builtin(call) => self.builtin(call, statement),
            StatementKind::Barrier(barrier) => self.barrier(barrier),
            StatementKind::Fault(fault) => self.fault(fault),
            StatementKind::Vote(site, group, ballot) => self.vote(*site, *group, *ballot),
        };
        let target = statement.result().map(|result| self.target(result) + " = ");
        self.text
            .line(format!("{}{value};", target.unwrap_or_default()));
    }

    /// A variable that is about to be set, with its declaration if that is still due.
    fn target(&mut self, variable: VariableId) -> String {
        let name = self.variable(variable);
        if self.place.undeclared.remove(&variable) {
            self.variable_declaration(variable, &name)
        } else {
            name
        }
    }

    fn assign(&mut self, variable: VariableId, path: &[Step], value: ExprId) {
        let declared = &self.pool.variables[variable];
        let is_blank = matches!(self.pool.kind(value), ExprKind::Zero)
            && matches!(declared.ty, Type::Number(..))
            && !declared.temporary
            && path.is_empty();

        let text = match self.pool.ty(value) {
            array @ Type::Array(..) => self.clear(variable, path, array),
            _ if is_blank && declared.clearing == Clearing::Never => self.target(variable),
            _ => self.assignment(variable, path, value),
        };
        self.text.line(text + ";");
    }

    fn assignment(&mut self, variable: VariableId, path: &[Step], value: ExprId) -> String {
        let path = self.path(self.pool.variables[variable].ty, path);
        format!(
            "{}{path} = {}",
            self.target(variable),
            self.expression(value)
        )
    }

    pub(super) fn clear(&mut self, variable: VariableId, path: &[Step], array: Type) -> String {
        let types = &self.pool.types;
        let element = match types.innermost(array) {
            number @ Type::Number(..) => number,
            _ => Type::BYTE,
        };
        let count = types.size(array) / types.size(element);
        let array = self.variable(variable) + &self.path(self.pool.variables[variable].ty, path);
        let (t, zero) = (self.type_name(element), self.initializer(None, element));
        format!("for (size_t k = 0; k < {count}; k++) ((private {t} *){array})[k] = {zero}")
    }

    fn barrier(&mut self, barrier: &Barrier) -> String {
        let mut operands = barrier.fences.names().join(" | ");
        if operands.is_empty() {
            operands.push('0');
        }
        if let Some(scope) = barrier.scope {
            operands += &format!(", {}", self.expression(scope));
        }
        format!("{}({operands})", barrier.function())
    }

    fn builtin(&mut self, call: &Builtin, statement: &Statement) -> String {
        let operands = call
            .operands
            .iter()
            .map(|operand| match (operand, statement.access()) {
                (Operand::Value(value), _) => self.expression(*value),
                (Operand::Out(variable), _) => format!("&{}", self.variable(*variable)),
                (Operand::Address(atomic), Some(access)) => self.pointer(access, atomic.as_deref()),
                (Operand::Address(_), None) => unreachable!("`{}` accesses nothing", call.name),
            });
        let operands: Vec<_> = operands.collect();
        match call.effect {
            Effect::Shadow(step) => self.shadow_step(step, operands),
            _ => format!("{}({})", call.name, operands.join(", ")),
        }
    }

    fn conditional(&mut self, mut statement: &Statement) {
        let mut start = "if";
        while let StatementKind::If(condition, then, otherwise) = &statement.kind {
            let head = format!("{start} ({})", self.operand(*condition, Binding::Any));
            if start != "if" {
                self.text.depth -= 1;
            } else if let ([only], []) = (&then[..], &otherwise[..])
                && let StatementKind::Exit(label) = only.kind
            {
                let jump = self.jump(label);
                return self.text.line(format!("{head} {jump};"));
            }
            self.text.open(head + " {");
            self.block(then);

            match &otherwise[..] {
                [] => break,
                [next] if matches!(next.kind, StatementKind::If(..)) => {
                    self.text.comes_from(next.extent, false);
                    (statement, start) = (next, "} else if");
                }
                _ => {
                    self.text.close("} else {");
                    self.text.depth += 1;
                    self.block(otherwise);
                    break;
                }
            }
        }
        self.text.close("}");
    }

    fn switch(&mut self, value: ExprId, arms: &[Arm], exit: Label) {
        let outer = self.place.jumps.clone();
        self.place.jumps.retain(|jump| jump.1 != "break");
        self.place.jumps.push((exit, "break".into()));

        let (ty, value) = (self.pool.ty(value), self.expression(value));
        self.text.line(format!("switch ({value}) {{"));
        for arm in arms {
            let mut labels = String::new();
            for &(low, high) in &arm.cases {
                let (first, last) = (self.integer(low, ty).0, self.integer(high, ty).0);
                labels += &match low == high {
                    true => format!("case {first}: "),
                    false => format!("case {first} ... {last}: "),
                };
            }
            self.text
                .open(labels + if arm.default { "default: {" } else { "{" });
            self.block(&arm.body);
            self.text.close("}");
        }
        self.text.line("}");

        self.place.jumps = outer;
        self.label(exit);
    }

    /// With no condition in its head, no compiler may take a loop for one that ends.
    fn repeat(&mut self, repeat: &Loop) {
        let outer = self.place.jumps.clone();
        self.place
            .jumps
            .retain(|jump| jump.1 != "break" && jump.1 != "continue");
        self.place.jumps.push((repeat.exit, "break".into()));

        match repeat.unroll {
            Some(Unroll::Fully) => self.text.line("#pragma unroll"),
            Some(Unroll::By(factor)) => self.text.line(format!("#pragma unroll {factor}")),
            None => {}
        }
        let clause = self.last_clause(&repeat.step);
        if clause.is_some() {
            self.place.jumps.push((repeat.next, "continue".into()));
        }
        let condition = self.compound_condition(repeat);
        let body = &repeat.body[usize::from(condition.is_some())..];
        self.text.open(format!(
            "for (;{};{}) {{",
            condition.unwrap_or_default(),
            clause.as_deref().unwrap_or_default()
        ));
        self.block(body);
        self.label(repeat.next);
        if clause.is_none() {
            self.block(&repeat.step);
        }
        self.text.close("}");

        self.place.jumps = outer;
        self.label(repeat.exit);
    }

    /// The test at the top of a loop, if it has `&&` or `||`. In the loop's head clang makes one
    /// branch of that, and in an `if` several.
    fn compound_condition(&mut self, repeat: &Loop) -> Option<String> {
        let first = repeat
            .body
            .first()
            .filter(|first| first.leaves(repeat.exit))?;
        let ExprKind::Unary(UnaryOp::Not, holds) = *self.pool.kind(first.expressions()[0]) else {
            return None;
        };
        let is_compound = matches!(
            self.pool.kind(holds),
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..)
        );
        is_compound.then(|| format!(" {}", self.expression(holds)))
    }

    /// A loop's step as the last clause of a `for`, if it is only assignments.
    fn last_clause(&mut self, step: &[Statement]) -> Option<String> {
        let assignments = step.iter().map(|statement| match &statement.kind {
            StatementKind::Assign(variable, path, value)
                if !self.place.undeclared.contains(variable)
                    && !matches!(self.pool.ty(*value), Type::Array(..)) =>
            {
                Some((*variable, path, *value))
            }
            _ => None,
        });
        let assignments: Vec<_> = assignments.collect::<Option<_>>()?;
        let spelled = assignments
            .into_iter()
            .map(|(v, path, value)| format!(" {}", self.assignment(v, path, value)));
        Some(spelled.collect::<Vec<_>>().join(","))
    }

    fn jump(&mut self, label: Label) -> String {
        if let Some((_, statement)) = self.place.jumps.iter().find(|jump| jump.0 == label) {
            return statement.clone();
        }
        self.place.targets.insert(label);
        format!("goto end_{}", label.0)
    }

    pub(super) fn label(&mut self, label: Label) {
        if self.place.targets.remove(&label) {
            self.text.line(format!("end_{}:;", label.0));
        }
    }
}
