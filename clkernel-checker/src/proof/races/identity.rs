//! What it tells of two work-items that they agree on some atoms.

use super::pair::Prover;
use crate::proof::atom::Meaning;
use crate::proof::condition::Condition;
use crate::proof::launch::Dimension;
use crate::proof::polynomial::{Atom, Polynomial};

impl Prover<'_> {
    /// The condition under which they are one work-item. A launch is expected to have no extent
    /// along the ids that the kernel never asks for.
    pub fn same_work_item(&mut self, agreed: &[Atom]) -> Condition {
        let sub_group = &self.launch.sub_group;
        let by_sub_group = has(agreed, &sub_group.id) && has(agreed, &sub_group.lane);
        self.in_each_dimension(|prover, dimension| {
            if has(agreed, &dimension.global_id) {
                return Condition::TRUE;
            }
            let group = prover.same_group_along(dimension, agreed);
            if by_sub_group || has(agreed, &dimension.local_id) {
                group
            } else if dimension.asks_local && dimension.local_size.as_constant() != Some(1) {
                Condition::FALSE
            } else if dimension.asks_group || prover.has_groups {
                let alone = prover.at_most(&dimension.local_size, &1.into());
                prover.both(group, alone)
            } else {
                prover.at_most(&dimension.global_size, &1.into())
            }
        })
    }

    pub fn same_group(&mut self, agreed: &[Atom]) -> Condition {
        self.in_each_dimension(|prover, dimension| prover.same_group_along(dimension, agreed))
    }

    fn same_group_along(&mut self, dimension: &Dimension, agreed: &[Atom]) -> Condition {
        if has(agreed, &dimension.group_id) || has(agreed, &dimension.global_id) {
            Condition::TRUE
        } else if dimension.asks_group {
            Condition::FALSE
        } else {
            self.at_most(&dimension.global_size, &dimension.local_size)
        }
    }

    fn in_each_dimension(
        &mut self,
        mut condition: impl FnMut(&mut Self, &Dimension) -> Condition,
    ) -> Condition {
        let each = (self.launch.dimensions.each_ref()).map(|dimension| condition(self, dimension));
        self.solver.conditions.all(each)
    }

    fn at_most(&mut self, size: &Polynomial, limit: &Polynomial) -> Condition {
        match size.minus(limit) {
            Some(excess) if excess.as_constant() == Some(0) => Condition::TRUE,
            Some(excess) => self.solver.conditions.at_most_zero(excess, true),
            None => Condition::FALSE,
        }
    }

    pub fn is_id(&self, atom: Atom) -> bool {
        let dimensions = self.launch.dimensions.iter();
        let ids = dimensions.flat_map(|it| [&it.global_id, &it.local_id, &it.group_id]);
        let mut ids = ids.chain([&self.launch.sub_group.id, &self.launch.sub_group.lane]);
        ids.any(|id| id.as_atom() == Some(atom))
    }

    /// A polynomial of older atoms that equals this one, and the condition for that.
    pub fn definition(&mut self, atom: Atom) -> Option<(Polynomial, Condition)> {
        if atom.is_known() {
            return None;
        }
        let (value, provided) = match &self.solver.atoms.about(atom).meaning {
            Meaning::Equals(value) | Meaning::Remainder(value) => {
                (value.polynomial.clone(), value.provided)
            }
            Meaning::GlobalId(parts) if self.has_groups => (parts.clone(), Condition::TRUE),
            _ => return None,
        };
        let provided = self.usual(provided);
        (provided != Condition::FALSE).then_some((value, provided))
    }

    /// The atoms that this one is a function of, and the condition for that.
    pub fn operands(&mut self, atom: Atom) -> Option<(Vec<Atom>, Condition)> {
        let Some(operands) = self.solver.atoms.about(atom).operands.clone() else {
            let (value, provided) = self.definition(atom)?;
            return Some((value.atoms().collect(), provided));
        };
        let provided = (self.solver.conditions).all(operands.iter().map(|it| it.provided));
        let provided = self.usual(provided);
        let atoms = operands.iter().flat_map(|it| it.polynomial.atoms());
        (provided != Condition::FALSE).then(|| (atoms.collect(), provided))
    }
}

fn has(agreed: &[Atom], id: &Polynomial) -> bool {
    id.as_atom().is_some_and(|id| agreed.contains(&id))
}
