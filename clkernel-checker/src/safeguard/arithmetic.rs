//! Gives each operator a value for all operands, unless it is proved to have one. A compiler that
//! finds undefined behaviour on the way to a check may delete the check.

use clkernel_syntax::typed::{BinaryOp, UnaryOp};

use super::Context;
use crate::ir::{ExprId, ExprKind, Helper, Module, Pool, Type, visit};
use crate::variant::Safeguard;

pub fn run(module: &mut Module, context: &mut Context) {
    let mut rewriter = Rewriter {
        pool: &mut module.pool,
        context,
    };
    for function in &module.functions {
        visit(&function.body, &mut |statement| {
            for expression in statement.expressions() {
                rewriter.rewrite(expression);
            }
        });
    }
}

struct Rewriter<'a> {
    pool: &'a mut Pool,
    context: &'a Context<'a>,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, id: ExprId) {
        for operand in self.pool.kind(id).operands() {
            self.rewrite(operand);
        }
        if let Some(kind) = self.replacement(id) {
            self.pool.respell(id, kind);
        }
    }

    fn replacement(&mut self, id: ExprId) -> Option<ExprKind> {
        let (variant, ty) = (self.context.variant, self.pool.ty(id));
        if ty.integer().is_none() || self.context.is_defined(id) && !variant.switches.audit {
            return None;
        }
        let wraps = ty.is_signed() && variant.has(Safeguard::Wrapping);
        let total = variant.has(Safeguard::Arithmetic);

        match *self.pool.kind(id) {
            ExprKind::Binary(
                op @ (BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply),
                a,
                b,
            ) if wraps => {
                let (a, b) = (self.unsigned(a), self.unsigned(b));
                Some(same_bits(self.pool.binary(op, a, b), ty))
            }
            ExprKind::Unary(UnaryOp::Negate, a) if wraps => {
                let negation = ExprKind::Unary(UnaryOp::Negate, self.unsigned(a));
                Some(same_bits(self.pool.add(negation, ty.unsigned()), ty))
            }
            ExprKind::Binary(op @ (BinaryOp::Divide | BinaryOp::Remainder), a, b) if total => {
                let helper = if op == BinaryOp::Divide {
                    Helper::Divide
                } else {
                    Helper::Remainder
                };
                let harmless = self.pool.constant(b).is_some_and(|b| b != 0 && b != -1);
                (!harmless).then(|| ExprKind::Helper(helper, vec![a, b]))
            }
            ExprKind::ToInteger(None, value) if !total => Some(ExprKind::Convert(value)),
            _ => None,
        }
    }

    fn unsigned(&mut self, value: ExprId) -> ExprId {
        let ty = self.pool.ty(value).unsigned();
        match *self.pool.kind(value) {
            ExprKind::Convert(inner) | ExprKind::Reinterpret(inner)
                if self.pool.ty(inner) == ty =>
            {
                inner
            }
            _ if ty.lanes() == 1 => self.pool.convert(value, ty),
            _ => self.pool.add(ExprKind::Reinterpret(value), ty),
        }
    }
}

fn same_bits(value: ExprId, ty: Type) -> ExprKind {
    match ty.lanes() {
        1 => ExprKind::Convert(value),
        _ => ExprKind::Reinterpret(value),
    }
}
