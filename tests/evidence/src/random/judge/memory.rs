//! One object's bytes, with the accesses to each.

use std::collections::HashMap;

use super::history::History;
use super::value::{Usable, Value};
use crate::random::tree::Int;

#[derive(Clone, Copy, Default)]
struct Byte {
    value: u8,
    unspecified: bool,
    undefined: bool,
    usable: Usable,
}

#[derive(Clone, Default)]
pub struct Memory {
    bytes: Vec<Byte>,
    histories: HashMap<usize, History>,
}

impl Memory {
    pub fn holding(values: &[u8]) -> Self {
        let byte = |&value| Byte {
            value,
            ..Byte::default()
        };
        Self {
            bytes: values.iter().map(byte).collect(),
            histories: HashMap::new(),
        }
    }

    /// Memory that only `run` fills with zeros.
    pub fn unwritten(len: usize) -> Self {
        let byte = Byte {
            undefined: true,
            usable: Usable::Perhaps,
            ..Byte::default()
        };
        Self {
            bytes: vec![byte; len],
            histories: HashMap::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Each byte, or `None` where it may be anything.
    pub fn contents(&self) -> Vec<Option<u8>> {
        let known = |byte: &Byte| (!byte.unspecified).then_some(byte.value);
        self.bytes.iter().map(known).collect()
    }

    pub fn history(&mut self, byte: usize) -> &mut History {
        self.histories.entry(byte).or_default()
    }

    pub fn read(&self, start: usize, ty: Int) -> Value {
        let mut value = Value::new(ty, 0);
        for byte in self.bytes[start..][..ty.size()].iter().rev() {
            value.number = value.number << 8 | i128::from(byte.value);
            value.unspecified |= byte.unspecified;
            value.undefined |= byte.undefined;
            value.usable = value.usable.max(byte.usable);
        }
        value.cast(ty)
    }

    pub fn write(&mut self, start: usize, value: Value) {
        let bytes = self.bytes[start..][..value.ty.size()].iter_mut();
        for (byte, new) in bytes.zip(value.number.to_le_bytes()) {
            *byte = Byte {
                value: new,
                unspecified: value.unspecified,
                undefined: value.undefined,
                usable: value.usable.min(Usable::Perhaps),
            };
        }
    }
}
