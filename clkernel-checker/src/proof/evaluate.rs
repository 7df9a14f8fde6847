//! The symbolic value of an expression.

use clkernel_syntax::Scalar;
use clkernel_syntax::typed::{AddressSpace, BinaryOp, UnaryOp};

use super::atom::Meaning;
use super::condition::Condition;
use super::null::Nullable;
use super::path::Computation;
use super::value::{Integer, Value, steps};
use super::walk::Walker;
use crate::ir::{ExprId, ExprKind, Helper, Home, RegionPart, Step, Type};

impl Walker<'_> {
    pub fn evaluate(&mut self, id: ExprId) -> Value {
        self.solver.work += 1;
        let ty = self.pool.ty(id);
        let nullable_address = match *self.pool.kind(id) {
            ExprKind::Binary(BinaryOp::Add, start, offset) => {
                self.nullable_address(start, Some(offset))
            }
            _ => self.nullable_address(id, None),
        };
        if let Some(address) = nullable_address {
            return address;
        }
        let value = match self.pool.kind(id) {
            ExprKind::Integer(value) => Integer::exactly(*value).into(),
            ExprKind::Zero if matches!(ty, Type::Region(_)) => {
                Nullable::null(self.pool.space_of(id))
            }
            ExprKind::Zero => Value::build(&self.pool.types, ty, &mut |_, _| Integer::exactly(0)),
            ExprKind::Read(variable) => self.get(*variable),
            ExprKind::Part(whole, step) => self.evaluate(*whole).part(step),
            ExprKind::Vector(parts) => self.vector(parts, ty),
            ExprKind::Select([condition, then, otherwise])
                if self.pool.ty(*condition).lanes() == 1 =>
            {
                self.select(*condition, [*otherwise, *then], ty)
            }
            &ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right)
                if ty.lanes() == 1 =>
            {
                self.logic(op == BinaryOp::And, left, right)
            }
            ExprKind::Saved(clkernel_syntax::builtins::Query::GlobalSize, dimension) => {
                self.asked_size(*dimension)
            }
            ExprKind::Query(query, dimension) => self.query(*query, *dimension, ty),
            ExprKind::ImageSize(axis, image) => {
                let image = self.evaluate(*image);
                self.image_size(&image, *axis)
                    .map_or(Value::Other, Value::from)
            }
            ExprKind::Region(object) => Value::Region([*object].into(), Condition::TRUE),
            ExprKind::Generic(region) => match self.evaluate(*region) {
                Value::Nullable(_) => Value::Other,
                region => region,
            },
            ExprKind::RegionPart(RegionPart::Address, region) => self.address(*region),
            kind => self.operation(id, kind),
        };
        match (value, ty.integer()) {
            (Value::Other, Some(_)) => self.data(ty),
            (value, _) => value,
        }
    }

    /// The value of a scalar integer.
    pub fn evaluate_exactly(&mut self, id: ExprId) -> Integer {
        let value = self.evaluate(id);
        self.exact(&value, self.pool.ty(id).integer().unwrap_or(Scalar::Long))
    }

    /// A value of which only the type is known.
    pub fn data(&mut self, ty: Type) -> Value {
        let atoms = &mut self.solver.atoms;
        Value::build(&self.pool.types, ty, &mut |scalar, _| {
            Integer::exactly(atoms.unknown(Type::limits(scalar), Meaning::Data))
        })
    }

    /// An operator that evaluates all its operands, and works on each lane alone.
    fn operation(&mut self, id: ExprId, kind: &ExprKind) -> Value {
        let ty = self.pool.ty(id);
        let operands = kind.operands();
        let values: Vec<Value> = operands
            .iter()
            .map(|&operand| self.evaluate(operand))
            .collect();

        let integers = |&operand: &ExprId| {
            let operand = self.pool.ty(operand);
            operand.integer().filter(|_| operand.lanes() == ty.lanes())
        };
        let types: Option<Vec<Scalar>> = operands.iter().map(integers).collect();
        let (Some(scalar), Some(types)) = (ty.integer(), types) else {
            return self.of_floats(kind, ty);
        };
        if ty.lanes() == 1 {
            let result = self.on_integers(kind, &values, &types, scalar, Some(id));
            return result.map_or(Value::Other, Value::from);
        }

        let is_test = matches!(kind, ExprKind::Binary(op, ..) if op.is_comparison())
            || matches!(kind, ExprKind::Unary(UnaryOp::Not, _));
        let lanes = steps(&self.pool.types, ty).into_iter().map(|lane| {
            let values: Vec<Value> = values.iter().map(|value| value.part(&lane)).collect();
            let result = self.on_integers(kind, &values, &types, scalar, None)?;
            (!is_test).then(|| Value::from(result))
        });
        let lanes: Option<Vec<Value>> = lanes.collect();
        lanes
            .filter(|lanes| !lanes.is_empty())
            .map_or(Value::Other, |l| Value::Parts(l.into()))
    }

    fn of_floats(&mut self, kind: &ExprKind, ty: Type) -> Value {
        match kind {
            ExprKind::Binary(op, ..) if op.is_comparison() && ty.lanes() == 1 => self.any_truth(),
            ExprKind::Unary(UnaryOp::Not, _) if ty.lanes() == 1 => self.any_truth(),
            _ => Value::Other,
        }
    }

    fn any_truth(&mut self) -> Value {
        Integer::exactly(self.solver.atoms.unknown((0, 1), Meaning::Data)).into()
    }

    /// `id` is given if it is to be noted whether C's own operator would do.
    fn on_integers(
        &mut self,
        kind: &ExprKind,
        values: &[Value],
        types: &[Scalar],
        scalar: Scalar,
        id: Option<ExprId>,
    ) -> Option<Integer> {
        let first = self.modular(values.first()?, types[0]);
        let second = values.get(1).map(|value| self.modular(value, types[1]));

        match (kind, second) {
            (ExprKind::Convert(_) | ExprKind::Reinterpret(_), _) => {
                Some(self.convert(first, types[0], scalar))
            }
            (ExprKind::Unary(op, _), _) => self.unary(*op, first, types[0], id),
            (ExprKind::Binary(op, ..), Some(second)) if op.is_shift() => {
                let count = self.make_exact(second, types[1]);
                self.shift(*op, first, count, scalar)
            }
            (ExprKind::Binary(op, ..), Some(second)) => {
                self.binary(*op, first, second, types[0], id)
            }
            (ExprKind::Min(..), Some(second)) => Some(self.extreme(false, first, second, scalar)),
            (ExprKind::Max(..), Some(second)) => Some(self.extreme(true, first, second, scalar)),
            (ExprKind::Helper(Helper::Magnitude, _), _) => Some(self.magnitude(first, types[0])),
            _ => None,
        }
    }

    fn vector(&mut self, parts: &[ExprId], ty: Type) -> Value {
        let mut lanes = Vec::new();
        for &part in parts {
            let value = self.evaluate(part);
            match self.pool.ty(part).lanes() {
                1 => lanes.push(value),
                many => lanes.extend((0..many).map(|lane| value.part(&Step::Lanes(vec![lane])))),
            }
        }
        let followed = steps(&self.pool.types, ty).len();
        if followed == 0 {
            return Value::Other;
        }
        Value::Parts(lanes.into_iter().cycle().take(followed).collect())
    }

    fn select(&mut self, condition: ExprId, arms: [ExprId; 2], ty: Type) -> Value {
        let condition = self.evaluate(condition);
        let paths = self.branch(&condition, |walker, holds| {
            walker.evaluate(arms[usize::from(holds)])
        });
        let paths: Vec<_> = paths
            .iter()
            .map(|(path, value)| (path, value.clone()))
            .collect();
        self.merge(&paths, ty)
    }

    fn logic(&mut self, is_and: bool, left: ExprId, right: ExprId) -> Value {
        let left = self.truth(left);
        let mut second = Integer::exactly(i128::from(!is_and));
        self.branch(&left.clone().into(), |walker, holds| {
            if holds == is_and {
                second = walker.truth(right);
            }
            Value::Other
        });
        self.combine(is_and, left, second).into()
    }

    /// `&&` or `||` of integers. The second need be right only where the first leaves it open.
    pub fn combine(&mut self, is_and: bool, left: Integer, right: Integer) -> Integer {
        match (left.as_constant(), right.as_constant()) {
            (Some(left), _) if (left != 0) != is_and => Integer::exactly(i128::from(!is_and)),
            (Some(_), Some(right)) => Integer::exactly(i128::from(right != 0)),
            _ => {
                let meaning = Meaning::Logic(is_and, left, right);
                Integer::exactly(self.solver.atoms.unknown((0, 1), meaning))
            }
        }
    }

    /// An integer that is zero just if the condition is.
    fn truth(&mut self, condition: ExprId) -> Integer {
        let value = self.evaluate(condition);
        self.exact(
            &value,
            self.pool.ty(condition).integer().unwrap_or(Scalar::Int),
        )
    }

    /// Two pointers into one object differ by their offsets, wherever it lies.
    fn address(&mut self, region: ExprId) -> Value {
        let Value::Region(objects, Condition::TRUE) = self.evaluate(region) else {
            return Value::Other;
        };
        let [object] = objects[..] else {
            return Value::Other;
        };
        if self.pool.objects[object].home == Home::Member {
            return Value::Other;
        }
        let returned_calls = match self.pool.objects[object].space {
            AddressSpace::Private => self.returned_calls,
            _ => 0,
        };
        let computation = Computation::Address(object, self.pool.space_of(region), returned_calls);
        let address = self.memoized(computation, |walker| {
            let range = Type::limits(Scalar::Ulong);
            Integer::exactly(walker.solver.atoms.unknown(range, Meaning::Bounded))
        });
        address.into()
    }
}
