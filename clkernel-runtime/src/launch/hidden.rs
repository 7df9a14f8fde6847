//! The arguments that a checked kernel takes after the user's.

use std::sync::Arc;

use super::argument::Argument;
use super::binder::KernelObject;
use super::shadow::Shadows;
use super::shape::Shape;
use super::views::ViewArguments;
use crate::fault::{CancelFlag, Claim};
use crate::frontend::{Hidden, MOST_NUMBERS, Number};
use crate::{Queue, Result};

/// The hidden arguments of one kernel object.
pub(super) struct HiddenArguments {
    kinds: Box<[Hidden]>,
    /// For each of them, the numbers that it last had.
    lanes: Box<[[u64; MOST_NUMBERS]]>,
    /// Those of the launch that is being made. They have been set on the kernel object.
    pub shadows: Shadows,
    cancel_flag: Option<Arc<CancelFlag>>,
}

impl HiddenArguments {
    pub(super) fn new(kinds: &[Hidden], queue: &Queue) -> Result<Self> {
        let cancel_flag = kinds
            .contains(&Hidden::CancelFlag)
            .then(|| queue.cancel_flag());
        Ok(Self {
            kinds: kinds.into(),
            lanes: vec![[0; MOST_NUMBERS]; kinds.len()].into(),
            shadows: Shadows::default(),
            cancel_flag: cancel_flag.transpose()?.cloned(),
        })
    }

    pub(super) fn kinds(&self) -> &[Hidden] {
        &self.kinds
    }

    /// There is a `record` if the kernel can fault.
    #[inline(never)]
    pub(super) fn bind(
        &mut self,
        object: &mut KernelObject,
        arguments: &[Argument<'_>],
        shape: &Shape,
        views: Option<&ViewArguments>,
        record: Option<&Claim<'_>>,
    ) -> Result<()> {
        let cancel_flag = self.cancel_flag.as_deref();
        for (index, (kind, lanes)) in
            (arguments.len()..).zip(self.kinds.iter().zip(&mut self.lanes))
        {
            let numbers = match kind {
                Hidden::Numbers(numbers) => numbers,
                Hidden::Record => {
                    object.mem(index, record.map(Claim::mem))?;
                    continue;
                }
                Hidden::CancelRelay => {
                    object.mem(index, cancel_flag.map(CancelFlag::relay))?;
                    continue;
                }
                Hidden::CancelFlag => {
                    object.mem(index, cancel_flag.map(CancelFlag::mem))?;
                    continue;
                }
                Hidden::Shadow(_) => continue,
            };
            let mut is_changed = false;
            for (number, lane) in numbers.iter().zip(lanes.iter_mut()) {
                let value = match *number {
                    Number::Length { parameter, unit } => {
                        arguments[parameter as usize].memory_bytes() as u64 / unit
                    }
                    Number::Offset(parameter) => views.map_or(0, |views| views.offset(parameter)),
                    Number::GlobalSize(d) => shape.asked.global[usize::from(d)] as u64,
                    Number::Shadow(space, number) => self.shadows.number(space, number),
                    Number::Tag => {
                        record.map_or(0, Claim::tag) | cancel_flag.map_or(0, CancelFlag::tag_bits)
                    }
                };
                is_changed |= std::mem::replace(lane, value) != value;
            }
            object.numbers(
                index,
                &lanes[..numbers.len().next_power_of_two()],
                is_changed,
            )?;
        }
        Ok(())
    }
}
