//! Reductions.

use std::alloc::Layout;
use std::panic::Location;

use bytemuck::Pod;
use clkernel_runtime::__private::library::{self, Memory};
use clkernel_runtime::{DeviceSlice, ErrorKind, Queue, Result};

use crate::folding::Folding;
use crate::job::{Fold, Job, Mapping, Monoid, require_len, untyped};
use crate::launch::{Caller, Given, Launcher};
use crate::step::Step;
use crate::{Map, Number, Operator, Zip};

/// The sum of the elements. Integers wrap, and floats give the same bits each time on one device.
pub fn sum<T: Number>(queue: &Queue, x: &DeviceSlice<T>) -> Result<T> {
    Reduction::of(queue, x, Monoid::adding(queue, Fold::Sum, T::FORMAT)?)?.fetch()
}

/// Like [`sum`], into the one element of `to`, without waiting.
pub fn sum_into<T: Number>(
    queue: &Queue,
    to: &mut DeviceSlice<T>,
    x: &DeviceSlice<T>,
) -> Result<()> {
    Reduction::of(queue, x, Monoid::adding(queue, Fold::Sum, T::FORMAT)?)?.store(to)
}

/// The sum of the products of `x` and `y`, which are equally long.
pub fn dot<T: Number>(queue: &Queue, x: &DeviceSlice<T>, y: &DeviceSlice<T>) -> Result<T> {
    Reduction::of_two(queue, x, y, Monoid::adding(queue, Fold::Dot, T::FORMAT)?)?.fetch()
}

/// Like [`dot`], into the one element of `to`, without waiting.
pub fn dot_into<T: Number>(
    queue: &Queue,
    to: &mut DeviceSlice<T>,
    x: &DeviceSlice<T>,
    y: &DeviceSlice<T>,
) -> Result<()> {
    Reduction::of_two(queue, x, y, Monoid::adding(queue, Fold::Dot, T::FORMAT)?)?.store(to)
}

/// The least element, if there is any. As with `f32::min`, it is NaN only if all are.
pub fn min<T: Number>(queue: &Queue, x: &DeviceSlice<T>) -> Result<Option<T>> {
    let reduction = Reduction::of(queue, x, Monoid::comparing(Fold::Least, T::FORMAT))?;
    (!x.is_empty()).then(|| reduction.fetch()).transpose()
}

/// Like [`min`], into the one element of `to`, without waiting. An empty `x` is an error.
pub fn min_into<T: Number>(
    queue: &Queue,
    to: &mut DeviceSlice<T>,
    x: &DeviceSlice<T>,
) -> Result<()> {
    Reduction::of(queue, x, Monoid::comparing(Fold::Least, T::FORMAT))?.store(to)
}

/// The greatest element, if there is any. As with `f32::max`, it is NaN only if all are.
pub fn max<T: Number>(queue: &Queue, x: &DeviceSlice<T>) -> Result<Option<T>> {
    let reduction = Reduction::of(queue, x, Monoid::comparing(Fold::Greatest, T::FORMAT))?;
    (!x.is_empty()).then(|| reduction.fetch()).transpose()
}

/// Like [`max`], into the one element of `to`, without waiting. An empty `x` is an error.
pub fn max_into<T: Number>(
    queue: &Queue,
    to: &mut DeviceSlice<T>,
    x: &DeviceSlice<T>,
) -> Result<()> {
    Reduction::of(queue, x, Monoid::comparing(Fold::Greatest, T::FORMAT))?.store(to)
}

/// Combines the elements in their order. `operator` must be associative, and `identity` must
/// change no value that it is combined with, on either side.
#[track_caller]
pub fn reduce<T: Pod>(
    queue: &Queue,
    x: &DeviceSlice<T>,
    identity: T,
    operator: Operator<T>,
) -> Result<T> {
    let monoid = Monoid::custom(queue, untyped(&identity), operator.untyped, None)?;
    Reduction::of(queue, x, monoid)?.fetch()
}

/// Like [`reduce`], into the one element of `to`, without waiting.
#[track_caller]
pub fn reduce_into<T: Pod>(
    queue: &Queue,
    to: &mut DeviceSlice<T>,
    x: &DeviceSlice<T>,
    identity: T,
    operator: Operator<T>,
) -> Result<()> {
    let monoid = Monoid::custom(queue, untyped(&identity), operator.untyped, None)?;
    Reduction::of(queue, x, monoid)?.store(to)
}

/// Like [`reduce`], over what `map` makes of each element.
#[track_caller]
pub fn map_reduce<X: Pod, T: Pod>(
    queue: &Queue,
    x: &DeviceSlice<X>,
    map: impl Map<X, T>,
    identity: T,
    operator: Operator<T>,
) -> Result<T> {
    let map = Mapping::new(queue, map.untyped(), Layout::new::<X>(), None)?;
    let monoid = Monoid::custom(queue, untyped(&identity), operator.untyped, Some(map))?;
    Reduction::of(queue, x, monoid)?.fetch()
}

/// Like [`map_reduce`], into the one element of `to`, without waiting.
#[track_caller]
pub fn map_reduce_into<X: Pod, T: Pod>(
    queue: &Queue,
    to: &mut DeviceSlice<T>,
    x: &DeviceSlice<X>,
    map: impl Map<X, T>,
    identity: T,
    operator: Operator<T>,
) -> Result<()> {
    let map = Mapping::new(queue, map.untyped(), Layout::new::<X>(), None)?;
    let monoid = Monoid::custom(queue, untyped(&identity), operator.untyped, Some(map))?;
    Reduction::of(queue, x, monoid)?.store(to)
}

/// Like [`reduce`], over what `zip` makes of each pair from `x` and `y`, which are equally long.
#[track_caller]
pub fn zip_reduce<X: Pod, Y: Pod, T: Pod>(
    queue: &Queue,
    x: &DeviceSlice<X>,
    y: &DeviceSlice<Y>,
    zip: impl Zip<X, Y, T>,
    identity: T,
    operator: Operator<T>,
) -> Result<T> {
    let map = Mapping::new(
        queue,
        zip.untyped(),
        Layout::new::<X>(),
        Some(Layout::new::<Y>()),
    )?;
    let monoid = Monoid::custom(queue, untyped(&identity), operator.untyped, Some(map))?;
    Reduction::of_two(queue, x, y, monoid)?.fetch()
}

/// Like [`zip_reduce`], into the one element of `to`, without waiting.
#[track_caller]
pub fn zip_reduce_into<X: Pod, Y: Pod, T: Pod>(
    queue: &Queue,
    to: &mut DeviceSlice<T>,
    x: &DeviceSlice<X>,
    y: &DeviceSlice<Y>,
    zip: impl Zip<X, Y, T>,
    identity: T,
    operator: Operator<T>,
) -> Result<()> {
    let map = Mapping::new(
        queue,
        zip.untyped(),
        Layout::new::<X>(),
        Some(Layout::new::<Y>()),
    )?;
    let monoid = Monoid::custom(queue, untyped(&identity), operator.untyped, Some(map))?;
    Reduction::of_two(queue, x, y, monoid)?.store(to)
}

/// A reduction that lacks only its destination.
struct Reduction<'a> {
    queue: &'a Queue,
    x: Memory<'a>,
    y: Option<Memory<'a>>,
    len: usize,
    monoid: Monoid<'a>,
    caller: Caller,
}

impl<'a> Reduction<'a> {
    #[track_caller]
    fn of<X>(queue: &'a Queue, x: &'a DeviceSlice<X>, monoid: Monoid<'a>) -> Result<Self> {
        Ok(Self {
            queue,
            x: Memory::reading(queue, "x", x)?,
            y: None,
            len: x.len(),
            monoid,
            caller: Location::caller(),
        })
    }

    #[track_caller]
    fn of_two<X, Y>(
        queue: &'a Queue,
        x: &'a DeviceSlice<X>,
        y: &'a DeviceSlice<Y>,
        monoid: Monoid<'a>,
    ) -> Result<Self> {
        require_len("y", y.len(), x.len(), "as `x` has")?;
        Ok(Self {
            y: Some(Memory::reading(queue, "y", y)?),
            ..Self::of(queue, x, monoid)?
        })
    }

    fn fetch<T: Pod>(self) -> Result<T> {
        let (queue, mut result) = (self.queue, T::zeroed());
        library::fetch(queue, bytemuck::bytes_of_mut(&mut result), |to| {
            self.run(to)
        })?;
        Ok(result)
    }

    fn store<T>(self, to: &mut DeviceSlice<T>) -> Result<()> {
        require_len("to", to.len(), 1, "for the result")?;
        let to = Memory::writing(self.queue, "to", to)?;
        self.run(&to)
    }

    /// `to` is one result.
    fn run(self, to: &Memory) -> Result<()> {
        if self.len == 0 {
            return self.store_identity(to);
        }
        let Monoid { fold, identity } = self.monoid;
        let launcher = Launcher::new(self.queue, Job::Reduce(fold), self.len, self.caller)?;
        let inputs = [&self.x, self.y.as_ref().unwrap_or(&self.x)];
        let folding = Folding::new(launcher, inputs, identity)?;

        let count = folding.parts.count;
        if count == 1 || folding.launcher.is_single_pass() {
            // SAFETY: one work-group writes one result.
            return unsafe {
                folding.launch(Step::Fold, count, &[Given::View(to), Given::Uint(1)])
            };
        }
        folding.total_parts(count)?;
        let totals = Given::Buffer(&folding.shared);
        let given = [
            totals,
            Given::Uint(count as u32),
            folding.identity(),
            Given::View(to),
        ];
        // SAFETY: the kernel reads the totals that were just written, and writes one result.
        unsafe { folding.launcher.launch(Step::Finish, 1, &given) }
    }

    fn store_identity(&self, to: &Memory) -> Result<()> {
        match self.monoid.fold {
            Fold::Sum(_) | Fold::Dot(_) => to.fill(self.queue, &[0]),
            Fold::Custom { .. } => to.fill(self.queue, self.monoid.identity),
            Fold::Least(_) | Fold::Greatest(_) => Err(library::error(
                ErrorKind::InvalidInput,
                "`x` is empty, so it has no least or greatest element".into(),
            )),
        }
    }
}
