//! The inner subscripts of an access to an array of arrays, packed for the record of its fault.

use clkernel_syntax::typed::BinaryOp;

use crate::ir::{Access, ExprId, Offset, Pool, Type};
use crate::plan::subscript_bits;

/// With more inner dimensions than this, each would have too few bits.
const MAX_INNER: usize = 4;

/// `None` unless the access is to a known variable, by one subscript for each dimension.
pub(super) fn packed(pool: &mut Pool, access: &Access) -> Option<ExprId> {
    let object = pool.object_of(access.region)?;
    // An argument's length is found by the word for the object, so that word is not free.
    pool.fixed_bytes(object)?;
    let (element, lengths) = pool.inner_dimensions(object);
    if !(1..=MAX_INNER).contains(&lengths.len()) {
        return None;
    }
    let mut strides = vec![i64::try_from(pool.types.size(element)).ok()?];
    for &length in lengths.iter().rev() {
        strides.insert(0, strides[0].checked_mul(length.try_into().ok()?)?);
    }

    let bits = subscript_bits(lengths.len());
    let inner = subscripts(pool, &access.offset, &strides)?
        .into_iter()
        .skip(1);
    inner.reduce(|outer, next| {
        let outer = pool.binary_with(BinaryOp::ShiftLeft, outer, bits.into());
        let next = pool.binary_with(BinaryOp::BitAnd, next, (1 << bits) - 1);
        pool.binary(BinaryOp::BitOr, outer, next)
    })
}

/// A `uint` for each stride. Subscripts that are constants share the offset's constant part.
fn subscripts(pool: &mut Pool, offset: &Offset, strides: &[i64]) -> Option<Vec<ExprId>> {
    let smallest = *strides.last().filter(|&&stride| stride > 0)?;
    let mut written = vec![None; strides.len()];
    // A smaller stride is that of an array within the element.
    for term in (offset.terms.iter()).filter(|term| !(1..smallest).contains(&term.stride)) {
        let dimension = strides.iter().position(|&stride| stride == term.stride)?;
        if written[dimension].replace(term.index).is_some() {
            return None;
        }
    }

    let mut constant = offset.constant;
    let subscript = |(written, &stride): (Option<ExprId>, &i64)| match written {
        Some(index) => Some(pool.convert(index, Type::UINT)),
        None => {
            let count = constant.checked_div(stride)?;
            constant %= stride;
            Some(pool.integer((count as u32).into(), Type::UINT))
        }
    };
    written.into_iter().zip(strides).map(subscript).collect()
}
