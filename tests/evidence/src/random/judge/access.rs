//! Expressions, pointers and accesses of one work-item.

use super::history::{Clash, Deed, Visit};
use super::memory::Memory;
use super::value::Value;
use super::{Address, Machine, Verdict};
use crate::random::tree::{Binary, Expr, Int, Object, Place, Pointer, Space};

/// An access that has been found valid.
#[derive(Clone, Copy)]
pub struct Spot {
    object: Object,
    start: usize,
}

impl Machine<'_> {
    pub fn evaluate(&mut self, item: usize, expression: &Expr) -> Value {
        let value = match expression {
            Expr::Literal(ty, number) => Value::new(*ty, *number),
            Expr::Variable(variable) => self.items[item].integers[variable.number],
            Expr::Step(variable, operator) => {
                let before = self.items[item].integers[variable.number];
                self.assign(item, *variable, Some(*operator), &1.into());
                before
            }
            Expr::AddThen(variable, parts) => {
                self.assign(item, *variable, Some(Binary::Add), &parts[0]);
                self.evaluate(item, &parts[1])
            }
            Expr::Query(query, dimension) => {
                Value::new(Int::Ulong, self.query(item, *query, *dimension) as i128)
            }
            Expr::Unary(operator, operand) => self.evaluate(item, operand).unary(*operator),
            Expr::Binary(operator @ (Binary::And | Binary::Or), sides) => {
                let left = self.holds(item, &sides[0]);
                let settled = left == (*operator == Binary::Or);
                let holds = if settled {
                    left
                } else {
                    self.holds(item, &sides[1])
                };
                Value::new(Int::Int, holds.into())
            }
            Expr::Binary(operator, sides) => {
                let left = self.evaluate(item, &sides[0]);
                left.binary(*operator, self.evaluate(item, &sides[1]))
            }
            Expr::Choice(parts) => {
                let chosen = if self.holds(item, &parts[0]) { 1 } else { 2 };
                self.evaluate(item, &parts[chosen]).cast(expression.ty())
            }
            Expr::Cast(ty, operand) => self.evaluate(item, operand).cast(*ty),
            Expr::Builtin(function, arguments) => {
                let values = arguments.iter().map(|each| self.evaluate(item, each));
                Value::builtin(*function, &values.collect::<Vec<_>>())
            }
            Expr::Scaled(operand, factor) => self.evaluate(item, operand).scaled(*factor),
            Expr::Load(place) => {
                let spot = self.locate(item, place, 1, false);
                self.load(item, spot, 0, expression.ty())
            }
            Expr::Lane(place, lane) => {
                let (spot, ty) = (self.locate(item, place, 4, false), expression.ty());
                let lanes: [_; 4] = std::array::from_fn(|lane| self.load(item, spot, lane, ty));
                lanes[*lane]
            }
        };
        self.undefined |= value.undefined;
        value
    }

    pub fn holds(&mut self, item: usize, condition: &Expr) -> bool {
        let value = self.evaluate(item, condition);
        self.steered_by(value) != 0
    }

    /// A `size_t` that has wrapped below zero steps backwards, as it does on every device.
    fn index(&mut self, item: usize, index: &Expr) -> i128 {
        let value = self.evaluate(item, index).cast(Int::Long);
        self.steered_by(value)
    }

    pub fn address(&mut self, item: usize, pointer: &Pointer) -> Address {
        match pointer {
            &Pointer::Object(object) => Address { object, offset: 0 },
            &Pointer::Part(object, ref index) => {
                let index = self.index(item, index);
                let offset = match object {
                    Object::Records => index * 16 + 4,
                    _ => index * 4 * self.program.shape.group_len() as i128,
                };
                Address { object, offset }
            }
            Pointer::Variable(variable) => {
                self.items[item].pointers[variable.number].expect("a declared pointer")
            }
            Pointer::Offset(base, offset) => {
                let mut address = self.address(item, base);
                address.offset += self.index(item, offset) * base.ty().element.size() as i128;
                address
            }
            Pointer::Choice(condition, sides) => {
                let chosen = usize::from(!self.holds(item, condition));
                self.address(item, &sides[chosen])
            }
            Pointer::Cast(_, pointer) => self.address(item, pointer),
        }
    }

    /// Finds a vector of `lanes` elements at `place`, or notes a fault.
    pub fn locate(
        &mut self,
        item: usize,
        place: &Place,
        lanes: usize,
        writes: bool,
    ) -> Option<Spot> {
        let element = place.pointer.ty().element;
        let bytes = lanes * element.size();
        let Address { object, offset } = self.address(item, &place.pointer);
        let index = self.evaluate(item, &place.index).cast(Int::Long);
        let index = self.used(index);
        let start = offset + self.steered_by(index) * bytes as i128;
        self.in_doubt |= matches!(place.pointer, Pointer::Part(Object::Records, _))
            && !(0..3).contains(&index.number);
        let len = self.memory(item, object).len();
        let is_valid = |start: i128| {
            (0..=len as i128 - bytes as i128).contains(&start)
                && start % element.size() as i128 == 0
                && (!writes || object.ty().writable)
        };
        if !is_valid(start) {
            // Offsets wrap, so one that comes round to the object again may pass.
            self.open |= is_valid(Int::Long.wrap(start)) && self.fault.is_none();
            let words = format!("{place} is at byte {start} of the {len} of `{object}`");
            self.fault.get_or_insert(Verdict::Invalid(words));
            return None;
        }

        let start = start as usize;
        self.undefined |= element != object.ty().element && element.size() > 1;
        if let Some(extent) = self.extents.get_mut(object as usize) {
            *extent = (start + bytes).max(*extent);
        }
        Some(Spot { object, start })
    }

    fn memory(&mut self, item: usize, object: Object) -> &mut Memory {
        match object.ty().space {
            Space::Private => &mut self.items[item].own,
            _ => &mut self.memories[object as usize],
        }
    }

    pub fn load(&mut self, item: usize, spot: Option<Spot>, lane: usize, ty: Int) -> Value {
        let Some(Spot { object, start }) = spot else {
            return Value::new(ty, 0);
        };
        let start = start + lane * ty.size();
        (start..start + ty.size()).for_each(|byte| self.visit(item, object, byte, Deed::Read));
        self.memory(item, object).read(start, ty)
    }

    pub fn store(&mut self, item: usize, spot: Option<Spot>, lane: usize, value: Value) {
        self.undefined |= self.used(value).undefined;
        if let Some(Spot { object, start }) = spot {
            let start = start + lane * value.ty.size();
            for (byte, new) in (start..start + value.ty.size()).zip(value.number.to_le_bytes()) {
                let known = (!value.unspecified).then_some(new);
                self.visit(item, object, byte, Deed::Write(known));
            }
            self.memory(item, object).write(start, value);
        }
    }

    pub fn add_atomically(&mut self, item: usize, spot: Option<Spot>, value: Value) {
        self.used(value);
        if let Some(Spot { object, start }) = spot {
            (start..start + 4).for_each(|byte| self.visit(item, object, byte, Deed::Atomic));
            let memory = self.memory(item, object);
            let sum = memory.read(start, Int::Uint).binary(Binary::Add, value);
            memory.write(start, sum);
            self.undefined |= sum.undefined;
        }
    }

    /// Holds an access to one byte against all earlier ones.
    fn visit(&mut self, item: usize, object: Object, byte: usize, deed: Deed) {
        let ty = object.ty();
        if !ty.writable || ty.space == Space::Private {
            return;
        }
        let visit = Visit {
            group: self.group,
            item,
            phase: self.barriers_passed,
            deed,
        };
        match self.memory(item, object).history(byte).add(visit) {
            Clash::None => {}
            Clash::Alike => self.stores_alike = true,
            Clash::Unknown => self.open = true,
            Clash::Race if self.open => {}
            Clash::Race => {
                let words = || format!("{visit:?} races at byte {byte} of `{object}`");
                self.race.get_or_insert_with(|| Verdict::Racy(words()));
            }
        }
    }
}
