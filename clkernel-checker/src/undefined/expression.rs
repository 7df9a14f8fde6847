//! The shadows of expressions.
//!
//! Sound code computes with unset lanes and bits, and then ignores them. So wherever a result may
//! not depend on what is unset, it counts as defined. A result of arithmetic, or one that
//! is missing, has no such excuse.

use clkernel_syntax::typed::{BinaryOp, UnaryOp};

use super::operators::{self, lane_of};
use super::shadow::{self, Shadow, Shadows};
use super::tracker::{Subject, Tracker};
use crate::ir::{Block, ExprId, ExprKind, StatementKind, Step, Type};

/// The builtins in which a lane of the result depends on other lanes, though it may have as many.
const ACROSS_LANES: [&str; 3] = ["cross", "shuffle", "shuffle2"];

/// The builtins whose whole result depends on each lane of their operands.
const OF_EVERY_LANE: [&str; 7] = [
    "dot",
    "length",
    "fast_length",
    "distance",
    "fast_distance",
    "normalize",
    "fast_normalize",
];

/// An operator whose result one operand can settle alone.
#[derive(Clone, Copy)]
enum Absorbing {
    /// By being zero. A mask is one too.
    Product,
    /// By having each bit that the other may have.
    Union,
}

impl Tracker<'_> {
    pub fn shadows(&mut self, id: ExprId) -> Shadows {
        match self.pool.kind(id).clone() {
            ExprKind::Read(_) | ExprKind::Part(..) => self.part(id),
            ExprKind::Vector(parts) => self.vector(&parts, self.pool.ty(id)),
            ExprKind::Select(operands) if self.pool.ty(operands[0]).lanes() == 1 => {
                self.conditional(operands)
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right)
                if self.pool.ty(id).lanes() == 1 =>
            {
                self.logical(op, left, right)
            }
            ExprKind::Aggregate(_) => Shadows::default(),
            kind => self.operation(id, &kind),
        }
    }

    fn part(&mut self, mut id: ExprId) -> Shadows {
        let mut path: Vec<Step> = Vec::new();
        while let ExprKind::Part(whole, step) = self.pool.kind(id) {
            path.insert(0, step.clone());
            id = *whole;
        }
        if let ExprKind::Read(variable) = *self.pool.kind(id) {
            return self.read(variable, &path);
        }
        let whole = self.shadows(id);
        let positions = self.leaves.at(self.pool.ty(id), &path, &self.pool.types);
        positions.into_iter().map(|leaf| whole.get(leaf)).collect()
    }

    fn vector(&mut self, parts: &[ExprId], ty: Type) -> Shadows {
        let mut lanes = Vec::new();
        for &part in parts {
            let shadows = self.shadows(part);
            lanes.extend((0..self.pool.ty(part).lanes()).map(|lane| shadows.get(lane.into())));
        }
        match lanes[..] {
            [only] => self.splat(only, ty),
            _ => Shadows(lanes),
        }
    }

    fn splat(&mut self, shadow: Option<Shadow>, ty: Type) -> Shadows {
        let leaves = self.leaves.of(ty, &self.pool.types).len();
        let shadow = if leaves > 1 { self.pin(shadow) } else { shadow };
        Shadows(vec![shadow; leaves])
    }

    /// The shadows of an operand that is evaluated only if `condition` is as given. The proof of
    /// its arithmetic may rest on that, so they must be read under the same condition.
    fn shadows_if(&mut self, condition: ExprId, holds: bool, operand: ExprId) -> Shadows {
        let (block, shadows) = self.apart(|tracker| tracker.shadows(operand));
        if !block.is_empty() {
            self.emit(match holds {
                true => StatementKind::If(condition, block, Block::new()),
                false => StatementKind::If(condition, Block::new(), block),
            });
        }
        shadows
    }

    fn conditional(&mut self, [condition, then, otherwise]: [ExprId; 3]) -> Shadows {
        let decision = self.shadows(condition).get(0);
        let decision = self.splat(decision, self.pool.ty(then));
        let then = self.shadows_if(condition, true, then);
        let otherwise = self.shadows_if(condition, false, otherwise);
        let leaves = (0..decision.0.len()).map(|leaf| {
            let arms = [then.get(leaf), otherwise.get(leaf)];
            let chosen = shadow::choose(condition, arms, self.pool);
            shadow::either(decision.get(leaf), chosen, self.pool)
        });
        leaves.collect()
    }

    fn logical(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Shadows {
        let is_and = op == BinaryOp::And;
        let first = self.shadows(left).get(0);
        let second = self.shadows_if(left, is_and, right).get(0);
        let arms = if is_and {
            [second, None]
        } else {
            [None, second]
        };
        let second = shadow::choose(left, arms, self.pool);
        Shadows(vec![shadow::either(first, second, self.pool)])
    }

    /// An operation that evaluates all its operands.
    fn operation(&mut self, id: ExprId, kind: &ExprKind) -> Shadows {
        let (ty, operands) = (self.pool.ty(id), kind.operands());
        let inserts = matches!(kind, ExprKind::Binary(BinaryOp::BitOr, ..));
        let mut inputs: Vec<Shadows> = (operands.iter())
            .map(|&operand| self.operand(operand, inserts))
            .collect();
        let overflow = match self.subject {
            Subject::Values {
                is_defined,
                overflow,
            } if self.pool.hazard(id).is_some() && !is_defined(id) => Some(overflow),
            _ => None,
        };
        if overflow.is_none() && inputs.iter().all(Shadows::is_defined) {
            return Shadows::default();
        } else if let ExprKind::Call(name, _) = kind
            && OF_EVERY_LANE.contains(&name.as_str())
        {
            let mut all = None;
            for lane in 0..self.pool.ty(operands[0]).lanes() {
                let inputs: Vec<_> = inputs.iter().map(|it| it.get(lane.into())).collect();
                let term = self.lane(kind, &operands, &inputs, lane);
                all = shadow::either(all, term, self.pool);
            }
            return self.splat(all, ty);
        } else if self.crosses_lanes(kind, ty) {
            let mut all = None;
            for (&operand, shadows) in operands.iter().zip(&inputs) {
                let whole = self.as_whole(shadows, self.pool.ty(operand));
                all = shadow::either(all, whole, self.pool);
            }
            return self.splat(all, ty);
        }

        for (&operand, shadows) in operands.iter().zip(&mut inputs) {
            if self.pool.ty(operand).lanes() == 1 {
                *shadows = self.splat(shadows.get(0), ty);
            }
        }
        let lanes = (0..ty.lanes()).map(|lane| {
            let inputs: Vec<_> = inputs.iter().map(|it| it.get(lane.into())).collect();
            let passed = self.lane(kind, &operands, &inputs, lane);
            let own = overflow.and_then(|on| operators::shadow(id, lane, on, self.pool));
            shadow::either(passed, own, self.pool)
        });
        lanes.collect()
    }

    /// If the operand `makes_room` for other bits by a mask or a shift, the unset ones may be gone.
    pub fn operand(&mut self, operand: ExprId, makes_room: bool) -> Shadows {
        use BinaryOp::{BitAnd, ShiftLeft, ShiftRight};

        let shadows = self.shadows(operand);
        match self.pool.kind(operand) {
            ExprKind::Binary(BitAnd | ShiftLeft | ShiftRight, ..) if makes_room => {
                (shadows.0.into_iter().map(|lane| self.unless_unset(lane))).collect()
            }
            _ => shadows,
        }
    }

    fn crosses_lanes(&self, kind: &ExprKind, ty: Type) -> bool {
        let fits = |&operand: &ExprId| match self.pool.ty(operand) {
            Type::Number(_, 1) => ty.lanes() == 1 || !matches!(kind, ExprKind::Reinterpret(_)),
            other => other.lanes() == ty.lanes(),
        };
        matches!(kind, ExprKind::Call(name, _) if ACROSS_LANES.contains(&name.as_str()))
            || !kind.operands().iter().all(fits)
    }

    fn lane(
        &mut self,
        kind: &ExprKind,
        operands: &[ExprId],
        inputs: &[Option<Shadow>],
        lane: u8,
    ) -> Option<Shadow> {
        let name = match kind {
            ExprKind::Call(name, _) => name.as_str(),
            _ => "",
        };
        let (first, rest) = match (kind, name, inputs) {
            (ExprKind::Binary(BinaryOp::Multiply | BinaryOp::BitAnd, ..), _, &[a, b])
            | (_, "dot", &[a, b]) => {
                return self.absorbed(Absorbing::Product, operands, [a, b], lane);
            }
            (ExprKind::Binary(BinaryOp::BitOr, ..), _, &[a, b]) => {
                return self.absorbed(Absorbing::Union, operands, [a, b], lane);
            }
            (_, "mad" | "fma", &[a, b, c]) => {
                (self.absorbed(Absorbing::Product, operands, [a, b], lane), c)
            }
            (ExprKind::Select(_), _, &[mask, then, otherwise]) => {
                (self.masked(operands[0], [then, otherwise], lane), mask)
            }
            (_, "select", &[otherwise, then, mask]) => {
                (self.masked(operands[2], [then, otherwise], lane), mask)
            }
            (_, "bitselect" | "mix", &[a, b, weight]) => (shadow::both(a, b, self.pool), weight),
            _ => return (inputs.iter()).fold(None, |a, &b| shadow::either(a, b, self.pool)),
        };
        shadow::either(first, rest, self.pool)
    }

    /// The result is defined where a defined one of the first two operands settles it.
    fn absorbed(
        &mut self,
        op: Absorbing,
        operands: &[ExprId],
        inputs: [Option<Shadow>; 2],
        lane: u8,
    ) -> Option<Shadow> {
        let (shadow, own, other) = match inputs {
            [Some(shadow), None] => (shadow, operands[0], operands[1]),
            [None, Some(shadow)] => (shadow, operands[1], operands[0]),
            [None, None] => return None,
            [a, b] => return self.absorbed_by_either(op, operands, [a, b], lane),
        };
        let other = lane_of(other, lane, self.pool);
        let (other, settling) = match op {
            Absorbing::Product => (other, 0),
            Absorbing::Union if self.is_zero_or_one(own) => {
                (self.pool.binary_with(BinaryOp::BitAnd, other, 1), 1)
            }
            Absorbing::Union => (other, -1),
        };
        let settling = self.pool.integer(settling, self.pool.ty(other));
        if let Some(constant) = self.pool.constant(other) {
            return (Some(constant) != self.pool.constant(settling)).then_some(shadow);
        }
        let counts = self.pool.binary(BinaryOp::NotEqual, other, settling);
        shadow::choose(counts, [Some(shadow), None], self.pool)
    }

    fn absorbed_by_either(
        &mut self,
        op: Absorbing,
        operands: &[ExprId],
        inputs: [Option<Shadow>; 2],
        lane: u8,
    ) -> Option<Shadow> {
        let [a, b] = inputs.map(|input| self.pin(input));
        let one = [[a, None], [None, b]].map(|inputs| self.absorbed(op, operands, inputs, lane));
        let one = shadow::either(one[0], one[1], self.pool);
        let both = shadow::both(a, b, self.pool);
        shadow::either(one, both, self.pool)
    }

    /// Whether a value is the outcome of a test of scalars.
    fn is_zero_or_one(&self, value: ExprId) -> bool {
        use BinaryOp::{And, BitAnd, BitOr, Or};

        match *self.pool.kind(value) {
            _ if self.pool.ty(value).lanes() > 1 => false,
            ExprKind::Unary(UnaryOp::Not, _) | ExprKind::Binary(And | Or, ..) => true,
            ExprKind::Binary(BitAnd | BitOr, a, b) => {
                self.is_zero_or_one(a) && self.is_zero_or_one(b)
            }
            ExprKind::Binary(op, ..) => op.is_comparison(),
            ExprKind::Convert(inner) => self.is_zero_or_one(inner),
            _ => false,
        }
    }

    /// A scalar mask chooses if it is not zero, and a vector's lane by its top bit.
    fn masked(&mut self, mask: ExprId, arms: [Option<Shadow>; 2], lane: u8) -> Option<Shadow> {
        let mut condition = lane_of(mask, lane, self.pool);
        if self.pool.ty(mask).lanes() > 1 {
            let top = 8 * i128::from(self.pool.types.size(self.pool.ty(condition))) - 1;
            condition = self.pool.binary_with(BinaryOp::ShiftRight, condition, top);
        }
        shadow::choose(condition, arms, self.pool)
    }

    fn unless_unset(&mut self, shadow: Option<Shadow>) -> Option<Shadow> {
        let shadow = shadow.filter(|it| it.causes.arithmetic || it.causes.no_return);
        let shadow = self.pin(shadow);
        shadow::unless_unset(shadow, self.pool)
    }

    /// The shadow of a value that is used as a whole. A vector is unset only if all its lanes are,
    /// and a struct never is.
    pub fn as_whole(&mut self, shadows: &Shadows, ty: Type) -> Option<Shadow> {
        let lanes = match ty {
            Type::Number(_, 1) => return shadows.get(0),
            Type::Number(_, lanes) => usize::from(lanes),
            _ => 0,
        };
        let shadows: Shadows = shadows.0.iter().map(|&leaf| self.pin(leaf)).collect();
        let every_lane = (0..lanes).map(|lane| shadows.get(lane));
        let unset = every_lane.reduce(|a, b| shadow::both(a, b, self.pool));
        shadows.0.iter().fold(unset.flatten(), |all, &leaf| {
            let no_value = shadow::unless_unset(leaf, self.pool);
            shadow::either(all, no_value, self.pool)
        })
    }
}
