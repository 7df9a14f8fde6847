//! One object's bytes, with what is needed to notice races.

use super::value::Value;
use crate::random::tree::Int;

/// Who makes an access, and when.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visitor {
    pub item: usize,
    /// Accesses of different phases are ordered by a barrier.
    pub phase: usize,
}

/// The item of a [`Visitor`] that stands for several.
const SEVERAL: usize = usize::MAX;

impl Visitor {
    fn races_with(self, earlier: Option<Self>) -> bool {
        earlier.is_some_and(|other| other.phase == self.phase && other.item != self.item)
    }

    fn joined_with(self, earlier: Option<Self>) -> Option<Self> {
        let several = self.races_with(earlier);
        let item = if several { SEVERAL } else { self.item };
        Some(Self { item, ..self })
    }
}

#[derive(Clone, Copy, Default)]
struct Byte {
    value: u8,
    unspecified: bool,
    undefined: bool,
    writer: Option<Visitor>,
    reader: Option<Visitor>,
}

#[derive(Clone, Default)]
pub struct Memory {
    bytes: Vec<Byte>,
    /// Whether a read and a write raced.
    pub raced: bool,
}

impl Memory {
    pub fn holding(values: &[u8]) -> Self {
        let byte = |&value| Byte {
            value,
            ..Byte::default()
        };
        Self {
            bytes: values.iter().map(byte).collect(),
            raced: false,
        }
    }

    /// Memory that only `run` fills with zeros.
    pub fn unwritten(len: usize) -> Self {
        let byte = Byte {
            undefined: true,
            ..Byte::default()
        };
        Self {
            bytes: vec![byte; len],
            raced: false,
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

    pub fn read(&mut self, start: usize, ty: Int, visitor: Visitor) -> Value {
        let mut value = Value::new(ty, 0);
        for byte in self.bytes[start..][..ty.size()].iter_mut().rev() {
            self.raced |= visitor.races_with(byte.writer);
            byte.reader = visitor.joined_with(byte.reader);
            value.number = value.number << 8 | i128::from(byte.value);
            value.unspecified |= byte.unspecified;
            value.undefined |= byte.undefined;
        }
        value.cast(ty)
    }

    pub fn write(&mut self, start: usize, value: Value, visitor: Visitor) {
        let bytes = self.bytes[start..][..value.ty.size()].iter_mut();
        for (byte, new) in bytes.zip(value.number.to_le_bytes()) {
            self.raced |= visitor.races_with(byte.reader);
            // Either of two racing writes may come last.
            let contested =
                visitor.races_with(byte.writer) && (byte.value != new || byte.unspecified);
            *byte = Byte {
                value: new,
                unspecified: value.unspecified || contested,
                undefined: value.undefined,
                writer: visitor.joined_with(byte.writer),
                reader: byte.reader,
            };
        }
    }
}
