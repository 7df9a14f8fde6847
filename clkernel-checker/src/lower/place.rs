//! Lvalues: finding them, reading them and writing them.

use clkernel_syntax::Number;
use clkernel_syntax::typed::{self, AddressSpace, BinaryOp, CType, ExprKind as Node, Extent, Kind};

use super::pointer::Pointer;
use super::types::is_shared;
use super::variable::Binding;
use super::{Lowered, Lowerer, Result, refuse};
use crate::ir::{
    Access, ExprId, ExprKind, Home, Object, ObjectId, Offset, SiteKind, StatementKind, Step, Type,
    VariableId,
};

/// The lane that `.hi` and `.odd` pick from a vector of three, which has none.
const MISSING_LANE: u8 = 3;

#[derive(Clone)]
pub struct Place {
    pub root: Root,
    pub path: Vec<Step>,
    /// Of the whole path.
    pub ctype: CType,
    pub extent: Extent,
}

#[derive(Clone)]
pub enum Root {
    /// A private variable, or a pointer or sampler that is kept in some other way.
    Named(Binding),
    Memory(Pointer, Type),
}

impl Lowerer<'_> {
    /// A value that is no lvalue is put into a variable of its own.
    pub(super) fn place(&mut self, id: typed::ExprId) -> Result<Place> {
        let node = self.node(id);
        let mut place = match node.kind {
            Node::Variable(variable) => self.variable_place(variable, node.extent)?,
            Node::Compound(variable) => {
                self.declare(variable)?;
                self.variable_place(variable, node.extent)?
            }
            Node::String(index) => {
                let string = self.string_variable(index);
                self.whole(string, node.ty, node.extent)
            }
            Node::Deref(pointer) => {
                let pointer = self.pointer(pointer)?;
                self.pointed(pointer, node.ty, node.extent)?
            }
            Node::Index { pointer, index } => self.element(pointer, index, node)?,
            Node::Field(record, index) => {
                let mut place = self.place(record)?;
                place.path.push(Step::Field(index));
                place
            }
            Node::Swizzle(vector, lanes) if node.lvalue => {
                let vector = self.place(vector)?;
                vector.swizzled(lanes.as_slice())
            }
            Node::Lane { vector, index } => self.lane(vector, index, node)?,
            _ => {
                let value = self.value(id)?;
                self.held(value, node.ty, node.extent)
            }
        };
        (place.ctype, place.extent) = (node.ty, node.extent);
        Ok(place)
    }

    pub(super) fn variable_place(
        &mut self,
        id: typed::VariableId,
        extent: Extent,
    ) -> Result<Place> {
        let ctype = self.program.variables[id].ty;
        Ok(match self.binding(id)? {
            Binding::Variable(variable) => self.whole(variable, ctype, extent),
            other => Place::new(Root::Named(other), ctype, extent),
        })
    }

    /// Others may be writing what is not private, so it is always reached by an access.
    fn whole(&mut self, variable: VariableId, ctype: CType, extent: Extent) -> Place {
        let declared = &self.pool.variables[variable];
        if declared.space == AddressSpace::Private {
            return Place::new(Root::Named(Binding::Variable(variable)), ctype, extent);
        }
        let ty = declared.ty;
        let pointer = self.start_of(variable, Vec::new());
        Place::new(Root::Memory(pointer, ty), ctype, extent)
    }

    fn held(&mut self, value: ExprId, ctype: CType, extent: Extent) -> Place {
        let variable = self.pool.variable("value", self.pool.ty(value));
        self.assign(variable, value);
        self.whole(variable, ctype, extent)
    }

    pub(super) fn pointed(
        &mut self,
        pointer: Pointer,
        ctype: CType,
        extent: Extent,
    ) -> Result<Place> {
        let ty = self.ty(ctype, extent)?;
        Ok(Place::new(Root::Memory(pointer, ty), ctype, extent))
    }

    fn constant_below(&self, index: typed::ExprId, length: u64) -> Option<u64> {
        match self.program.value(index)? {
            Number::Int(index) => u64::try_from(index).ok().filter(|&index| index < length),
            Number::Float(_) => None,
        }
    }

    fn element(
        &mut self,
        pointer: typed::ExprId,
        index: typed::ExprId,
        node: typed::Expr,
    ) -> Result<Place> {
        if let Node::Decay(array) = self.node(pointer).kind
            && let Kind::Array(_, Some(length)) = self.kind(self.node(array).ty)
            && let Some(position) = self.constant_below(index, length)
        {
            let mut array = self.place(array)?;
            if matches!(array.root, Root::Named(_)) || !array.path.is_empty() {
                array.path.push(Step::Element(position));
                return Ok(array);
            }
            let (start, index) = (self.address(array)?, self.value(index)?);
            let pointer = self.moved(start, BinaryOp::Add, index, node.ty, node.extent)?;
            return self.pointed(pointer, node.ty, node.extent);
        }

        let [start, index] = self.pair(pointer, index)?;
        let pointer = self.moved(
            start.pointer(),
            BinaryOp::Add,
            index.value(),
            node.ty,
            node.extent,
        )?;
        self.pointed(pointer, node.ty, node.extent)
    }

    fn lane(
        &mut self,
        vector: typed::ExprId,
        index: typed::ExprId,
        node: typed::Expr,
    ) -> Result<Place> {
        let whole = self.ty(self.node(vector).ty, node.extent)?;
        let mut place = self.place(vector)?;
        if let Some(lane) = self.constant_below(index, whole.lanes().into()) {
            return Ok(place.swizzled(&[lane as u8]));
        }
        if let Some(Step::Lanes(_)) = place.path.last() {
            return refuse("a subscript that is not constant on a swizzle", node.extent);
        }

        self.note_cast(whole, whole.with_lanes(1));
        place.ctype = self.node(vector).ty;
        let (start, index) = (self.address(place)?, self.value(index)?);
        let pointer = self.moved(start, BinaryOp::Add, index, node.ty, node.extent)?;
        self.pointed(pointer, node.ty, node.extent)
    }

    /// A pointer to a variable, or to the member at the end of `path`.
    pub(super) fn start_of(&mut self, variable: VariableId, path: Vec<Step>) -> Pointer {
        let declared = &mut self.pool.variables[variable];
        declared.addressed = true;
        let writable = !declared.is_constant();
        let (name, space, whole) = (declared.name.clone(), declared.space, declared.ty);

        let (ty, _) = self.pool.types.follow(whole, &path);
        let name = name + &self.member_name(whole, &path);
        let object: ObjectId = *self
            .objects
            .entry(Home::Variable(variable, path))
            .or_insert_with_key(|home| {
                self.pool.objects.add(Object {
                    name,
                    home: home.clone(),
                    space,
                    ty,
                    writable,
                })
            });
        Pointer {
            region: self.pool.region(object),
            offset: Offset::default(),
            align: self.pool.types.layout(ty).align.min(crate::ir::MAX_ALIGN),
        }
    }

    /// A path as the user would write it.
    pub(super) fn member_name(&self, mut ty: Type, path: &[Step]) -> String {
        let mut name = String::new();
        for step in path {
            match (step, ty) {
                (Step::Field(index), Type::Record(id)) => {
                    let field = &self.pool.types.records[id].fields[*index as usize].name;
                    name += if field.is_empty() { "" } else { "." };
                    name += field;
                }
                (Step::Element(index), _) => name += &format!("[{index}]"),
                _ => {}
            }
            ty = self.pool.types.part(ty, step).0;
        }
        name
    }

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
            hoisted: false,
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
        let mut access = self.access(pointer.clone(), ty, &place.path, place.extent);
        access.volatile = place.ctype.qualifiers.volatile;
        Ok(access)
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

    /// The whole vector and the lanes, if one of those is not there.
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

    /// Lanes of a value. One that is not there is zero.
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

impl Place {
    fn new(root: Root, ctype: CType, extent: Extent) -> Self {
        Self {
            root,
            path: Vec::new(),
            ctype,
            extent,
        }
    }

    fn swizzled(mut self, lanes: &[u8]) -> Self {
        let lanes = match self.path.pop_if(|step| matches!(step, Step::Lanes(_))) {
            Some(Step::Lanes(outer)) => {
                let pick = |&lane: &u8| outer.get(usize::from(lane)).copied().unwrap_or(outer[0]);
                lanes.iter().map(pick).collect()
            }
            _ => lanes.to_vec(),
        };
        self.path.push(Step::Lanes(lanes));
        self
    }
}
