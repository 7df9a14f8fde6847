//! A random program as OpenCL C.

use std::fmt::{Display, Formatter, Result};

use super::tree::*;

/// The name of every program's kernel.
pub const KERNEL: &str = "random";

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let weights = WEIGHTS.map(|weight| weight.to_string()).join(", ");
        writeln!(f, "typedef struct {{ int key; int values[3]; }} Record;")?;
        writeln!(f, "constant int weights[] = {{{weights}}};\n")?;
        for (index, helper) in self.helpers.iter().enumerate() {
            let (pointer, [x, y]) = (helper.pointer, helper.scalars);
            let parameters = format!("{}{pointer}, {} {x}, {} {y}", pointer.ty, x.ty, y.ty);
            writeln!(f, "int helper{index}({parameters}) {{")?;
            block(f, &helper.body, 1)?;
            writeln!(f, "}}\n")?;
        }

        let pointers = Object::PARAMETERS.map(|object| match object {
            Object::Records => "global const Record *records".into(),
            _ => format!("{}{object}", object.ty()),
        });
        let scalars = SCALARS.map(|(name, ty)| format!("{ty} {name}"));
        let (pointers, scalars) = (pointers.join(", "), scalars.join(", "));
        writeln!(f, "kernel void {KERNEL}({pointers},\n    {scalars}) {{")?;
        if self.shape.observes_group {
            writeln!(f, "    local int tile[2][{}];", self.shape.group_len())?;
        }
        let zeros = [" = {0}", ""][usize::from(!self.shape.own_is_initialised)];
        writeln!(f, "    int own[{}]{zeros};", self.shape.own_len)?;
        block(f, &self.body, 1)?;
        writeln!(f, "}}")
    }
}

fn block(f: &mut Formatter, statements: &[Statement], depth: usize) -> Result {
    statements.iter().try_for_each(|each| lines(f, each, depth))
}

fn lines(f: &mut Formatter, statement: &Statement, depth: usize) -> Result {
    let indent = "    ".repeat(depth);
    match statement {
        Statement::If(condition, then, otherwise) => {
            writeln!(f, "{indent}if ({condition}) {{")?;
            block(f, then, depth + 1)?;
            if !otherwise.is_empty() {
                writeln!(f, "{indent}}} else {{")?;
                block(f, otherwise, depth + 1)?;
            }
            writeln!(f, "{indent}}}")
        }
        Statement::Switch(selector, cases) => {
            writeln!(f, "{indent}switch ({selector}) {{")?;
            for (value, case) in cases.iter().enumerate() {
                match value + 1 == cases.len() {
                    true => writeln!(f, "{indent}default: {{")?,
                    false => writeln!(f, "{indent}case {value}: {{")?,
                }
                block(f, case, depth + 1)?;
                writeln!(f, "{indent}}}")?;
            }
            writeln!(f, "{indent}}}")
        }
        Statement::Loop(repeat) => {
            let condition = &repeat.condition;
            let (head, tail) = match &repeat.form {
                LoopForm::For { start, step } => {
                    let (start, step) = (simple(start), simple(step));
                    (format!("for ({start}; {condition}; {step})"), String::new())
                }
                LoopForm::While => (format!("while ({condition})"), String::new()),
                LoopForm::DoWhile => ("do".into(), format!(" while ({condition});")),
            };
            writeln!(f, "{indent}{head} {{")?;
            block(f, &repeat.body, depth + 1)?;
            writeln!(f, "{indent}}}{tail}")
        }
        _ => writeln!(f, "{indent}{};", simple(statement)),
    }
}

/// A statement that holds no other, without its semicolon.
fn simple(statement: &Statement) -> String {
    let assign = |operator: &Option<Binary>| format!("{}=", operator.map_or("", symbol));
    match statement {
        // A use that no path sets would be refused, and this path is never taken.
        Statement::Declare(name, None) => {
            format!("{} {name}; if (get_work_dim() > 3) {name} = 0", name.ty)
        }
        Statement::Declare(name, Some(value)) => format!("{} {name} = {value}", name.ty),
        Statement::Assign(name, Some(Binary::Add), Expr::Literal(Int::Int, 1)) => {
            format!("{name}++")
        }
        Statement::Assign(name, operator, value) => format!("{name} {} {value}", assign(operator)),
        Statement::DeclarePointer(name, value) => format!("{}{name} = {value}", name.ty),
        Statement::AssignPointer(name, value) => format!("{name} = {value}"),
        Statement::Store(place, operator, value) => format!("{place} {} {value}", assign(operator)),
        Statement::StoreFour(Place { pointer, index }, value) => {
            format!("vstore4((int4)((int){value}), {index}, {pointer})")
        }
        Statement::AtomicAdd(place, value) => format!("atomic_add(&{place}, (int){value})"),
        Statement::Call(name, helper, pointer, [x, y]) => {
            format!("{} {name} = helper{helper}({pointer}, {x}, {y})", name.ty)
        }
        Statement::Barrier => "barrier(CLK_LOCAL_MEM_FENCE)".into(),
        Statement::Break => "break".into(),
        Statement::Continue => "continue".into(),
        Statement::Return(None) => "return".into(),
        Statement::Return(Some(value)) => format!("return {value}"),
        Statement::If(..) | Statement::Switch(..) | Statement::Loop(_) => {
            unreachable!("`lines` prints those")
        }
    }
}

fn symbol(operator: Binary) -> &'static str {
    let symbols = [
        "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "<", "<=", ">", ">=", "==", "!=", "&&",
        "||",
    ];
    symbols[operator as usize]
}

fn lower_case(name: impl std::fmt::Debug) -> String {
    format!("{name:?}").to_lowercase()
}

/// Each operation is in parentheses.
impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Literal(ty, number) => {
                let suffix = ["", "u", "L", "UL"][*ty as usize - Int::Int as usize];
                match number {
                    0.. => write!(f, "{number}{suffix}"),
                    // The least value has no literal.
                    _ => write!(f, "(-{}{suffix} - 1)", -(number + 1)),
                }
            }
            Self::Variable(variable) => variable.fmt(f),
            Self::Step(variable, operator) => write!(f, "({variable}{0}{0})", symbol(*operator)),
            Self::AddThen(variable, parts) => {
                write!(f, "({variable} += {}, {})", parts[0], parts[1])
            }
            Self::Query(query, dimension) => {
                let name = match query {
                    Query::GlobalId => "global_id",
                    Query::GlobalSize => "global_size",
                    Query::LocalId => "local_id",
                    Query::LocalSize => "local_size",
                    Query::GroupId => "group_id",
                    Query::Groups => "num_groups",
                };
                write!(f, "get_{name}({dimension})")
            }
            Self::Unary(operator, operand) => {
                write!(f, "({}{operand})", ["-", "~", "!"][*operator as usize])
            }
            Self::Binary(operator, sides) => {
                write!(f, "({} {} {})", sides[0], symbol(*operator), sides[1])
            }
            Self::Choice(parts) => write!(f, "({} ? {} : {})", parts[0], parts[1], parts[2]),
            Self::Cast(ty, operand) => write!(f, "({ty}){operand}"),
            Self::Builtin(function, arguments) => {
                let arguments: Vec<_> = arguments.iter().map(Self::to_string).collect();
                write!(f, "{}({})", lower_case(function), arguments.join(", "))
            }
            Self::Scaled(operand, factor) => write!(f, "(int)((float){operand} * {factor:?}f)"),
            Self::Load(place) => place.fmt(f),
            Self::Lane(place, lane) => {
                write!(f, "vload4({}, {}).s{lane}", place.index, place.pointer)
            }
        }
    }
}

impl Display for Pointer {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Object(object) => object.fmt(f),
            Self::Part(Object::Records, index) => write!(f, "records[{index}].values"),
            Self::Part(object, index) => write!(f, "{object}[{index}]"),
            Self::Variable(variable) => variable.fmt(f),
            Self::Offset(pointer, offset) => write!(f, "({pointer} + {offset})"),
            Self::Choice(condition, sides) => {
                write!(f, "({condition} ? {} : {})", sides[0], sides[1])
            }
            Self::Cast(ty, pointer) => write!(f, "(({ty}){pointer})"),
        }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}[{}]", self.pointer, self.index)
    }
}

impl Display for PointerType {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let constant = if self.writable { "" } else { "const " };
        write!(f, "{} {constant}{} *", lower_case(self.space), self.element)
    }
}

impl Display for Variable {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match SCALARS.get(self.number) {
            Some((name, _)) => f.write_str(name),
            None => write!(f, "v{}", self.number),
        }
    }
}

impl Display for PointerVariable {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "p{}", self.number)
    }
}

impl Display for Int {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&lower_case(self))
    }
}

impl Display for Object {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&lower_case(self))
    }
}
