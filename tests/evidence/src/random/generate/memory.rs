//! Accesses and pointers. Writable memory is shared out among the work-items, so races are rare.

use super::{Generator, KnownPointer};
use crate::random::tree::Binary::{Add, Multiply};
use crate::random::tree::{
    Expr, Int, Object, Place, Pointer, PointerType, PointerVariable, Statement, WEIGHTS,
};

/// A pointer, and how many elements it may be used for unless that is up to a buffer's length.
pub type Stretch = (Pointer, Option<i32>);

impl Generator {
    /// Memory that no work-item writes.
    fn read_only(&mut self, depth: u32) -> Stretch {
        let input = Pointer::Object(Object::In);
        match self.rng.u32(..12) {
            _ if self.scope.in_helper => (Pointer::Object(Object::Weights), Some(5)),
            0 => (Pointer::Object(Object::Weights), Some(WEIGHTS.len() as i32)),
            1 => (Pointer::Object(Object::Table), None),
            2 => (Pointer::Object(Object::Bytes), None),
            3 | 4 => (Pointer::Part(Object::Records, self.natural(depth)), Some(3)),
            5 | 6 => (input.plus(self.natural(depth)), None),
            7 => {
                let other = Pointer::Part(Object::Records, self.natural(0));
                let sides = Box::new([input, other]);
                (Pointer::Choice(self.condition(0), sides), Some(3))
            }
            _ => (input, None),
        }
    }

    /// Memory that only this work-item uses.
    fn owned(&mut self) -> Stretch {
        let [global, local] = self.claimed_ids();
        let [out, work] = [Object::Out, Object::Work].map(Pointer::Object);
        let start = global.with(Multiply, self.share);
        let buffer = match self.rng.u32(..10) {
            0..=2 => {
                return (
                    Pointer::Object(Object::Own),
                    Some(self.shape.own_len as i32),
                );
            }
            3 if self.shape.observes_group => return (self.local_row().plus(local), Some(1)),
            4 => Pointer::Choice(self.condition(0), Box::new([out, work])),
            5 | 6 => work,
            _ => out,
        };
        (buffer.plus(start), Some(self.share))
    }

    /// Local memory with an element for each work-item.
    pub fn local_row(&mut self) -> Pointer {
        match self.chance(50) {
            true => Pointer::Object(Object::Scratch),
            false => Pointer::Part(Object::Tile, self.rng.i32(0..2).into()),
        }
    }

    fn known_pointer(&mut self, writable: bool) -> Option<Stretch> {
        let known = self.scope.pointers.iter();
        let suited = known.filter(|known| known.variable.ty.writable || !writable);
        let found = self.rng.choice(suited.collect::<Vec<_>>())?;
        Some((Pointer::Variable(found.variable), found.reach))
    }

    /// Memory to read, or to write. A helper may have none of the second kind.
    pub fn stretch(&mut self, writable: bool, depth: u32) -> Option<Stretch> {
        let known = self.known_pointer(writable);
        if (known.is_some() && self.chance(60)) || (self.scope.in_helper && writable) {
            return known;
        }
        match writable || (!self.scope.in_helper && self.chance(25)) {
            true => Some(self.owned()),
            false => Some(self.read_only(depth)),
        }
    }

    pub fn place_in(&mut self, (pointer, reach): Stretch, depth: u32) -> Place {
        let index = match reach {
            Some(1) if !self.slips() => 0.into(),
            Some(reach) => self.below(reach, depth),
            None => self.natural(depth + 1),
        };
        match pointer {
            Pointer::Offset(base, start) if self.chance(70) => base.at(start.with(Add, index)),
            _ => pointer.at(index),
        }
    }

    pub fn load(&mut self, depth: u32) -> Expr {
        let (pointer, reach) = self.stretch(false, depth).expect("memory to read");
        let place = match (self.rng.u32(..10), reach) {
            (0, None | Some(4..)) => {
                let place = self.place_in((pointer, reach.map(|reach| reach / 4)), depth);
                return Expr::Lane(Box::new(place), self.rng.usize(..4));
            }
            (1, None) if !self.scope.in_helper => self.widened(depth),
            (2, Some(_)) => self.narrowed((pointer, reach), depth),
            _ => self.place_in((pointer, reach), depth),
        };
        Expr::Load(Box::new(place))
    }

    /// Reads bytes as a wider type, at an offset that is aligned unless the generator slips.
    fn widened(&mut self, depth: u32) -> Place {
        let element = self.pick(&[Int::Ushort, Int::Int, Int::Long]);
        let step = if self.slips() { 1 } else { element.size() };
        let start = self.natural(0).with(Multiply, step as i32);
        let ty = PointerType {
            element,
            ..Object::Bytes.ty()
        };
        let bytes = Pointer::Object(Object::Bytes).plus(start);
        Pointer::Cast(ty, Box::new(bytes)).at(self.natural(depth))
    }

    fn narrowed(&mut self, (pointer, reach): Stretch, depth: u32) -> Place {
        let (wide, element) = (
            pointer.ty(),
            self.pick(&[Int::Uchar, Int::Char, Int::Short]),
        );
        let element = element.min(wide.element);
        let factor = (wide.element.size() / element.size()) as i32;
        let cast = Pointer::Cast(PointerType { element, ..wide }, Box::new(pointer));
        self.place_in((cast, reach.map(|reach| reach * factor)), depth)
    }

    pub fn store(&mut self) -> Option<Statement> {
        let (pointer, reach) = self.stretch(true, 1)?;
        let value = self.any(2);
        let place = match self.rng.u32(..12) {
            0 | 1 if reach >= Some(4) => {
                return Some(Statement::StoreFour(pointer.at(self.below(1, 0)), value));
            }
            2 => self.narrowed((pointer, reach), 1),
            3 if !self.scope.in_helper && self.slips() => {
                let input = Box::new(Pointer::Object(Object::In));
                Pointer::Cast(Object::Out.ty(), input).at(self.natural(0))
            }
            _ => self.place_in((pointer, reach), 1),
        };
        Some(Statement::Store(place, self.assignment_operator(), value))
    }

    pub fn know_pointer(&mut self, ty: PointerType, reach: Option<i32>) -> PointerVariable {
        let number = self.number();
        let variable = PointerVariable { number, ty };
        self.scope.pointers.push(KnownPointer { variable, reach });
        variable
    }

    pub fn declare_pointer(&mut self) -> Option<Statement> {
        let writable = self.chance(35);
        let (pointer, reach) = self.stretch(writable, 1)?;
        let variable = self.know_pointer(pointer.ty(), reach);
        Some(Statement::DeclarePointer(variable, pointer))
    }

    /// Steps a pointer forwards, or aims it at another object.
    pub fn move_pointer(&mut self) -> Option<Statement> {
        let known = self.rng.choice(self.scope.pointers.clone())?;
        let (other, reach) = self.stretch(known.variable.ty.writable, 0)?;
        let is_roomy = reach.is_none_or(|reach| known.reach.is_some_and(|need| reach >= need));
        let value = if other.ty() == known.variable.ty && (is_roomy || self.slips()) {
            other
        } else if known.reach.is_none() || self.slips() {
            Pointer::Variable(known.variable).plus(self.size())
        } else {
            return None;
        };
        Some(Statement::AssignPointer(known.variable, value))
    }
}
