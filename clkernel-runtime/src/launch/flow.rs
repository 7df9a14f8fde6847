//! How poison passes through a launch, from the memory that it reads to the memory that it writes.

use super::argument::{Argument, Role};
use crate::fault::{Footprint, Suspects, Taint};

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
        if let Some(itself) = itself {
            self.results.add_suspects(itself);
        }
        // Most kernels update one memory, which a single visit can then read and write.
        let (mut first_updated, mut has_more_to_write) = (None, false);
        for parameter in 0..arguments.len() {
            let Some((bytes, role)) = self.memory(arguments, parameter) else {
                continue;
            };
            if role == Role::Update && first_updated.is_none() {
                first_updated = Some(bytes);
                continue;
            }
            if matches!(role, Role::Input | Role::Update) {
                bytes.gather(&mut self.results);
            }
            has_more_to_write |= matches!(role, Role::Output | Role::Update);
        }
        match first_updated {
            Some(bytes) if !has_more_to_write => bytes.update(&mut self.results),
            Some(bytes) => bytes.gather(&mut self.results),
            None => {}
        }
        if has_more_to_write {
            self.write_all(arguments);
        }
        self.results.clear();
    }

    fn write_all(&self, arguments: &[Argument<'_>]) {
        let results = &self.results;
        for parameter in 0..arguments.len() {
            match self.memory(arguments, parameter) {
                Some((bytes, Role::Update)) if !results.is_empty() => {
                    bytes.edit(|taint| taint.absorb(results));
                }
                // The kernel may leave some elements as they are, so only a fault that the program
                // has seen is taken to be dealt with.
                Some((bytes, Role::Output)) => bytes.edit(|taint| {
                    taint.forget_returned();
                    taint.absorb(results);
                }),
                _ => {}
            }
        }
    }

    #[inline(always)]
    fn memory<'a>(
        &self,
        arguments: &[Argument<'a>],
        parameter: usize,
    ) -> Option<(Footprint<'a>, Role)> {
        let (bytes, role) = arguments[parameter].footprint()?;
        let is_output = role == Role::Update && self.outputs.contains(&(parameter as u32));
        Some((bytes, if is_output { Role::Output } else { role }))
    }
}
