//! The variables that change what a launch does: `CLKERNEL_RELOAD` and `CLKERNEL_CHECK`.
//!
//! They are consulted only if the queue has no entry for a request, and a request that they divert
//! never gets one. So they cost other launches nothing.

use super::request::Request;
use crate::driver::Event;
use crate::{ErrorKind, Result, variables};

type Submit<'a> = &'a dyn Fn(&Request<'_>) -> Result<Option<Event>>;

/// Submits another request in place of this one, or gives `None` if no variable asks for that.
#[cold]
pub(super) fn divert(request: &Request<'_>, submit: Submit<'_>) -> Option<Result<Option<Event>>> {
    reloaded(request, submit).or_else(|| checked_instead(request, submit))
}

fn reloaded(request: &Request<'_>, submit: Submit<'_>) -> Option<Result<Option<Event>>> {
    let key = &request.key;
    if key.is_reloaded {
        return None;
    }
    let reloader = key.program.reloader().transpose()?;
    Some(reloader.and_then(|reloader| {
        reloader.with_latest(key.program.spec(), key.options(), |edited| {
            let mut latest = *request;
            latest.key.is_reloaded = true;
            if edited.is_some() {
                latest.key.options = edited;
                // A contract vouches only for the text that it was written for.
                latest.key.is_checked |= latest.contract.take().is_some();
            }
            submit(&latest)
        })
    }))
}

fn checked_instead(request: &Request<'_>, submit: Submit<'_>) -> Option<Result<Option<Event>>> {
    let key = &request.key;
    if key.is_checked {
        return None;
    }
    match variables::checks_all_launches() {
        Ok(true) if !key.program.is_ours => {}
        Ok(_) => return None,
        Err(error) => return Some(Err(error)),
    }
    let mut checked = *request;
    checked.key.is_checked = true;
    match submit(&checked) {
        // The driver's compiler has the last word on a mistake.
        Err(error) if matches!(error.kind(), ErrorKind::Uncheckable | ErrorKind::Build) => {
            tracing::warn!(
                target: "clkernel::check",
                kernel = &*key.spec().name,
                "CLKERNEL_CHECK is set, but this launch goes unchecked: {error}"
            );
            None
        }
        result => Some(result),
    }
}
