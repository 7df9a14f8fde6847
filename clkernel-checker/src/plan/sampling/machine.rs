//! Runs one work-item through a slice. A register holds an integer, or nothing if that depends on
//! what the host cannot know.

use std::ops::Range;

use super::Placement;
use super::trace::{Location, Space, Trace};
use crate::plan::slice::{
    Address, Cell, Instruction, MEMORY_SHIFT, Memory, Register, Slice, Touch, Width,
};

/// A work-item stops when it has run this many times its steps, although it repeats no loop.
const OVERRUN: u32 = 4;

/// A loop is cut short after so many iterations, and all loops are after so many steps.
#[derive(Clone, Copy)]
pub struct Limits {
    pub iterations: i64,
    pub steps: u32,
}

#[derive(Default)]
pub struct Ending {
    pub steps: u32,
    pub cut_a_loop: bool,
}

pub struct Machine<'a> {
    slice: &'a Slice,
    registers: &'a mut [Option<i64>],
    trace: &'a mut Trace,
    placements: &'a [Placement],
    /// A hash of the barriers so far, and 0 before the first. Two work-items of a group that have
    /// the same one are between the same two barriers.
    phase: u64,
    ending: Ending,
}

/// Instructions of which it is not known whether they run, or how often.
#[derive(Default)]
struct Skipped {
    range: Range<usize>,
    has_barrier: bool,
    has_outermost_loop: bool,
    may_wait: bool,
    stops: bool,
}

impl<'a> Machine<'a> {
    pub fn new(
        slice: &'a Slice,
        registers: &'a mut [Option<i64>],
        trace: &'a mut Trace,
        placements: &'a [Placement],
    ) -> Self {
        Self {
            slice,
            registers,
            trace,
            placements,
            phase: 0,
            ending: Ending::default(),
        }
    }

    /// `None` if the work-item leaves the bounds of shared memory.
    pub fn run(mut self, limits: Limits) -> Option<Ending> {
        let mut at = 0;
        while at < self.slice.instructions.len() && self.ending.steps < OVERRUN * limits.steps {
            self.ending.steps += 1;
            at = self.step(at, limits)?;
        }
        Some(self.ending)
    }

    /// Gives the next instruction.
    #[inline]
    fn step(&mut self, at: usize, limits: Limits) -> Option<usize> {
        match self.slice.instructions[at] {
            Instruction::Copy(result, value) => self.set(result, self.get(value)),
            Instruction::Compute(operator, width, [result, a, b]) => {
                self.set(result, operator.apply(width, self.get(a), self.get(b)));
            }
            Instruction::Select([result, condition, then, otherwise]) => {
                let chosen = |condition| self.get(if condition != 0 { then } else { otherwise });
                self.set(result, self.get(condition).and_then(chosen));
            }
            Instruction::Fetch(result, address, width) => {
                self.set(result, self.fetch(address, width));
            }
            Instruction::Put {
                value,
                address,
                bytes,
                memory,
            } => self.put(self.get(value), address, bytes.into(), memory),
            Instruction::Touch(touch) => self.touch(touch)?,
            Instruction::Barrier => self.phase = next_phase(self.phase, at),
            Instruction::Wait => {}

            Instruction::Stop => return Some(usize::MAX),
            Instruction::Jump(target) => return Some(target as usize),
            Instruction::JumpIfZero(condition, target) => match self.get(condition) {
                Some(0) => return Some(target as usize),
                Some(_) => {}
                None => return Some(self.skip(at)),
            },
            Instruction::Repeat { head, counter, .. } => {
                let iterations = self.get(counter).map_or(i64::MAX, |count| count + 1);
                if iterations >= limits.iterations || self.ending.steps >= limits.steps {
                    self.ending.cut_a_loop = true;
                    return Some(self.skip(at));
                }
                self.set(counter, Some(iterations));
                return Some(head as usize);
            }
        }
        Some(at + 1)
    }

    #[inline]
    fn get(&self, register: Register) -> Option<i64> {
        self.registers[register as usize]
    }

    #[inline]
    fn set(&mut self, register: Register, value: Option<i64>) {
        self.registers[register as usize] = value;
    }

    /// The memory, and the offset within it if that is known too.
    fn locate(&self, address: Address) -> Option<(u32, Option<i64>)> {
        let region = self.get(address.region)?;
        let start = region & ((1 << MEMORY_SHIFT) - 1);
        let offset = self.get(address.offset);
        let offset = offset.map(|offset| offset.wrapping_add(start));
        Some(((region >> MEMORY_SHIFT) as u32, offset))
    }

    /// The cells of one memory, or all of them.
    fn cells(&self, memory: Option<u32>) -> &'a [Cell] {
        let cells = &self.slice.cells;
        memory.map_or(cells, |memory| {
            let from = &cells[cells.partition_point(|cell| cell.memory < memory)..];
            &from[..from.partition_point(|cell| cell.memory == memory)]
        })
    }

    fn fetch(&self, address: Address, width: Width) -> Option<i64> {
        let (memory, offset) = self.locate(address)?;
        let is_meant =
            |cell: &&Cell| Some(cell.offset) == offset && cell.width.bytes == width.bytes;
        let cell = self.cells(Some(memory)).iter().find(is_meant)?;
        Some(width.wrap(self.get(cell.register)?))
    }

    fn put(&mut self, value: Option<i64>, address: Address, bytes: i64, memory: Option<u32>) {
        let (memory, offset) = match self.locate(address) {
            Some((memory, Some(offset))) => (memory, offset),
            Some((memory, None)) => return self.forget_cells(Some(memory)),
            None => return self.forget_cells(memory),
        };
        for cell in self.cells(Some(memory)) {
            let size = i64::from(cell.width.bytes);
            if (cell.offset, size) == (offset, bytes) {
                self.set(cell.register, value.map(|value| cell.width.wrap(value)));
            } else if cell.offset < offset.saturating_add(bytes) && offset < cell.offset + size {
                self.set(cell.register, None);
            }
        }
    }

    fn forget_cells(&mut self, memory: Option<u32>) {
        for cell in self.cells(memory) {
            self.ending.steps += 1;
            self.set(cell.register, None);
        }
    }

    fn touch(&mut self, touch: Touch) -> Option<()> {
        let Some((memory, Some(offset))) = self.locate(touch.address) else {
            return Some(());
        };
        let Some(&Memory::Shared(shared)) = self.slice.memories.get(memory as usize) else {
            return Some(());
        };
        if offset < 0 || offset.checked_add(touch.bytes.into())? > self.get(shared.bytes)? {
            return None;
        }

        let (space, base) = match shared.buffer {
            None => (Space::Local(memory), 0),
            Some(parameter) => match self.placements.get(parameter as usize) {
                Some(placed) => (Space::Global(placed.allocation), placed.offset),
                None => (Space::Global(parameter), 0),
            },
        };
        let location = Location {
            space,
            start: offset.checked_add_unsigned(base)?,
            memory,
            offset,
        };
        self.trace.record(touch, location, self.phase);
        Some(())
    }

    /// Passes over all that the jump at `at` decides, and gives the instruction at which every path
    /// from it arrives. That range grows until no jump within it leaves it.
    fn skip(&mut self, at: usize) -> usize {
        let mut skipped = Skipped {
            range: at..at + 1,
            ..Skipped::default()
        };
        let mut seen = at..at;
        while seen != skipped.range {
            let next = if seen.end < skipped.range.end {
                seen.end += 1;
                seen.end - 1
            } else {
                seen.start -= 1;
                seen.start
            };
            self.pass_over(next, &mut skipped);
        }

        if skipped.may_wait {
            self.trace.forget_polling();
        }
        if skipped.has_barrier {
            // What follows an outermost loop runs once, however the work-item came there. So those
            // that cut the loop short in different iterations agree again.
            let before = if skipped.has_outermost_loop {
                0
            } else {
                next_phase(self.phase, at)
            };
            self.phase = next_phase(before, !skipped.range.end);
        }
        // Whatever follows a wait may be ordered by it.
        if skipped.may_wait || skipped.stops {
            return usize::MAX;
        }
        skipped.range.end
    }

    fn pass_over(&mut self, at: usize, skipped: &mut Skipped) {
        self.ending.steps += 1;
        match self.slice.instructions[at] {
            Instruction::Jump(target) | Instruction::JumpIfZero(_, target) => {
                skipped.range.end = skipped.range.end.max(target as usize);
            }
            Instruction::Repeat {
                head, is_outermost, ..
            } => {
                skipped.range.start = skipped.range.start.min(head as usize);
                skipped.has_outermost_loop |= is_outermost;
            }
            Instruction::Put { memory, .. } => self.forget_cells(memory),
            Instruction::Barrier => skipped.has_barrier = true,
            Instruction::Wait => skipped.may_wait = true,
            Instruction::Stop => skipped.stops = true,
            other => {
                if let Some(result) = other.result() {
                    self.set(result, None);
                }
            }
        }
    }
}

fn next_phase(phase: u64, at: usize) -> u64 {
    let mixed = (phase ^ (at as u64).wrapping_add(1)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed.rotate_left(31) | 1
}
