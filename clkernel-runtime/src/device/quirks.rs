//! Faults of particular drivers in running commands. Those in building are in `program`.

use super::Vendor;

pub(super) const POCL: &str = "Portable Computing Language";

#[derive(Debug)]
pub(crate) struct Quirks {
    /// It goes on compiling after a launch has returned.
    pub compiles_in_background: bool,
    /// Two threads must not use its queues at once. Oclgrind aborts, and in Mesa 22 one thread's
    /// flush makes another's blocking transfer return early.
    pub single_threaded: bool,
    /// Nor its compiler, which shares one LLVM context among builds and running kernels.
    pub single_threaded_compiler: bool,
    /// `clFinish` waits only for commands since the last flush.
    pub finish_forgets_flushed: bool,
    /// It leaves the padding at a struct's end out of its size, and takes no other size.
    pub trims_structs: bool,
    /// It walks a buffer's list of sub-buffers while another of its threads frees one.
    pub races_on_sub_buffers: bool,
    /// It refuses every copy between a buffer and a 1D image array.
    pub no_1d_array_copies: bool,
}

impl Quirks {
    pub(super) fn of(platform: &str, vendor: Vendor, driver_version: &str) -> Self {
        let (pocl, rusticl) = (platform == POCL, platform == "rusticl");
        let major: u32 = (driver_version.split('.').next())
            .and_then(|major| major.parse().ok())
            .unwrap_or(0);
        Self {
            compiles_in_background: pocl || rusticl,
            single_threaded: platform == "Oclgrind" || (rusticl && major <= 22),
            single_threaded_compiler: platform == "Oclgrind",
            finish_forgets_flushed: rusticl,
            trims_structs: rusticl,
            races_on_sub_buffers: pocl && major >= 7,
            no_1d_array_copies: vendor == Vendor::Nvidia,
        }
    }
}
