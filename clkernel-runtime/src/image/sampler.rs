//! How a kernel reads between and beyond an image's pixels.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt;
use std::sync::{Arc, Mutex};

use opencl_sys::{self as cl, cl_addressing_mode, cl_filter_mode};

use crate::lock::lock;
use crate::{Device, Error, Result, driver};

/// The unit of a position in an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Coordinates {
    /// Pixels.
    Pixels,
    /// Fractions of the image's size, from 0 to 1.
    Normalized,
}

/// What is read outside the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Addressing {
    /// The nearest pixel of the edge.
    ClampToEdge,
    /// Black, transparent if the format has alpha.
    Clamp,
    /// The image again. Needs [`Coordinates::Normalized`].
    Repeat,
    /// The image again, mirrored each time. Needs [`Coordinates::Normalized`].
    MirroredRepeat,
}

/// What is read between the centres of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest pixel.
    Nearest,
    /// A blend of the pixels around, for `read_imagef`.
    Linear,
}

/// The argument for a `sampler_t` parameter.
///
/// ```
/// use clkernel::{Addressing, Coordinates, Device, Filter, Sampler};
///
/// let device = Device::preferred()?;
/// let smooth = Sampler::new(&device, Coordinates::Pixels, Addressing::ClampToEdge, Filter::Linear)?;
/// # Ok::<(), clkernel::Error>(())
/// ```
pub struct Sampler {
    handle: Arc<driver::Sampler>,
    device: Device,
}

/// A device's samplers, of which there are at most twelve. They live as long as it does, because
/// PoCL does not retain the sampler of a launch that has yet to run.
#[derive(Default)]
struct Samplers(Mutex<HashMap<Settings, Arc<driver::Sampler>>>);

type Settings = (bool, cl_addressing_mode, cl_filter_mode);

impl Sampler {
    /// A sampler for kernels on `device`.
    ///
    /// # Errors
    /// If the device has no images, or `addressing` repeats and `coordinates` are not normalized.
    pub fn new(
        device: &Device,
        coordinates: Coordinates,
        addressing: Addressing,
        filter: Filter,
    ) -> Result<Self> {
        super::require_images(device)?;
        let normalized = coordinates == Coordinates::Normalized;
        let edges = match addressing {
            Addressing::ClampToEdge => cl::CL_ADDRESS_CLAMP_TO_EDGE,
            Addressing::Clamp => cl::CL_ADDRESS_CLAMP,
            _ if !normalized => {
                return Err(Error::invalid(format_args!(
                    "`Addressing::{addressing:?}` needs `Coordinates::Normalized`"
                )));
            }
            Addressing::Repeat => cl::CL_ADDRESS_REPEAT,
            Addressing::MirroredRepeat => cl::CL_ADDRESS_MIRRORED_REPEAT,
        };
        let filter = match filter {
            Filter::Nearest => cl::CL_FILTER_NEAREST,
            Filter::Linear => cl::CL_FILTER_LINEAR,
        };
        let context = device.context()?;
        let samplers = context.extension::<Samplers>();
        let handle = match lock(&samplers.0).entry((normalized, edges, filter)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => {
                let handle = driver::Sampler::new(&context.handle, normalized, edges, filter)?;
                place.insert(Arc::new(handle)).clone()
            }
        };
        Ok(Self {
            handle,
            device: device.clone(),
        })
    }

    pub(crate) fn handle(&self) -> &driver::Sampler {
        &self.handle
    }

    pub(crate) fn device(&self) -> &Device {
        &self.device
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler")
            .field("device", &self.device)
            .finish_non_exhaustive()
    }
}
