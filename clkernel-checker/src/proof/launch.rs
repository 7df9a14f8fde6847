//! What a launch tells: its arguments, its range, and the ids that follow from that.

use clkernel_syntax::Scalar;
use clkernel_syntax::builtins::Query;

use super::atom::{Atoms, Known, Meaning, Range};
use super::condition::Condition;
use super::polynomial::Polynomial;
use super::value::{Integer, Value};
use super::walk::Walker;
use crate::Input;
use crate::ir::{Axis, Home, Module, ObjectId, Type};

/// No device has larger work-groups, or larger buffers.
const WORK_GROUP: i128 = 1 << 24;
pub const BYTES: Range = (0, 1 << 56);

pub struct Launch {
    pub dimensions: [Dimension; 3],
    pub sub_group: SubGroup,
}

/// The host does not know how a driver divides a group, but no part is larger than the whole.
pub struct SubGroup {
    pub id: Polynomial,
    pub lane: Polynomial,
}

pub struct Dimension {
    pub offset: Polynomial,
    pub global_size: Polynomial,
    pub global_id: Polynomial,
    pub local_size: Polynomial,
    pub local_id: Polynomial,
    groups: Polynomial,
    pub group_id: Polynomial,
    /// Whether the kernel tells apart the work-items of a group along it, and the groups.
    pub asks_local: bool,
    pub asks_group: bool,
}

impl Launch {
    /// The ids must be the oldest unknown atoms, since anything may be made from them.
    pub fn new(module: &Module, atoms: &mut Atoms) -> Self {
        let size_t = module
            .pool
            .types
            .size_t()
            .integer()
            .unwrap_or(Scalar::Ulong);
        let required = module.kernel.attributes.required_size;
        let dimensions = [0, 1, 2].map(|index: u8| {
            let required = required.map(|sizes| i128::from(sizes[usize::from(index)]));
            Dimension::new(index, Type::limits(size_t).1, required, atoms)
        });
        Self {
            sub_group: SubGroup::new(&dimensions, atoms),
            dimensions,
        }
    }
}

impl SubGroup {
    fn new(dimensions: &[Dimension; 3], atoms: &mut Atoms) -> Self {
        let mut sizes = dimensions.iter().map(|dimension| &dimension.local_size);
        let items = sizes.try_fold(Polynomial::from(1), |items, size| items.times(size));
        let [id, lane] = [(); 2].map(|()| {
            let id = Polynomial::from(atoms.unknown((0, WORK_GROUP - 1), Meaning::Bounded));
            let excess = items.as_ref().and_then(|items| id.shifted(1).minus(items));
            atoms.bound(excess, Condition::TRUE);
            id
        });
        Self { id, lane }
    }
}

impl Dimension {
    fn new(index: u8, greatest: i128, required: Option<i128>, atoms: &mut Atoms) -> Self {
        let mut input = |input, range| atoms.known(Known::Input(input), range);
        let sizes = required.map_or((1, WORK_GROUP), |size| (size, size));
        let offset = input(Input::GlobalOffset(index), (0, greatest));
        let global_size = input(Input::GlobalSize(index), (1, greatest));
        let local_size = input(Input::LocalSize(index), sizes);
        let groups = atoms.floor(&global_size, &local_size);

        let mut id_below = |size: &Polynomial, greatest: i128| {
            let id = Polynomial::from(atoms.unknown((0, greatest), Meaning::Bounded));
            atoms.bound(id.minus(&size.shifted(-1)), Condition::TRUE);
            id
        };
        let group_id = id_below(&groups, greatest - 1);
        let local_id = id_below(&local_size, sizes.1 - 1);

        let parts = group_id
            .times(&local_size)
            .and_then(|p| p.plus(&local_id)?.plus(&offset));
        let meaning = parts.map_or(Meaning::Bounded, Meaning::GlobalId);
        let global_id = Polynomial::from(atoms.unknown((0, greatest - 1), meaning));
        let position = global_id.minus(&offset);
        atoms.bound(position.as_ref().map(Polynomial::negated), Condition::TRUE);
        atoms.bound(
            position.and_then(|p| p.minus(&global_size.shifted(-1))),
            Condition::TRUE,
        );

        Self {
            offset,
            global_size,
            global_id,
            local_size,
            local_id,
            groups,
            group_id,
            asks_local: index == 0,
            asks_group: index == 0,
        }
    }
}

impl Walker<'_> {
    pub fn query(&mut self, query: Query, dimension: u8, ty: Type) -> Value {
        let dimension = &mut self.launch.dimensions[usize::from(dimension)];
        dimension.asks_local |= matches!(query, Query::GlobalId | Query::LocalId);
        dimension.asks_group |= matches!(query, Query::GlobalId | Query::GroupId);
        let polynomial = match query {
            Query::GlobalId => &dimension.global_id,
            Query::GlobalSize => &dimension.global_size,
            Query::GlobalOffset => &dimension.offset,
            Query::LocalId => &dimension.local_id,
            Query::LocalSize | Query::EnqueuedLocalSize => &dimension.local_size,
            Query::GroupId => &dimension.group_id,
            Query::NumGroups => &dimension.groups,
            Query::SubGroupId => &self.launch.sub_group.id,
            Query::SubGroupLocalId => &self.launch.sub_group.lane,
            _ => return self.data(ty),
        };
        Integer::exactly(polynomial.clone()).into()
    }

    pub fn asked_size(&mut self, dimension: u8) -> Value {
        let input = Known::Input(Input::AskedSize(dimension));
        Integer::exactly(self.solver.atoms.known(input, (1, u64::MAX.into()))).into()
    }

    /// A parameter of the kernel that is no pointer.
    pub fn argument(&mut self, parameter: u32, ty: Type) -> Value {
        if let Type::Image(..) = ty {
            return Value::Image(parameter);
        }
        let atoms = &mut self.solver.atoms;
        Value::build(&self.pool.types, ty, &mut |scalar, offset| {
            let input = Input::Integer {
                parameter,
                offset,
                size: scalar.size() as u8,
                signed: !scalar.is_unsigned(),
            };
            Integer::exactly(atoms.known(Known::Input(input), Type::limits(scalar)))
        })
    }

    pub fn bytes(&mut self, object: ObjectId) -> Polynomial {
        match self.pool.objects[object].home {
            Home::Argument(index) => self
                .solver
                .atoms
                .known(Known::Input(Input::Bytes(index)), BYTES),
            _ => i128::from(self.pool.fixed_bytes(object).unwrap_or(0)).into(),
        }
    }

    pub fn image_size(&mut self, image: &Value, axis: Axis) -> Option<Integer> {
        let &Value::Image(parameter) = image else {
            return None;
        };
        let input = match axis {
            Axis::Width => Input::ImageWidth(parameter),
            Axis::Height => Input::ImageHeight(parameter),
            Axis::Depth => Input::ImageDepth(parameter),
            Axis::Layers => Input::ImageLayers(parameter),
        };
        let size = self
            .solver
            .atoms
            .known(Known::Input(input), (1, i32::MAX.into()));
        Some(Integer::exactly(size))
    }
}
