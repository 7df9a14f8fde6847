//! The conditions under which objects are free of races. They have a formula of their own, since
//! most launches never ask.

use nanoserde::{DeBin, SerBin};

use super::{Formula, Input, Operation, Plan};

#[derive(Clone, Debug, Default, PartialEq, SerBin, DeBin)]
pub struct RaceConditions {
    pub inputs: Vec<Input>,
    pub formula: Formula,
    /// Each object that work-items share, with the slot that is true if they cannot race on it.
    pub objects: Vec<(u32, u32)>,
}

/// The objects that are not proved free of races in a launch.
///
/// All objects from the 64th on share one bit, so there it may contain more than it must.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct RacyObjects(u64);

impl RacyObjects {
    /// Every object.
    pub const ALL: Self = Self(u64::MAX);

    /// Whether the whole launch is free of races.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether it has the object with this index in the kernel's module.
    pub fn contains(self, object: usize) -> bool {
        self.0 & bit(object) != 0
    }
}

impl FromIterator<usize> for RacyObjects {
    fn from_iter<I: IntoIterator<Item = usize>>(objects: I) -> Self {
        Self(objects.into_iter().fold(0, |all, object| all | bit(object)))
    }
}

fn bit(object: usize) -> u64 {
    1 << object.min(63)
}

impl Plan {
    /// The index that [`RacyObjects`] has for the object of this name. It is for tests.
    #[doc(hidden)]
    pub fn object_index(&self, name: &str) -> Option<usize> {
        self.objects.iter().position(|object| object.name == name)
    }

    /// What [`Plan::racy_objects`] asks of a launch.
    pub fn race_inputs(&self) -> &[Input] {
        &self.races.inputs
    }

    /// The length of the slice that [`Plan::racy_objects`] works in.
    pub fn race_scratch_len(&self) -> usize {
        self.races.inputs.len() + self.races.formula.len()
    }

    /// Judges a launch of at least one work-item. Nothing is proved of one whose buffers may be
    /// `overlapping`. `scratch` starts with the value of each of the inputs, and those stay as they are.
    pub fn racy_objects(&self, scratch: &mut [i128], overlapping: bool) -> RacyObjects {
        let races = &self.races;
        races.formula.evaluate(scratch, races.inputs.len());
        let objects = races.objects.iter();
        let racy = objects.filter(|(_, free)| overlapping || scratch[*free as usize] != 1);
        racy.map(|(object, _)| *object as usize).collect()
    }

    /// The objects that get a shadow in a launch whose conditions hold wherever they can.
    pub fn usually_racy(&self) -> RacyObjects {
        let races = &self.races;
        let never_holds = |slot: u32| {
            let step = (slot as usize).checked_sub(races.inputs.len());
            step.is_some_and(|step| races.formula.steps[step] == Operation::Constant(0))
        };
        let racy = races.objects.iter().filter(|(_, free)| never_holds(*free));
        self.worth_shadowing(racy.map(|(object, _)| *object as usize).collect(), false)
    }

    /// Those of the objects on which the sanitizer could find a race.
    pub fn worth_shadowing(&self, racy: RacyObjects, overlapping: bool) -> RacyObjects {
        RacyObjects(racy.0 & self.suspects[usize::from(overlapping)].0)
    }
}
