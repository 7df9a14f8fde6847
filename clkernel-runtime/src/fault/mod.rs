//! Faults: how one gets from the device to whoever reads what it spoilt.
//!
//! The host does not know at a launch whether it will fault. So it marks the memory that the launch
//! may write with the launch itself, as a suspect, and later commands pass such marks on. When the
//! launch's record has been read, each mark turns out to be poison or nothing.
//!
//! | Module | Job |
//! | --- | --- |
//! | `details` | A fault as users see it |
//! | `report` | From a record to an error |
//! | `incident` | One fault, and whether anybody has been given it |
//! | `batch` | Launches whose records are read together, and sets of them |
//! | `copies` | The host memory that records are read into |
//! | `log` | A queue's records on the device, and the readings of them |
//! | `taint` | The faults and the suspects that some bytes depend on |
//! | `marks` | The taint of each range of an allocation |
//! | `failures` | Launches that the driver itself failed to run |
//! | `cancel` | The flag that stops a queue's loops |
//! | `watch` | What a queue's waits look at and report |

mod batch;
mod cancel;
mod copies;
mod details;
mod failures;
mod incident;
mod log;
mod marks;
mod report;
mod taint;
mod watch;

pub(crate) use batch::Suspects;
pub(crate) use cancel::CancelFlag;
pub(crate) use copies::PINNED_BYTES;
pub use details::{Fault, was_proved};
pub(crate) use failures::Failures;
pub(crate) use log::{Claim, Log};
pub(crate) use marks::{Footprint, Marks, Snapshot};
pub(crate) use report::{Reporter, Reporters, error};
pub(crate) use taint::Taint;
pub(crate) use watch::{Horizon, Watch};
