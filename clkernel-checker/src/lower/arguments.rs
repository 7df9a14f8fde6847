//! Lists of operands, which are evaluated from left to right as compilers do it.

use clkernel_syntax::typed;

use super::{Lowered, Lowerer, Result};
use crate::ir::{ExprId, ExprKind, StatementKind};

impl Lowerer<'_> {
    pub(super) fn operands(&mut self, ids: &[typed::ExprId]) -> Result<Vec<Lowered>> {
        let mut operands: Vec<Lowered> = Vec::with_capacity(ids.len());
        for &id in ids {
            let start = self.frame.block.len();
            let operand = self.lower(id)?;

            // An operand reads its variables only when it is used, which a call may be too late for.
            let added = &self.frame.block[start..];
            if added
                .iter()
                .any(|statement| matches!(statement.kind, StatementKind::Call(..)))
            {
                let later = self.frame.block.split_off(start);
                for earlier in &mut operands {
                    if matches!(earlier, Lowered::Value(value) if self.is_exposed(*value)) {
                        *earlier = self.pin_lowered(earlier.clone());
                    }
                }
                self.frame.block.extend(later);
            }
            operands.push(operand);
        }
        Ok(operands)
    }

    pub(super) fn pair(
        &mut self,
        first: typed::ExprId,
        second: typed::ExprId,
    ) -> Result<[Lowered; 2]> {
        let mut operands = self.operands(&[first, second])?.into_iter();
        Ok([(); 2].map(|()| operands.next().unwrap_or(Lowered::Nothing)))
    }

    pub(super) fn values(&mut self, ids: &[typed::ExprId]) -> Result<Vec<ExprId>> {
        Ok(self
            .operands(ids)?
            .into_iter()
            .map(Lowered::value)
            .collect())
    }

    /// Whether a call could change an expression's value.
    fn is_exposed(&self, value: ExprId) -> bool {
        let variables = &self.pool.variables;
        self.pool.any(
            value,
            |kind| matches!(kind, ExprKind::Read(read) if variables[*read].addressed),
        )
    }
}
