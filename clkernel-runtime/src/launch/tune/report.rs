//! The events of the target `clkernel::tune`: one for each decision.

use std::fmt::Display;

use super::turn::Turn;
use crate::program::Contender;

#[derive(Clone, Copy)]
pub(super) enum Decision {
    /// A fixed rule has chosen the form for a large range.
    Opened,
    /// A candidate was clearly faster than the best form so far.
    Adopted,
    Rejected,
    /// A candidate could not be built or launched.
    Failed,
    /// The winner came from the cache, or from another queue.
    Restored,
    /// No candidate is left to try.
    Settled,
}

/// `gain` is the speed of `form` over the first form's.
pub(super) fn decided(turn: &Turn<'_>, decision: Decision, form: Option<&Contender>, gain: f64) {
    match form {
        Some(form) => emit(turn, decision, form, Some(gain)),
        None => emit(turn, decision, &"the first form", Some(gain)),
    }
}

pub(super) fn opened(turn: &Turn<'_>, form: &Contender) {
    emit(turn, Decision::Opened, form, None);
}

pub(super) fn failed(turn: &Turn<'_>, why: &dyn Display) {
    emit(turn, Decision::Failed, why, None);
}

fn emit(turn: &Turn<'_>, decision: Decision, form: &dyn Display, gain: Option<f64>) {
    let (kernel, asked) = (&*turn.request.key.spec().name, &turn.shape.asked);
    let (decision, phrase) = match decision {
        Decision::Opened => ("opened", "starts with"),
        Decision::Adopted => ("adopted", "now runs with"),
        Decision::Rejected => ("rejected", "is no faster with"),
        Decision::Failed => ("failed", "skips a candidate:"),
        Decision::Restored => ("restored", "runs as it was tuned before, with"),
        Decision::Settled => ("settled", "has settled on"),
    };
    tracing::info!(
        target: "clkernel::tune",
        kernel,
        decision,
        form = %form,
        gain,
        global = ?&asked.global[..asked.dimensions],
        "kernel `{kernel}` {phrase} {form}"
    );
}
