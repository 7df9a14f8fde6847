//! Devices: what they are, and what is known of their drivers.

mod adoption;
mod discovery;
mod identity;
mod info;
mod profile;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use once_cell::sync::OnceCell;

pub(crate) use info::Info;
pub use info::{DeviceKind, Vendor};
pub(crate) use profile::{DriverProfile, LogStyle};

use crate::context::Context;
use crate::driver::{self, DeviceId};
use crate::{Error, ErrorKind, Result};

/// A processor that runs kernels.
///
/// Clones are cheap and equal. They share one context, so a buffer made on any of a device's
/// queues works on all of them, and a program is built for the device once.
///
/// ```
/// let device = clkernel::Device::preferred()?;
/// println!("{} has {} compute units", device.name(), device.compute_units());
/// assert!(clkernel::Device::all()?.contains(&device));
/// # Ok::<(), clkernel::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    id: DeviceId,
    info: Info,
    profile: DriverProfile,
    /// Made at first use, since listing a device must not open it.
    context: OnceCell<Arc<Context>>,
}

impl Device {
    fn new(id: DeviceId) -> Result<Self> {
        let info = Info::query(id)?;
        driver::exit::register_handler();
        Ok(Self(Arc::new(Shared {
            id,
            profile: DriverProfile::of(&info),
            info,
            context: OnceCell::new(),
        })))
    }

    /// The same device in a context of its own, with its driver taken for another.
    #[cfg(test)]
    pub(crate) fn with_profile(&self, profile: DriverProfile) -> Result<Self> {
        let mut device = Self::new(self.id())?;
        Arc::get_mut(&mut device.0).expect("a new device").profile = profile;
        Ok(device)
    }

    /// The device's name, such as `NVIDIA H100 80GB HBM3`. AMD's have the product's name before
    /// the driver's own: `Radeon RX 7900 XTX (gfx1100)`.
    pub fn name(&self) -> &str {
        &self.0.info.name
    }

    /// The name of its OpenCL implementation, such as `Portable Computing Language`.
    pub fn platform(&self) -> &str {
        &self.0.info.platform
    }

    /// The OpenCL version that it supports, as the driver words it: `OpenCL 3.0 CUDA`.
    pub fn version(&self) -> &str {
        &self.0.info.version
    }

    /// The version of its driver.
    pub fn driver_version(&self) -> &str {
        &self.0.info.driver_version
    }

    /// Whether it is a GPU, a CPU or something else.
    pub fn kind(&self) -> DeviceKind {
        self.0.info.kind
    }

    /// Who made it.
    pub fn vendor(&self) -> Vendor {
        self.0.info.vendor
    }

    /// How many work-items run in lockstep: NVIDIA's warp, or AMD's wavefront. `None` where the
    /// device states no such width, as on CPUs and where the compiler picks one for each kernel.
    pub fn warp_size(&self) -> Option<usize> {
        self.0.info.warp_size
    }

    /// How many cores or multiprocessors it has.
    pub fn compute_units(&self) -> usize {
        self.0.info.compute_units
    }

    /// The most work-items in a work-group. A kernel that needs many registers may allow fewer.
    /// On AMD's GPUs one with a `reqd_work_group_size` may have more.
    pub fn max_work_group_size(&self) -> usize {
        self.0.info.max_work_group_size
    }

    /// The largest work-group in each dimension.
    pub fn max_work_item_sizes(&self) -> [usize; 3] {
        self.0.info.max_work_item_sizes
    }

    /// The bytes of global memory.
    pub fn global_memory_size(&self) -> u64 {
        self.0.info.global_memory
    }

    /// The bytes of local memory that a work-group may use.
    pub fn local_memory_size(&self) -> usize {
        self.0.info.local_memory
    }

    /// The most bytes in one buffer.
    pub fn max_buffer_size(&self) -> usize {
        self.0.info.max_allocation
    }

    /// A view can be a kernel argument if it starts at a multiple of this many bytes.
    pub fn view_alignment(&self) -> usize {
        self.0.info.view_alignment
    }

    /// Whether kernels can use `double`.
    pub fn supports_double(&self) -> bool {
        self.0.info.double
    }

    /// Whether it has images and samplers.
    pub fn supports_images(&self) -> bool {
        self.0.info.images
    }

    /// Whether it has an extension, such as `cl_khr_fp16`.
    pub fn supports_extension(&self, name: &str) -> bool {
        self.0
            .info
            .extensions
            .split_whitespace()
            .any(|extension| extension == name)
    }

    pub(crate) fn id(&self) -> DeviceId {
        self.0.id
    }

    #[inline]
    pub(crate) fn info(&self) -> &Info {
        &self.0.info
    }

    #[inline]
    pub(crate) fn driver_profile(&self) -> &DriverProfile {
        &self.0.profile
    }

    /// Names the device with its driver, for a message.
    pub(crate) fn with_driver(&self) -> String {
        format!("{} {} on {self}", self.platform(), self.driver_version())
    }

    pub(crate) fn context(&self) -> Result<&Arc<Context>> {
        driver::usable()?;
        if let Some(reason) = &self.0.info.why_unusable {
            let message = format!("cannot use {self} ({}): {reason}", self.platform());
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        self.0.context.get_or_try_init(|| {
            let handle = driver::Context::new(self.id(), self.driver_profile().calls)
                .map_err(|error| error.context(format_args!("cannot open {self}")))?;
            Ok(self.context_around(handle))
        })
    }

    fn context_around(&self, handle: driver::Context) -> Arc<Context> {
        let (info, profile) = (self.info(), self.driver_profile());
        let host_alignment = profile.needs_host_memory.then_some(info.view_alignment);
        let handle = handle.with_rules(profile.calls);
        Arc::new(Context::new(
            handle.with_host_memory(host_alignment),
            self.id(),
            info.global_memory,
            profile.staging_threads,
        ))
    }
}

impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Device").field("name", &self.name()))
            .field("platform", &self.platform())
            .finish_non_exhaustive()
    }
}
