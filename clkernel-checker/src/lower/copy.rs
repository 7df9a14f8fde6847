//! Asynchronous copies, as the loops that drivers make of them: each work-item copies its share
//! at once, and waiting is a barrier. Their accesses are then checked and proved like any others.

use clkernel_syntax::Scalar;
use clkernel_syntax::typed::{self, AddressSpace, BinaryOp};

use super::{Lowered, Lowerer, Result};
use crate::ir::{Access, Barrier, ExprId, Fences, Loop, StatementKind, Type};

impl Lowerer<'_> {
    pub(super) fn copy(
        &mut self,
        arguments: &[typed::ExprId],
        strided: bool,
        event: Type,
    ) -> Result<Lowered> {
        let operands = self.operands(arguments)?.into_iter();
        let operands: Vec<Lowered> = operands.map(|operand| self.pin_lowered(operand)).collect();
        let count = operands[2].clone().value();
        let stride = strided.then(|| operands[3].clone().value());

        let counter = self.pool.variable("copied", self.pool.types.size_t());
        let index = self.pool.read(counter);
        let mut to = self.element_of(arguments[0], &operands[0], index, stride)?;
        let from = self.element_of(arguments[1], &operands[1], index, stride)?;
        to.writes = true;

        let (exit, next, extent) = (self.pool.label(), self.pool.label(), self.frame.extent);
        let element = self.pool.temporary("element", from.ty);
        let done = self.pool.binary(BinaryOp::GreaterEqual, index, count);
        let body = [
            StatementKind::exit_if(done, exit, extent),
            StatementKind::Load(element, from),
            StatementKind::Store(to, self.pool.read(element)),
        ];
        let (first, items) = (self.pool.local_linear_id(), self.pool.work_group_items());
        let following = self.pool.binary(BinaryOp::Add, index, items);

        self.emit(StatementKind::copy_mark());
        self.assign(counter, first);
        self.emit(StatementKind::Loop(Box::new(Loop {
            body: body.map(|kind| kind.at(extent)).into(),
            next,
            step: vec![StatementKind::assign(counter, following).at(extent)],
            exit,
            unroll: None,
        })));
        Ok(Lowered::Value(self.pool.zero(event)))
    }

    fn element_of(
        &mut self,
        argument: typed::ExprId,
        pointer: &Lowered,
        index: ExprId,
        stride: Option<ExprId>,
    ) -> Result<Access> {
        let node = self.node(argument);
        let pointee = self.pointee(node.ty);
        let index = match stride.filter(|_| pointee.space() == AddressSpace::Global) {
            Some(stride) => self.pool.binary(BinaryOp::Multiply, index, stride),
            None => index,
        };
        let pointer = self.moved(
            pointer.clone().pointer(),
            BinaryOp::Add,
            index,
            pointee,
            node.extent,
        )?;

        // A vector of three is copied as one of four, and halves need no extension to be copied.
        let ty = match self.ty(pointee, node.extent)? {
            Type::Number(Scalar::Half, lanes) => {
                self.note_cast(
                    Type::Number(Scalar::Half, lanes),
                    Type::Number(Scalar::Ushort, lanes),
                );
                Type::Number(Scalar::Ushort, lanes.next_power_of_two())
            }
            other => other.with_lanes(other.lanes().next_power_of_two()),
        };
        let access = self.access(pointer, ty, &[], node.extent);
        self.pool.sites[access.site].is_async = true;
        Ok(access)
    }

    pub(super) fn wait(&mut self, arguments: &[typed::ExprId]) -> Result<Lowered> {
        self.operands(arguments)?;
        self.emit(StatementKind::Barrier(Barrier::of_work_group(
            Fences::LOCAL_AND_GLOBAL,
        )));
        Ok(Lowered::Nothing)
    }
}
