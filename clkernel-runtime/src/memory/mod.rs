//! Memory on the device, and host memory that the device can reach.

mod allocation;
mod buffer;
mod pinned;
mod pool;
mod region;
mod slice;
mod sub_buffers;

pub(crate) use allocation::{Allocation, byte_size};
pub use buffer::{Buffer, View, ViewMut};
pub use pinned::PinnedBuffer;
pub(crate) use pool::Pool;
pub(crate) use region::Region;
pub use slice::DeviceSlice;
