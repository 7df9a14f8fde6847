//! Accesses to memory. Shared memory is touched, and a variable's integers are fetched and put.

use clkernel_syntax::typed::AddressSpace;

use super::layout::{Piece, Value, pieces};
use super::translate::Translator;
use crate::analysis::is_private;
use crate::ir::{Access, Builtin, Effect, Type};
use crate::plan::slice::{Address, Instruction, Mode, Operator, Register, Touch, UNKNOWN, Width};

impl Translator<'_> {
    pub fn load(&mut self, access: &Access, ty: Type) -> Value {
        let address = self.address(access);
        let pieces = pieces(access.ty, &access.path, &self.pool.types);
        self.touch(access, address, &pieces, Mode::Read);

        let space = self.pool.space_of(access.region);
        if matches!(space, AddressSpace::Global | AddressSpace::Local) {
            return Value::default();
        }
        self.build(ty, |translator, leaf| {
            let Some(leaf) = pieces.iter().find_map(|piece| piece.to_whole(leaf)) else {
                return UNKNOWN;
            };
            let address = translator.advanced(address, leaf.offset);
            translator.define(|result| Instruction::Fetch(result, address, leaf.width))
        })
    }

    pub fn store(&mut self, access: &Access, value: &Value) {
        let address = self.address(access);
        let pieces = pieces(access.ty, &access.path, &self.pool.types);
        self.touch(access, address, &pieces, self.write(access));
        self.put(access, address, &pieces, value);
    }

    /// The access of an atomic, or of a function such as `vstore4`.
    pub fn access_of_builtin(&mut self, call: &Builtin, access: &Access) {
        let is_named = |words: [&str; 2]| words.iter().any(|it| call.name.contains(it));
        let mode = match (&call.effect, access.writes) {
            (Effect::Atomic(_), true) if is_named(["xchg", "exchange"]) => Mode::AtomicExchange,
            (Effect::Atomic(_), true) if is_named(["_min", "_max"]) => Mode::AtomicExtreme,
            (Effect::Atomic(_), true) => Mode::AtomicUpdate,
            (Effect::Atomic(_), false) => Mode::AtomicRead,
            (_, true) => self.write(access),
            (_, false) => Mode::Read,
        };
        let address = self.address(access);
        let pieces = [Piece {
            in_whole: 0,
            in_part: 0,
            bytes: access.extent,
        }];
        self.touch(access, address, &pieces, mode);
        if access.writes {
            self.put(access, address, &pieces, &Value::default());
        }
    }

    /// The region of just the member that is accessed.
    pub fn member(&mut self, access: &Access) -> Register {
        let (_, start) = self.pool.types.follow(access.ty, &access.path);
        let address = self.address(access);
        let Address { region, offset } = self.advanced(address, start);
        self.compute(Operator::Add, Width::LONG, region, offset)
    }

    fn write(&self, access: &Access) -> Mode {
        Mode::Write(self.one_value.value(access.site).map(|value| value.0))
    }

    fn address(&mut self, access: &Access) -> Address {
        let mut offset = None;
        for term in &access.offset.terms {
            let (index, stride) = (self.scalar(term.index), self.constant(term.stride));
            let bytes = self.compute(Operator::Multiply, Width::LONG, index, stride);
            offset = Some(match offset {
                Some(sum) => self.compute(Operator::Add, Width::LONG, sum, bytes),
                None => bytes,
            });
        }
        let address = Address {
            region: self.scalar(access.region),
            offset: offset.unwrap_or_else(|| self.constant(0)),
        };
        self.advanced(address, access.offset.constant.cast_unsigned())
    }

    fn advanced(&mut self, address: Address, bytes: u64) -> Address {
        if bytes == 0 {
            return address;
        }
        let bytes = self.constant(bytes.cast_signed());
        let offset = self.compute(Operator::Add, Width::LONG, address.offset, bytes);
        Address { offset, ..address }
    }

    fn touch(&mut self, access: &Access, address: Address, pieces: &[Piece], mode: Mode) {
        if self.pool.space_of(access.region) == AddressSpace::Private || address.offset == UNKNOWN {
            return;
        }
        for piece in pieces.iter().filter(|piece| piece.bytes > 0) {
            let address = self.advanced(address, piece.in_whole);
            self.emit(Instruction::Touch(Touch {
                site: access.site.index() as u32,
                address,
                bytes: piece.bytes.try_into().unwrap_or(u32::MAX),
                mode,
                volatile: access.volatile,
                is_async: self.pool.sites[access.site].is_async,
            }));
        }
    }

    fn put(&mut self, access: &Access, address: Address, pieces: &[Piece], value: &Value) {
        if !is_private(access, self.pool) {
            return;
        }
        let object = self.pool.object_of(access.region);
        let memory = object.and_then(|object| Some(self.memory(object)?.0));

        // The value and the address may come from the very cells that are about to change.
        let value = self.snapshot(value);
        let [region, offset] = [address.region, address.offset].map(|it| self.copy(it));
        let mut put = |start: u64, bytes: u64, value: Register| {
            let address = self.advanced(Address { region, offset }, start);
            self.emit(Instruction::Put {
                value,
                address,
                bytes: bytes.try_into().unwrap_or(u32::MAX),
                memory,
            });
        };
        for piece in pieces {
            put(piece.in_whole, piece.bytes, UNKNOWN);
            for &(leaf, register) in &value.0 {
                if let Some(leaf) = piece.to_whole(leaf) {
                    put(leaf.offset, leaf.width.bytes.into(), register);
                }
            }
        }
    }

    /// A value in registers that no assignment changes.
    pub fn snapshot(&mut self, value: &Value) -> Value {
        let leaves = value.0.iter();
        Value(leaves.map(|&(leaf, it)| (leaf, self.copy(it))).collect())
    }

    fn copy(&mut self, register: Register) -> Register {
        self.define(|result| Instruction::Copy(result, register))
    }
}
