//! A kernel's text.

use std::collections::BTreeSet;
use std::fmt;

use crate::integer::Type;
use crate::kernel::{
    Access, Action, Arm, Buffer, Function, Kernel, Loop, LoopForm, Node, Query, Statement,
    TABLE_LENGTH,
};

pub struct Source {
    pub text: String,
    /// The line of each site. No line has two.
    pub site_lines: Vec<u32>,
}

impl Source {
    pub fn of(kernel: &Kernel) -> Self {
        let mut writer = Writer {
            kernel,
            lines: Vec::new(),
            depth: 0,
            site_lines: vec![0; kernel.sites],
            variables: &[],
            put_types: BTreeSet::new(),
            has_table: false,
        };
        writer.line("#pragma OPENCL EXTENSION cl_khr_subgroups : enable");
        writer.line("");
        for (index, helper) in kernel.helpers.iter().enumerate() {
            writer.function(
                format!("{} f{index}", helper.variables[0]),
                helper,
                &[Buffer::Argument],
            );
        }
        writer.function("kernel void k".into(), &kernel.entry, &kernel.buffers);
        let put = |ty| format!("void put_{ty}({ty} *to, {ty} value) {{ *to = value; }} ");
        writer.lines[1] = writer.put_types.iter().map(put).collect();
        if !kernel.is_version_2 {
            writer.lines[0].clear();
        }
        Self {
            text: writer.lines.join("\n"),
            site_lines: writer.site_lines,
        }
    }

    /// The text with the number of each line.
    pub fn numbered(&self) -> String {
        let lines = (1..).zip(self.text.lines());
        lines
            .map(|(number, line)| format!("{number:3} {line}\n"))
            .collect()
    }
}

struct Writer<'a> {
    kernel: &'a Kernel,
    lines: Vec<String>,
    depth: usize,
    site_lines: Vec<u32>,
    /// The types of the current function's variables, and whether it uses its table.
    variables: &'a [Type],
    has_table: bool,
    /// The types of the out-parameters.
    put_types: BTreeSet<String>,
}

impl<'a> Writer<'a> {
    /// The integers come first among the parameters.
    fn function(&mut self, head: String, function: &'a Function, buffers: &[Buffer]) {
        let element = format!("{} {}", self.kernel.space, self.kernel.element);
        let (mut parameters, mut declarations) = (Vec::new(), Vec::new());
        for (id, ty) in function.variables.iter().enumerate() {
            if id < function.parameters {
                parameters.push(format!("{ty} v{id}"));
            } else {
                declarations.push(format!("{ty} v{id} = 0;"));
            }
        }
        for id in 0..function.pointers {
            match buffers.get(id) {
                Some(Buffer::Argument) => parameters.push(format!("{element} *p{id}")),
                Some(Buffer::Array(len)) => declarations.push(format!("{element} p{id}[{len}];")),
                None => declarations.push(format!("{element} *p{id} = p0;")),
            }
        }

        self.line(format!("{head}({}) {{", parameters.join(", ")));
        self.line(format!("    {}", declarations.join(" ")));
        let declared = self.lines.len() - 1;
        self.variables = &function.variables;
        self.block(&function.body);
        if std::mem::take(&mut self.has_table) {
            let values: Vec<_> = (1..=TABLE_LENGTH).map(|value| value.to_string()).collect();
            self.lines[declared] += &format!(" int t[] = {{{}}};", values.join(", "));
        }
        self.line("}");
    }

    fn block(&mut self, block: &[Statement]) {
        self.depth += 1;
        block.iter().for_each(|statement| self.statement(statement));
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Assign(..) | Statement::Point { .. } => {
                self.line(assignment(statement) + ";")
            }
            Statement::Load(variable, access) => self.load(*variable, access),
            Statement::Store(access) => self.store(access),
            Statement::Barrier(_) => {
                self.line("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);")
            }
            Statement::Put {
                targets: [a, b],
                choice,
                value,
            } => {
                let address = if a == b {
                    format!("&v{a}")
                } else {
                    format!("{choice} ? &v{a} : &v{b}")
                };
                self.put(self.variables[*a], address, value);
            }
            Statement::SetElement {
                index,
                value,
                is_by_call,
            } => {
                self.has_table = true;
                if *is_by_call {
                    self.put(Type::INT, format!("t + {index}"), value);
                } else {
                    self.line(format!("t[{index}] = {value};"));
                }
            }
            Statement::GetElement(variable, index) => {
                self.has_table = true;
                self.line(format!("v{variable} = t[{index}];"));
            }
            Statement::Clear(pointer) => self.line(format!("p{pointer} = 0;")),
            Statement::Call {
                result,
                helper,
                pointer,
                arguments,
            } => {
                let arguments: String =
                    arguments.iter().map(|value| format!("{value}, ")).collect();
                self.line(format!("v{result} = f{helper}({arguments}p{pointer});"));
            }
            Statement::If(condition, then, otherwise) => {
                self.line(format!("if ({condition}) {{"));
                self.block(then);
                if !otherwise.is_empty() {
                    self.line("} else {");
                    self.block(otherwise);
                }
                self.line("}");
            }
            Statement::Switch(value, arms) => self.switch(value, arms),
            Statement::Loop(repeat) => self.repeat(repeat),
            Statement::Break => self.line("break;"),
            Statement::Continue => self.line("continue;"),
            Statement::Return(None) => self.line("return;"),
            Statement::Return(Some(value)) => self.line(format!("return {value};")),
        }
    }

    fn put(&mut self, ty: Type, address: String, value: &Node) {
        self.put_types.insert(ty.to_string());
        self.line(format!("put_{ty}({address}, {value});"));
    }

    fn load(&mut self, variable: usize, access: &Access) {
        let Access { pointer, index, .. } = access;
        self.line(match access.lanes {
            1 => format!("v{variable} = p{pointer}[{index}];"),
            lanes => format!("v{variable} = vload{lanes}({index}, p{pointer}).x;"),
        });
        self.site_lines[access.site] = self.lines.len() as u32;
    }

    fn store(&mut self, access: &Access) {
        let (Access { pointer, index, .. }, element) = (access, self.kernel.element);
        let value = match access.action {
            Action::StoreOne => "1",
            _ => "(int)get_global_id(0)",
        };
        self.line(match access.lanes {
            _ if access.action == Action::Atomic => format!("atomic_inc(p{pointer} + {index});"),
            1 => format!("p{pointer}[{index}] = {value};"),
            lanes => format!("vstore{lanes}(({element}{lanes})({value}), {index}, p{pointer});"),
        });
        self.site_lines[access.site] = self.lines.len() as u32;
    }

    fn switch(&mut self, value: &Node, arms: &[Arm]) {
        self.line(format!("switch ({value}) {{"));
        for arm in arms {
            match arm.case {
                Some(case) => self.line(format!("case {case}:;")),
                None => self.line("default:;"),
            }
            self.block(&arm.body);
        }
        self.line("}");
    }

    fn repeat(
        &mut self,
        Loop {
            form,
            condition,
            body,
        }: &Loop,
    ) {
        self.line(match form {
            LoopForm::For(steps) => {
                let steps: Vec<_> = steps.iter().map(assignment).collect();
                format!("for (; {condition}; {}) {{", steps.join(", "))
            }
            LoopForm::While => format!("while ({condition}) {{"),
            LoopForm::DoWhile => "do {".into(),
        });
        self.block(body);
        match form {
            LoopForm::DoWhile => self.line(format!("}} while ({condition});")),
            _ => self.line("}"),
        }
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.lines.push("    ".repeat(self.depth) + text.as_ref());
    }
}

fn assignment(statement: &Statement) -> String {
    match statement {
        Statement::Assign(variable, None, value) => format!("v{variable} = {value}"),
        Statement::Assign(variable, Some(op), value) => format!("v{variable} {op}= {value}"),
        Statement::Point {
            pointer,
            base,
            index,
        } if pointer == base => format!("p{pointer} += {index}"),
        Statement::Point {
            pointer,
            base,
            index,
        } => format!("p{pointer} = p{base} + {index}"),
        _ => unreachable!("a loop's third clause holds only assignments"),
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Constant(value @ ..0) => write!(f, "({value})"),
            Self::Constant(value) => write!(f, "{value}"),
            Self::Variable(id) => write!(f, "v{id}"),
            Self::IsSet(pointer) => write!(f, "(p{pointer} != 0)"),
            Self::Query(query @ (Query::SubGroupId | Query::SubGroupLocalId), _) => {
                write!(f, "(size_t){}()", name(*query))
            }
            Self::Query(query, dimension) => write!(f, "{}({dimension})", name(*query)),
            Self::Negate(a) => write!(f, "(-{a})"),
            Self::Complement(a) => write!(f, "(~{a})"),
            Self::Not(a) => write!(f, "(!{a})"),
            Self::Binary(op, a, b) => write!(f, "({a} {op} {b})"),
            Self::And(a, b) => write!(f, "({a} && {b})"),
            Self::Or(a, b) => write!(f, "({a} || {b})"),
            Self::ComparePointers(op, a, b) => write!(f, "(p{a} {op} p{b})"),
            Self::Cast(ty, a) => write!(f, "({ty}){a}"),
            Self::Abs(ty, a) => write!(f, "abs(({ty}){a})"),
            Self::Min(ty, a, b) => write!(f, "min(({ty}){a}, ({ty}){b})"),
            Self::Max(ty, a, b) => write!(f, "max(({ty}){a}, ({ty}){b})"),
            Self::Select(ty, [condition, a, b]) => {
                write!(f, "({condition} ? ({ty}){a} : ({ty}){b})")
            }
        }
    }
}

fn name(query: Query) -> &'static str {
    match query {
        Query::GlobalId => "get_global_id",
        Query::LocalId => "get_local_id",
        Query::GroupId => "get_group_id",
        Query::GlobalSize => "get_global_size",
        Query::LocalSize => "get_local_size",
        Query::NumGroups => "get_num_groups",
        Query::GlobalOffset => "get_global_offset",
        Query::SubGroupId => "get_sub_group_id",
        Query::SubGroupLocalId => "get_sub_group_local_id",
    }
}
