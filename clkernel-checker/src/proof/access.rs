//! What must hold at an access.

use clkernel_syntax::Scalar;
use clkernel_syntax::typed::AddressSpace;

use super::Origins;
use super::atom::{Fact, Meaning, Range};
use super::condition::Condition;
use super::launch::BYTES;
use super::path::Computation;
use super::polynomial::Polynomial;
use super::value::{Integer, Value};
use super::walk::{SiteFinding, Walker};
use crate::analysis::alignment;
use crate::ir::{
    Access, ExprId, ExprKind, Home, MAX_ALIGN, Module, ObjectId, Offset, Pixel, Pool, SiteId, Step,
    Term, Type,
};

const FROM_DATA: &str = "its index depends on data";
const UNBOUNDED: &str = "its index has no bounds that follow from the launch";
const UNKNOWN_OBJECT: &str = "it is not known what its pointer points into";
const READ_ONLY: &str = "it may write to something `const`";
const UNALIGNED: &str = "its address is not known to be aligned for its type";

/// The accesses that every work-item makes first, before any branch or any access that may fault.
/// The host can foresee a fault in these.
#[derive(Default)]
pub struct LeadingAccesses {
    pub sweeps: Vec<FoundSweep>,
    pub ended: bool,
}

pub struct FoundSweep {
    pub site: SiteId,
    pub object: ObjectId,
    pub dimension: u8,
    pub stride: u64,
    pub exact: Condition,
    pub first: Polynomial,
    pub bytes: Polynomial,
}

/// Where an access goes, as far as that could be followed.
pub struct Accessed {
    pub region: Value,
    pub offset: Option<Integer>,
    pub valid: Condition,
}

impl Walker<'_> {
    /// Notes the condition under which an access is valid.
    pub fn access(&mut self, access: &Access) -> Accessed {
        let (offset, parts) = self.offset(&access.offset).unzip();
        let region = self.dereferenced(access.region);
        let valid = self.validity(access, &region, offset.as_ref());

        let small = self.is_small(access, parts);
        if let Some(finding) = self.findings.sites.get_mut(&access.site) {
            finding.small = self.solver.conditions.both(finding.small, small);
        }
        Accessed {
            region,
            offset,
            valid,
        }
    }

    /// Whether the indices into an array of arrays are so small that no sum of them overflows.
    fn is_small(&mut self, access: &Access, parts: Option<Vec<Integer>>) -> Condition {
        const SMALL: i128 = 1 << 27;

        let is_int = |term: &Term| {
            self.pool
                .ty(term.index)
                .integer()
                .is_some_and(|scalar| scalar == Scalar::Int || scalar.size() < 4)
        };
        let is_array = (self.pool.object_of(access.region))
            .is_some_and(|object| self.pool.fixed_bytes(object).is_some());
        let Offset { terms, constant } = &access.offset;
        let applies = is_array
            && (2..8).contains(&(terms.len() + usize::from(*constant != 0)))
            && terms.iter().all(is_int)
            && terms
                .iter()
                .map(|term| term.stride)
                .chain([*constant])
                .all(|bytes| i128::from(bytes).abs() <= SMALL);
        let Some(parts) = parts.filter(|_| applies) else {
            return Condition::FALSE;
        };

        let mut small = Condition::TRUE;
        for part in parts {
            let below = self.at_most_zero(Some(part.polynomial.shifted(-SMALL)));
            let above = self.at_least(&part, -SMALL);
            small = self.solver.conditions.all([small, below, above]);
        }
        small
    }

    fn validity(&mut self, access: &Access, region: &Value, offset: Option<&Integer>) -> Condition {
        let &Value::Region(ref objects, known) = region else {
            return self.note(access.site, Condition::FALSE, UNKNOWN_OBJECT, Origins::Any);
        };
        let origins = match known {
            Condition::TRUE => Origins::Objects(objects.to_vec()),
            _ => Origins::Any,
        };
        let Some(offset) = offset else {
            return self.note(access.site, Condition::FALSE, UNBOUNDED, origins);
        };
        if access.writes
            && objects
                .iter()
                .any(|&object| !self.pool.objects[object].writable)
        {
            return self.note(access.site, Condition::FALSE, READ_ONLY, origins);
        }

        let mut within = self.at_least(offset, 0);
        for &object in objects.iter() {
            let end = offset.polynomial.shifted(self.pool.extent(access).into());
            let excess = end.minus(&self.bytes(object));
            let below = self.at_most_zero(excess);
            within = self.both(within, below);
        }
        let aligned = self.aligned(access, &offset.polynomial, objects);
        if let ([object], Condition::TRUE, Condition::TRUE) = (&objects[..], known, aligned) {
            self.sweep(access.site, *object, offset, within);
        } else {
            self.findings.leading.ended = true;
        }

        let reason = match aligned {
            Condition::FALSE if within != Condition::FALSE => UNALIGNED,
            _ => self.blame(&offset.polynomial, within),
        };
        let valid = self.solver.conditions.all([known, within, aligned]);
        self.note(access.site, valid, reason, origins)
    }

    pub fn pixel(&mut self, pixel: &Pixel, image: &Value, coordinate: &Value, ty: Type) {
        let (mut valid, mut reason) = (Condition::TRUE, UNBOUNDED);
        let mut coordinates = Vec::new();
        for (lane, &axis) in (0..).zip(pixel.axes) {
            let position = match ty.lanes() {
                1 => self.exact(coordinate, Scalar::Int),
                _ => self.exact(&coordinate.part(&Step::Lanes(vec![lane])), Scalar::Int),
            };
            let size = self.image_size(image, axis);
            let excess =
                size.and_then(|size| position.polynomial.shifted(1).minus(&size.polynomial));

            let within = [self.at_least(&position, 0), self.at_most_zero(excess)];
            let within = self.solver.conditions.all(within);
            if self.blame(&position.polynomial, within) == FROM_DATA {
                reason = FROM_DATA;
            }
            valid = self.both(valid, within);
            coordinates.push(position);
        }
        self.touch_pixel(pixel, image, coordinates);
        let origins = match image {
            Value::Image(parameter) => Origins::Image(*parameter),
            _ => Origins::Any,
        };
        self.note(pixel.site, valid, reason, origins);
    }

    fn blame(&self, index: &Polynomial, within: Condition) -> &'static str {
        if within != Condition::TRUE && self.solver.atoms.depends_on_data(index) {
            FROM_DATA
        } else {
            UNBOUNDED
        }
    }

    fn note(
        &mut self,
        site: SiteId,
        valid: Condition,
        reason: &'static str,
        origins: Origins,
    ) -> Condition {
        let facts: Vec<&Fact> = self.path.facts.recent().collect();
        let safe = self.solver.unless_unreached(valid, &facts);
        self.findings.leading.ended |= safe == Condition::FALSE;

        let finding = self.findings.sites.entry(site).or_insert(SiteFinding {
            safe: Condition::TRUE,
            small: Condition::TRUE,
            reason,
            origins: origins.clone(),
        });
        if finding.safe != Condition::FALSE && safe != Condition::TRUE {
            finding.reason = reason;
        }
        finding.safe = self.solver.conditions.both(finding.safe, safe);
        finding.origins.join(origins);
        valid
    }

    /// An offset, right in its low 64 bits, and the bytes of each of its terms.
    fn offset(&mut self, offset: &Offset) -> Option<(Integer, Vec<Integer>)> {
        let mut parts = Vec::new();
        let mut sum = Some(Polynomial::from(i128::from(offset.constant)));
        let mut provided = Condition::TRUE;

        for term in &offset.terms {
            let scalar = self.pool.ty(term.index).integer().unwrap_or(Scalar::Long);
            let index = self.evaluate(term.index);
            let index = match scalar.size() {
                8 => self.long_index(&index, scalar),
                _ => self.exact(&index, scalar),
            };
            let bytes = index.polynomial.times(&i128::from(term.stride).into());
            parts.extend(
                bytes
                    .clone()
                    .map(|bytes| Integer::provided(bytes, index.provided)),
            );
            sum = sum.zip(bytes).and_then(|(sum, bytes)| sum.plus(&bytes));
            provided = self.both(provided, index.provided);
        }
        Some((Integer::provided(sum?, provided), parts))
    }

    /// A 64-bit index need be right only modulo 2⁶⁴. But if a guard has tested it, the facts are
    /// about its exact form, so that is preferred.
    fn long_index(&mut self, index: &Value, scalar: Scalar) -> Integer {
        let index = self.modular(index, scalar);
        self.earlier_result(&Computation::Wrap(index.clone(), scalar))
            .unwrap_or(index)
    }

    fn aligned(&mut self, access: &Access, offset: &Polynomial, objects: &[ObjectId]) -> Condition {
        let Some(modulus) = self.pool.modulus(access) else {
            return Condition::TRUE;
        };
        let sealed = self.pool.types.is_sealed(access.ty);
        if !sealed
            && objects
                .iter()
                .any(|&object| start_align(self.module, object) < modulus)
        {
            return Condition::FALSE;
        }

        let modulus = Polynomial::from(i128::from(modulus));
        let mut aligned = Condition::TRUE;
        for (_, factor) in offset.factors(|atom| !atom.is_known()) {
            let whole = |term: &(_, i128)| modulus.as_constant().is_some_and(|m| term.1 % m == 0);
            if !factor.terms().iter().all(whole) {
                let multiple = self.solver.atoms.floor(&factor, &modulus).times(&modulus);
                let divides = self.at_most_zero(multiple.and_then(|m| factor.minus(&m)));
                aligned = self.both(aligned, divides);
            }
        }
        aligned
    }

    fn sweep(&mut self, site: SiteId, object: ObjectId, offset: &Integer, within: Condition) {
        if self.findings.leading.ended || within == Condition::TRUE {
            return;
        }
        let found = (0..)
            .zip(&self.launch.dimensions)
            .find_map(|(index, dimension)| {
                let id = dimension.global_id.as_atom()?;
                let (stride, rest) = offset.polynomial.split(id)?;
                let stride = u64::try_from(stride.as_constant()?).ok()?;
                let first = offset.polynomial.substituted(id, &dimension.offset)?;
                // Offsets wrap, so a stride beyond any buffer may stand for a negative one.
                let ascends = (1..=BYTES.1).contains(&stride.into());
                (rest.is_known() && ascends).then_some((index, stride, first))
            });
        let Some((dimension, stride, first)) = found else {
            self.findings.leading.ended = true;
            return;
        };
        let bytes = self.bytes(object);
        self.findings.leading.sweeps.push(FoundSweep {
            site,
            object,
            dimension,
            stride,
            exact: offset.provided,
            first,
            bytes,
        });
    }

    /// A loaded integer has its type's range, or that of the constant table that holds it.
    pub fn loaded(&mut self, access: &Access, ty: Type) -> Value {
        let table = self
            .pool
            .object_of(access.region)
            .map(|object| &self.pool.objects[object]);
        if let Some(table) = table.filter(|table| table.space == AddressSpace::Constant)
            && let Home::Variable(variable, _) = table.home
            && let Some(initial) = self.pool.variables[variable].initial
            && access.ty == ty
            && self.pool.types.innermost(table.ty) == ty
            && access.align == access.extent
            && let Some(range) = constants(self.pool, initial)
        {
            return Integer::exactly(self.solver.atoms.unknown(range, Meaning::Data)).into();
        }
        self.data(ty)
    }
}

/// What the address of an object is a multiple of. The printer raises that of variables as far
/// as any cast needs.
fn start_align(module: &Module, object: ObjectId) -> u64 {
    let pool = &module.pool;
    match &pool.objects[object].home {
        Home::Argument(_) if module.harness.has_unaligned_buffers && pool.is_buffer(object) => {
            alignment::element_align(pool, object)
        }
        Home::Argument(_) => MAX_ALIGN,
        Home::Variable(_, path) if path.is_empty() => MAX_ALIGN,
        _ => pool.types.layout(pool.objects[object].ty).align,
    }
}

/// The range of an array of integers, with the zero that a gap or a failed load gives.
fn constants(pool: &Pool, initial: ExprId) -> Option<Range> {
    match pool.kind(initial) {
        ExprKind::Integer(value) => Some((0.min(*value), 0.max(*value))),
        ExprKind::Aggregate(parts) => parts.iter().try_fold((0, 0), |all: Range, part| {
            let (least, greatest) = constants(pool, part.1)?;
            Some((all.0.min(least), all.1.max(greatest)))
        }),
        _ => None,
    }
}
