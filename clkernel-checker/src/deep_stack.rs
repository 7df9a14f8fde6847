//! The stages recurse as deep as the text nests, which `lower` limits to what this stack holds.

use std::cell::Cell;
use std::{io, panic, thread};

use clkernel_syntax::typed::Extent;

use crate::Refusal;

/// Its pages cost nothing until they are touched.
const STACK_BYTES: usize = 256 << 20;

thread_local! {
    static IS_DEEP: Cell<bool> = const { Cell::new(false) };
}

/// Does `work` on a thread with that stack. Each of the checker's calls within it is then spared a
/// thread of its own.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<T> {
    let (mut work, mut result) = (Some(work), None);
    run(&mut || result = work.take().map(|work| work()))?;
    Ok(result.expect("the work has run"))
}

/// It is not generic, so that the code to start a thread is compiled once.
fn run(work: &mut (dyn FnMut() + Send)) -> io::Result<()> {
    if IS_DEEP.get() {
        work();
        return Ok(());
    }
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("clkernel-checker".into());
        let worker = builder.stack_size(STACK_BYTES).spawn_scoped(scope, || {
            IS_DEEP.set(true);
            work();
        })?;
        (worker.join()).unwrap_or_else(|panic| panic::resume_unwind(panic));
        Ok(())
    })
}

pub(crate) fn on_deep_stack<T: Send>(
    function: Extent,
    work: impl FnOnce() -> Result<T, Refusal> + Send,
) -> Result<T, Refusal> {
    with_deep_stack(work).map_err(|error| Refusal {
        what: format!("more than this process can give: no thread could be started ({error})"),
        extent: function,
    })?
}
