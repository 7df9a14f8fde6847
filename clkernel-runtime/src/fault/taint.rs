//! The faults and the suspects that some bytes depend on.

use std::sync::Arc;

use super::batch::Suspects;
use super::incident::Incident;
use crate::Result;

/// Of more faults than this, the first ones and the last are kept.
const MAX_FAULTS: usize = 16;

#[derive(Clone, Default)]
pub(crate) struct Taint {
    /// Causes first.
    faults: Vec<Arc<Incident>>,
    /// Launches that had not been judged when they were last looked at, by their batches' numbers.
    suspects: Vec<Suspects>,
}

impl Taint {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.faults.is_empty() && self.suspects.is_empty()
    }

    /// Keeps its capacity, so that warm launches allocate nothing.
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.faults.clear();
        self.suspects.clear();
    }

    #[inline]
    pub(crate) fn add_suspects(&mut self, suspects: Suspects) {
        match self.place_of(&suspects) {
            Ok(index) => self.suspects[index].include(&suspects),
            Err(index) => self.suspects.insert(index, suspects),
        }
    }

    pub(super) fn add_fault(&mut self, incident: &Arc<Incident>) {
        add_fault(&mut self.faults, incident);
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        other.faults.iter().for_each(|fault| self.add_fault(fault));
        for suspects in &other.suspects {
            match self.place_of(suspects) {
                Ok(index) => self.suspects[index].include(suspects),
                Err(index) => self.suspects.insert(index, suspects.clone()),
            }
        }
    }

    #[inline]
    fn place_of(&self, suspects: &Suspects) -> Result<usize, usize> {
        (self.suspects).binary_search_by_key(&suspects.number, |known| known.number)
    }

    /// Replaces the suspects that have been judged with their faults.
    pub(super) fn resolve(&mut self) {
        self.suspects.retain(|suspects| {
            let Some(found) = suspects.faults() else {
                return true;
            };
            found.for_each(|fault| add_fault(&mut self.faults, fault));
            false
        });
    }

    pub(crate) fn forget_returned(&mut self) {
        self.faults.retain(|fault| !fault.is_returned());
    }

    /// Gives the first fault, which then stands for all of them. The bytes have been waited for, so
    /// the readings that this needs have normally ended too.
    pub(super) fn verdict(mut self) -> Result<()> {
        self.suspects.iter().try_for_each(Suspects::settle)?;
        self.resolve();
        self.faults.iter().for_each(|fault| fault.mark_returned());
        (self.faults.first()).map_or(Ok(()), |first| Err(first.error.clone()))
    }
}

fn add_fault(faults: &mut Vec<Arc<Incident>>, incident: &Arc<Incident>) {
    if let Err(index) = faults.binary_search_by_key(&incident.order, |known| known.order) {
        faults.insert(index, incident.clone());
    }
    if faults.len() > MAX_FAULTS {
        faults.remove(MAX_FAULTS - 1);
    }
}

impl PartialEq for Taint {
    fn eq(&self, other: &Self) -> bool {
        let order = |fault: &Arc<Incident>| fault.order;
        self.suspects == other.suspects
            && (self.faults.iter().map(order)).eq(other.faults.iter().map(order))
    }
}
