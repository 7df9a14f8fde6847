//! Large transfers of ordinary memory, through pinned chunks on several threads.

use crate::driver::{self, Mem};
use crate::{Device, Result};

#[derive(Default)]
pub(crate) struct Staging {}

impl Staging {
    pub(super) fn write(
        &self,
        _: &Device,
        queue: &driver::Queue,
        mem: &Mem,
        offset: usize,
        data: &[u8],
    ) -> Result<()> {
        queue.write(mem, offset, data)
    }

    pub(super) fn read(
        &self,
        _: &Device,
        queue: &driver::Queue,
        mem: &Mem,
        offset: usize,
        into: &mut [u8],
    ) -> Result<()> {
        queue.read(mem, offset, into)
    }
}
