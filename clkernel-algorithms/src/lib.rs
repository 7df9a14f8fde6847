//! Reduce, scan, select and sort on an OpenCL device.
//!
//! Depend on `clkernel`, which has all of this as `clkernel::algorithms`.
//!
//! | Module | Job |
//! | --- | --- |
//! | `reduce`, `scan`, `select`, `sort` | The functions. Each erases its types, and launches. |
//! | `call` | One call of an exported function |
//! | `job` | What is to be computed, as plain data |
//! | `shape` | How it is divided into parts and tiles, as plain data |
//! | `tiling`, `loop_limit`, `forced` | Which shape a device gets for a job |
//! | `source` | A program's text: types, users' functions, and files from `kernels` |
//! | `program`, `step` | The programs so far, and the kernels that they may have |
//! | `launch`, `folding` | Running those kernels over the parts of an input |

mod call;
mod folding;
mod forced;
mod function;
mod job;
mod launch;
mod loop_limit;
mod number;
mod program;
mod reduce;
mod scan;
mod select;
mod shape;
mod sort;
mod source;
mod step;
mod tiling;

pub use function::{Function, Map, Operator, Predicate, Zip};
pub use number::Number;
pub use reduce::{
    dot, dot_into, map_reduce, map_reduce_into, max, max_into, min, min_into, reduce, reduce_into,
    sum, sum_into, zip_reduce, zip_reduce_into,
};
pub use scan::{
    exclusive_scan, exclusive_scan_in_place, exclusive_sum, exclusive_sum_in_place, inclusive_scan,
    inclusive_scan_in_place, inclusive_sum, inclusive_sum_in_place,
};
pub use select::{select, select_flagged, select_flagged_into, select_into};
pub use sort::{sort, sort_by_key};

#[doc(hidden)]
pub mod __private {
    pub use crate::forced::{Forced, force};
    pub use crate::function::function;
    pub use crate::shape::{Path, Tile};
}
