//! Adds up a launch's local memory, since PoCL aborts the process if there is too much.

use crate::{Device, Error, Result};

pub(super) struct LocalMemory {
    /// What the kernel needs before any argument.
    fixed: Bytes,
    /// What this launch needs so far.
    needed: Bytes,
}

#[derive(Clone, Copy)]
struct Bytes {
    as_written: usize,
    /// With what `run` adds for votes.
    in_all: usize,
}

impl LocalMemory {
    /// The driver counts `in_all` bytes for the kernel, of which `ballot` are for votes.
    pub(super) fn new(in_all: u64, ballot: u64) -> Self {
        let saturated = |bytes: u64| bytes.try_into().unwrap_or(usize::MAX);
        let fixed = Bytes {
            as_written: saturated(in_all.saturating_sub(ballot)),
            in_all: saturated(in_all.max(ballot)),
        };
        Self {
            fixed,
            needed: fixed,
        }
    }

    pub(super) fn fixed_bytes(&self) -> usize {
        self.fixed.in_all
    }

    /// Starts to count a launch.
    #[inline(always)]
    pub(super) fn reset(&mut self) {
        self.needed = self.fixed;
    }

    /// Counts an argument of `len` elements, and gives its bytes.
    pub(super) fn add(
        &mut self,
        len: usize,
        size: usize,
        alignment: usize,
        device: &Device,
    ) -> Result<usize> {
        let overflow = || {
            Error::invalid(format_args!(
                "the size of {len} elements of local memory overflows"
            ))
        };
        // Drivers refuse an empty argument.
        let bytes = len.max(1).checked_mul(size.max(1)).ok_or_else(overflow)?;
        let end = |start: usize| {
            start
                .checked_next_multiple_of(alignment)?
                .checked_add(bytes)
        };
        self.needed = Bytes {
            as_written: end(self.needed.as_written).ok_or_else(overflow)?,
            in_all: end(self.needed.in_all).ok_or_else(overflow)?,
        };
        if self.needed.as_written > device.info().local_memory {
            return Err(self.too_much(device));
        }
        Ok(bytes)
    }

    /// Comes after the last argument, so that none is blamed for what `run` itself needs.
    #[inline(always)]
    pub(super) fn check(&self, device: &Device) -> Result<()> {
        if self.needed.in_all > device.info().local_memory {
            return Err(self.too_much(device));
        }
        Ok(())
    }

    #[cold]
    fn too_much(&self, device: &Device) -> Error {
        let (Bytes { as_written, in_all }, available) = (self.needed, device.info().local_memory);
        if as_written > available {
            return Error::invalid(format_args!(
                "a work-group needs {as_written} bytes of local memory, but {device} has {available}"
            ));
        }
        Error::invalid(format_args!(
            "`run` itself needs {} bytes of local memory, to check that a whole work-group reaches \
             each barrier, but the kernel uses {as_written} of the {available} that {device} has",
            in_all - as_written
        ))
    }
}
