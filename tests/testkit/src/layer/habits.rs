//! What other vendors' drivers do, beyond the answers that they give.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::OnceLock;
use std::{ptr, slice};

use opencl_sys::cl_icd::cl_icd_dispatch as Table;
use opencl_sys::{CL_IMAGE_FORMAT_NOT_SUPPORTED, CL_MEM_READ_ONLY, cl_image_desc, cl_image_format};

use super::{distort, state, watch};

type Object = *mut c_void;

static NEXT: OnceLock<Table> = OnceLock::new();

macro_rules! next {
    ($name:ident) => {
        NEXT.get()
            .and_then(|table| table.$name)
            .expect("a driver entry")
    };
}

pub(super) struct Habits {
    /// Channel orders that kernels can only read.
    pub read_only_orders: Vec<u32>,
    /// Whether a fill reads its pattern after the call, when other bytes lie there.
    pub spoils_fills: bool,
    pub decoy: Option<Decoy>,
}

impl Habits {
    pub(super) const NONE: Self = Self {
        read_only_orders: Vec::new(),
        spoils_fills: false,
        decoy: None,
    };
}

/// A further device, listed before the real ones, that can only be asked about itself.
pub(super) struct Decoy {
    pub answers: BTreeMap<u32, Vec<u8>>,
    /// The address of the real device that answers all other queries.
    pub model: usize,
}

fn decoy_handle() -> Object {
    static DECOY: u8 = 0;
    (&raw const DECOY).cast_mut().cast()
}

/// Answers by the count-then-fill protocol. `out` is null or has `room`; `count` is null or valid.
unsafe fn list<T>(items: &[T], room: u32, out: *mut T, count: *mut u32) {
    // SAFETY: the caller's promise.
    unsafe {
        if !out.is_null() {
            ptr::copy_nonoverlapping(items.as_ptr(), out, items.len().min(room as usize));
        }
        if !count.is_null() {
            *count = items.len() as u32;
        }
    }
}

unsafe extern "C" fn list_devices(
    platform: Object,
    kind: u64,
    room: u32,
    out: *mut Object,
    count: *mut u32,
) -> i32 {
    let (mut real, mut found) = ([ptr::null_mut(); 64], 0);
    // SAFETY: `real` has the room that the call is told of.
    let status =
        unsafe { next!(clGetDeviceIDs)(platform, kind, 64, real.as_mut_ptr(), &mut found) };
    let mut devices = real[..found as usize].to_vec();
    if let (Some(decoy), Some(first)) = (&mut state().habits.decoy, devices.first()) {
        decoy.model = first.expose_provenance();
        devices.insert(0, decoy_handle());
    }
    // SAFETY: the application passed the pointers of an ordinary list.
    unsafe { list(&devices, room, out, count) };
    status
}

unsafe extern "C" fn describe_device(
    mut device: Object,
    query: u32,
    size: usize,
    value: Object,
    size_ret: *mut usize,
) -> i32 {
    if let Some(decoy) = &state().habits.decoy
        && device == decoy_handle()
    {
        device = ptr::with_exposed_provenance_mut(decoy.model);
        if let Some(answer) = decoy.answers.get(&query) {
            // SAFETY: the application passed the pointers of an ordinary query.
            return unsafe { distort::reply(answer, size, value, size_ret) };
        }
    }
    // SAFETY: the device is real, and the rest is the application's own.
    unsafe { next!(clGetDeviceInfo)(device, query, size, value, size_ret) }
}

fn is_refused(format: &cl_image_format, flags: u64) -> bool {
    let orders = &state().habits.read_only_orders;
    flags & CL_MEM_READ_ONLY == 0 && orders.contains(&format.image_channel_order)
}

unsafe extern "C" fn list_formats(
    context: Object,
    flags: u64,
    kind: u32,
    room: u32,
    out: *mut cl_image_format,
    count: *mut u32,
) -> i32 {
    let ask = next!(clGetSupportedImageFormats);
    let (mut real, mut found) = ([[0u32; 2]; 512], 0);
    // SAFETY: a format is two `u32`s, `real` has the room that the call is told of, and the
    // application passed the pointers of an ordinary list.
    unsafe {
        let start = real.as_mut_ptr().cast::<cl_image_format>();
        let status = ask(context, flags, kind, 512, start, &mut found);
        let mut formats = slice::from_raw_parts(start, found.min(512) as usize).to_vec();
        formats.retain(|format| !is_refused(format, flags));
        list(&formats, room, out, count);
        status
    }
}

unsafe extern "C" fn create_image(
    context: Object,
    flags: u64,
    format: *const cl_image_format,
    shape: *const cl_image_desc,
    host: Object,
    status: *mut i32,
) -> Object {
    // SAFETY: the arguments are the application's own.
    unsafe {
        if is_refused(&*format, flags) {
            return watch::refuse(CL_IMAGE_FORMAT_NOT_SUPPORTED, status);
        }
        next!(clCreateImage)(context, flags, format, shape, host, status)
    }
}

unsafe extern "C" fn fill_buffer(
    queue: Object,
    buffer: Object,
    mut pattern: *const c_void,
    period: usize,
    offset: usize,
    bytes: usize,
    waits: u32,
    wait_list: *const Object,
    event: *mut Object,
) -> i32 {
    static STALE: [u8; 128] = [0xA7; 128];
    if state().habits.spoils_fills {
        pattern = STALE.as_ptr().cast();
    }
    let fill = next!(clEnqueueFillBuffer);
    // SAFETY: no pattern is longer than `STALE`, and the rest is the application's own.
    unsafe {
        fill(
            queue, buffer, pattern, period, offset, bytes, waits, wait_list, event,
        )
    }
}

pub(super) fn wrap(mut table: Table) -> Table {
    NEXT.get_or_init(|| table);
    table.clGetDeviceIDs = Some(list_devices);
    table.clGetDeviceInfo = Some(describe_device);
    table.clGetSupportedImageFormats = Some(list_formats);
    table.clCreateImage = Some(create_image);
    table.clEnqueueFillBuffer = Some(fill_buffer);
    table
}
