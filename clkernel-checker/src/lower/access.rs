//! Reading and writing lvalues.

use clkernel_syntax::Scalar;
use clkernel_syntax::typed::{BinaryOp, CType, Extent, Kind};

use super::place::{Place, Root};
use super::pointer::Pointer;
use super::types::is_shared;
use super::variable::Binding;
use super::{Lowered, Lowerer, Result, refuse};
use crate::ir::{Access, ExprId, ExprKind, SiteKind, StatementKind, Step, Type, VariableId};

/// The lane that `.hi` and `.odd` pick from a vector of three, which has none.
const MISSING_LANE: u8 = 3;

impl Lowerer<'_> {
    pub(super) fn access(
        &mut self,
        pointer: Pointer,
        ty: Type,
        path: &[Step],
        extent: Extent,
    ) -> Access {
        // A compiler reads and writes a whole vector, whichever lanes are meant.
        let to_vector = path
            .iter()
            .take_while(|step| !matches!(step, Step::Lanes(_)))
            .count();
        let (part, offset) = self.pool.types.follow(ty, &path[..to_vector]);
        Access {
            site: self.site(SiteKind::Memory, extent),
            region: pointer.region,
            offset: pointer.offset,
            ty,
            path: path.to_vec(),
            extent: offset + self.pool.types.size(part),
            align: pointer.align.min(self.pool.types.layout(ty).align),
            writes: false,
            volatile: false,
            steps_in_bytes: false,
        }
    }

    fn access_to(
        &mut self,
        place: &Place,
        pointer: &Pointer,
        ty: Type,
        verb: &str,
    ) -> Result<Access> {
        if is_shared(self.pool.space_of(pointer.region)) && self.holds_pointer(place.ctype) {
            return refuse(
                format!("a pointer that is {verb} memory that work-items share"),
                place.extent,
            );
        }
        let (accessed, _) = self.pool.types.follow(ty, &place.path);
        if matches!(accessed, Type::Number(Scalar::Half, _)) && !self.has_halves() {
            let what = format!(
                "a `half` that is {verb} memory without the extension `cl_khr_fp16` \
                 (use `vload_half` and `vstore_half`)"
            );
            return refuse(what, place.extent);
        }
        let mut access = self.access(pointer.clone(), ty, &place.path, place.extent);
        access.volatile = self.holds_volatile(place.ctype);
        Ok(access)
    }

    /// Some drivers take the extension's pragma although they do not list the extension.
    fn has_halves(&self) -> bool {
        let mut enabled = self.program.extensions.iter();
        self.program.halves || enabled.any(|name| name == "cl_khr_fp16" || name == "all")
    }

    pub(super) fn load(&mut self, place: &Place) -> Result<Lowered> {
        if let Some((vector, lanes)) = self.with_missing_lane(place) {
            let vector = self.load(&vector)?.value();
            return Ok(Lowered::Value(self.swizzle(vector, &lanes)));
        }
        let value = match &place.root {
            Root::Named(Binding::Sampler(sampler)) => *sampler,
            Root::Named(Binding::Split { region, offset }) => {
                let offset = offset.map(|offset| self.pool.read(offset));
                let pointee = self.pointee(place.ctype);
                return Ok(Lowered::Pointer(
                    self.stored_pointer(*region, offset, pointee),
                ));
            }
            Root::Named(Binding::Variable(variable)) => {
                let whole = self.pool.read(*variable);
                place
                    .path
                    .iter()
                    .fold(whole, |whole, step| self.pool.part(whole, step.clone()))
            }
            Root::Memory(_, Type::Void) => return Ok(Lowered::Nothing),
            Root::Memory(pointer, ty) => self.load_from_memory(place, pointer, *ty)?,
        };
        Ok(self.unpacked(value, place.ctype))
    }

    fn load_from_memory(&mut self, place: &Place, pointer: &Pointer, ty: Type) -> Result<ExprId> {
        let access = self.access_to(place, pointer, ty, "loaded from")?;
        let name = self.region_name(pointer.region);
        let loaded = self
            .pool
            .temporary(&name, self.pool.types.follow(ty, &place.path).0);
        self.emit(StatementKind::Load(loaded, access));

        let value = self.pool.read(loaded);
        if self.kind(place.ctype) != Kind::Bool {
            return Ok(value);
        }
        let is_set = self.pool.binary_with(BinaryOp::NotEqual, value, 0);
        Ok(self.pool.convert(is_set, Type::BYTE))
    }

    pub(super) fn region_name(&self, region: ExprId) -> String {
        match (self.pool.object_of(region), self.pool.kind(region)) {
            (Some(object), _) => self.pool.objects[object].name.clone(),
            (_, ExprKind::Read(variable)) => self.pool.variables[*variable].name.clone(),
            _ => "value".into(),
        }
    }

    pub(super) fn store(&mut self, place: &Place, value: Lowered) -> Result<()> {
        if let Some((vector, lanes)) = self.with_missing_lane(place) {
            let value = self.pin(value.value());
            for (index, &lane) in (0..).zip(&lanes).filter(|(_, lane)| **lane != MISSING_LANE) {
                let part = self.pool.lane(value, index);
                self.store(&vector.clone().swizzled(&[lane]), Lowered::Value(part))?;
            }
            return Ok(());
        }
        if let (Root::Named(Binding::Split { region, offset }), Lowered::Pointer(pointer)) =
            (&place.root, &value)
        {
            self.store_split(*region, *offset, pointer, self.pointee(place.ctype));
            return Ok(());
        }

        let value = match value {
            Lowered::Pointer(pointer) => self.packed(&pointer, place.ctype),
            other => other.value(),
        };
        match &place.root {
            Root::Named(Binding::Variable(variable)) => {
                self.emit(StatementKind::Assign(*variable, place.path.clone(), value));
            }
            Root::Named(_) => return refuse("an assignment to a sampler", place.extent),
            Root::Memory(pointer, ty) => {
                let mut access = self.access_to(place, pointer, *ty, "stored in")?;
                access.writes = true;
                self.emit(StatementKind::Store(access, value));
            }
        }
        Ok(())
    }

    /// The offset goes first, since it may have been worked out from the old region.
    pub(super) fn store_split(
        &mut self,
        region: ExprId,
        offset: Option<VariableId>,
        pointer: &Pointer,
        pointee: CType,
    ) {
        if let Some(offset) = offset {
            let value = self.offset_to_store(pointer, pointee);
            self.assign(offset, value);
        }
        if let ExprKind::Read(variable) = *self.pool.kind(region)
            && !self.same_region(region, pointer.region)
        {
            self.assign(variable, pointer.region);
        }
    }

    /// If a swizzle picks the fourth lane of a vector of three, gives that vector and the lanes.
    fn with_missing_lane(&self, place: &Place) -> Option<(Place, Vec<u8>)> {
        let (Step::Lanes(lanes), rest) = place.path.split_last()? else {
            return None;
        };
        let (vector, _) = self.pool.types.follow(self.root_type(&place.root)?, rest);
        let whole = Place {
            path: rest.to_vec(),
            ..place.clone()
        };
        (vector.lanes() == 3 && lanes.contains(&MISSING_LANE)).then(|| (whole, lanes.clone()))
    }

    pub(super) fn root_type(&self, root: &Root) -> Option<Type> {
        match root {
            Root::Named(Binding::Variable(variable)) => Some(self.pool.variables[*variable].ty),
            Root::Named(_) => None,
            Root::Memory(_, ty) => Some(*ty),
        }
    }

    /// Picks lanes of a value. The fourth lane of a vector of three is zero.
    pub(super) fn swizzle(&mut self, vector: ExprId, lanes: &[u8]) -> ExprId {
        let whole = self.padded(vector);
        let whole = if lanes.contains(&MISSING_LANE) {
            whole
        } else {
            vector
        };
        self.pool.part(whole, Step::Lanes(lanes.to_vec()))
    }

    /// A vector of three as one of four, and any other value as it is.
    pub(super) fn padded(&mut self, vector: ExprId) -> ExprId {
        let ty = self.pool.ty(vector);
        if ty.lanes() != 3 {
            return vector;
        }
        let zero = self.pool.zero(ty.with_lanes(1));
        self.pool
            .add(ExprKind::Vector(vec![vector, zero]), ty.with_lanes(4))
    }
}
