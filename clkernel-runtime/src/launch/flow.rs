//! How poison passes through a launch, from the memory that it reads to the memory that it writes.

use super::argument::{Argument, Role};
use crate::fault::{Suspects, Taint};

#[derive(Default)]
pub(super) struct Flow {
    /// The parameters that the checker has found to be only written.
    outputs: Box<[u32]>,
    /// Empty between launches. It is kept so that they allocate nothing.
    results: Taint,
}

impl Flow {
    pub(super) fn new(outputs: &[u32]) -> Self {
        Self {
            outputs: outputs.into(),
            results: Taint::default(),
        }
    }

    /// Comes after the launch has been enqueued. `itself` is the launch, if it can fault.
    #[inline(never)]
    pub(super) fn spread(&mut self, arguments: &[Argument<'_>], itself: Option<Suspects>) {
        let (outputs, results) = (&self.outputs, &mut self.results);
        let memories = (0..).zip(arguments).filter_map(|(parameter, argument)| {
            Some(match argument.footprint()? {
                (bytes, Role::Update) if outputs.contains(&parameter) => (bytes, Role::Output),
                memory => memory,
            })
        });

        for (bytes, role) in memories.clone() {
            if matches!(role, Role::Input | Role::Update) {
                bytes.gather(results);
            }
        }
        if let Some(itself) = itself {
            results.add_suspects(itself);
        }
        for (bytes, role) in memories {
            match role {
                Role::Update if !results.is_empty() => bytes.edit(|taint| taint.absorb(results)),
                // The kernel may leave some elements as they are, so only a fault that the program
                // has seen is taken to be dealt with.
                Role::Output => bytes.edit(|taint| {
                    taint.forget_returned();
                    taint.absorb(results);
                }),
                _ => {}
            }
        }
        results.clear();
    }
}
