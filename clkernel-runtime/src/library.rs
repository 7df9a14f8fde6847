//! What `clkernel-algorithms` needs beyond the public interface.

use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

pub use crate::frontend::CheckedFunction;
use crate::launch::Argument;
use crate::lock::lock;
use crate::memory::{Allocation, Region, byte_size};
use crate::order::Access;
use crate::spec::ProgramSpec;
use crate::{BuildOptions, Device, DeviceSlice, Error, ErrorKind, Program, Queue, Result};

/// The bytes of a queue's slate.
pub const SLATE_BYTES: usize = 512 << 10;

/// The most that a kernel writes straight to the host.
const ANSWER_BYTES: usize = 128;

/// A stamp leaves two bits of a word free.
const LAST_STAMP: u32 = u32::MAX >> 2;

/// Memory that stays with a queue, and the last stamp that was given out for it.
#[derive(Default)]
pub(crate) struct Slate(Mutex<Option<(Region, u32)>>);

/// A program of clkernel's own.
pub fn program(spec: ProgramSpec) -> Program {
    let mut program = crate::program::program(spec);
    program.is_ours = true;
    program
}

/// The name of a program's kernel number `index`.
pub fn kernel_name(program: &Program, index: usize) -> &str {
    &program.spec().kernels[index].name
}

/// The function `name` of `program`, checked for `device`, with `prefix` before all its names.
pub fn checked_function(
    program: &Program,
    name: &'static str,
    prefix: &'static str,
    device: &Device,
) -> Result<Arc<CheckedFunction>> {
    let products = program.products(device, &BuildOptions::new())?;
    let function = products.function(program.spec(), device, [name, prefix]);
    function.map_err(|error| error.context(format_args!("cannot use function `{name}`")))
}

/// An error of this kind.
pub fn error(kind: ErrorKind, message: String) -> Error {
    Error::new(kind, message)
}

/// Lends `compute` as many bytes as `into` has, waits for its commands, and copies them there.
pub fn fetch(
    queue: &Queue,
    into: &mut [u8],
    compute: impl FnOnce(&Memory) -> Result<()>,
) -> Result<()> {
    if !queue.device().profile().has_host_buffers || !(1..=ANSWER_BYTES).contains(&into.len()) {
        let memory = Memory::temporary(queue, into.len())?;
        compute(&memory)?;
        return queue.read_bytes(&memory.part, into);
    }
    let allocation = Arc::new(Allocation::answer(queue, ANSWER_BYTES)?);
    let region = Region::whole(allocation.clone()).part(0, into.len());
    compute(&Memory::new(&region, Access::Write))?;
    queue.read_by_mapping(&allocation, into)
}

/// Bytes on a device. A kernel gets their whole buffer and an offset, so they may start anywhere.
pub struct Memory<'a> {
    part: Region,
    whole: Region,
    offset: u64,
    access: Access,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Memory<'a> {
    /// A slice that is only read. `name` is for the error if it is of another device.
    pub fn reading<T>(queue: &Queue, name: &str, slice: &'a DeviceSlice<T>) -> Result<Self> {
        Self::borrowed(queue, name, slice.region(), Access::Read)
    }

    /// A slice that may be written.
    pub fn writing<T>(queue: &Queue, name: &str, slice: &'a mut DeviceSlice<T>) -> Result<Self> {
        Self::borrowed(queue, name, slice.region(), Access::Write)
    }

    /// Bytes from the pool, with whatever they held before. There must be some.
    pub fn temporary(queue: &Queue, bytes: usize) -> Result<Self> {
        let device = queue.device();
        let allocation = byte_size::<u8>(device, bytes)
            .and_then(|bytes| Allocation::temporary(queue, bytes))
            .map_err(|error| {
                error.context(format_args!("no temporary of {bytes} bytes on {device}"))
            })?;
        let whole = Region::whole(Arc::new(allocation));
        Ok(Self::new(&whole.part(0, bytes), Access::Write))
    }

    /// The queue's slate, which was zero at first, and a stamp above zero that nobody has had for
    /// it. A kernel that stamps what it writes there needs no launch before it to clear the slate.
    pub fn slate(queue: &Queue) -> Result<(Self, u32)> {
        let mut slate = lock(&queue.slate.0);
        let (region, stamp) = match &mut *slate {
            Some(current) if current.1 < LAST_STAMP => current,
            spent => spent.insert((queue.zeros::<u8>(SLATE_BYTES)?.region().widened(), 0)),
        };
        *stamp += 1;
        Ok((Self::new(region, Access::Write), *stamp))
    }

    fn borrowed(queue: &Queue, name: &str, region: &Region, access: Access) -> Result<Self> {
        if let Some(allocation) = region.allocation() {
            let owned = queue.check_owner("memory", allocation.device());
            owned.map_err(|error| error.context(format_args!("argument `{name}`")))?;
        }
        Ok(Self::new(region, access))
    }

    fn new(region: &Region, access: Access) -> Self {
        Self {
            part: region.part(0, region.bytes),
            whole: region.widened(),
            offset: region.allocation().map_or(0, |_| region.offset as u64),
            access,
            borrow: PhantomData,
        }
    }

    /// How many there are.
    pub fn bytes(&self) -> usize {
        self.part.bytes
    }

    /// The whole buffer, for a kernel.
    pub fn buffer(&self) -> Argument<'_> {
        Argument::Buffer(&self.whole, self.access)
    }

    /// Where the bytes start in it, as a `ulong`.
    pub fn offset(&self) -> Argument<'_> {
        Argument::value(bytemuck::bytes_of(&self.offset))
    }

    /// Repeats `value`, whose size divides theirs.
    pub fn fill(&self, queue: &Queue, value: &[u8]) -> Result<()> {
        assert!(self.access == Access::Write && self.bytes().is_multiple_of(value.len()));
        queue.fill_bytes(&self.part, value)
    }

    /// Copies as many bytes from elsewhere.
    pub fn copy_from(&self, queue: &Queue, from: &Memory) -> Result<()> {
        assert!(self.access == Access::Write && self.bytes() == from.bytes());
        queue.copy_bytes(&self.part, &from.part)
    }
}
