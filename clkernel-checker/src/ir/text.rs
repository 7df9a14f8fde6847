//! The text form of a module, for snapshots and for debugging.
//!
//! A variable is its name and its number, as in `i.3`. An access is its site, its region and its
//! offset in bytes, as in `#0 @out[i.3 * 4]: float`.

use std::fmt::{self, Display, Formatter};

use super::{
    Access, Arm, Builtin, Clearing, Effect, ExprId, ExprKind, Function, Module, Operand, Parameter,
    Pool, Statement, StatementKind, Step, Type, VariableId,
};

impl Display for Module {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut writer = Writer {
            module: self,
            pool: &self.pool,
            lines: Vec::new(),
            depth: 0,
        };
        writer.harness();
        writer.clearings();
        for (id, function) in self.functions.iter().enumerate() {
            writer.function(function, id == self.entry_id());
        }
        writer
            .lines
            .iter()
            .try_for_each(|line| writeln!(out, "{line}"))
    }
}

struct Writer<'a> {
    module: &'a Module,
    pool: &'a Pool,
    lines: Vec<String>,
    depth: usize,
}

fn listed<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

impl Writer<'_> {
    fn line(&mut self, text: impl Display) {
        self.lines
            .push(format!("{}{text}", "  ".repeat(self.depth)));
    }

    fn harness(&mut self) {
        let harness = &self.module.harness;
        let flags = [
            (harness.saved_sizes > 0, "saves the global size"),
            (harness.saved_ids > 0, "saves the global ids"),
            (harness.broadcasts_faults, "broadcasts faults"),
            (harness.audits, "audits"),
            (harness.offsets_buffers, "offsets buffers"),
            (harness.has_unaligned_buffers, "has unaligned buffers"),
            (harness.packs_numbers, "packs numbers"),
        ];
        for (_, flag) in flags.into_iter().filter(|flag| flag.0) {
            self.line(format_args!("harness {flag}"));
        }
        if let Some(interval) = harness.poll_interval {
            self.line(format_args!("harness polls every {interval}"));
        }
        if let Some(ids) = harness.reported_ids {
            self.line(format_args!("harness reports {}", self.expressions(&ids)));
        }
    }

    fn clearings(&mut self) {
        for (id, variable) in self.pool.variables.iter() {
            if variable.clearing != Clearing::Initializer {
                self.line(format_args!(
                    "clear {}: {:?}",
                    self.variable(id),
                    variable.clearing
                ));
            }
        }
    }

    fn function(&mut self, function: &Function, is_entry: bool) {
        let mut parameters = listed(&function.parameters, |&each| self.declaration(each));
        if is_entry && parameters.is_empty() {
            parameters = listed(&self.module.kernel.parameters, |&each| self.parameter(each));
        }
        let result = function
            .result
            .map(|result| format!(" -> {}", self.declaration(result)));
        let linkage = if function.external { "external " } else { "" };
        let (name, result, exit) = (&function.name, result.unwrap_or_default(), function.exit.0);
        self.nested(
            format!("{linkage}function {name}({parameters}){result} until L{exit}"),
            &function.body,
        );
    }

    fn parameter(&self, parameter: Parameter) -> String {
        let id = match parameter {
            Parameter::Value(variable) => return self.declaration(variable),
            Parameter::Memory(object) => object,
        };
        let object = &self.pool.objects[id];
        let restrict = if self.module.harness.restrict.contains(&id) {
            " restrict"
        } else {
            ""
        };
        format!(
            "@{}: {} {}{restrict}",
            object.name,
            object.space.c_name(),
            self.ty(object.ty)
        )
    }

    fn nested(&mut self, head: impl Display, block: &[Statement]) {
        self.line(head);
        self.depth += 1;
        block.iter().for_each(|statement| self.statement(statement));
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::If(condition, then, otherwise) => {
                self.nested(format!("if {}", self.expression(*condition)), then);
                if !otherwise.is_empty() {
                    self.nested("else", otherwise);
                }
            }
            StatementKind::Switch(value, arms, exit) => {
                self.line(format_args!(
                    "switch {} until L{}",
                    self.expression(*value),
                    exit.0
                ));
                arms.iter()
                    .for_each(|arm| self.nested(cases(arm), &arm.body));
            }
            StatementKind::Loop(repeat) => {
                self.nested(format!("loop until L{}", repeat.exit.0), &repeat.body);
                self.nested(format!("step from L{}", repeat.next.0), &repeat.step);
            }
            StatementKind::Labelled(body, label) => {
                self.nested(format!("block until L{}", label.0), body)
            }
            StatementKind::Contract(setting, body) => {
                self.nested(format!("contract {setting:?}"), body)
            }
            _ => self.line(self.simple_statement(statement)),
        }
    }

    fn simple_statement(&self, statement: &Statement) -> String {
        let action = match &statement.kind {
            StatementKind::Assign(variable, path, value) => {
                return format!(
                    "{}{} = {}",
                    self.variable(*variable),
                    steps(path),
                    self.expression(*value)
                );
            }
            StatementKind::Load(_, access) => format!("load {}", self.access(access)),
            StatementKind::Store(access, value) => {
                format!(
                    "store {} = {}",
                    self.access(access),
                    self.expression(*value)
                )
            }
            StatementKind::Point(_, access, _) => format!("region of {}", self.access(access)),
            StatementKind::Call(_, callee, arguments) => {
                format!(
                    "call {}({})",
                    self.module.functions[*callee].name,
                    self.expressions(arguments)
                )
            }
            StatementKind::Builtin(call) => self.builtin(call, statement.access()),
            StatementKind::Barrier(barrier) => format!(
                "{}({})",
                barrier.function(),
                barrier.fences.names().join(" | ")
            ),
            StatementKind::Exit(label) => format!("exit L{}", label.0),
            StatementKind::Fault(fault) => {
                format!(
                    "fault {:?} ({})",
                    fault.site,
                    self.expressions(&[fault.object, fault.index])
                )
            }
            StatementKind::Vote(site, group, value) => {
                format!("vote {site:?} in {group:?} on {}", self.expression(*value))
            }
            _ => unreachable!("a statement with blocks takes several lines"),
        };
        match statement.result() {
            Some(result) => format!("{} = {action}", self.variable(result)),
            None => action,
        }
    }

    fn builtin(&self, call: &Builtin, access: Option<&Access>) -> String {
        let operands = listed(&call.operands, |operand| match operand {
            Operand::Value(value) => self.expression(*value),
            Operand::Out(variable) => format!("out {}", self.variable(*variable)),
            Operand::Address(_) => listed(access, |access| self.access(access)),
        });
        let collective = if matches!(call.effect, Effect::Together(_)) {
            "collective "
        } else {
            ""
        };
        format!("{collective}{}({operands})", call.name)
    }

    fn access(&self, access: &Access) -> String {
        let offset = &access.offset;
        let term = |term: &super::Term| format!("{} * {}", self.operand(term.index), term.stride);
        let mut terms: Vec<String> = offset.terms.iter().map(term).collect();
        if offset.constant != 0 || terms.is_empty() {
            terms.push(offset.constant.to_string());
        }
        format!(
            "{:?} {}[{}]: {}{}{}{}",
            access.site,
            self.expression(access.region),
            terms.join(" + "),
            self.ty(access.ty),
            steps(&access.path),
            if access.volatile { " volatile" } else { "" },
            if access.steps_in_bytes {
                " in bytes"
            } else {
                ""
            },
        )
    }

    fn expressions(&self, all: &[ExprId]) -> String {
        listed(all, |&id| self.expression(id))
    }

    fn operand(&self, id: ExprId) -> String {
        match self.pool.kind(id) {
            ExprKind::Binary(..) => format!("({})", self.expression(id)),
            _ => self.expression(id),
        }
    }

    fn expression(&self, id: ExprId) -> String {
        let (kind, ty) = (self.pool.kind(id), self.ty(self.pool.ty(id)));
        let function = match kind {
            ExprKind::Integer(value) => return value.to_string(),
            ExprKind::Literal(text) => return text.clone(),
            ExprKind::Read(variable) => return self.variable(*variable),
            ExprKind::Region(object) => return format!("@{}", self.pool.objects[*object].name),
            ExprKind::Flag(flag) => return format!("{flag:?}"),
            ExprKind::Query(query, dimension) => return format!("{query:?}({dimension})"),
            ExprKind::Saved(query, dimension) => return format!("saved {query:?}({dimension})"),
            ExprKind::Part(whole, step) => return self.operand(*whole) + &steps([step]),
            ExprKind::Binary(op, a, b) => {
                return format!("{} {} {}", self.operand(*a), op.c_name(), self.operand(*b));
            }
            ExprKind::Aggregate(parts) => {
                let part =
                    |(at, value): &(u64, ExprId)| format!("{at}: {}", self.expression(*value));
                return format!("{{{}}}", listed(parts, part));
            }
            ExprKind::Zero | ExprKind::Vector(_) | ExprKind::Convert(_) => ty,
            ExprKind::Reinterpret(_) => format!("as_{ty}"),
            ExprKind::ToInteger(None, _) => format!("saturated_{ty}"),
            ExprKind::ToInteger(Some(rounding), _) => format!("saturated_{ty}_{rounding:?}"),
            ExprKind::Unary(op, _) => format!("{op:?}"),
            ExprKind::Select(_) => "Select".into(),
            ExprKind::Min(..) => "Min".into(),
            ExprKind::Max(..) => "Max".into(),
            ExprKind::Generic(_) => "Generic".into(),
            ExprKind::Call(name, _) => name.clone(),
            ExprKind::Helper(helper, _) => format!("{helper:?}"),
            ExprKind::ImageSize(axis, _) => format!("{axis:?}"),
            ExprKind::RegionPart(part, _) => format!("{part:?}"),
        };
        format!("{function}({})", self.expressions(&kind.operands()))
    }

    fn variable(&self, variable: VariableId) -> String {
        format!(
            "{}.{}",
            self.pool.variables[variable].name,
            variable.index()
        )
    }

    fn declaration(&self, variable: VariableId) -> String {
        format!(
            "{}: {}",
            self.variable(variable),
            self.ty(self.pool.variables[variable].ty)
        )
    }

    fn ty(&self, ty: Type) -> String {
        let types = &self.pool.types;
        match ty {
            Type::Void => "void".into(),
            Type::Number(scalar, 1) => scalar.c_name().into(),
            Type::Number(scalar, lanes) => format!("{}{lanes}", scalar.c_name()),
            Type::Array(element, length) => {
                format!("[{}; {length}]", self.ty(types.element(element)))
            }
            Type::Record(id) => types.records[id].name.clone(),
            Type::Region(space) => format!("{} region", space.c_name()),
            Type::Image(image, _) => image.c_name().into(),
            Type::Sampler => "sampler".into(),
        }
    }
}

fn cases(arm: &Arm) -> String {
    let ranges = listed(&arm.cases, |(low, high)| format!("{low}..={high}"));
    format!(
        "case {ranges}{}",
        if arm.default { " or default" } else { "" }
    )
}

fn steps<'a>(path: impl IntoIterator<Item = &'a Step>) -> String {
    let step = |step: &Step| match step {
        Step::Field(index) => format!(".field{index}"),
        Step::Element(index) => format!("[{index}]"),
        Step::Lanes(lanes) => format!(".lanes{lanes:?}"),
    };
    path.into_iter().map(step).collect()
}
