//! Remembers the result of a build, so that it happens once.

use std::sync::Arc;

use once_cell::sync::OnceCell;

use crate::{Error, ErrorKind, Result};

/// Holds what `lasting` has made, or the error that it will always give.
pub(super) type BuildCell<T> = OnceCell<Result<Arc<T>>>;

/// Makes something once. An error in the source is remembered. Any other error, such as a lack of
/// memory, may be temporary, so the next call tries again.
pub(super) fn lasting<T>(cell: &BuildCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&Arc<T>> {
    let outcome = cell.get_or_try_init(|| match make() {
        Err(error) if !matches!(error.kind(), ErrorKind::Build | ErrorKind::Uncheckable) => {
            Err(error)
        }
        outcome => Ok(outcome.map(Arc::new)),
    });
    outcome?.as_ref().map_err(Error::clone)
}
