//! Owned references to driver objects.

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{CallRules, HostBlock};
use crate::Result;

/// Any OpenCL handle.
pub(crate) type Raw = *mut c_void;

pub(super) fn next_serial() -> u64 {
    static SERIALS: AtomicU64 = AtomicU64::new(1);
    SERIALS.fetch_add(1, Ordering::Relaxed)
}

pub(super) trait Owned {
    /// Takes over a reference.
    ///
    /// # Safety
    /// `raw` is an object of this kind, and nobody else will release this reference to it.
    unsafe fn own(raw: Raw, rules: CallRules) -> Self;
}

macro_rules! handles {
    ($($name:ident $({ $extra:ident: $type:ty })?: $release:ident $(, $retain:ident)?;)*) => {$(
        #[derive(Debug)]
        pub(crate) struct $name {
            raw: Raw,
            pub(super) rules: CallRules,
            #[allow(dead_code, reason = "only kernel arguments are compared")]
            serial: u64,
            $(pub(super) $extra: $type,)?
        }

        // SAFETY: OpenCL objects belong to no thread.
        unsafe impl Send for $name {}
        // SAFETY: every OpenCL call is thread-safe but `clSetKernelArg`, which takes `&mut` here.
        unsafe impl Sync for $name {}

        impl Owned for $name {
            unsafe fn own(raw: Raw, rules: CallRules) -> Self {
                let serial = next_serial();
                Self { raw, rules, serial, $($extra: Default::default())? }
            }
        }

        impl $name {
            #[inline]
            pub(crate) fn raw(&self) -> Raw {
                self.raw
            }

            $(
                /// Takes a new reference.
                ///
                /// # Safety
                /// `raw` is a live object of this kind.
                pub(crate) unsafe fn retain(raw: Raw, rules: CallRules) -> Result<Self> {
                    check!(rules, $retain(raw))?;
                    // SAFETY: that call made the reference.
                    Ok(unsafe { Self::own(raw, rules) })
                }
            )?
        }

        impl Drop for $name {
            fn drop(&mut self) {
                if !super::gone() && let Err(error) = check!(self.rules, $release(self.raw)) {
                    tracing::warn!(target: "clkernel", %error, "a driver object was not released");
                }
            }
        }
    )*};
}
pub(super) use handles;

handles! {
    Context { host_alignment: Option<usize> }: clReleaseContext, clRetainContext;
    Event: clReleaseEvent, clRetainEvent;
    Kernel: clReleaseKernel;
    Mem { host: Option<Arc<HostBlock>> }: clReleaseMemObject, clRetainMemObject;
    Program: clReleaseProgram;
    Sampler: clReleaseSampler;
}

// An adopted object is retained before its driver is known.
impl Context {
    pub(crate) fn with_rules(mut self, rules: CallRules) -> Self {
        self.rules = rules;
        self
    }

    /// With an alignment, the memory of this context's buffers and images is allocated by us.
    pub(crate) fn with_host_memory(mut self, alignment: Option<usize>) -> Self {
        self.host_alignment = alignment;
        self
    }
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
