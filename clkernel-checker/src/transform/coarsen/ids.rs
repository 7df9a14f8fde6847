//! The ids of a thread's lanes, and the work-item functions in their terms.

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::{BinaryOp, Extent};

use crate::ir::{
    Block, ExprId, ExprKind, Label, Pool, StatementKind, Substitution, Type, VariableId,
};
use crate::plan::Input;
use crate::transformation::{Grouping, Mapping, Transformation, WARP};

pub struct Ids {
    /// A work-item's global ids, or its local ids if its group is shrunk. Each lane gets copies.
    pub variables: [VariableId; 3],
    pub factors: [u8; 3],
    /// Those ids for the thread's first lane.
    first: [VariableId; 3],
    /// The distance between neighbouring lanes.
    spacings: [i128; 3],
    mapping: Mapping,
    global_sizes: [Option<i128>; 3],
    /// The user's work-group, if it is shrunk.
    group: Option<[i128; 3]>,
}

/// Whether a work-item function has an answer for each lane.
pub fn can_answer(query: Query) -> bool {
    use Query::*;
    matches!(
        query,
        GlobalId
            | GlobalSize
            | GlobalOffset
            | LocalId
            | LocalSize
            | EnqueuedLocalSize
            | GroupId
            | NumGroups
            | WorkDim
    )
}

impl Ids {
    /// Gives `None` if a shrunk group is not a constant that the factors divide.
    pub fn new(
        mapping: &Mapping,
        transformation: &Transformation,
        pool: &mut Pool,
    ) -> Option<Self> {
        let factors = mapping.factors.map(i128::from);
        let mut spacings = [1; 3];
        let mut group = None;
        if mapping.grouping == Grouping::Shrunk {
            let [x, y, z] = [0, 1, 2].map(|d| {
                let size = transformation.constant(Input::LocalSize(d));
                size.filter(|size| size % factors[usize::from(d)] == 0)
            });
            group = Some([x?, y?, z?]).filter(|_| mapping.order == [0, 1, 2]);
            spacings[0] = if mapping.spread {
                group?[0] / factors[0]
            } else {
                group.map(|_| 1)?
            };
        } else if mapping.spread {
            spacings[usize::from(mapping.order[0])] = WARP.into();
        }
        Some(Self {
            variables: ["x", "y", "z"].map(|name| pool.variable(name, Type::INT)),
            first: ["first_x", "first_y", "first_z"].map(|name| pool.variable(name, Type::INT)),
            factors: mapping.factors,
            spacings,
            mapping: *mapping,
            global_sizes: [0, 1, 2].map(|d| transformation.constant(Input::GlobalSize(d))),
            group,
        })
    }

    /// The statements that a thread starts with.
    pub fn of_first_lane(&self, extent: Extent, pool: &mut Pool) -> Block {
        let mut block = Block::new();
        for (own, users) in (0..).zip(self.mapping.order.map(usize::from)) {
            let query = if self.group.is_some() {
                Query::LocalId
            } else {
                Query::GlobalId
            };
            let thread = pool.query(query, own);
            let thread = pool.convert(thread, Type::INT);
            let factor = i128::from(self.factors[users]);
            let first = match self.spacings[users] {
                _ if factor == 1 => thread,
                1 => pool.binary_with(BinaryOp::Multiply, thread, factor),
                _ if self.group.is_some() => thread,
                spacing => {
                    let warp = pool.binary_with(BinaryOp::Divide, thread, spacing);
                    let start = pool.binary_with(BinaryOp::Multiply, warp, spacing * factor);
                    let within = pool.binary_with(BinaryOp::Remainder, thread, spacing);
                    pool.binary(BinaryOp::Add, start, within)
                }
            };
            block.push(StatementKind::assign(self.first[users], first).at(extent));
        }
        block
    }

    /// The id along a dimension of the lane that has this number there.
    pub fn of_lane(&self, dimension: usize, lane: ExprId, pool: &mut Pool) -> ExprId {
        let first = pool.read(self.first[dimension]);
        let distance = pool.binary_with(BinaryOp::Multiply, lane, self.spacings[dimension]);
        pool.binary(BinaryOp::Add, first, distance)
    }

    /// The global ids of the lane that has these copies of `variables`.
    pub fn global_ids(&self, own: [VariableId; 3], pool: &mut Pool) -> [ExprId; 3] {
        [0, 1, 2].map(|dimension| self.global_id(dimension, own[usize::from(dimension)], pool))
    }

    fn global_id(&self, dimension: u8, variable: VariableId, pool: &mut Pool) -> ExprId {
        let mut id = pool.read(variable);
        if let Some(group) = self.group {
            let number = pool.query(Query::GroupId, dimension);
            let number = pool.convert(number, Type::INT);
            let start = pool.binary_with(BinaryOp::Multiply, number, group[usize::from(dimension)]);
            id = pool.binary(BinaryOp::Add, start, id);
        }
        pool.convert(id, pool.types.size_t())
    }

    fn global_size(&self, dimension: u8, pool: &mut Pool) -> ExprId {
        let ty = pool.types.size_t();
        match self.global_sizes[usize::from(dimension)] {
            Some(size) => pool.integer(size, ty),
            None => pool.add(ExprKind::Saved(Query::GlobalSize, dimension), ty),
        }
    }

    /// The tests by which a lane beyond the user's range leaves.
    pub fn range_tests(&self, exit: Label, extent: Extent, pool: &mut Pool) -> Block {
        let dimensions = (0..3).filter(|_| self.group.is_none());
        let tests = dimensions.map(|dimension| {
            let id = pool.read(self.variables[usize::from(dimension)]);
            let size = self.global_size(dimension, pool);
            let size = pool.convert(size, Type::INT);
            StatementKind::exit_if(pool.binary(BinaryOp::GreaterEqual, id, size), exit, extent)
                .at(extent)
        });
        tests.collect()
    }

    /// A copy of the user's statements that asks `variables` for its ids.
    pub fn answer_queries(&self, block: &Block, pool: &mut Pool) -> Block {
        pool.copy_block(block, &mut Answers(self))
    }
}

struct Answers<'a>(&'a Ids);

impl Substitution for Answers<'_> {
    fn expression(&mut self, original: ExprId, pool: &mut Pool) -> Option<ExprId> {
        let ExprKind::Query(query, dimension) = *pool.kind(original) else {
            return None;
        };
        let (ids, ty) = (self.0, pool.ty(original));
        let variable = ids.variables[usize::from(dimension)];
        Some(match query {
            Query::GlobalId => ids.global_id(dimension, variable, pool),
            Query::GlobalSize => ids.global_size(dimension, pool),
            Query::GlobalOffset => pool.zero(ty),
            Query::LocalId => {
                let id = pool.read(variable);
                pool.convert(id, ty)
            }
            _ => return None,
        })
    }
}
