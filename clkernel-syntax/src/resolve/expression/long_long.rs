//! Literals that end in `LL`, to which clang gives 128 bits and we 64.
//!
//! The two agree until bits beyond the 64th flow back down, and there the operation is opaque.

use rustc_hash::FxHashMap;

use super::{At, Resolver};
use crate::flaw::Flaw;
use crate::typed::{BinaryOp, ExprId};

/// The expressions of that type, each with whether it may need more than 64 bits.
pub type LongLongs = FxHashMap<ExprId, bool>;

impl Resolver<'_> {
    /// Gives the `result` of an operator, unless that rests on the width of `long long`.
    pub(super) fn follow_long_long(
        &mut self,
        op: BinaryOp,
        [left, right]: [ExprId; 2],
        result: ExprId,
        at: At,
    ) -> ExprId {
        let first = self.long_longs.get(&left).copied();
        let second = (self.long_longs.get(&right).copied()).filter(|_| !op.is_shift());
        if first.or(second).is_none() || self.integer_type(result).is_none() {
            return result;
        }

        let [first, second] = [first, second].map(|is_wide| is_wide == Some(true));
        let is_known = |value| self.known_integer(value).is_some();
        let is_wide = match op {
            BinaryOp::BitAnd => first && second,
            BinaryOp::BitOr | BinaryOp::BitXor => first || second,
            BinaryOp::ShiftLeft => first || !is_known(left),
            BinaryOp::Add | BinaryOp::Subtract => first || second || !is_known(result),
            BinaryOp::Multiply => !is_known(result),
            _ if first || second => {
                let what = format!(
                    "a `{}` whose result depends on the device's width of `long long` \
                    (end the literal with `L`, not `LL`)",
                    op.c_name()
                );
                self.flaw(Flaw::unknown(at.token, what));
                false
            }
            _ => false,
        };
        if !op.is_comparison() {
            self.long_longs.insert(result, is_wide);
        }
        result
    }
}
