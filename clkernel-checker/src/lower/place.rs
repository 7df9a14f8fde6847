//! Finding what an lvalue stands for.

use clkernel_syntax::Number;
use clkernel_syntax::typed::{self, AddressSpace, BinaryOp, CType, ExprKind as Node, Extent, Kind};

use super::pointer::Pointer;
use super::variable::Binding;
use super::{Lowerer, Result, refuse};
use crate::ir::{ExprId, Home, Object, ObjectId, Offset, Step, Type, VariableId};

#[derive(Clone)]
pub struct Place {
    pub root: Root,
    pub path: Vec<Step>,
    /// The type at the end of the path.
    pub ctype: CType,
    pub extent: Extent,
}

#[derive(Clone)]
pub enum Root {
    /// A private variable that is read and assigned by name, without an access.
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
            Node::Index { pointer, index } => self.element(id, pointer, index)?,
            Node::Field(record, index) => {
                let mut place = self.place(record)?;
                let whole = self.root_type(&place.root).expect("a struct has a type");
                let (record, _) = self.pool.types.follow(whole, &place.path);
                let fields = self.member_fields(record, index);
                place.path.extend(fields.into_iter().map(Step::Field));
                place
            }
            Node::Swizzle(vector, lanes) if node.lvalue => {
                let vector = self.place(vector)?;
                vector.swizzled(lanes.as_slice())
            }
            Node::Lane { vector, index } => self.lane(vector, index, node)?,
            _ => {
                let value = self.value(id)?;
                self.spilled(value, node.ty, node.extent)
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

    /// Other work-items may be writing a variable that is not private, so that takes an access.
    fn whole(&mut self, variable: VariableId, ctype: CType, extent: Extent) -> Place {
        let declared = &self.pool.variables[variable];
        if declared.space == AddressSpace::Private {
            return Place::new(Root::Named(Binding::Variable(variable)), ctype, extent);
        }
        let ty = declared.ty;
        let pointer = self.start_of(variable, Vec::new());
        Place::new(Root::Memory(pointer, ty), ctype, extent)
    }

    fn spilled(&mut self, value: ExprId, ctype: CType, extent: Extent) -> Place {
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
        id: typed::ExprId,
        pointer: typed::ExprId,
        index: typed::ExprId,
    ) -> Result<Place> {
        let node = self.node(id);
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

        let (start, index) = self.pointer_and_index(pointer, index)?;
        let terms = start.offset.terms.len();
        let mut moved = self.moved(start, BinaryOp::Add, index, node.ty, node.extent)?;
        if let Node::Decay(array) = self.node(pointer).kind
            && moved.offset.terms.len() > terms
            && !self.uses.is_only_pointed_to(id)
        {
            self.mark_index(&mut moved, array, node.extent);
        }
        self.pointed(moved, node.ty, node.extent)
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
        let mut start = self.address(place)?;
        let index = self.after(&mut start, |lowerer| lowerer.value(index))?;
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

    pub(super) fn swizzled(mut self, lanes: &[u8]) -> Self {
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
