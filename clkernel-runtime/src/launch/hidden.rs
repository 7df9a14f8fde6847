//! The arguments that a checked kernel takes after the user's.

use std::sync::Arc;

use super::argument::Argument;
use super::binder::Binder;
use super::shape::Shape;
use crate::Result;
use crate::fault::{Record, Tag};
use crate::frontend::{Hidden, MOST_NUMBERS, Number};

/// The hidden arguments of one kernel object. A kernel as it is written has none.
#[derive(Default)]
pub(super) struct HiddenArguments {
    /// Each with the numbers that it last had.
    arguments: Box<[(Hidden, [u64; MOST_NUMBERS])]>,
    /// `None` if the kernel cannot fault.
    record: Option<(Arc<Record>, Arc<Tag>)>,
}

impl HiddenArguments {
    pub(super) fn new(hidden: &[Hidden], record: Option<(Arc<Record>, Arc<Tag>)>) -> Self {
        let unset = |hidden: &Hidden| (hidden.clone(), [0; MOST_NUMBERS]);
        Self {
            arguments: hidden.iter().map(unset).collect(),
            record,
        }
    }

    #[inline]
    pub(super) fn record(&self) -> Option<&Record> {
        self.record.as_ref().map(|(record, _)| &**record)
    }

    #[inline(always)]
    pub(super) fn bind(
        &mut self,
        binder: &mut Binder<'_>,
        arguments: &[Argument<'_>],
        shape: &Shape,
    ) -> Result<()> {
        let record = self.record.as_ref();
        for (hidden, lanes) in &mut self.arguments {
            let Hidden::Numbers(numbers) = hidden else {
                binder.mem(record.map(|(record, _)| record.mem()))?;
                continue;
            };
            let mut is_changed = false;
            for (number, lane) in numbers.iter().zip(lanes.iter_mut()) {
                let value = match *number {
                    Number::Length { parameter, unit } => {
                        arguments[parameter as usize].memory_bytes() as u64 / unit
                    }
                    Number::GlobalSize(d) => shape.asked.global[usize::from(d)] as u64,
                    Number::Tag => record.map_or(0, |(_, tag)| tag.number.into()),
                };
                is_changed |= std::mem::replace(lane, value) != value;
            }
            binder.numbers(&lanes[..numbers.len().next_power_of_two()], is_changed)?;
        }
        Ok(())
    }
}
