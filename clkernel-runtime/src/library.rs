//! What `clkernel-algorithms` needs beyond the public interface.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::{Arc, Mutex};

use opencl_sys::CL_KERNEL_WORK_GROUP_SIZE;

pub use crate::frontend::CheckedFunction;
pub use crate::launch::Argument;
use crate::launch::{Role, launch_ours};
use crate::lock::lock;
use crate::memory::{Allocation, Region, byte_size};
use crate::spec::{KernelSpec, ParamSpec, ProgramSpec};
use crate::{BuildOptions, Device, DeviceSlice, Error, ErrorKind, NdRange, Program, Queue, Result};

/// The bytes of a queue's slate.
pub const SLATE_BYTES: usize = 512 << 10;

/// The most that a kernel writes straight to the host.
const ANSWER_BYTES: usize = 128;

/// A stamp leaves two bits of a word free.
const LAST_STAMP: u32 = u32::MAX >> 2;

/// Memory that stays with a queue, and the last stamp that was given out for it.
#[derive(Default)]
struct Slate(Mutex<Option<(Region, u32)>>);

/// The limits that a context's driver has given so far, by the numbers of a program and a kernel.
#[derive(Default)]
struct GroupLimits(Mutex<HashMap<(usize, usize), usize>>);

/// What the algorithms must know of a device beyond its public queries.
#[derive(Clone, Copy)]
pub struct Traits {
    /// Its compiler takes inline PTX.
    pub takes_ptx: bool,
    /// It silently ends a work-item's loops after 65,535 iterations in all.
    pub limits_loops: bool,
    /// It has 64-bit integers.
    pub has_long: bool,
    /// The bytes of local memory that a kernel may declare.
    pub local_memory: usize,
}

/// The traits of `device`.
pub fn traits(device: &Device) -> Traits {
    let (info, profile) = (device.info(), device.driver_profile());
    let copies = if profile.counts_locals_twice { 2 } else { 1 };
    Traits {
        takes_ptx: profile.takes_ptx,
        limits_loops: profile.limits_loops,
        has_long: info.long,
        local_memory: info.local_memory / copies,
    }
}

/// A program of clkernel's own. `kernels` gives the name of each and the number of its parameters,
/// and each has at most `private_bytes` of private memory.
pub fn program(
    name: String,
    source: String,
    flags: Vec<String>,
    kernels: impl Iterator<Item = (String, usize)>,
    private_bytes: u64,
) -> Program {
    let param = |number| ParamSpec {
        name: format!("number {number}").into(),
        is_constant: false,
        needs_64_bits: false,
    };
    let kernel = |(name, params): (String, usize)| KernelSpec {
        signature: name.clone().into(),
        name: name.into(),
        params: (0..params).map(param).collect(),
        condition: None,
        private_bytes,
    };
    let mut program = crate::program::program(ProgramSpec {
        name: name.into(),
        source: source.into(),
        flags: flags.into_iter().map(Into::into).collect(),
        kernels: kernels.map(kernel).collect(),
        ..ProgramSpec::default()
    });
    program.is_ours = true;
    program
}

/// The most work-items in a work-group of a program's kernel number `kernel`. The answer is kept
/// under the program's number, so the program must never be dropped.
pub fn group_limit(program: &Program, kernel: usize, device: &Device) -> Result<usize> {
    let limits = device.context()?.extension::<GroupLimits>();
    let key = (program.id().number, kernel);
    if let Some(&limit) = lock(&limits.0).get(&key) {
        return Ok(limit);
    }
    let object = program.kernel(device, &BuildOptions::new(), kernel)?;
    let limit = object.work_group_info(device.id(), CL_KERNEL_WORK_GROUP_SIZE)?;
    lock(&limits.0).insert(key, limit);
    Ok(limit)
}

/// Launches a program's kernel number `kernel` as it is written.
///
/// `functions` are those within it that can fault, in the order of their tags from 1. If there are
/// any, the kernel takes two more arguments: a `ulong` whose high half is the word at which its
/// record starts, and the records. A fault names `caller`.
///
/// # Safety
/// As for `Launch::launch`.
pub unsafe fn launch(
    queue: &Queue,
    program: &Program,
    kernel: usize,
    arguments: &[Argument],
    range: NdRange,
    functions: &[&CheckedFunction],
    caller: &'static Location<'static>,
) -> Result<()> {
    assert_eq!(arguments.len(), program.spec().kernels[kernel].params.len());
    // SAFETY: the caller's conditions are passed on.
    unsafe {
        launch_ours(
            queue,
            (program, kernel),
            (functions, caller),
            arguments,
            &range,
        )
    }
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
    if !queue.device().driver_profile().has_host_buffers
        || !(1..=ANSWER_BYTES).contains(&into.len())
    {
        let memory = Memory::temporary(queue, into.len())?;
        compute(&memory)?;
        return queue.read_bytes(&memory.part, into);
    }
    let allocation = Arc::new(Allocation::answer(queue, ANSWER_BYTES)?);
    let region = Region::whole(allocation.clone()).part(0, into.len());
    compute(&Memory::new(&region, Role::Output))?;
    queue.read_by_mapping(&allocation, into)
}

/// Bytes on a device. A kernel gets their whole buffer and an offset, so they may start anywhere.
pub struct Memory<'a> {
    part: Region,
    offset: u64,
    role: Role,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Memory<'a> {
    /// A slice that is only read. `name` is for the error if it is of another device.
    pub fn reading<T>(queue: &Queue, name: &str, slice: &'a DeviceSlice<T>) -> Result<Self> {
        Self::borrowed(queue, name, slice.region(), Role::Input)
    }

    /// A slice that may be read and written.
    pub fn updating<T>(queue: &Queue, name: &str, slice: &'a mut DeviceSlice<T>) -> Result<Self> {
        Self::borrowed(queue, name, slice.region(), Role::Update)
    }

    /// A slice that is only written.
    pub fn writing<T>(queue: &Queue, name: &str, slice: &'a mut DeviceSlice<T>) -> Result<Self> {
        Self::borrowed(queue, name, slice.region(), Role::Output)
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
        Ok(Self::new(&whole.part(0, bytes), Role::Update))
    }

    /// The queue's slate, which was zero at first, and a stamp above zero that nobody has had for
    /// it. A kernel that stamps what it writes there needs no launch before it to clear the slate.
    pub fn slate(queue: &Queue) -> Result<(Self, u32)> {
        let mut slate = lock(&queue.slate.get::<Slate>().0);
        let (region, stamp) = match &mut *slate {
            Some(current) if current.1 < LAST_STAMP => current,
            spent => spent.insert((
                queue
                    .zeros::<u8>(SLATE_BYTES)?
                    .region()
                    .part(0, SLATE_BYTES),
                0,
            )),
        };
        *stamp += 1;
        Ok((Self::new(region, Role::Scratch), *stamp))
    }

    fn borrowed(queue: &Queue, name: &str, region: &Region, role: Role) -> Result<Self> {
        if let Some(allocation) = region.allocation() {
            let owned = queue.check_owner("memory", allocation.device());
            owned.map_err(|error| error.context(format_args!("argument `{name}`")))?;
        }
        Ok(Self::new(region, role))
    }

    fn new(region: &Region, role: Role) -> Self {
        Self {
            part: region.part(0, region.bytes),
            offset: region.allocation().map_or(0, |_| region.offset as u64),
            role,
            borrow: PhantomData,
        }
    }

    /// How many there are.
    pub fn bytes(&self) -> usize {
        self.part.bytes
    }

    /// The whole buffer, for a kernel.
    pub fn buffer(&self) -> Argument<'_> {
        Argument::Enclosing(&self.part, self.role)
    }

    /// Where the bytes start in it, as a `ulong`.
    pub fn offset(&self) -> Argument<'_> {
        Argument::value(bytemuck::bytes_of(&self.offset))
    }

    /// Repeats `value`, whose size divides theirs.
    pub fn fill(&self, queue: &Queue, value: &[u8]) -> Result<()> {
        assert!(self.role != Role::Input && self.bytes().is_multiple_of(value.len()));
        queue.fill_bytes(&self.part, value)
    }

    /// Copies as many bytes from elsewhere.
    pub fn copy_from(&self, queue: &Queue, from: &Memory) -> Result<()> {
        assert!(self.role != Role::Input && self.bytes() == from.bytes());
        queue.copy_bytes(&self.part, &from.part)
    }
}
