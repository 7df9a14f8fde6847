//! Expressions. Their effects and accesses become statements, and what is left is pure.

use clkernel_syntax::Scalar;
use clkernel_syntax::typed::{self, BinaryOp, CType, ExprKind as Node, Extent, Kind, UnaryOp};

use super::place::Place;
use super::{Lowered, Lowerer, Result, refuse};
use crate::ir::{ExprId, ExprKind, StatementKind, Step, Type};

impl Lowerer<'_> {
    pub(super) fn value(&mut self, id: typed::ExprId) -> Result<ExprId> {
        Ok(self.lower(id)?.value())
    }

    /// An expression whose value is not wanted.
    pub(super) fn effect(&mut self, id: typed::ExprId) -> Result<()> {
        let node = self.node(id);
        match node.kind {
            Node::Assign(..) | Node::Update { .. } | Node::Step { .. } => {
                self.change(node, false).map(drop)
            }
            Node::Comma(first, second) => self.effect(first).and_then(|()| self.effect(second)),
            _ if node.lvalue => self.place(id).map(drop),
            _ => self.lower(id).map(drop),
        }
    }

    pub(super) fn lower(&mut self, id: typed::ExprId) -> Result<Lowered> {
        let node = self.node(id);
        let (program, extent) = (self.program, node.extent);
        if let (Some(number), Kind::Scalar(_) | Kind::Bool) = (self.folded(id), self.kind(node.ty))
        {
            let ty = self.ty(node.ty, extent)?;
            return Ok(Lowered::Value(self.number(number, ty)));
        }

        match node.kind {
            Node::Load(lvalue) => self.read(lvalue),
            Node::Decay(lvalue) | Node::AddressOf(lvalue) => self.address_of(lvalue, node),
            Node::Convert(operand) => self.conversion(operand, node.ty, extent),
            Node::Null => Ok(match self.kind(node.ty) {
                Kind::Pointer(pointee) => Lowered::Pointer(self.null(pointee)),
                _ => Lowered::Value(self.ty(node.ty, extent).map(|ty| self.pool.zero(ty))?),
            }),
            Node::Field(record, index) if !node.lvalue => {
                let record = self.value(record)?;
                let fields = self.member_fields(self.pool.ty(record), index).into_iter();
                let field = fields.fold(record, |whole, it| self.pool.part(whole, Step::Field(it)));
                Ok(self.unpacked(field, node.ty))
            }
            Node::Swizzle(vector, lanes) if !node.lvalue => {
                let vector = self.value(vector)?;
                Ok(Lowered::Value(self.swizzle(vector, lanes.as_slice())))
            }
            Node::Variable(_)
            | Node::Compound(_)
            | Node::String(_)
            | Node::Deref(_)
            | Node::Index { .. }
            | Node::Field(..)
            | Node::Swizzle(..)
            | Node::Lane { .. } => self.read(id),
            Node::Offset(op, pointer, count) => {
                let (pointer, count) = self.pointer_and_index(pointer, count)?;
                let pointee = self.pointee(node.ty);
                self.moved(pointer, op, count, pointee, extent)
                    .map(Lowered::Pointer)
            }
            Node::Conditional(operands) => self.conditional(operands, node),
            Node::Comma(first, second) => self.effect(first).and_then(|()| self.lower(second)),
            Node::Assign(..) | Node::Update { .. } | Node::Step { .. } => self.change(node, true),
            Node::Call(function, arguments) => {
                self.call(function, program.operands(arguments), extent)
            }
            Node::Builtin(overload, arguments) => self.builtin(
                &program.overloads[overload as usize],
                program.operands(arguments),
                node,
            ),
            Node::Statements(block) => self.statement_expression(&program.blocks[block], node.ty),
            _ => self.operator(node).map(Lowered::Value),
        }
    }

    /// An operator that gives a number or a vector.
    fn operator(&mut self, node: typed::Expr) -> Result<ExprId> {
        let ty = self.ty(node.ty, node.extent)?;
        let kind = match node.kind {
            Node::Named(named) => ExprKind::Literal(named.c_name().into()),
            Node::Vector(parts) => match &self.values(self.program.operands(parts))?[..] {
                [whole] if self.pool.ty(*whole) == ty => return Ok(*whole),
                parts => ExprKind::Vector(parts.to_vec()),
            },
            Node::Splat(lane) => ExprKind::Vector(vec![self.value(lane)?]),
            Node::Reinterpret(operand) => {
                return match self.lower(operand)? {
                    Lowered::Value(value) => self.reinterpret(value, ty, node.extent),
                    _ => refuse("a reinterpretation of a pointer", node.extent),
                };
            }
            Node::Unary(UnaryOp::Plus, operand) => return self.value(operand),
            Node::Unary(UnaryOp::Not, operand) if ty.lanes() == 1 => {
                let condition = self.condition(operand)?;
                match self.pool.constant(condition) {
                    Some(constant) => ExprKind::Integer((constant == 0).into()),
                    None => ExprKind::Unary(UnaryOp::Not, condition),
                }
            }
            Node::Unary(op, operand) => ExprKind::Unary(op, self.value(operand)?),
            Node::Binary(op, left, right) => match self.pair(left, right)? {
                [Lowered::Pointer(a), Lowered::Pointer(b)] => {
                    return Ok(self.compare_pointers(op, &a, &b));
                }
                [left, right] => ExprKind::Binary(op, left.value(), right.value()),
            },
            Node::Logical(op, left, right) => return self.logical(op, left, right),
            Node::Difference(left, right) => {
                let pointee = self.ty(self.pointee(self.node(left).ty), node.extent)?;
                let [a, b] = self.pair(left, right)?.map(Lowered::pointer);
                let difference = self.difference(&a, &b, pointee);
                return Ok(self.pool.convert(difference, ty));
            }
            Node::Select(operands) => {
                let values = self.values(&operands)?;
                ExprKind::Select([values[0], values[1], values[2]])
            }
            _ => return refuse("an expression that could not be read", node.extent),
        };
        let operation = self.pool.add(kind, ty);
        Ok(self.mark_operator(operation, node.extent))
    }

    fn read(&mut self, lvalue: typed::ExprId) -> Result<Lowered> {
        if let Node::Variable(variable) = self.node(lvalue).kind
            && let Some(value) = self.constant_value(variable)?
        {
            return Ok(value);
        }
        let place = self.place(lvalue)?;
        self.load(&place)
    }

    fn address_of(&mut self, lvalue: typed::ExprId, node: typed::Expr) -> Result<Lowered> {
        let place = self.place(lvalue)?;
        let mut pointer = self.address(place)?;

        let generic = Type::Region(typed::AddressSpace::Generic);
        if Type::Region(self.pointee(node.ty).space()) == generic
            && self.pool.ty(pointer.region) != generic
        {
            pointer.region = self.pool.add(ExprKind::Generic(pointer.region), generic);
        }
        Ok(Lowered::Pointer(pointer))
    }

    fn logical(
        &mut self,
        op: BinaryOp,
        left: typed::ExprId,
        right: typed::ExprId,
    ) -> Result<ExprId> {
        let left = self.condition(left)?;
        let decisive = op == BinaryOp::Or;
        let decided = self.pool.integer(decisive.into(), Type::INT);
        match self.pool.constant(left) {
            Some(left) if (left != 0) == decisive => return Ok(decided),
            Some(_) => return self.condition(right).map(|right| self.zero_or_one(right)),
            None => {}
        }

        let (mut second, right) = self.apart(|lowerer| lowerer.condition(right))?;
        if self.pool.constant(right).map(|right| right != 0) == Some(decisive) {
            if !second.is_empty() {
                let undecided = if decisive { self.pool.not(left) } else { left };
                self.emit(StatementKind::If(undecided, second, Vec::new()));
            }
            return Ok(decided);
        } else if second.is_empty() {
            return Ok(self.pool.binary(op, left, right));
        }

        let result = self.pool.variable("holds", Type::INT);
        let (right, extent) = (self.zero_or_one(right), self.frame.extent);
        second.push(StatementKind::assign(result, right).at(extent));
        let decided = vec![StatementKind::assign(result, decided).at(extent)];

        self.emit(match op {
            BinaryOp::And => StatementKind::If(left, second, decided),
            _ => StatementKind::If(left, decided, second),
        });
        Ok(self.pool.read(result))
    }

    fn conditional(
        &mut self,
        [condition, then, otherwise]: [typed::ExprId; 3],
        node: typed::Expr,
    ) -> Result<Lowered> {
        let condition = self.condition(condition)?;
        if let Some(constant) = self.pool.constant(condition) {
            return self.lower(if constant != 0 { then } else { otherwise });
        }
        let mut arm = |id| {
            self.apart(|lowerer| {
                Ok(match lowerer.lower(id)? {
                    _ if lowerer.kind(node.ty) == Kind::Void => None,
                    Lowered::Pointer(pointer) => Some(lowerer.packed(&pointer, node.ty)),
                    value => Some(value.value()),
                })
            })
        };
        let ((mut then, first), (mut otherwise, second)) = (arm(then)?, arm(otherwise)?);

        let Some((first, second)) = first.zip(second) else {
            self.emit(StatementKind::If(condition, then, otherwise));
            return Ok(Lowered::Nothing);
        };
        if then.is_empty() && otherwise.is_empty() {
            return Ok(Lowered::Value(self.pool.select(condition, first, second)));
        }
        let chosen = self.pool.variable("chosen", self.pool.ty(first));
        then.push(StatementKind::assign(chosen, first).at(self.frame.extent));
        otherwise.push(StatementKind::assign(chosen, second).at(self.frame.extent));
        self.emit(StatementKind::If(condition, then, otherwise));

        let chosen = self.pool.read(chosen);
        Ok(self.unpacked(chosen, node.ty))
    }

    /// An assignment, `++` or `--`.
    fn change(&mut self, node: typed::Expr, wanted: bool) -> Result<Lowered> {
        let (place, old, new) = match node.kind {
            Node::Assign(target, value) => {
                let (place, value) = self.target_and_value(target, value)?;
                (place, None, value)
            }
            Node::Update {
                op,
                target,
                value,
                within,
            } => {
                let (place, value) = self.target_and_value(target, value)?;
                let old = self.load(&place)?;
                let new = self.combined(old, op, value.value(), within, &place)?;
                (place, None, new)
            }
            Node::Step {
                op,
                target,
                postfix,
            } => {
                let place = self.place(target)?;
                let old = self.load(&place)?;
                let given = (postfix && wanted).then(|| self.pin_lowered(old.clone()));
                let (one, within) = self.one(place.ctype, node.extent)?;
                let new = self.combined(old, op, one, within, &place)?;
                (place, given, new)
            }
            _ => unreachable!("it changes nothing"),
        };

        let new = if wanted && old.is_none() {
            self.pin_lowered(new)
        } else {
            new
        };
        self.store(&place, new.clone())?;
        Ok(old.unwrap_or(new))
    }

    /// The 1 that `++` adds to this type, and the type in which it does so.
    fn one(&mut self, ty: CType, extent: Extent) -> Result<(ExprId, CType)> {
        let within = match self.kind(ty) {
            Kind::Pointer(_) => return Ok((self.pool.integer(1, Type::INT), ty)),
            Kind::Scalar(scalar) if scalar.is_float() || scalar.size() >= 4 => {
                CType::scalar(scalar)
            }
            Kind::Vector(scalar, lanes) => CType::vector(scalar, lanes),
            _ => CType::scalar(Scalar::Int),
        };
        let ty = self.ty(within, extent)?;
        Ok((self.pool.integer(1, ty), within))
    }

    fn combined(
        &mut self,
        old: Lowered,
        op: BinaryOp,
        value: ExprId,
        within: CType,
        place: &Place,
    ) -> Result<Lowered> {
        if let Lowered::Pointer(pointer) = old {
            let pointee = self.pointee(place.ctype);
            return self
                .moved(pointer, op, value, pointee, place.extent)
                .map(Lowered::Pointer);
        }
        let old = self
            .converted(old, place.ctype, within, place.extent)?
            .value();
        let new = self.pool.binary(op, old, value);
        let new = self.mark_operator(new, place.extent);
        self.converted(Lowered::Value(new), within, place.ctype, place.extent)
    }
}
