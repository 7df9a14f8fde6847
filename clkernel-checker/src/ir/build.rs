//! Making and asking about the items of a [`Pool`].

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::{AddressSpace, BinaryOp, UnaryOp};

use super::{
    Access, Clearing, Expr, ExprId, ExprKind, Home, Label, ObjectId, Offset, Pool, Step, Type,
    Types, Variable, VariableId,
};

impl Pool {
    pub fn new(types: Types) -> Self {
        Self {
            types,
            ..Self::default()
        }
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    pub fn variable(&mut self, name: &str, ty: Type) -> VariableId {
        self.variables.add(Variable {
            name: name.to_owned(),
            ty,
            space: AddressSpace::Private,
            align: None,
            initial: None,
            volatile: false,
            temporary: false,
            addressed: false,
            clearing: Clearing::Initializer,
            unset: None,
        })
    }

    pub fn temporary(&mut self, name: &str, ty: Type) -> VariableId {
        let variable = self.variable(name, ty);
        self.variables[variable].temporary = true;
        variable
    }

    pub fn kind(&self, expression: ExprId) -> &ExprKind {
        &self.expressions[expression].kind
    }

    pub fn ty(&self, expression: ExprId) -> Type {
        self.expressions[expression].ty
    }

    /// The value of an integer, or of every lane of a vector, that is written out.
    pub fn constant(&self, expression: ExprId) -> Option<i128> {
        match self.kind(expression) {
            ExprKind::Integer(value) => Some(*value),
            ExprKind::Vector(parts) if parts.len() == 1 => self.constant(parts[0]),
            _ => None,
        }
    }

    /// Whether threads are no longer work-items, so that each access says which one it is for.
    pub fn is_coarsened(&self) -> bool {
        self.sites.iter().any(|(_, site)| site.work_item.is_some())
    }

    /// Calls `visitor` on an expression and on all within it.
    pub fn visit(&self, expression: ExprId, visitor: &mut impl FnMut(&ExprKind)) {
        let kind = self.kind(expression);
        visitor(kind);
        for operand in kind.operands() {
            self.visit(operand, visitor);
        }
    }

    pub fn any(&self, expression: ExprId, mut test: impl FnMut(&ExprKind) -> bool) -> bool {
        let mut found = false;
        self.visit(expression, &mut |kind| found |= test(kind));
        found
    }

    /// Whether two expressions are written alike.
    pub fn is_same(&self, a: ExprId, b: ExprId) -> bool {
        let (ours, mut theirs) = (self.kind(a), self.kind(b).clone());
        let (our_operands, their_operands) = (ours.operands(), theirs.operands());
        for (operand, &ours) in theirs.operands_mut().into_iter().zip(&our_operands) {
            *operand = ours;
        }
        let mut operands = our_operands.into_iter().zip(their_operands);
        self.ty(a) == self.ty(b) && *ours == theirs && operands.all(|(a, b)| self.is_same(a, b))
    }

    /// The variables that an expression reads.
    pub fn reads(&self, expression: ExprId) -> Vec<VariableId> {
        let mut variables = Vec::new();
        self.visit(expression, &mut |kind| {
            if let ExprKind::Read(variable) = kind {
                variables.push(*variable);
            }
        });
        variables
    }

    /// The object of a region that is always the same one.
    pub fn object_of(&self, region: ExprId) -> Option<ObjectId> {
        match *self.kind(region) {
            ExprKind::Region(object) => Some(object),
            ExprKind::Generic(inner) => self.object_of(inner),
            _ => None,
        }
    }

    /// The variable in which a region lies, if that is always the same one.
    pub fn variable_of(&self, region: ExprId) -> Option<VariableId> {
        match self.objects[self.object_of(region)?].home {
            Home::Variable(variable, _) => Some(variable),
            _ => None,
        }
    }

    pub fn is_buffer(&self, object: ObjectId) -> bool {
        let object = &self.objects[object];
        matches!(object.home, Home::Argument(_)) && object.space != AddressSpace::Local
    }

    /// The bytes of an object that is not an argument.
    pub fn fixed_bytes(&self, object: ObjectId) -> Option<u64> {
        let object = &self.objects[object];
        (!matches!(object.home, Home::Argument(_))).then(|| self.types.size(object.ty))
    }

    /// The innermost elements of an object, and the lengths of all its dimensions but the first.
    pub fn inner_dimensions(&self, object: ObjectId) -> (Type, Vec<u64>) {
        let object = &self.objects[object];
        let (mut ty, mut lengths) = (object.ty, Vec::new());
        while let Type::Array(element, length) = ty {
            ty = self.types.element(element);
            lengths.push(length);
        }
        // An argument's type is already that of its rows.
        let first = usize::from(!matches!(object.home, Home::Argument(_)));
        (ty, lengths.into_iter().skip(first).collect())
    }

    /// The bytes of an access that must lie within its object. Without casts, objects hold whole
    /// structs, so asking for all of one loses nothing.
    pub fn extent(&self, access: &Access) -> u64 {
        let whole = if self.casts.reinterpret {
            1
        } else {
            self.types.size(access.ty)
        };
        access.extent.max(whole).max(1)
    }

    /// The bytes in which an access's offset is counted: those of its type where that will do.
    pub fn unit(&self, access: &Access) -> u64 {
        let size = self.types.size(access.ty);
        let whole = access.offset.is_multiple_of(size) && self.extent(access).is_multiple_of(size);
        if whole { size } else { 1 }
    }

    /// What an access's address must be shown to be a multiple of, unless its type sees to that.
    /// Among sealed values it is the offset that must be, of their size.
    pub fn modulus(&self, access: &Access) -> Option<u64> {
        if self.types.is_sealed(access.ty) {
            return Some(self.types.size(access.ty));
        }
        (self.casts.raised_align > 1 && access.align > 1).then_some(access.align)
    }

    pub fn space_of(&self, region: ExprId) -> AddressSpace {
        match self.ty(region) {
            Type::Region(space) => space,
            other => unreachable!("{other:?} is no region"),
        }
    }

    pub fn add(&mut self, kind: ExprKind, ty: Type) -> ExprId {
        let hazard = None;
        self.expressions.add(Expr { kind, ty, hazard })
    }

    /// Gives an expression another form, in every place that uses it. The caller vouches that the
    /// new form has the same value, since whatever was proved of the old one is taken to hold.
    pub fn respell(&mut self, expression: ExprId, kind: ExprKind) {
        self.expressions[expression].kind = kind;
    }

    /// Respells each expression for which `spell` gives a new form.
    pub fn respell_each(&mut self, mut spell: impl FnMut(&mut Self, ExprKind) -> Option<ExprKind>) {
        let all: Vec<ExprId> = self.expressions.iter().map(|(id, _)| id).collect();
        for id in all {
            if let Some(kind) = spell(self, self.kind(id).clone()) {
                self.respell(id, kind);
            }
        }
    }

    /// Respells each use of a work-item function, given its dimension.
    pub fn respell_query(
        &mut self,
        query: Query,
        mut spell: impl FnMut(&mut Self, u8) -> ExprKind,
    ) {
        self.respell_each(|pool, kind| match kind {
            ExprKind::Query(asked, dimension) if asked == query => Some(spell(pool, dimension)),
            _ => None,
        });
    }

    /// A number of any type, in each of its lanes.
    pub fn integer(&mut self, value: i128, ty: Type) -> ExprId {
        if ty.lanes() > 1 {
            let lane = self.integer(value, ty.with_lanes(1));
            return self.add(ExprKind::Vector(vec![lane]), ty);
        }
        match ty.integer() {
            Some(scalar) => self.add(ExprKind::Integer(Type::wrap(scalar, value)), ty),
            None => {
                let whole = self.integer(value, Type::INT);
                self.add(ExprKind::Convert(whole), ty)
            }
        }
    }

    pub fn zero(&mut self, ty: Type) -> ExprId {
        match ty.integer() {
            Some(_) => self.integer(0, ty),
            None => self.add(ExprKind::Zero, ty),
        }
    }

    pub fn read(&mut self, variable: VariableId) -> ExprId {
        self.add(ExprKind::Read(variable), self.variables[variable].ty)
    }

    pub fn region(&mut self, object: ObjectId) -> ExprId {
        let space = self.objects[object].space;
        self.add(ExprKind::Region(object), Type::Region(space))
    }

    pub fn part(&mut self, whole: ExprId, step: Step) -> ExprId {
        let (ty, _) = self.types.part(self.ty(whole), &step);
        self.add(ExprKind::Part(whole, step), ty)
    }

    /// One lane of a vector, or the whole of a scalar.
    pub fn lane(&mut self, vector: ExprId, lane: u8) -> ExprId {
        match self.ty(vector).lanes() {
            1 => vector,
            _ => self.part(vector, Step::Lanes(vec![lane])),
        }
    }

    /// An operator on two scalars or vectors. Only scalars may be compared.
    pub fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        let is_test = op.is_comparison() || matches!(op, BinaryOp::And | BinaryOp::Or);
        let ty = if is_test { Type::INT } else { self.ty(left) };
        self.add(ExprKind::Binary(op, left, right), ty)
    }

    /// An operator on a value and a constant of its type.
    pub fn binary_with(&mut self, op: BinaryOp, left: ExprId, right: i128) -> ExprId {
        let right = self.integer(right, self.ty(left));
        self.binary(op, left, right)
    }

    /// A value plus a constant, which may be negative whatever the value's type.
    pub fn plus(&mut self, value: ExprId, constant: i128) -> ExprId {
        match constant {
            0 => value,
            1.. => self.binary_with(BinaryOp::Add, value, constant),
            _ => self.binary_with(BinaryOp::Subtract, value, -constant),
        }
    }

    pub fn not(&mut self, condition: ExprId) -> ExprId {
        self.add(ExprKind::Unary(UnaryOp::Not, condition), Type::INT)
    }

    pub fn select(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> ExprId {
        self.add(
            ExprKind::Select([condition, then, otherwise]),
            self.ty(then),
        )
    }

    /// Converts a number or a vector as a cast or `convert_…` would.
    pub fn convert(&mut self, value: ExprId, ty: Type) -> ExprId {
        let from = self.ty(value);
        match (self.constant(value), ty.integer()) {
            _ if from == ty => value,
            (Some(constant), Some(_)) => self.integer(constant, ty),
            (_, Some(_)) if from.integer().is_none() => {
                self.add(ExprKind::ToInteger(None, value), ty)
            }
            _ => self.add(ExprKind::Convert(value), ty),
        }
    }

    /// An offset in units that divide it, worked out in `ty`.
    pub fn units(&mut self, offset: &Offset, unit: u64, ty: Type) -> ExprId {
        let count = |bytes: i64| i128::from(bytes) / i128::from(unit);
        let sign = |count: i128| {
            if count < 0 {
                BinaryOp::Subtract
            } else {
                BinaryOp::Add
            }
        };

        let mut sum = None;
        for term in &offset.terms {
            let factor = count(term.stride);
            let mut product = self.convert(term.index, ty);
            if factor.abs() != 1 {
                product = self.binary_with(BinaryOp::Multiply, product, factor.abs());
            }
            sum = Some(match sum {
                None if factor >= 0 => product,
                _ => {
                    let before = sum.unwrap_or_else(|| self.zero(ty));
                    self.binary(sign(factor), before, product)
                }
            });
        }

        match (sum, count(offset.constant)) {
            (None, constant) => self.integer(constant, ty),
            (Some(sum), 0) => sum,
            (Some(sum), constant) => self.binary_with(sign(constant), sum, constant.abs()),
        }
    }

    pub fn query(&mut self, query: Query, dimension: u8) -> ExprId {
        self.add(ExprKind::Query(query, dimension), self.types.size_t())
    }

    /// Counts through three dimensions, the first one fastest.
    pub fn linear(&mut self, ids: [ExprId; 3], size: Query) -> ExprId {
        [1, 0].into_iter().fold(ids[2], |outer, dimension| {
            let size = self.query(size, dimension);
            let before = self.binary(BinaryOp::Multiply, outer, size);
            self.binary(BinaryOp::Add, before, ids[usize::from(dimension)])
        })
    }

    /// The global id that a work-item would have in a range with no offset.
    pub fn id_without_offset(&mut self, dimension: u8) -> ExprId {
        let parts = [Query::GroupId, Query::LocalSize, Query::LocalId];
        let [group, size, local] = parts.map(|query| self.query(query, dimension));
        let first = self.binary(BinaryOp::Multiply, group, size);
        self.binary(BinaryOp::Add, first, local)
    }

    pub fn local_linear_id(&mut self) -> ExprId {
        let ids = [0, 1, 2].map(|dimension| self.query(Query::LocalId, dimension));
        self.linear(ids, Query::LocalSize)
    }

    pub fn work_group_items(&mut self) -> ExprId {
        let [x, y, z] = [0, 1, 2].map(|dimension| self.query(Query::LocalSize, dimension));
        let plane = self.binary(BinaryOp::Multiply, x, y);
        self.binary(BinaryOp::Multiply, plane, z)
    }
}
