//! Expressions, as instructions on their integers. Any other value is unknown.

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::AddressSpace::Local;
use clkernel_syntax::typed::{BinaryOp, UnaryOp};

use super::layout::{Value, pieces, width};
use super::translate::Translator;
use crate::ir::{Axis, ExprId, ExprKind, Helper, Step, Type};
use crate::plan::Input;
use crate::plan::slice::{Instruction, Operator, Register, Start, UNKNOWN, Width};

impl Translator<'_> {
    pub fn expression(&mut self, id: ExprId) -> Value {
        let (pool, ty) = (self.pool, self.pool.ty(id));
        if self.layouts.leaves(ty, &pool.types).is_empty() {
            return Value::default();
        }
        let register = match *pool.kind(id) {
            ExprKind::Integer(value) => self.constant(value as i64),
            // A number is `Zero` only until something sets it.
            ExprKind::Zero if ty.integer().is_none() => self.constant(0),
            ExprKind::Query(query, dimension) => self.query(query, dimension),
            ExprKind::Region(object) => self.region(object),
            ExprKind::ImageSize(axis, image) => self.image_size(axis, image),

            ExprKind::Read(variable) if pool.variables[variable].space == Local => UNKNOWN,
            ExprKind::Read(variable) => return self.variable(variable),
            ExprKind::Generic(region) => return self.expression(region),
            ExprKind::Part(whole, ref step) => return self.part(whole, step),
            ExprKind::Vector(ref parts) => return self.vector(parts, ty),
            ExprKind::Aggregate(ref parts) => return self.aggregate(parts, ty),
            ExprKind::Select(operands) => return self.select(operands, ty),
            ref kind => return self.lane_by_lane(kind, ty),
        };
        self.build(ty, |_, _| register)
    }

    pub fn scalar(&mut self, id: ExprId) -> Register {
        self.expression(id).lane(0)
    }

    fn query(&mut self, query: Query, d: u8) -> Register {
        self.fixed(match query {
            Query::GlobalId => Start::GlobalId(d),
            Query::LocalId => Start::LocalId(d),
            Query::GroupId => Start::GroupId(d),
            Query::NumGroups => Start::Groups(d),
            Query::WorkDim => Start::Dimensions,
            Query::GlobalSize => Start::Input(Input::GlobalSize(d)),
            Query::GlobalOffset => Start::Input(Input::GlobalOffset(d)),
            Query::LocalSize | Query::EnqueuedLocalSize => Start::Input(Input::LocalSize(d)),
            _ => return UNKNOWN,
        })
    }

    fn image_size(&mut self, axis: Axis, image: ExprId) -> Register {
        self.expression(image).lane(match axis {
            Axis::Width => 0,
            Axis::Height => 1,
            Axis::Depth => 2,
            Axis::Layers => 3,
        })
    }

    fn part(&mut self, whole: ExprId, step: &Step) -> Value {
        let path = std::slice::from_ref(step);
        let pieces = pieces(self.pool.ty(whole), path, &self.pool.types);
        self.expression(whole).part(&pieces)
    }

    fn vector(&mut self, parts: &[ExprId], ty: Type) -> Value {
        let mut lanes = Vec::new();
        for &part in parts {
            let value = self.expression(part);
            lanes.extend((0..self.pool.ty(part).lanes()).map(|lane| value.lane(lane)));
        }
        let mut lanes = lanes.into_iter().cycle();
        self.build(ty, |_, _| lanes.next().unwrap_or(UNKNOWN))
    }

    fn aggregate(&mut self, parts: &[(u64, ExprId)], ty: Type) -> Value {
        let zero = self.constant(0);
        let mut whole = self.build(ty, |_, _| zero);
        let last = whole.0.last().map_or(0, |(leaf, _)| leaf.offset);
        for &(position, part) in parts {
            let step = match ty {
                Type::Record(_) => Step::Field(position as u32),
                Type::Array(..) => Step::Element(position),
                _ => Step::Lanes(vec![position as u8]),
            };
            let piece = pieces(ty, &[step], &self.pool.types)[0];
            if piece.in_whole <= last {
                let part = self.expression(part);
                for (leaf, register) in &mut whole.0 {
                    *register = piece.to_part(*leaf).map_or(*register, |it| part.get(it));
                }
            }
        }
        whole
    }

    fn select(&mut self, [condition, then, otherwise]: [ExprId; 3], ty: Type) -> Value {
        if self.pool.ty(condition).lanes() > 1 {
            return Value::default();
        }
        let condition = self.scalar(condition);
        let (then, otherwise) = (self.expression(then), self.expression(otherwise));
        self.build(ty, |translator, leaf| {
            let (then, otherwise) = (then.get(leaf), otherwise.get(leaf));
            translator.define(|result| Instruction::Select([result, condition, then, otherwise]))
        })
    }

    fn lane_by_lane(&mut self, kind: &ExprKind, ty: Type) -> Value {
        let operands = kind.operands();
        let (Some(&first), Some(&last)) = (operands.first(), operands.last()) else {
            return Value::default();
        };
        let types = [first, last].map(|operand| self.pool.ty(operand));
        let is_logical = matches!(kind, ExprKind::Binary(op, ..) if op.is_logical());
        let within = match types[0].integer() {
            _ if is_logical => Width::LONG,
            Some(scalar) => width(scalar),
            None => return Value::default(),
        };
        if ty.integer().is_none() || types[0].lanes() != ty.lanes() {
            return Value::default();
        }

        let a = self.expression(first);
        let b = (operands.len() == 2).then(|| self.expression(last));
        self.build(ty, |translator, leaf| {
            let lane = (leaf.offset / u64::from(leaf.width.bytes)) as u8;
            let b = (b.as_ref()).map_or(UNKNOWN, |b| b.lane(lane % types[1].lanes()));
            let result = translator.operate(kind, [within, leaf.width], a.lane(lane), b);
            // A test of vectors gives -1 where it holds.
            match ty.lanes() > 1 && is_test(kind) {
                true => translator.negate(leaf.width, result),
                false => result,
            }
        })
    }

    /// The widths are those of the first operand and of the result.
    fn operate(
        &mut self,
        kind: &ExprKind,
        widths: [Width; 2],
        a: Register,
        b: Register,
    ) -> Register {
        let [within, result] = widths;
        let zero = self.constant(0);
        let (operator, a, b) = match *kind {
            ExprKind::Convert(_) | ExprKind::Reinterpret(_) => {
                return self.compute(Operator::BitOr, result, a, zero);
            }
            ExprKind::Helper(Helper::Magnitude, _) => {
                let negated = self.negate(within, a);
                let magnitude = self.compute(Operator::Max, within, a, negated);
                return self.compute(Operator::BitOr, result, magnitude, zero);
            }
            ExprKind::Unary(UnaryOp::Negate, _) => (Operator::Subtract, zero, a),
            ExprKind::Unary(UnaryOp::Not, _) => (Operator::Equal, a, zero),
            ExprKind::Unary(UnaryOp::Complement, _) => (Operator::BitXor, a, self.constant(-1)),
            ExprKind::Binary(op @ (BinaryOp::Greater | BinaryOp::GreaterEqual), ..) => {
                (operator(op), b, a)
            }
            ExprKind::Binary(op, ..) => (operator(op), a, b),
            ExprKind::Min(..) => (Operator::Min, a, b),
            ExprKind::Max(..) => (Operator::Max, a, b),
            _ => return UNKNOWN,
        };
        self.compute(operator, within, a, b)
    }

    fn negate(&mut self, width: Width, value: Register) -> Register {
        let zero = self.constant(0);
        self.compute(Operator::Subtract, width, zero, value)
    }
}

fn is_test(kind: &ExprKind) -> bool {
    match kind {
        ExprKind::Binary(op, ..) => op.is_comparison() || op.is_logical(),
        other => matches!(other, ExprKind::Unary(UnaryOp::Not, _)),
    }
}

/// `>` and `>=` get the operator for their operands in the other order.
fn operator(op: BinaryOp) -> Operator {
    match op {
        BinaryOp::Add => Operator::Add,
        BinaryOp::Subtract => Operator::Subtract,
        BinaryOp::Multiply => Operator::Multiply,
        BinaryOp::Divide => Operator::Divide,
        BinaryOp::Remainder => Operator::Remainder,
        BinaryOp::ShiftLeft => Operator::ShiftLeft,
        BinaryOp::ShiftRight => Operator::ShiftRight,
        BinaryOp::BitAnd => Operator::BitAnd,
        BinaryOp::BitOr => Operator::BitOr,
        BinaryOp::BitXor => Operator::BitXor,
        BinaryOp::Less | BinaryOp::Greater => Operator::Less,
        BinaryOp::LessEqual | BinaryOp::GreaterEqual => Operator::LessEqual,
        BinaryOp::Equal => Operator::Equal,
        BinaryOp::NotEqual => Operator::NotEqual,
        BinaryOp::And => Operator::And,
        BinaryOp::Or => Operator::Or,
    }
}
