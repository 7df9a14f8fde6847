//! Calls of builtins, by the class that their table gives them.

use clkernel_syntax::builtins::{Call, Class, Group, Mode, Query, Touch};
use clkernel_syntax::typed::{self, BinaryOp, Kind};

use super::pointer::Pointer;
use super::{Lowered, Lowerer, Result, refuse};
use crate::ir::{
    Access, Barrier, Builtin, Effect, ExprId, ExprKind, Fences, Helper, Operand, StatementKind,
    Type,
};

impl Lowerer<'_> {
    pub(super) fn builtin(
        &mut self,
        call: &Call,
        arguments: &[typed::ExprId],
        node: typed::Expr,
    ) -> Result<Lowered> {
        if let Class::Unchecked(what) = call.class {
            return refuse(what, node.extent);
        }
        let ty = self.ty(node.ty, node.extent)?;
        match call.class {
            Class::Memory => self.memory_call(call, arguments, ty, node),
            Class::AsyncCopy { strided } => self.copy(arguments, strided, ty),
            Class::Wait => self.wait(arguments),
            Class::Printf => self.printf(arguments, node.extent),
            Class::Hint if ty != Type::Void => Ok(self.operands(arguments)?.swap_remove(0)),
            Class::Hint => Ok(Lowered::Nothing),
            Class::Prefetch => self.operands(arguments).map(|_| Lowered::Nothing),
            _ => match &self.operands(arguments)?[..] {
                operands
                    if operands
                        .iter()
                        .all(|operand| matches!(operand, Lowered::Value(_))) =>
                {
                    let values = operands.iter().cloned().map(Lowered::value).collect();
                    self.on_values(call, values, ty, node)
                }
                _ => refuse(format!("`{}` on a pointer", call.name), node.extent),
            },
        }
    }

    fn on_values(
        &mut self,
        call: &Call,
        mut values: Vec<ExprId>,
        ty: Type,
        node: typed::Expr,
    ) -> Result<Lowered> {
        let effect = match call.class {
            Class::WorkItem(Query::SubGroupMask | Query::Clock) | Class::Active => Effect::Other,
            Class::Barrier(group) => return Ok(self.barrier(group, &values)),
            Class::Collective(group) => Effect::Together(group),
            Class::Exchange(group) => {
                self.keep_in_group(&call.name, group, &mut values[1..]);
                Effect::Together(group)
            }
            Class::Shuffle => {
                self.keep_in_group(&call.name, Group::SubGroup, &mut values[1..]);
                Effect::Other
            }
            Class::Fence => Effect::Fence,
            Class::ImageRead { sampler } => {
                values[0] = self.mark_image(values[0], &call.name, node.extent);
                self.image_effect(values[0], sampler, false, node.extent)
            }
            Class::ImageWrite => {
                values[0] = self.mark_image(values[0], &call.name, node.extent);
                self.image_effect(values[0], false, true, node.extent)
            }
            _ => return self.pure(call, values, ty, node).map(Lowered::Value),
        };
        Ok(self.emit_builtin(
            &call.name,
            values.into_iter().map(Operand::Value).collect(),
            effect,
            ty,
        ))
    }

    /// Flags that are only known on the device become every fence that the kernel could need.
    fn barrier(&mut self, group: Group, values: &[ExprId]) -> Lowered {
        let is_read_write = |ty| matches!(ty, Type::Image(_, clkernel_syntax::Access::ReadWrite));
        let fences = match self.pool.constant(values[0]) {
            Some(flags) => Fences::from_flags(flags),
            None => Fences {
                image: self
                    .pool
                    .variables
                    .iter()
                    .any(|(_, variable)| is_read_write(variable.ty)),
                ..Fences::LOCAL_AND_GLOBAL
            },
        };
        let scope = values.get(1).copied();
        self.emit(StatementKind::Barrier(Barrier {
            group,
            fences,
            scope,
        }));
        Lowered::Nothing
    }

    pub(super) fn emit_builtin(
        &mut self,
        name: &str,
        operands: Vec<Operand>,
        effect: Effect,
        ty: Type,
    ) -> Lowered {
        let result = (ty != Type::Void).then(|| self.pool.temporary("value", ty));
        self.emit(StatementKind::Builtin(Box::new(Builtin {
            result,
            name: name.into(),
            operands,
            effect,
        })));
        result.map_or(Lowered::Nothing, |result| {
            Lowered::Value(self.pool.read(result))
        })
    }

    fn pure(
        &mut self,
        call: &Call,
        values: Vec<ExprId>,
        ty: Type,
        node: typed::Expr,
    ) -> Result<ExprId> {
        let from_float = values
            .first()
            .is_some_and(|&value| self.pool.ty(value).integer().is_none());
        let kind = match call.class {
            Class::WorkItem(query) => {
                return Ok(self.work_item(query, values.first().copied(), ty));
            }
            Class::ImageQuery(query) => {
                return Ok(self.image_query(&call.name, query, values[0], ty));
            }
            Class::Reinterpret => return self.reinterpret(values[0], ty, node.extent),
            Class::Convert { rounding, .. } if from_float && ty.integer().is_some() => {
                ExprKind::ToInteger(rounding, values[0])
            }
            Class::Convert {
                saturated: false,
                rounding,
            } if rounding.is_none() || ty.integer().is_some() => {
                return Ok(self.pool.convert(values[0], ty));
            }
            // In a constant's initialiser the compiler folds its own builtins, and no others.
            Class::Pure
                if !self.in_initializer
                    && let Some(value) = self.clang_builtin(&call.name, &values, ty) =>
            {
                return Ok(value);
            }
            Class::Pure if ty.integer().is_some() && !from_float => {
                return Ok(self.on_integers(&call.name, values, ty));
            }
            _ => ExprKind::Call(call.name.clone(), values),
        };
        Ok(self.pool.add(kind, ty))
    }

    /// Spells out the builtins that the proof reasons about, or that are undefined for some integers.
    pub(super) fn on_integers(&mut self, name: &str, values: Vec<ExprId>, ty: Type) -> ExprId {
        let kind = match (name, &values[..]) {
            ("min", &[a, b]) => ExprKind::Min(a, self.splat(b, ty)),
            ("max", &[a, b]) => ExprKind::Max(a, self.splat(b, ty)),
            ("clamp", &[value, least, greatest]) => {
                let raised = self.on_integers("max", vec![value, least], ty);
                ExprKind::Min(raised, self.splat(greatest, ty))
            }
            ("abs", &[value]) if self.pool.ty(value) == ty => return value,
            ("abs", _) => ExprKind::Helper(Helper::Magnitude, values),
            ("mul24", &[a, b]) => ExprKind::Binary(BinaryOp::Multiply, a, b),
            ("mad24", &[a, b, c]) => {
                ExprKind::Binary(BinaryOp::Add, self.pool.binary(BinaryOp::Multiply, a, b), c)
            }
            ("select", &[otherwise, then, condition]) if ty.lanes() == 1 => {
                ExprKind::Select([condition, then, otherwise])
            }
            _ => ExprKind::Call(name.into(), values),
        };
        self.pool.add(kind, ty)
    }

    fn work_item(&mut self, query: Query, dimension: Option<ExprId>, ty: Type) -> ExprId {
        let Some(dimension) = dimension else {
            return match query {
                Query::LocalLinearId => self.pool.local_linear_id(),
                Query::GlobalLinearId => {
                    let positions = [0, 1, 2].map(|dimension| {
                        let [id, offset] = [Query::GlobalId, Query::GlobalOffset]
                            .map(|q| self.pool.query(q, dimension));
                        self.pool.binary(BinaryOp::Subtract, id, offset)
                    });
                    self.pool.linear(positions, Query::GlobalSize)
                }
                _ => self.pool.add(ExprKind::Query(query, 0), ty),
            };
        };

        let is_size = matches!(
            query,
            Query::GlobalSize | Query::LocalSize | Query::EnqueuedLocalSize | Query::NumGroups
        );
        let beyond = self.pool.integer(is_size.into(), ty);
        match self.pool.constant(dimension) {
            Some(dimension @ 0..3) => self.pool.query(query, dimension as u8),
            Some(_) => beyond,
            None => {
                let dimension = self.pin(dimension);
                [2, 1, 0].into_iter().fold(beyond, |otherwise, index| {
                    let is_it = self
                        .pool
                        .binary_with(BinaryOp::Equal, dimension, index.into());
                    // In the arms, a compiler may merge the calls into one that PoCL 7 cannot link.
                    let answer = self.pool.query(query, index);
                    let answer = self.pin(answer);
                    self.pool.select(is_it, answer, otherwise)
                })
            }
        }
    }

    /// Clamps the id of the work-item whose value is asked for. Drivers exchange values through
    /// memory, and index it with that id.
    fn keep_in_group(&mut self, name: &str, group: Group, ids: &mut [ExprId]) {
        for (dimension, id) in (0..).zip(ids) {
            let ty = self.pool.ty(*id);
            let size = match group {
                Group::WorkGroup => self.pool.query(Query::LocalSize, dimension),
                Group::SubGroup => self
                    .pool
                    .add(ExprKind::Query(Query::SubGroupSize, 0), Type::UINT),
            };
            let own = self
                .pool
                .add(ExprKind::Query(Query::SubGroupLocalId, 0), Type::UINT);
            let last = self.pool.binary_with(BinaryOp::Subtract, size, 1);

            let greatest = match name.rsplit('_').next() {
                Some("rotate") => return,
                Some("up") => own,
                Some("down") => self.pool.binary(BinaryOp::Subtract, last, own),
                Some("xor") => {
                    *id = self.pin(*id);
                    let (other, none) = (
                        self.pool.binary(BinaryOp::BitXor, own, *id),
                        self.pool.zero(ty),
                    );
                    let exists = self.pool.binary(BinaryOp::Less, other, size);
                    self.pool.select(exists, *id, none)
                }
                _ => last,
            };
            *id = self.pool.add(ExprKind::Min(*id, greatest), ty);
        }
    }

    /// A result that a builtin gives through a pointer is taken in a variable, and then stored.
    fn memory_call(
        &mut self,
        call: &Call,
        arguments: &[typed::ExprId],
        ty: Type,
        node: typed::Expr,
    ) -> Result<Lowered> {
        let lowered = self.operands(arguments)?;
        let mut operands: Vec<Operand> = (lowered.iter())
            .map(|operand| match operand {
                Lowered::Value(value) => Operand::Value(*value),
                _ => Operand::Address(None),
            })
            .collect();

        let (mut effect, mut outputs) = (Effect::Other, Vec::new());
        for touch in &call.touches {
            let pointer = lowered[touch.pointer].clone().pointer();
            let pointee = self.pointee(self.node(arguments[touch.pointer]).ty);
            let element = self.ty(pointee, node.extent)?;

            if matches!(touch.mode, Mode::Atomic | Mode::AtomicLoad) {
                operands[touch.pointer] = Operand::Address(self.atomic_type(&call.name, pointee));
                effect = Effect::Atomic(self.touch(touch, pointer, element, node));
            } else if let Some(offset) = touch.offset {
                let stride = self.pool.types.size(element).cast_signed() * i64::from(touch.stride);
                let pointer = self.moved_by(pointer, lowered[offset].clone().value(), stride);
                operands[offset] = Operand::Value(self.pool.zero(self.pool.types.size_t()));
                effect = Effect::Memory(self.touch(touch, pointer, element, node));
            } else {
                let mut place = self.pointed(pointer, pointee, node.extent)?;
                place.ctype.qualifiers.volatile = false;
                let output = self.pool.variable("output", element);
                let before = match touch.mode {
                    Mode::Write => self.pool.zero(element),
                    _ => self.load(&place)?.value(),
                };
                self.assign(output, before);
                operands[touch.pointer] = Operand::Out(output);
                outputs.push((place, output));
            }
        }

        let result = self.emit_builtin(&call.name, operands, effect, ty);
        for (place, output) in outputs {
            let output = self.pool.read(output);
            self.store(&place, Lowered::Value(output))?;
        }
        Ok(result)
    }

    fn touch(
        &mut self,
        touch: &Touch,
        mut pointer: Pointer,
        element: Type,
        node: typed::Expr,
    ) -> Access {
        let size = self.pool.types.size(element);
        let align = size * u64::from(touch.align);
        self.require_align(&mut pointer, align);
        Access {
            extent: size * u64::from(touch.count),
            align,
            writes: !matches!(touch.mode, Mode::Read | Mode::AtomicLoad),
            ..self.access(pointer, element, &[], node.extent)
        }
    }

    fn atomic_type(&self, function: &str, pointee: typed::CType) -> Option<String> {
        match self.kind(pointee) {
            Kind::Atomic(_) if function.starts_with("atomic_flag") => Some("atomic_flag".into()),
            Kind::Atomic(scalar) => Some(format!("atomic_{}", scalar.c_name())),
            _ => None,
        }
    }
}
