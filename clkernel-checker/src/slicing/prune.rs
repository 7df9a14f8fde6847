//! Drops the instructions and registers that no access to the chosen objects depends on.

use std::collections::HashSet;
use std::mem;

use crate::plan::slice::{Instruction, Memory, Register, Slice, UNKNOWN};

/// `None` if none of the sites has an address that can be known.
pub fn prune(whole: &Slice, sites: &HashSet<u32>, objects: &HashSet<u32>) -> Option<Slice> {
    let mut marker = Marker::new(whole);
    let mut touches = false;
    for (index, instruction) in whole.instructions.iter().enumerate() {
        match instruction {
            Instruction::Touch(touch) if sites.contains(&touch.site) => touches = true,
            Instruction::Barrier | Instruction::Wait | Instruction::Stop => {}
            _ => continue,
        }
        marker.keep(index);
    }
    while marker.keep_jumps() {}
    touches.then(|| marker.compacted(objects))
}

struct Marker<'a> {
    whole: &'a Slice,
    /// The instructions that set each register, until that register is found to be needed.
    setters: Vec<Vec<usize>>,
    is_kept: Vec<bool>,
    is_cell: Vec<bool>,
    /// A pointer may reach any cell, so all are needed if one is.
    keeps_cells: bool,
}

impl<'a> Marker<'a> {
    fn new(whole: &'a Slice) -> Self {
        let mut setters = vec![Vec::new(); whole.registers.len()];
        for (index, instruction) in whole.instructions.iter().enumerate() {
            if let Some(result) = instruction.result() {
                setters[result as usize].push(index);
            }
        }
        let mut is_cell = vec![false; whole.registers.len()];
        for cell in &whole.cells {
            is_cell[cell.register as usize] = true;
        }
        Self {
            is_cell,
            whole,
            setters,
            is_kept: vec![false; whole.instructions.len()],
            keeps_cells: false,
        }
    }

    /// Keeps an instruction, and all that its values come from.
    fn keep(&mut self, index: usize) {
        let mut pending = vec![index];
        while let Some(index) = pending.pop() {
            if mem::replace(&mut self.is_kept[index], true) {
                continue;
            }
            let mut instruction = self.whole.instructions[index];
            let mut uses_cells = matches!(instruction, Instruction::Fetch(..));
            for register in instruction.registers_mut() {
                uses_cells |= self.is_cell[*register as usize];
                pending.append(&mut self.setters[*register as usize]);
            }
            if uses_cells && !mem::replace(&mut self.keeps_cells, true) {
                self.add_setters_of_cells(&mut pending);
            }
        }
    }

    fn add_setters_of_cells(&mut self, pending: &mut Vec<usize>) {
        for cell in &self.whole.cells {
            pending.append(&mut self.setters[cell.register as usize]);
        }
        let instructions = self.whole.instructions.iter().enumerate();
        let puts = instructions.filter(|(_, it)| matches!(it, Instruction::Put { .. }));
        pending.extend(puts.map(|(index, _)| index));
    }

    /// Keeps the jumps that pass over something that is kept. Tells whether it found any.
    fn keep_jumps(&mut self) -> bool {
        let kept_before = self.kept_before();
        let (mut next_kept, mut found) = (usize::MAX, false);
        for (index, instruction) in self.whole.instructions.iter().enumerate().rev() {
            let is_needed = match *instruction {
                Instruction::Jump(target) | Instruction::JumpIfZero(_, target) => {
                    next_kept < target as usize
                }
                Instruction::Repeat { head, .. } => kept_before[head as usize] < kept_before[index],
                _ => false,
            };
            if is_needed && !self.is_kept[index] {
                self.keep(index);
                found = true;
            }
            if self.is_kept[index] {
                next_kept = index;
            }
        }
        found
    }

    /// How many are kept before each instruction, and before the end.
    fn kept_before(&self) -> Vec<u32> {
        let mut counts = vec![0];
        for &is_kept in &self.is_kept {
            counts.push(counts[counts.len() - 1] + u32::from(is_kept));
        }
        counts
    }

    fn compacted(&self, objects: &HashSet<u32>) -> Slice {
        let (whole, positions) = (self.whole, self.kept_before());
        let mut registers = vec![whole.registers[UNKNOWN as usize]];
        let mut numbers = vec![UNKNOWN; whole.registers.len()];
        let mut renumber = |register: &mut Register| {
            let number = &mut numbers[*register as usize];
            if *number == UNKNOWN && *register != UNKNOWN {
                *number = registers.len() as Register;
                registers.push(whole.registers[*register as usize]);
            }
            *register = *number;
        };

        let all = whole.instructions.iter().zip(&self.is_kept);
        let mut instructions: Vec<_> = all.filter_map(|(it, kept)| kept.then_some(*it)).collect();
        for instruction in &mut instructions {
            instruction
                .registers_mut()
                .into_iter()
                .for_each(&mut renumber);
            if let Some(target) = instruction.target_mut() {
                *target = positions[*target as usize];
            }
        }
        let mut memories = whole.memories.clone();
        for memory in &mut memories {
            match memory {
                Memory::Shared(it) if objects.contains(&it.object) => renumber(&mut it.bytes),
                _ => *memory = Memory::Other,
            }
        }
        let mut cells = if self.keeps_cells {
            whole.cells.clone()
        } else {
            Vec::new()
        };
        (cells.iter_mut()).for_each(|cell| renumber(&mut cell.register));

        Slice {
            registers,
            instructions,
            memories,
            cells,
            ..*whole
        }
    }
}
