//! Expressions. Each has in C exactly the type that it has in the module, so that a builtin's
//! overload is the one that was meant.

use clkernel_syntax::Scalar;
use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::{BinaryOp, UnaryOp};

use super::Printer;
use crate::ir::{Axis, ExprId, ExprKind, Step, Type};

/// How tightly the outermost operator of some text binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Any,
    /// Shifts and the bitwise and logical operators, which get parentheses among each other.
    Loose,
    Comparison,
    Sum,
    Product,
    Prefix,
    Postfix,
}

pub type Spelled = (String, Binding);

pub fn bound((text, binding): Spelled, least: Binding) -> String {
    if binding >= least {
        text
    } else {
        format!("({text})")
    }
}

impl Printer<'_> {
    pub(super) fn expression(&mut self, id: ExprId) -> String {
        self.spell(id).0
    }

    pub(super) fn operand(&mut self, id: ExprId, least: Binding) -> String {
        bound(self.spell(id), least)
    }

    pub(super) fn list(&mut self, ids: &[ExprId]) -> String {
        let all: Vec<String> = ids.iter().map(|&id| self.expression(id)).collect();
        all.join(", ")
    }

    fn call(&mut self, name: &str, arguments: &[ExprId]) -> Spelled {
        (
            format!("{name}({})", self.list(arguments)),
            Binding::Postfix,
        )
    }

    pub(super) fn cast(&mut self, ty: Type, value: Spelled) -> Spelled {
        let value = bound(value, Binding::Prefix);
        (format!("({}){value}", self.type_name(ty)), Binding::Prefix)
    }

    fn spell(&mut self, id: ExprId) -> Spelled {
        let ty = self.pool.ty(id);
        match self.pool.kind(id) {
            ExprKind::Integer(value) => self.integer(*value, ty),
            ExprKind::Literal(bits) if ty == Type::Sampler => {
                (self.sampler(bits), Binding::Postfix)
            }
            ExprKind::Literal(text) => self.literal(text, ty),
            ExprKind::Zero => self.zero(ty),
            ExprKind::Read(variable) => (self.variable(*variable), Binding::Postfix),
            ExprKind::Part(whole, step) => {
                let part = self.path(self.pool.ty(*whole), std::slice::from_ref(step));
                (
                    self.operand(*whole, Binding::Postfix) + &part,
                    Binding::Postfix,
                )
            }
            ExprKind::Vector(parts) => (
                format!("({})({})", self.type_name(ty), self.list(parts)),
                Binding::Prefix,
            ),
            ExprKind::Aggregate(parts) => (self.aggregate(parts, ty), Binding::Any),
            ExprKind::Unary(op, operand) => self.unary(*op, *operand),
            ExprKind::Binary(op, left, right) => self.binary(*op, *left, *right),
            ExprKind::Select(operands) => self.select(*operands, ty),
            ExprKind::Convert(value) if ty.lanes() == 1 => {
                let value = self.spell(*value);
                self.cast(ty, value)
            }
            ExprKind::Convert(value) => {
                let name = format!("convert_{}", self.type_name(ty));
                self.call(&name, &[*value])
            }
            ExprKind::Reinterpret(value) => {
                let name = format!("as_{}", self.type_name(ty));
                self.call(&name, &[*value])
            }
            ExprKind::ToInteger(rounding, value) => {
                let name = self.float_to_integer(*rounding, self.pool.ty(*value), ty);
                self.call(&name, &[*value])
            }
            ExprKind::Min(a, b) => self.call("min", &[*a, *b]),
            ExprKind::Max(a, b) => self.call("max", &[*a, *b]),
            ExprKind::Call(name, arguments) => self.call(name, arguments),
            ExprKind::Helper(helper, arguments) => {
                let name = self.helper(*helper, self.pool.ty(arguments[0]));
                self.call(&name, arguments)
            }
            ExprKind::Query(query, dimension) => self.query(*query, *dimension),
            ExprKind::Saved(query, dimension) => self.saved(*query, *dimension, ty),
            ExprKind::ImageSize(axis, image) => {
                let size = self.call(axis.query(), &[*image]);
                if *axis == Axis::Layers {
                    self.cast(ty, size)
                } else {
                    size
                }
            }
            ExprKind::Region(_) | ExprKind::Generic(_) => (self.region(id), Binding::Postfix),
            ExprKind::RegionPart(part, region) => self.region_part(*part, *region),
            ExprKind::Flag(flag) => (self.flag(*flag), Binding::Comparison),
        }
    }

    pub(super) fn integer(&mut self, value: i128, ty: Type) -> Spelled {
        let scalar = ty.integer().unwrap_or(Scalar::Int);
        let suffix = match scalar {
            Scalar::Int => "",
            Scalar::Uint => "u",
            Scalar::Long => "L",
            Scalar::Ulong => "UL",
            _ => return self.cast(ty, (value.to_string(), Binding::Prefix)),
        };
        match value {
            0.. => (format!("{value}{suffix}"), Binding::Postfix),
            _ if value == Type::limits(scalar).0 => {
                (format!("{}{suffix} - 1", value + 1), Binding::Sum)
            }
            _ => (format!("{value}{suffix}"), Binding::Prefix),
        }
    }

    fn literal(&mut self, text: &str, ty: Type) -> Spelled {
        let binding = if text.starts_with('-') {
            Binding::Prefix
        } else {
            Binding::Postfix
        };
        let needs_cast = match ty {
            Type::Number(Scalar::Float | Scalar::Double, _) => {
                !text.ends_with(|c: char| c == 'f' || c.is_ascii_digit())
            }
            other => other == Type::Number(Scalar::Half, 1),
        };
        let spelled = (text.to_owned(), binding);
        if needs_cast {
            self.cast(ty, spelled)
        } else {
            spelled
        }
    }

    fn zero(&mut self, ty: Type) -> Spelled {
        match ty {
            Type::Number(Scalar::Float, 1) => ("0.0f".into(), Binding::Postfix),
            Type::Number(_, 1) if ty.integer().is_some() => self.integer(0, ty),
            Type::Number(..) => (format!("({})(0)", self.type_name(ty)), Binding::Prefix),
            _ => (format!("({}){{}}", self.type_name(ty)), Binding::Postfix),
        }
    }

    /// A variable's first value, as it stands after `=`.
    pub(super) fn initializer(&mut self, value: Option<ExprId>, ty: Type) -> String {
        match (
            value.filter(|&value| !matches!(self.pool.kind(value), ExprKind::Zero)),
            ty,
        ) {
            (Some(value), _) => self.expression(value),
            (None, Type::Number(..)) => self.zero(ty).0,
            (None, _) => "{}".into(),
        }
    }

    fn aggregate(&mut self, parts: &[(u64, ExprId)], ty: Type) -> String {
        let mut next = 0;
        let parts = parts.iter().map(|&(position, value)| {
            let designator = match ty {
                Type::Record(_) => self.path(ty, &[Step::Field(position as u32)]) + " = ",
                _ if position == next => String::new(),
                _ => format!("[{position}] = "),
            };
            next = position + 1;
            designator + &self.initializer(Some(value), self.pool.ty(value))
        });
        format!("{{{}}}", parts.collect::<Vec<_>>().join(", "))
    }

    /// What follows a value of type `ty` to name a part of it.
    pub(super) fn path(&self, mut ty: Type, path: &[Step]) -> String {
        let mut text = String::new();
        for step in path {
            text += &match (step, ty) {
                (Step::Field(index), Type::Record(id)) => {
                    format!(
                        ".{}",
                        Self::field_name(&self.pool.types.records[id], *index as usize)
                    )
                }
                (Step::Lanes(lanes), _) => {
                    let (start, digits) = match ty.lanes() {
                        ..=4 if lanes.len() <= 4 => (".", b"xyzw".as_slice()),
                        _ => (".s", b"0123456789abcdef".as_slice()),
                    };
                    let digits = lanes
                        .iter()
                        .map(|&lane| char::from(digits[usize::from(lane)]));
                    start.chars().chain(digits).collect()
                }
                (Step::Element(index), _) => format!("[{index}]"),
                (Step::Field(_), _) => unreachable!("only a record has fields"),
            };
            ty = self.pool.types.part(ty, step).0;
        }
        text
    }

    fn unary(&mut self, op: UnaryOp, operand: ExprId) -> Spelled {
        let operand = self.operand(operand, Binding::Prefix);
        let text = match op {
            UnaryOp::Plus => operand,
            UnaryOp::Negate if operand.starts_with('-') => format!("-({operand})"),
            UnaryOp::Negate => format!("-{operand}"),
            UnaryOp::Complement => format!("~{operand}"),
            UnaryOp::Not => format!("!{operand}"),
        };
        (text, Binding::Prefix)
    }

    fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Spelled {
        use BinaryOp::{Add, And, Divide, Multiply, Or, Remainder, Subtract};
        let (binding, operands) = match op {
            Multiply | Divide | Remainder => (Binding::Product, Binding::Prefix),
            Add | Subtract => (Binding::Sum, Binding::Product),
            And | Or => (Binding::Loose, Binding::Comparison),
            _ if op.is_comparison() => (Binding::Comparison, Binding::Sum),
            _ => (Binding::Loose, Binding::Product),
        };
        let is_chain = match self.pool.kind(left) {
            ExprKind::Binary(inner, ..) => {
                binding >= Binding::Sum || *inner == op && !op.is_comparison()
            }
            _ => false,
        };

        let mut text = self.operand(left, if is_chain { binding } else { operands });
        text += &format!(" {} {}", op.c_name(), self.operand(right, operands));
        (text, binding)
    }

    fn select(&mut self, operands: [ExprId; 3], ty: Type) -> Spelled {
        let [condition, then, otherwise] = operands.map(|id| self.operand(id, Binding::Comparison));
        let spelled = (format!("{condition} ? {then} : {otherwise}"), Binding::Any);

        let is_promoted = ty.lanes() == 1 && ty.integer().is_some_and(|scalar| scalar.size() < 4);
        if is_promoted {
            self.cast(ty, spelled)
        } else {
            spelled
        }
    }

    fn saved(&mut self, query: Query, dimension: u8, ty: Type) -> Spelled {
        let field = if query == Query::GlobalId {
            "id"
        } else {
            "size"
        };
        let text = match self.has_state {
            true => format!("ck->{field}[{dimension}]"),
            false => format!("ck_{field}{dimension}"),
        };
        match query {
            Query::GlobalId => (text, Binding::Postfix),
            _ => self.cast(ty, (text, Binding::Postfix)),
        }
    }

    fn query(&self, query: Query, dimension: u8) -> Spelled {
        let (name, takes_dimension) = match query {
            Query::GlobalId => ("get_global_id", true),
            Query::GlobalSize => ("get_global_size", true),
            Query::GlobalOffset => ("get_global_offset", true),
            Query::LocalId => ("get_local_id", true),
            Query::LocalSize | Query::EnqueuedLocalSize => ("get_local_size", true),
            Query::GroupId => ("get_group_id", true),
            Query::NumGroups => ("get_num_groups", true),
            Query::WorkDim => ("get_work_dim", false),
            Query::SubGroupSize => ("get_sub_group_size", false),
            Query::MaxSubGroupSize => ("get_max_sub_group_size", false),
            Query::NumSubGroups | Query::EnqueuedNumSubGroups => ("get_num_sub_groups", false),
            Query::SubGroupId => ("get_sub_group_id", false),
            Query::SubGroupLocalId => ("get_sub_group_local_id", false),
            Query::GlobalLinearId | Query::LocalLinearId | Query::SubGroupMask | Query::Clock => {
                unreachable!("{query:?} is lowered to something else")
            }
        };
        let argument = if takes_dimension {
            dimension.to_string()
        } else {
            String::new()
        };
        (format!("{name}({argument})"), Binding::Postfix)
    }
}
