//! Scans.

use std::panic::Location;

use bytemuck::Pod;
use clkernel_runtime::__private::library::Memory;
use clkernel_runtime::{DeviceSlice, Queue, Result};

use crate::folding::Folding;
use crate::job::{Fold, Job, Monoid, require_len, untyped};
use crate::launch::{Given, Launcher};
use crate::step::Step;
use crate::{Number, Operator};

/// Sets `to[i]` to the sum of `from[..=i]`. Integers wrap, and floats give the same bits each time
/// on one device.
pub fn inclusive_sum<T: Number>(
    queue: &Queue,
    to: &mut DeviceSlice<T>,
    from: &DeviceSlice<T>,
) -> Result<()> {
    let monoid = Monoid::adding(queue, Fold::Sum, T::FORMAT)?;
    scan(queue, to, Some(from), monoid, Reach::Inclusive)
}

/// Like [`inclusive_sum`], from `data` to itself.
pub fn inclusive_sum_in_place<T: Number>(queue: &Queue, data: &mut DeviceSlice<T>) -> Result<()> {
    let monoid = Monoid::adding(queue, Fold::Sum, T::FORMAT)?;
    scan(queue, data, None, monoid, Reach::Inclusive)
}

/// Like [`inclusive_sum`], with the sum of `from[..i]`.
pub fn exclusive_sum<T: Number>(
    queue: &Queue,
    to: &mut DeviceSlice<T>,
    from: &DeviceSlice<T>,
) -> Result<()> {
    let monoid = Monoid::adding(queue, Fold::Sum, T::FORMAT)?;
    scan(queue, to, Some(from), monoid, Reach::Exclusive)
}

/// Like [`exclusive_sum`], from `data` to itself.
pub fn exclusive_sum_in_place<T: Number>(queue: &Queue, data: &mut DeviceSlice<T>) -> Result<()> {
    let monoid = Monoid::adding(queue, Fold::Sum, T::FORMAT)?;
    scan(queue, data, None, monoid, Reach::Exclusive)
}

/// Sets `to[i]` to what [`reduce`](crate::reduce()) gives for `from[..=i]`.
#[track_caller]
pub fn inclusive_scan<T: Pod>(
    queue: &Queue,
    to: &mut DeviceSlice<T>,
    from: &DeviceSlice<T>,
    identity: T,
    operator: Operator<T>,
) -> Result<()> {
    let monoid = Monoid::custom(queue, untyped(&identity), operator.untyped, None)?;
    scan(queue, to, Some(from), monoid, Reach::Inclusive)
}

/// Like [`inclusive_scan`], from `data` to itself.
#[track_caller]
pub fn inclusive_scan_in_place<T: Pod>(
    queue: &Queue,
    data: &mut DeviceSlice<T>,
    identity: T,
    operator: Operator<T>,
) -> Result<()> {
    let monoid = Monoid::custom(queue, untyped(&identity), operator.untyped, None)?;
    scan(queue, data, None, monoid, Reach::Inclusive)
}

/// Like [`inclusive_scan`], for `from[..i]`. The first element is `identity`.
#[track_caller]
pub fn exclusive_scan<T: Pod>(
    queue: &Queue,
    to: &mut DeviceSlice<T>,
    from: &DeviceSlice<T>,
    identity: T,
    operator: Operator<T>,
) -> Result<()> {
    let monoid = Monoid::custom(queue, untyped(&identity), operator.untyped, None)?;
    scan(queue, to, Some(from), monoid, Reach::Exclusive)
}

/// Like [`exclusive_scan`], from `data` to itself.
#[track_caller]
pub fn exclusive_scan_in_place<T: Pod>(
    queue: &Queue,
    data: &mut DeviceSlice<T>,
    identity: T,
    operator: Operator<T>,
) -> Result<()> {
    let monoid = Monoid::custom(queue, untyped(&identity), operator.untyped, None)?;
    scan(queue, data, None, monoid, Reach::Exclusive)
}

/// Whether an element's total has the element itself in it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Inclusive,
    Exclusive,
}

/// Without `from`, it scans in place.
#[track_caller]
fn scan<T>(
    queue: &Queue,
    to: &mut DeviceSlice<T>,
    from: Option<&DeviceSlice<T>>,
    monoid: Monoid,
    reach: Reach,
) -> Result<()> {
    let len = to.len();
    let Some(from) = from else {
        let data = Memory::updating(queue, "data", to)?;
        return run(queue, &data, &data, len, monoid, reach);
    };
    require_len("to", len, from.len(), "as `from` has")?;
    let to = Memory::writing(queue, "to", to)?;
    let from = Memory::reading(queue, "from", from)?;
    run(queue, &to, &from, len, monoid, reach)
}

#[track_caller]
fn run(
    queue: &Queue,
    to: &Memory,
    from: &Memory,
    len: usize,
    monoid: Monoid,
    reach: Reach,
) -> Result<()> {
    if len == 0 {
        return Ok(());
    }
    let launcher = Launcher::new(queue, Job::Scan(monoid.fold), len, Location::caller())?;
    let folding = Folding::new(launcher, [from, from], monoid.identity)?;
    let count = folding.parts.count;
    // The last part's total is not needed, since no part follows it.
    folding.total_parts(count - 1)?;
    let inclusive = Given::Uint((reach == Reach::Inclusive).into());
    // SAFETY: `to` is as long as the input.
    unsafe { folding.launch(Step::Accumulate, count, &[Given::View(to), inclusive]) }
}
