//! Owned references to driver objects.

use std::ffi::c_void;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Result;

/// Any OpenCL handle.
pub(crate) type Raw = *mut c_void;

static SERIALS: AtomicU64 = AtomicU64::new(1);

macro_rules! handles {
    ($($name:ident: $release:ident $(, $retain:ident)?;)*) => {$(
        #[derive(Debug)]
        pub(crate) struct $name {
            raw: Raw,
            #[allow(dead_code, reason = "only kernel arguments are compared")]
            serial: u64,
        }

        // SAFETY: OpenCL objects belong to no thread.
        unsafe impl Send for $name {}
        // SAFETY: every OpenCL call is thread-safe but `clSetKernelArg`, which takes `&mut` here.
        unsafe impl Sync for $name {}

        impl $name {
            /// Takes over the reference that a driver call returned.
            pub(super) fn own(raw: Raw) -> Self {
                let serial = SERIALS.fetch_add(1, Ordering::Relaxed);
                Self { raw, serial }
            }

            #[inline]
            pub(crate) fn raw(&self) -> Raw {
                self.raw
            }

            $(
                /// Takes a new reference.
                ///
                /// # Safety
                /// `raw` is a live object of this kind.
                pub(crate) unsafe fn retain(raw: Raw) -> Result<Self> {
                    check!($retain(raw)).map(|()| Self::own(raw))
                }
            )?
        }

        impl Drop for $name {
            fn drop(&mut self) {
                if !super::gone() && let Err(error) = check!($release(self.raw)) {
                    tracing::warn!(target: "clkernel", %error, "a driver object was not released");
                }
            }
        }
    )*};
}

handles! {
    Context: clReleaseContext, clRetainContext;
    Event: clReleaseEvent;
    Kernel: clReleaseKernel;
    Mem: clReleaseMemObject, clRetainMemObject;
    Program: clReleaseProgram;
    Queue: clReleaseCommandQueue, clRetainCommandQueue;
    Sampler: clReleaseSampler;
}

// Drivers reuse the addresses of released objects; a serial is never reused, and never zero.
impl Mem {
    #[inline]
    pub(crate) fn serial(&self) -> u64 {
        self.serial
    }
}

impl Sampler {
    #[inline]
    pub(crate) fn serial(&self) -> u64 {
        self.serial
    }
}
