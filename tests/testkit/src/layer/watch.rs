//! Counts calls and objects, and fails the calls that a test chose.

use std::ffi::c_void;
use std::sync::OnceLock;
use std::{mem, ptr};

use opencl_sys::cl_icd::cl_icd_dispatch as Table;

use super::{Call, Handle, state};

type Object = *mut c_void;

static NEXT: OnceLock<Table> = OnceLock::new();

/// Counts the call, and gives the code that it must fail with, if any.
fn enter(name: &'static str) -> Option<i32> {
    let (before, failure) = {
        let mut state = state();
        let call = state.calls.entry(name).or_default();
        call.count += 1;
        let fails = call.passes_left == 0 && call.failures_left > 0;
        call.passes_left = call.passes_left.saturating_sub(1);
        call.failures_left -= usize::from(fails);
        (call.before.clone(), fails.then_some(call.code))
    };
    before.inspect(|action| action());
    failure
}

fn retain(kind: Handle, object: Object) {
    if !object.is_null() {
        *state().references.entry((kind, object.addr())).or_default() += 1;
    }
}

fn release(kind: Handle, object: Object) {
    let key = (kind, object.addr());
    let mut state = state();
    if let Some(held @ 2..) = state.references.remove(&key) {
        state.references.insert(key, held - 1);
    }
}

/// Fails a call that returns an object and reports through `status`.
pub(super) unsafe fn refuse(code: i32, status: *mut i32) -> Object {
    if !status.is_null() {
        // SAFETY: the application passed a place for the status.
        unsafe { *status = code };
    }
    ptr::null_mut()
}

unsafe fn note_event(enqueued: bool, event: *mut Object) {
    if enqueued && !event.is_null() {
        state().events_requested += 1;
        // SAFETY: the driver has just written the event there.
        retain(Handle::Event, unsafe { *event });
    }
}

/// Replaces an entry of `table`. The leading parameters are only passed on, so their types are
/// inferred from the entry. `body` sees the typed ones, the code to fail with, and the real call.
macro_rules! hook {
    ($table:ident.$name:ident($($any:ident)*; $($typed:ident: $ty:ty),*) -> $result:ty,
     |$failure:ident, $forward:ident| $body:expr) => {{
        #[allow(non_camel_case_types)]
        unsafe extern "C" fn hook<$($any),*>($($any: $any,)* $($typed: $ty),*) -> $result {
            let $failure = enter(stringify!($name));
            // SAFETY: the assignment below infers this instance's type from the entry, so the
            // transmute changes nothing. The arguments are the application's own.
            unsafe {
                // An old loader may lack the function, which matters only if the call goes through.
                let $forward = move || {
                    let next = NEXT.get().and_then(|next| next.$name).expect("a driver entry");
                    let next: unsafe extern "C" fn($($any,)* $($ty),*) -> $result =
                        mem::transmute(next as *const ());
                    next($($any,)* $($typed),*)
                };
                $body
            }
        }
        state().calls.insert(stringify!($name), Call::default());
        $table.$name = Some(hook);
    }};
}

macro_rules! plain {
    ($table:ident: $($name:ident($($any:ident)*))*) => {$(
        hook!($table.$name($($any)*;) -> i32, |failure, forward| failure.unwrap_or_else(forward));
    )*};
}

macro_rules! commands {
    ($table:ident: $($name:ident($($any:ident)*))*) => {$(
        hook!($table.$name($($any)*; event: *mut Object) -> i32, |failure, forward| {
            let status = failure.unwrap_or_else(forward);
            note_event(status == 0, event);
            status
        });
    )*};
}

macro_rules! mappings {
    ($table:ident: $($name:ident($($any:ident)*))*) => {$(
        hook!($table.$name($($any)*; event: *mut Object, status: *mut i32) -> Object,
        |failure, forward| {
            let mapped = failure.map_or_else(forward, |code| refuse(code, status));
            note_event(!mapped.is_null(), event);
            mapped
        });
    )*};
}

macro_rules! objects {
    ($table:ident: $($kind:ident $retain:ident $release:ident { $($name:ident($($any:ident)*))* })*) => {$(
        $(hook!($table.$name($($any)*; status: *mut i32) -> Object, |failure, forward| {
            let object = failure.map_or_else(forward, |code| refuse(code, status));
            retain(Handle::$kind, object);
            object
        });)*
        hook!($table.$retain(; object: Object) -> i32, |failure, forward| {
            failure.unwrap_or_else(|| {
                retain(Handle::$kind, object);
                forward()
            })
        });
        // The count falls first, since another thread may be given the same address at once.
        hook!($table.$release(; object: Object) -> i32, |failure, forward| {
            failure.unwrap_or_else(|| {
                release(Handle::$kind, object);
                forward()
            })
        });
    )*};
}

pub(super) fn wrap(mut table: Table) -> Table {
    NEXT.get_or_init(|| table);
    plain! { table:
        clGetPlatformIDs(a b c) clGetPlatformInfo(a b c d e)
        clGetDeviceIDs(a b c d e) clGetDeviceInfo(a b c d e) clRetainDevice(a) clReleaseDevice(a)
        clGetContextInfo(a b c d e) clGetCommandQueueInfo(a b c d e) clFlush(a) clFinish(a)
        clGetMemObjectInfo(a b c d e) clGetImageInfo(a b c d e) clGetSamplerInfo(a b c d e)
        clGetSupportedImageFormats(a b c d e f) clSetMemObjectDestructorCallback(a b c)
        clBuildProgram(a b c d e f) clGetProgramInfo(a b c d e) clGetProgramBuildInfo(a b c d e f)
        clSetKernelArg(a b c d) clGetKernelInfo(a b c d e) clGetKernelArgInfo(a b c d e f)
        clGetKernelWorkGroupInfo(a b c d e f) clGetKernelSubGroupInfo(a b c d e f g h)
        clWaitForEvents(a b) clGetEventInfo(a b c d e) clGetEventProfilingInfo(a b c d e)
        clSetEventCallback(a b c d) clSetUserEventStatus(a b)
    }
    commands! { table:
        clEnqueueNDRangeKernel(a b c d e f g h)
        clEnqueueReadBuffer(a b c d e f g h) clEnqueueWriteBuffer(a b c d e f g h)
        clEnqueueCopyBuffer(a b c d e f g h) clEnqueueFillBuffer(a b c d e f g h)
        clEnqueueReadBufferRect(a b c d e f g h i j k l m)
        clEnqueueWriteBufferRect(a b c d e f g h i j k l m)
        clEnqueueCopyBufferRect(a b c d e f g h i j k l)
        clEnqueueReadImage(a b c d e f g h i j) clEnqueueWriteImage(a b c d e f g h i j)
        clEnqueueCopyImage(a b c d e f g h) clEnqueueFillImage(a b c d e f g)
        clEnqueueCopyImageToBuffer(a b c d e f g h) clEnqueueCopyBufferToImage(a b c d e f g h)
        clEnqueueUnmapMemObject(a b c d e) clEnqueueMigrateMemObjects(a b c d e f)
        clEnqueueMarkerWithWaitList(a b c) clEnqueueBarrierWithWaitList(a b c)
    }
    mappings! { table:
        clEnqueueMapBuffer(a b c d e f g h) clEnqueueMapImage(a b c d e f g h i j)
    }
    objects! { table:
        Context clRetainContext clReleaseContext {
            clCreateContext(a b c d e) clCreateContextFromType(a b c d)
        }
        Queue clRetainCommandQueue clReleaseCommandQueue {
            clCreateCommandQueue(a b c) clCreateCommandQueueWithProperties(a b c)
        }
        Memory clRetainMemObject clReleaseMemObject {
            clCreateBuffer(a b c d) clCreateSubBuffer(a b c d) clCreateImage(a b c d e)
        }
        Sampler clRetainSampler clReleaseSampler {
            clCreateSampler(a b c d) clCreateSamplerWithProperties(a b)
        }
        Program clRetainProgram clReleaseProgram {
            clCreateProgramWithSource(a b c d) clCreateProgramWithBinary(a b c d e f)
            clCreateProgramWithIL(a b c)
        }
        Kernel clRetainKernel clReleaseKernel { clCreateKernel(a b) clCloneKernel(a) }
        Event clRetainEvent clReleaseEvent { clCreateUserEvent(a) }
    }
    table
}
