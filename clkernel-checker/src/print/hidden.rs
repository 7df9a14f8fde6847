//! The parameters that a printed kernel has beside the user's.

use super::{Printer, shadow};
use crate::plan::{Hidden, MOST_NUMBERS, Number};

impl Printer<'_> {
    pub(super) fn hidden(&self, can_fault: bool) -> Vec<Hidden> {
        let length = |&parameter| Number::Length {
            parameter,
            unit: self.length_unit(self.memory_parameter(parameter)),
        };
        let mut numbers: Vec<_> = self.lengths.iter().map(length).collect();
        numbers.extend(self.offset_parameters().into_iter().map(Number::Offset));
        numbers.extend((0..self.module.harness.saved_sizes).map(Number::GlobalSize));
        numbers.extend(self.module.harness.shadows.iter().flat_map(shadow::numbers));
        numbers.extend(can_fault.then_some(Number::Tag));

        let shares = numbers.chunks(if self.module.harness.packs_numbers {
            MOST_NUMBERS
        } else {
            1
        });
        let arguments = shares.map(|numbers| Hidden::Numbers(numbers.into()));
        arguments
            .chain(self.planned_shadows().map(Hidden::Shadow))
            .chain(can_fault.then_some(Hidden::Record))
            .chain(
                self.module
                    .harness
                    .poll_interval
                    .map(|_| Hidden::CancelFlag),
            )
            .chain(
                self.module
                    .harness
                    .relays_cancellation
                    .then_some(Hidden::CancelRelay),
            )
            .collect()
    }

    pub(super) fn hidden_parameter(&mut self, index: usize, hidden: &Hidden) -> String {
        match hidden {
            Hidden::Record => "global uint *ck_record".into(),
            Hidden::Shadow(shadow) => shadow::parameter(shadow),
            Hidden::CancelRelay => "volatile global uint *ck_relay".into(),
            Hidden::CancelFlag => "volatile global const uint *ck_cancels".into(),
            Hidden::Numbers(numbers) => match numbers.len().next_power_of_two() {
                1 => format!("ulong {}", self.number_name(numbers[0])),
                width => format!("ulong{width} ck_numbers{index}"),
            },
        }
    }

    /// A variable for each number that shares this parameter with others.
    pub(super) fn named_lanes(&mut self, index: usize, hidden: &Hidden) -> Vec<String> {
        let numbers = match hidden {
            Hidden::Numbers(numbers) if numbers.len() > 1 => numbers,
            _ => return Vec::new(),
        };
        let declare = |(lane, &number)| {
            let name = self.number_name(number);
            format!("ulong {name} = ck_numbers{index}.s{lane};")
        };
        numbers.iter().enumerate().map(declare).collect()
    }

    fn number_name(&mut self, number: Number) -> String {
        match number {
            Number::Length { parameter, .. } => {
                self.argument(self.memory_parameter(parameter)) + "_len"
            }
            Number::Offset(parameter) => {
                self.argument(self.memory_parameter(parameter)) + "_offset"
            }
            Number::GlobalSize(dimension) => format!("ck_size{dimension}"),
            Number::Shadow(space, number) => shadow::number_name(space, number),
            Number::Tag => "ck_tag".into(),
        }
    }
}
