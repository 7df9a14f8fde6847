//! What the tuner has found for a kernel, kept for other queues and for later processes.
//!
//! It names transformations, and holds no plan or text. So unlike those it stays good when the
//! executable is rebuilt: whatever it names is proved again.

use std::fmt::{self, Display, Formatter};
use std::sync::{Arc, Mutex};

use nanoserde::{DeBin, SerBin};

use super::source::Source;
use crate::Device;
use crate::cache::{Entry, Slot};
use crate::frontend::{Input, LaunchFacts, Transformation};
use crate::lock::lock;

/// For one kernel. The oldest goes first.
const MOST_TUNINGS: usize = 32;

/// How far the search for one workload has come.
#[derive(Clone, SerBin, DeBin)]
pub struct Tuning {
    pub size_class: usize,
    /// What its launches ask of every form.
    pub needs: LaunchFacts,
    /// The numbers that the workload's launches have in common.
    pub constants: Vec<(Input, i128)>,
    /// `None` while the first form is the best.
    pub winner: Option<Contender>,
    /// Its speed over the first form's.
    pub gain: f64,
    /// How many candidates have had their turn.
    pub tried: usize,
    pub is_settled: bool,
}

/// A transformation in one work-group.
#[derive(Clone, SerBin, DeBin)]
pub struct Contender {
    pub transformation: Transformation,
    /// `None` if the launch keeps its group.
    pub group: Option<[u32; 3]>,
    /// Whether its form is one for a padded range.
    pub is_padded: bool,
}

pub(crate) struct Tunings {
    source: Arc<Source>,
    /// `None` until the cache has been read.
    known: Mutex<Option<Vec<Tuning>>>,
}

impl Tuning {
    pub(crate) fn new(
        size_class: usize,
        needs: LaunchFacts,
        constants: Vec<(Input, i128)>,
    ) -> Self {
        Self {
            size_class,
            needs,
            constants,
            winner: None,
            gain: 1.0,
            tried: 0,
            is_settled: false,
        }
    }

    fn has_workload_of(&self, other: &Self) -> bool {
        (self.size_class, self.needs) == (other.size_class, other.needs)
            && self.constants == other.constants
    }
}

impl Display for Contender {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.transformation.fmt(out)?;
        (self.group).map_or(Ok(()), |[x, y, z]| {
            write!(out, ", groups of {x} x {y} x {z}")
        })
    }
}

impl Tunings {
    pub(super) fn new(source: Arc<Source>) -> Self {
        Self {
            source,
            known: Mutex::default(),
        }
    }

    /// The oldest comes first.
    pub(crate) fn all(&self, device: &Device) -> Vec<Tuning> {
        let load = || DeBin::deserialize_bin(&self.slot(device)?.load()?.binary).ok();
        (lock(&self.known).get_or_insert_with(|| load().unwrap_or_default())).clone()
    }

    /// Takes the place of what was known of the same workload.
    pub(crate) fn keep(&self, device: &Device, tuning: &Tuning) {
        let mut known = lock(&self.known);
        let known = known.get_or_insert_default();
        known.retain(|other| !other.has_workload_of(tuning));
        known.push(tuning.clone());
        known.drain(..known.len().saturating_sub(MOST_TUNINGS));
        if let Some(slot) = self.slot(device) {
            slot.store(&Entry {
                program: self.name(),
                device: device.name().into(),
                binary: known.serialize_bin(),
                ..Entry::default()
            });
        }
    }

    fn name(&self) -> String {
        format!(
            "tuning of {}",
            self.source.spec.kernels[self.source.index].name
        )
    }

    /// The default transformation is in the key for its fields, on which the entry's bytes depend.
    fn slot(&self, device: &Device) -> Option<Slot> {
        let target = self.source.target(device).ok()?;
        let (variant, fields) = (
            target.variant(LaunchFacts::default()),
            Transformation::default(),
        );
        let (name, version) = (self.name(), env!("CARGO_PKG_VERSION"));
        target.slot(&format!("{name} {version} {fields:?} {variant:?}"))
    }
}
