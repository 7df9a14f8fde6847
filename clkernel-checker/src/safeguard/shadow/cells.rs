//! Divides objects into cells, each of which an access covers wholly or not at all.

use std::collections::HashMap;
use std::ops::Range;

use crate::ir::{Access, ObjectId, Pool, Statement, StatementKind, Step};

/// The bytes that a statement reads or writes, counted from its access's offset.
pub fn spans(statement: &Statement, access: &Access, pool: &Pool) -> Vec<Range<u64>> {
    if matches!(statement.kind, StatementKind::Builtin(_)) {
        return vec![Range {
            start: 0,
            end: access.extent,
        }];
    }
    let is_swizzle = |step: &Step| matches!(step, Step::Lanes(_));
    let (path, swizzles) = access
        .path
        .split_at((access.path.iter().position(is_swizzle)).unwrap_or(access.path.len()));
    let (part, start) = pool.types.follow(access.ty, path);
    let [Step::Lanes(first), later @ ..] = swizzles else {
        return vec![Range {
            start,
            end: start + pool.types.size(part),
        }];
    };

    let lanes = later.iter().fold(first.clone(), |lanes, step| match step {
        Step::Lanes(picked) => (picked.iter())
            .filter_map(|&at| lanes.get(usize::from(at)).copied())
            .collect(),
        _ => lanes,
    });
    let bytes = pool.types.size(part.with_lanes(1));
    let lane_start = |lane: u8| start + u64::from(lane) * bytes;
    (lanes
        .into_iter()
        .map(|lane| lane_start(lane)..lane_start(lane + 1)))
    .collect()
}

/// The widest cell that suits an access to this object. It is a power of two.
pub fn widest(statement: &Statement, access: &Access, object: ObjectId, pool: &Pool) -> u64 {
    let strides = access.offset.terms.iter().map(|term| term.stride);
    let summed = common_power((strides.chain([access.offset.constant])).map(i64::cast_unsigned));
    // An offset that is kept in bytes shows nothing, but the access is known to be aligned.
    let aligned = (access.align).min(pool.types.layout(pool.objects[object].ty).align);
    let ends = (spans(statement, access, pool).into_iter()).flat_map(|span| [span.start, span.end]);
    common_power(ends.chain([summed.max(aligned)]))
}

/// The greatest power of two that divides them all.
fn common_power(numbers: impl Iterator<Item = u64>) -> u64 {
    let bits = numbers.fold(1 << 63, |bits, number| bits | number);
    1 << bits.trailing_zeros()
}

/// Narrows cells until those within each set of objects have one width.
pub fn unify(widths: &mut HashMap<ObjectId, u64>, sets: &[Vec<ObjectId>]) {
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for set in sets {
            let narrowest = set.iter().map(|object| widths[object]).min().unwrap_or(1);
            for &object in set {
                has_changed |= widths.insert(object, narrowest) != Some(narrowest);
            }
        }
    }
}
