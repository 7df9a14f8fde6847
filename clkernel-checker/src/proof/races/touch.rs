//! The accesses to shared memory and to images that the walk comes across.

use clkernel_syntax::typed::AddressSpace;

use super::{Point, Shared};
use crate::ir::{Access, Module, Parameter, Pixel, SiteId, Step, Type};
use crate::proof::access::Accessed;
use crate::proof::atom::Fact;
use crate::proof::condition::Condition;
use crate::proof::path::SharedList;
use crate::proof::value::{Integer, Value};
use crate::proof::walk::Walker;

/// An access, as one call of its function makes it.
pub struct Touch {
    pub site: SiteId,
    pub target: Shared,
    pub mode: Mode,
    pub place: Place,
    pub facts: SharedList<Fact>,
    pub point: Point,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Read,
    Write,
    Atomic,
}

pub enum Place {
    Bytes(Box<Bytes>),
    /// Its coordinates.
    Pixel(Vec<Integer>),
}

pub struct Bytes {
    pub access: Access,
    /// The offset of the first, modulo 2⁶⁴, if that could be followed.
    pub start: Option<Integer>,
    pub length: u64,
    /// Whether the access's offset is a multiple of its extent.
    pub is_in_step: bool,
    /// Whether the indices have so few bits that the offset cannot wrap.
    pub is_narrow: bool,
}

/// An access that may reach anything of its kind, unless a condition holds.
pub struct Unfollowed {
    pub site: SiteId,
    /// `None` for an image.
    space: Option<AddressSpace>,
    pub writes: bool,
    pub unless: Condition,
}

impl Unfollowed {
    pub fn may_reach(&self, module: &Module, shared: Shared) -> bool {
        match (shared, self.space) {
            (Shared::Object(object), Some(space)) => {
                space == AddressSpace::Generic || space == module.pool.objects[object].space
            }
            (Shared::Image(_), None) => true,
            _ => false,
        }
    }
}

pub fn is_shared(space: AddressSpace) -> bool {
    matches!(space, AddressSpace::Global | AddressSpace::Local)
}

/// The kernel's parameters that are images.
pub fn images(module: &Module) -> impl Iterator<Item = u32> {
    let is_image = |parameter: &Parameter| {
        matches!(*parameter, Parameter::Value(variable)
            if matches!(module.pool.variables[variable].ty, Type::Image(..)))
    };
    let parameters = (0..).zip(&module.kernel.parameters);
    parameters.filter_map(move |(index, parameter)| is_image(parameter).then_some(index))
}

impl Walker<'_> {
    pub fn touch_memory(&mut self, access: &Access, accessed: &Accessed, is_atomic: bool) {
        let (region, offset) = (&accessed.region, accessed.offset.as_ref());
        let mode = match (is_atomic, access.writes) {
            (true, _) => Mode::Atomic,
            (false, true) => Mode::Write,
            (false, false) => Mode::Read,
        };
        let (objects, known) = match region {
            Value::Region(objects, known) => (&objects[..], *known),
            _ => (&[][..], Condition::FALSE),
        };
        if known != Condition::TRUE {
            self.findings.unfollowed.push(Unfollowed {
                site: access.site,
                space: Some(self.pool.space_of(access.region)),
                writes: mode != Mode::Read,
                unless: known,
            });
        }
        for &object in objects {
            let declared = &self.pool.objects[object];
            if is_shared(declared.space) && declared.writable {
                let place = Place::Bytes(self.touched_bytes(access, offset).into());
                self.touch(access.site, Shared::Object(object), mode, place);
            }
        }
    }

    pub fn touch_pixel(&mut self, pixel: &Pixel, image: &Value, coordinates: Vec<Integer>) {
        let &Value::Image(parameter) = image else {
            return self.findings.unfollowed.push(Unfollowed {
                site: pixel.site,
                space: None,
                writes: pixel.writes,
                unless: Condition::FALSE,
            });
        };
        let mode = if pixel.writes {
            Mode::Write
        } else {
            Mode::Read
        };
        let place = Place::Pixel(coordinates);
        self.touch(pixel.site, Shared::Image(parameter), mode, place);
    }

    fn touch(&mut self, site: SiteId, target: Shared, mode: Mode, place: Place) {
        self.path.point = self.phases.after(self.path.point);
        self.findings.touches.push(Touch {
            site,
            target,
            mode,
            place,
            facts: self.path.facts.clone(),
            point: self.path.point,
        });
    }

    /// A device may write a whole vector to set some of its lanes, so all of them count.
    fn touched_bytes(&self, access: &Access, offset: Option<&Integer>) -> Bytes {
        const NARROW_STRIDE: u64 = 1 << 24;

        let mut steps = access.path.split(|step| matches!(step, Step::Lanes(_)));
        let (_, skipped) = (self.pool.types).follow(access.ty, steps.next().unwrap_or_default());
        let start = offset.map(|offset| Integer {
            polynomial: offset.polynomial.shifted(skipped.into()),
            ..*offset
        });
        let is_narrow = access.offset.constant.unsigned_abs() < NARROW_STRIDE
            && access.offset.terms.len() < 16
            && access.offset.terms.iter().all(|term| {
                self.pool.types.size(self.pool.ty(term.index)) <= 4
                    && term.stride.unsigned_abs() < NARROW_STRIDE
            });
        let unit = access.extent.max(self.pool.types.size(access.ty));
        let is_in_step = unit.is_power_of_two()
            && offset.is_some_and(|offset| {
                offset.provided == Condition::TRUE && offset.polynomial.is_multiple_of(unit.into())
            });
        Bytes {
            access: access.clone(),
            start,
            length: access.extent.saturating_sub(skipped).max(1),
            is_in_step: is_in_step || access.offset.is_multiple_of(unit),
            is_narrow,
        }
    }
}
