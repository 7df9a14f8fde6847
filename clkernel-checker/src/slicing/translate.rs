//! What the translation of a kernel keeps: the slice so far, and the registers of its variables.

use std::collections::{BTreeMap, HashMap};

use super::contention::is_shared;
use super::layout::{Layouts, Leaf, Value};
use super::statement::Listening;
use crate::analysis::OneValue;
use crate::ir::{Home, Label, Module, ObjectId, Parameter, Pool, Type, VariableId};
use crate::plan::Input;
use crate::plan::slice::{
    Cell, Instruction, MEMORY_SHIFT, Memory, Operator, Register, Shared, Slice, Start, UNKNOWN,
    Width,
};

pub struct Translator<'a> {
    pub module: &'a Module,
    pub pool: &'a Pool,
    pub one_value: OneValue,
    pub listening: Listening,
    pub layouts: Layouts,
    pub slice: Slice,
    pub frame: Frame,
    /// How many loops enclose the statement, also in the functions that call it.
    pub loops: u32,
    /// The statements so far, counted anew for each call.
    pub statements: usize,
    /// The registers that no instruction sets.
    fixed: HashMap<Start, Register>,
    shared: HashMap<ObjectId, u32>,
}

/// One call of a function.
#[derive(Default)]
pub struct Frame {
    /// By index, so that the same kernel always gives the same slice.
    variables: BTreeMap<usize, Variable>,
    /// The jumps to each label that has not been reached yet.
    pub jumps: HashMap<Label, Vec<usize>>,
}

struct Variable {
    value: Value,
    /// Its memory, once its address has been taken.
    memory: Option<u32>,
}

impl<'a> Translator<'a> {
    pub fn kernel(module: &'a Module) -> Slice {
        let listening = Listening::of(module);
        let mut translator = Self {
            module,
            pool: &module.pool,
            one_value: OneValue::of(module),
            layouts: Layouts::default(),
            slice: Slice {
                registers: vec![Start::Unknown],
                // The first is that of the null pointer.
                memories: vec![Memory::Other],
                may_wait: listening.may_wait,
                hands_over: listening.uses_atomic_result,
                ..Slice::default()
            },
            listening,
            frame: Frame::default(),
            loops: 0,
            statements: 0,
            fixed: HashMap::new(),
            shared: HashMap::new(),
        };
        for (index, parameter) in (0..).zip(&module.kernel.parameters) {
            if let Parameter::Value(variable) = *parameter {
                translator.take_argument(index, variable);
            }
        }
        translator.body(module.entry());
        translator.slice
    }

    fn take_argument(&mut self, parameter: u32, variable: VariableId) {
        let is_image = matches!(self.pool.variables[variable].ty, Type::Image(..));
        for (index, (leaf, register)) in self.variable(variable).0.into_iter().enumerate() {
            let input = match (is_image, index) {
                (true, 0) => Input::ImageWidth(parameter),
                (true, 1) => Input::ImageHeight(parameter),
                (true, 2) => Input::ImageDepth(parameter),
                (true, _) => Input::ImageLayers(parameter),
                (false, _) => Input::Integer {
                    parameter,
                    offset: leaf.offset,
                    size: leaf.width.bytes,
                    signed: leaf.width.signed,
                },
            };
            self.slice.registers[register as usize] = Start::Input(input);
        }
    }

    pub fn emit(&mut self, instruction: Instruction) {
        self.slice.instructions.push(instruction);
    }

    pub fn register(&mut self, start: Start) -> Register {
        self.slice.registers.push(start);
        self.slice.registers.len() as Register - 1
    }

    /// A register that always holds this.
    pub fn fixed(&mut self, start: Start) -> Register {
        if let Some(&known) = self.fixed.get(&start) {
            return known;
        }
        let register = self.register(start);
        self.fixed.insert(start, register);
        register
    }

    pub fn constant(&mut self, value: i64) -> Register {
        self.fixed(Start::Constant(value))
    }

    /// Emits an instruction that sets a new register.
    pub fn define(&mut self, instruction: impl FnOnce(Register) -> Instruction) -> Register {
        let result = self.register(Start::Unknown);
        self.emit(instruction(result));
        result
    }

    pub fn compute(&mut self, op: Operator, width: Width, a: Register, b: Register) -> Register {
        if (a == UNKNOWN || b == UNKNOWN) && !matches!(op, Operator::And | Operator::Or) {
            return UNKNOWN;
        }
        self.define(|result| Instruction::Compute(op, width, [result, a, b]))
    }

    /// A value of this type, leaf by leaf.
    pub fn build(&mut self, ty: Type, mut leaf: impl FnMut(&mut Self, Leaf) -> Register) -> Value {
        let leaves = self.layouts.leaves(ty, &self.pool.types);
        Value(leaves.iter().map(|&it| (it, leaf(self, it))).collect())
    }

    /// The registers of a variable in the current call.
    pub fn variable(&mut self, id: VariableId) -> Value {
        if let Some(known) = self.frame.variables.get(&id.index()) {
            return known.value.clone();
        }
        let declared = &self.pool.variables[id];
        let initial = declared.initial.map(|initial| self.expression(initial));
        let initial = initial.unwrap_or_default();
        let value = self.build(declared.ty, |translator, leaf| {
            translator.register(translator.slice.registers[initial.get(leaf) as usize])
        });
        let variable = Variable {
            value: value.clone(),
            memory: None,
        };
        self.frame.variables.insert(id.index(), variable);
        value
    }

    /// Gives the variables of a call their first values again, for the next time that it runs.
    pub fn reset(&mut self, frame: &Frame) {
        for variable in frame.variables.values() {
            for &(_, register) in &variable.value.0 {
                let first = match self.slice.registers[register as usize] {
                    Start::Unknown => UNKNOWN,
                    start => self.fixed(start),
                };
                self.emit(Instruction::Copy(register, first));
            }
        }
    }

    /// An object's memory, and where it starts in that.
    pub fn memory(&mut self, object: ObjectId) -> Option<(u32, u64)> {
        if is_shared(object, self.pool) {
            return Some((self.shared_memory(object), 0));
        }
        let Home::Variable(variable, path) = &self.pool.objects[object].home else {
            return None;
        };
        let whole = self.pool.variables[*variable].ty;
        let (_, start) = self.pool.types.follow(whole, path);
        Some((self.variable_memory(*variable), start))
    }

    pub fn region(&mut self, object: ObjectId) -> Register {
        self.memory(object).map_or(UNKNOWN, |(memory, start)| {
            self.constant((i64::from(memory) << MEMORY_SHIFT).wrapping_add_unsigned(start))
        })
    }

    fn add_memory(&mut self, memory: Memory) -> u32 {
        self.slice.memories.push(memory);
        self.slice.memories.len() as u32 - 1
    }

    fn shared_memory(&mut self, object: ObjectId) -> u32 {
        if let Some(&known) = self.shared.get(&object) {
            return known;
        }
        let (parameter, bytes) = match self.pool.objects[object].home {
            Home::Argument(index) => (Some(index), Start::Input(Input::Bytes(index))),
            _ => {
                let bytes = self.pool.fixed_bytes(object).unwrap_or(0);
                (None, Start::Constant(bytes.cast_signed()))
            }
        };
        let shared = Shared {
            object: object.index() as u32,
            buffer: parameter.filter(|_| self.pool.is_buffer(object)),
            bytes: self.fixed(bytes),
        };
        let memory = self.add_memory(Memory::Shared(shared));
        self.shared.insert(object, memory);
        memory
    }

    fn variable_memory(&mut self, id: VariableId) -> u32 {
        let value = self.variable(id);
        if let Some(known) = self.frame.variables[&id.index()].memory {
            return known;
        }
        let memory = self.add_memory(Memory::Other);
        let variable = self.frame.variables.entry(id.index());
        variable.and_modify(|variable| variable.memory = Some(memory));

        let cells = value.0.into_iter().map(|(leaf, register)| Cell {
            memory,
            offset: leaf.offset.cast_signed(),
            width: leaf.width,
            register,
        });
        self.slice.cells.extend(cells);
        memory
    }
}
