//! Repeats each statement for the lanes that it differs between, and for no others.

use std::collections::HashMap;
use std::mem;

use clkernel_syntax::typed::Extent;

use super::ids::Ids;
use super::variance::{Dimensions, Variance};
use crate::ir::{
    Block, Label, Pool, Site, Statement, StatementKind, Substitution, Type, VariableId,
};

/// A lane's number along each dimension.
type Lane = [u8; 3];

/// Gives `None` if lanes may disagree on a branch that holds a barrier.
pub fn run(
    item: &[Statement],
    ids: &Ids,
    variance: &Variance,
    extent: Extent,
    pool: &mut Pool,
) -> Option<Block> {
    let mut interleaver = Interleaver {
        ids,
        variance,
        lane: [0; 3],
        copies: HashMap::new(),
        labels: HashMap::new(),
    };
    let mut out = Block::new();
    for (dimension, variable) in ids.variables.into_iter().enumerate() {
        for number in 0..ids.factors[dimension] {
            interleaver.lane[dimension] = number;
            let lane = pool.integer(number.into(), Type::INT);
            let id = ids.of_lane(dimension, lane, pool);
            out.push(StatementKind::assign(interleaver.variable(variable, pool), id).at(extent));
        }
    }
    out.extend(interleaver.block(item, [0; 3], 0, pool)?);
    Some(out)
}

struct Interleaver<'a> {
    ids: &'a Ids,
    variance: &'a Variance,
    /// The lane whose copy is being made.
    lane: Lane,
    copies: HashMap<(VariableId, Lane), VariableId>,
    /// The labels of the constructs that are being copied.
    labels: HashMap<Label, Label>,
}

impl Interleaver<'_> {
    /// The block for all lanes that agree with `lane` along the `fixed` dimensions.
    fn block(
        &mut self,
        block: &[Statement],
        lane: Lane,
        fixed: Dimensions,
        pool: &mut Pool,
    ) -> Option<Block> {
        let mut out = Block::new();
        for statement in block {
            if statement.group().is_some() && fixed != 0 {
                return None;
            }
            let repeated = self.variance.statement(statement, pool) & !fixed;
            for lane in self.lanes(lane, repeated) {
                out.push(self.statement(statement, lane, fixed | repeated, pool)?);
            }
        }
        Some(out)
    }

    /// The first dimension counts fastest, so that neighbours in memory are neighbours in the text.
    fn lanes(&self, lane: Lane, dimensions: Dimensions) -> Vec<Lane> {
        let mut lanes = vec![lane];
        for dimension in (0..3)
            .rev()
            .filter(|dimension| dimensions >> dimension & 1 == 1)
        {
            let along = |mut lane: Lane| {
                (0..self.ids.factors[dimension]).map(move |number| {
                    lane[dimension] = number;
                    lane
                })
            };
            lanes = lanes.into_iter().flat_map(along).collect();
        }
        lanes
    }

    fn statement(
        &mut self,
        original: &Statement,
        lane: Lane,
        fixed: Dimensions,
        pool: &mut Pool,
    ) -> Option<Statement> {
        let mut head = [original.clone()];
        for block in head[0].blocks_mut() {
            mem::take(block);
        }
        self.lane = lane;
        let mut copy = pool.copy_block(&head, self).remove(0);
        self.labels
            .extend(original.labels().into_iter().zip(copy.labels()));
        if let StatementKind::Exit(label) = &mut copy.kind {
            *label = self.labels.get(label).copied().unwrap_or(*label);
        }

        for (empty, inner) in copy.blocks_mut().into_iter().zip(original.blocks()) {
            *empty = self.block(inner, lane, fixed, pool)?;
        }
        Some(copy)
    }
}

impl Substitution for Interleaver<'_> {
    fn variable(&mut self, variable: VariableId, pool: &mut Pool) -> VariableId {
        let dimensions = self.variance.variable(variable);
        if dimensions == 0 {
            return variable;
        }
        let lane = [0, 1, 2].map(|dimension| self.lane[dimension] * (dimensions >> dimension & 1));
        *self
            .copies
            .entry((variable, lane))
            .or_insert_with(|| pool.copy_variable(variable))
    }

    fn site(&mut self, copy: &mut Site, pool: &mut Pool) {
        let own = self
            .ids
            .variables
            .map(|variable| self.variable(variable, pool));
        copy.work_item = Some(self.ids.global_ids(own, pool));
    }
}
