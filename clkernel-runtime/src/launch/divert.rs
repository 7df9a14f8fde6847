//! The variables that change what a launch does: `CLKERNEL_RELOAD` and `CLKERNEL_CHECK`.
//!
//! A launch that they take over never gets an entry in its queue's table, and they are consulted
//! only where there is none. So they cost other launches nothing.

use super::args::AnyArgs;
use super::plain::launch;
use super::run::run;
use super::submit::Submission;
use super::table::Key;
use crate::driver::Event;
use crate::{ErrorKind, Result, variables};

type Outcome = Result<Option<Event>>;

/// What becomes of a `run`, or `None` if it goes its usual way.
#[cold]
pub(super) fn checked(call: &Submission<'_>, args: &dyn AnyArgs) -> Option<Outcome> {
    reloaded(call, |call, _| run(call, args))
}

/// What becomes of a `launch`, or `None` if it goes its usual way.
///
/// # Safety
/// As for `Launch::launch`.
#[cold]
pub(super) unsafe fn plain(call: &Submission<'_>, args: &dyn AnyArgs) -> Option<Outcome> {
    let is_under_contract = args.has_contract() && call.key.options.is_none();
    let outcome = reloaded(call, |call, is_edited| {
        if is_edited && is_under_contract {
            return run(call, args);
        }
        // SAFETY: the caller vouches for the body, and whoever set the variable for its edits.
        unsafe { launch(call, &args) }
    });
    outcome.or_else(|| run_instead(call, args))
}

fn reloaded(
    call: &Submission<'_>,
    mut submit: impl FnMut(&Submission<'_>, bool) -> Outcome,
) -> Option<Outcome> {
    if call.key.is_reloaded {
        return None;
    }
    let program = call.key.program;
    let reloader = program.reloader().transpose()?;
    Some(reloader.and_then(|reloader| {
        reloader.with_latest(program.spec(), call.key.options(), |edited| {
            let key = Key {
                options: edited.or(call.key.options),
                is_reloaded: true,
                ..*call.key
            };
            submit(&Submission { key: &key, ..*call }, edited.is_some())
        })
    }))
}

fn run_instead(call: &Submission<'_>, args: &dyn AnyArgs) -> Option<Outcome> {
    match variables::checks_all_launches() {
        Ok(true) if !call.key.program.is_ours => {}
        Ok(_) => return None,
        Err(error) => return Some(Err(error)),
    }
    match run(call, args) {
        // The driver's compiler has the last word on a mistake.
        Err(error) if matches!(error.kind(), ErrorKind::Uncheckable | ErrorKind::Build) => {
            tracing::warn!(
                target: "clkernel::check",
                kernel = &*call.key.spec().name,
                "CLKERNEL_CHECK is set, but this launch goes unchecked: {error}"
            );
            None
        }
        outcome => Some(outcome),
    }
}
