//! How many registers a thread of a kernel with a loop may use, and how far to unroll for them.
//!
//! Left alone, NVIDIA's compiler spares registers so that many threads fit on the device at once, and
//! so keeps few loads in flight. That is a loss where a range has few threads, or each has many lanes.

use crate::transformation::WARP;

/// The registers of a large GPU, and those that one work-group can have.
const DEVICE_REGISTERS: u64 = 1 << 23;
const GROUP_REGISTERS: u64 = 1 << 16;

/// A group's warps are dealt out to four schedulers, each of which has a quarter of the registers.
const GROUP_GRANULE: u64 = 4 * WARP;

/// A thread of more statements, or of this many lanes, would spill with 64 registers.
const LONG_THREAD: u64 = 300;
const MANY_LANES: u64 = 16;

/// The threads of a launch.
pub struct Occupants {
    pub threads: u64,
    /// The size of their largest group.
    pub group: u64,
    /// The work-items that each thread does.
    pub lanes: u64,
    /// The statements of all those together.
    pub statements: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// 0 leaves them to the compiler.
    pub registers: u8,
    /// How many iterations of a long loop become one.
    pub iterations: u8,
}

impl Budget {
    pub const USUAL: Self = Self {
        registers: 0,
        iterations: 16,
    };

    pub fn of(occupants: &Occupants) -> Self {
        let spare = DEVICE_REGISTERS / occupants.threads.max(1);
        let possible = GROUP_REGISTERS / occupants.group.max(1).next_multiple_of(GROUP_GRANULE);
        let is_large = occupants.lanes >= MANY_LANES || occupants.statements > LONG_THREAD;
        let needed = if is_large { 128 } else { 64 };
        if possible < needed || spare < 64 && occupants.lanes < 4 {
            return Self::USUAL;
        }
        let (registers, iterations) = match spare.min(possible) {
            256.. => (255, 128),
            128.. => (128, 64),
            _ => (needed as u8, Self::USUAL.iterations),
        };
        Self {
            registers,
            iterations,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn budget(threads: u64, group: u64, lanes: u64) -> (u8, u8) {
        let budget = Budget::of(&Occupants {
            threads,
            group,
            lanes,
            statements: 10 * lanes,
        });
        (budget.registers, budget.iterations)
    }

    #[test]
    fn few_threads_or_many_lanes_get_more_registers() {
        assert_eq!(budget(1 << 13, 64, 1), (255, 128));
        assert_eq!(budget(1 << 16, 128, 1), (128, 64));
        assert_eq!(budget(1 << 22, 256, 1), (0, 16));
        assert_eq!(budget(1 << 22, 256, 8), (64, 16));
        assert_eq!(budget(1 << 22, 256, 16), (128, 16));
    }

    #[test]
    fn a_group_always_has_room_for_its_registers() {
        for (group, lanes) in (1..=1024).flat_map(|group| [(group, 1), (group, 16)]) {
            let registers = u64::from(budget(1024, group, lanes).0).next_multiple_of(8);
            assert!(registers * group.next_multiple_of(GROUP_GRANULE) <= GROUP_REGISTERS);
        }
    }
}
