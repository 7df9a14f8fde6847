//! What all six image types are made of.

use std::sync::Arc;

use opencl_sys::{self as cl};

use super::ImageFormat;
use crate::driver::{Box3, ImageShape, Mem};
use crate::fault::Footprint;
use crate::memory::{Allocation, Region, byte_size};
use crate::order::Access;
use crate::{Buffer, Device, Error, ErrorKind, Queue, Result};

/// One of OpenCL's image types.
pub struct Kind {
    pub(super) name: &'static str,
    code: u32,
    /// For each dimension: its place in `ImageShape::size`, and the query for its limit.
    axes: &'static [(usize, u32)],
}

const WIDTH: (usize, u32) = (0, cl::CL_DEVICE_IMAGE2D_MAX_WIDTH);
const HEIGHT: (usize, u32) = (1, cl::CL_DEVICE_IMAGE2D_MAX_HEIGHT);
const LAYERS: (usize, u32) = (3, cl::CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);

impl Kind {
    pub(super) const LINE: Self = Self::new("Image1d", cl::CL_MEM_OBJECT_IMAGE1D, &[WIDTH]);
    pub(super) const LINES: Self = Self::new(
        "Image1dArray",
        cl::CL_MEM_OBJECT_IMAGE1D_ARRAY,
        &[WIDTH, LAYERS],
    );
    pub(super) const BUFFER: Self = Self::new(
        "Image1dBuffer",
        cl::CL_MEM_OBJECT_IMAGE1D_BUFFER,
        &[(0, cl::CL_DEVICE_IMAGE_MAX_BUFFER_SIZE)],
    );
    pub(super) const PLANE: Self =
        Self::new("Image2d", cl::CL_MEM_OBJECT_IMAGE2D, &[WIDTH, HEIGHT]);
    pub(super) const PLANES: Self = Self::new(
        "Image2dArray",
        cl::CL_MEM_OBJECT_IMAGE2D_ARRAY,
        &[WIDTH, HEIGHT, LAYERS],
    );
    pub(super) const VOLUME: Self = Self::new(
        "Image3d",
        cl::CL_MEM_OBJECT_IMAGE3D,
        &[
            (0, cl::CL_DEVICE_IMAGE3D_MAX_WIDTH),
            (1, cl::CL_DEVICE_IMAGE3D_MAX_HEIGHT),
            (2, cl::CL_DEVICE_IMAGE3D_MAX_DEPTH),
        ],
    );

    const fn new(name: &'static str, code: u32, axes: &'static [(usize, u32)]) -> Self {
        Self { name, code, axes }
    }

    pub(super) fn all_formats(&self, device: &Device) -> Result<Vec<ImageFormat>> {
        let mut formats = self.formats(device, true)?;
        let mut read_only = self.formats(device, false)?;
        read_only.retain(|format| !formats.contains(format));
        formats.append(&mut read_only);
        Ok(formats)
    }

    fn formats(&self, device: &Device, writable: bool) -> Result<Vec<ImageFormat>> {
        if !device.supports_images() {
            return Ok(Vec::new());
        }
        let codes = device
            .context()?
            .handle
            .image_formats(self.code, writable)?;
        Ok(codes
            .into_iter()
            .filter_map(ImageFormat::from_codes)
            .collect())
    }

    /// Whether kernels can write this format, or an error if the device lacks it altogether.
    fn is_writable(&self, device: &Device, format: ImageFormat) -> Result<bool> {
        super::require_images(device)?;
        if self.formats(device, true)?.contains(&format) {
            return Ok(true);
        }
        let formats = self.all_formats(device)?;
        if formats.contains(&format) {
            return Ok(false);
        }
        let similar = formats.iter().filter(|other| {
            other.order() == format.order() || other.channel_type() == format.channel_type()
        });
        let similar: Vec<_> = similar.map(ImageFormat::to_string).collect();
        Err(Error::new(
            ErrorKind::Unsupported,
            format_args!(
                "{device} lacks the format {format} for an {}; the nearest that it has are [{}]",
                self.name,
                similar.join(", ")
            ),
        ))
    }

    /// `size` as the driver wants it.
    fn shape(&self, device: &Device, size: &[usize; 3]) -> Result<[usize; 4]> {
        let mut shape = [0; 4];
        for (d, &(place, query)) in self.axes.iter().enumerate() {
            let limit: usize = device.id().get(query)?;
            if !(1..=limit).contains(&size[d]) {
                return Err(Error::invalid(format_args!(
                    "cannot make an {} of size {:?}: on {device}, dimension {d} is 1 to {limit}",
                    self.name,
                    &size[..self.axes.len()]
                )));
            }
            shape[place] = size[d];
        }
        Ok(shape)
    }
}

pub struct Storage {
    /// The image and its buffer, for an `Image1dBuffer`; any other image is its own allocation.
    over_buffer: Option<(Mem, Buffer<u8>)>,
    allocation: Arc<Allocation>,
    kind: &'static Kind,
    writable: bool,
    pub(super) format: ImageFormat,
    pub(super) size: [usize; 3],
}

impl Storage {
    /// An image with any contents: the caller overwrites all of it.
    pub(super) fn new(
        queue: &Queue,
        kind: &'static Kind,
        format: ImageFormat,
        size: [usize; 3],
    ) -> Result<Self> {
        let device = queue.device();
        let context = device.context()?;
        let writable = kind.is_writable(device, format)?;
        let dimensions = kind.shape(device, &size)?;
        let bytes = size
            .iter()
            .fold(format.pixel_size(), |bytes, &n| bytes.saturating_mul(n));
        let bytes = byte_size::<u8>(device, bytes)?;
        let mut shape = ImageShape {
            kind: kind.code,
            format: format.codes(),
            size: dimensions,
            bytes,
            buffer: None,
            writable,
        };
        let create = |shape: &ImageShape<'_>| {
            context
                .pool
                .retry_when_full(|| Mem::image(&context.handle, shape))
        };
        let (allocation, over_buffer) = if kind.code == Kind::BUFFER.code {
            let allocation = Arc::new(Allocation::buffer(queue, bytes)?);
            allocation.never_reuse();
            shape.buffer = Some(allocation.mem());
            let image = create(&shape)?;
            let buffer = Buffer::new(Region::whole(allocation.clone()), bytes);
            (allocation, Some((image, buffer)))
        } else {
            (
                Arc::new(Allocation::unpooled(queue, create(&shape)?, bytes)),
                None,
            )
        };
        Ok(Self {
            over_buffer,
            allocation,
            kind,
            writable,
            format,
            size,
        })
    }

    /// Refuses to give a kernel an image to write that it can only read.
    pub(crate) fn check_access(&self, access: Access) -> Result<()> {
        if self.writable || access == Access::Read {
            return Ok(());
        }
        let (device, format) = (self.allocation.device(), self.format);
        Err(Error::new(
            ErrorKind::Unsupported,
            format_args!(
                "on {device}, kernels can read an image of format {format} but not write it"
            ),
        ))
    }

    pub(crate) fn mem(&self) -> &Mem {
        self.over_buffer
            .as_ref()
            .map_or(self.allocation.mem(), |(image, _)| image)
    }

    /// The name of the Rust type.
    pub(crate) fn kind_name(&self) -> &'static str {
        self.kind.name
    }

    /// The size along each dimension, and 1 along those that it lacks.
    pub(crate) fn size(&self) -> [usize; 3] {
        self.size
    }

    /// The number of layers, if it is an array.
    /// Its `cl_channel_type`.
    pub(crate) fn channel_type_code(&self) -> u32 {
        self.format.channel_type().code()
    }

    pub(crate) fn layers(&self) -> usize {
        self.size[self.kind.axes.len() - 1]
    }

    pub(crate) fn allocation(&self) -> &Allocation {
        &self.allocation
    }

    pub(super) fn buffer(&self) -> Option<&Buffer<u8>> {
        self.over_buffer.as_ref().map(|(_, buffer)| buffer)
    }

    pub(super) fn buffer_mut(&mut self) -> Option<&mut Buffer<u8>> {
        self.over_buffer.as_mut().map(|(_, buffer)| buffer)
    }

    /// Where `part` of an `Image1dBuffer` lies. Drivers move such pixels reliably only as bytes.
    pub(super) fn in_buffer(&self, part: &Box3) -> Option<Region> {
        let pixel = self.format.pixel_size();
        Some(
            self.buffer()?
                .region()
                .part(part.origin[0] * pixel, part.size[0] * pixel),
        )
    }

    pub(super) fn copies_through_host(&self) -> bool {
        self.kind.code == Kind::LINES.code
            && self.allocation.device().driver_profile().no_1d_array_copies
    }

    /// Where `part` would lie if the pixels lay row after row. It must have some.
    pub(super) fn footprint_of(&self, part: &Box3) -> Footprint<'_> {
        let pixel = self.format.pixel_size();
        let (row, layer) = (pixel * self.size[0], pixel * self.size[0] * self.size[1]);
        let ([x, y, z], [width, rows, layers]) = (part.origin, part.size);
        let start = x * pixel + y * row + z * layer;
        (self.allocation.marks).rows(start, width * pixel, [(rows, row), (layers, layer)])
    }

    #[inline]
    pub(crate) fn footprint(&self) -> Footprint<'_> {
        self.allocation.marks.bytes(0, self.allocation.bytes())
    }

    pub(super) fn whole(&self) -> Box3 {
        Box3 {
            origin: [0; 3],
            size: self.size,
        }
    }

    /// The number of pixels in `part`, if it lies within the image.
    pub(super) fn pixels_in(&self, part: &Box3) -> Result<usize> {
        let fits = |d: usize| {
            part.origin[d]
                .checked_add(part.size[d])
                .is_some_and(|end| end <= self.size[d])
        };
        if (0..3).all(fits) {
            return Ok(part.size.iter().product());
        }
        let [origin, size, whole] =
            [&part.origin, &part.size, &self.size].map(|d| &d[..self.kind.axes.len()]);
        Err(Error::invalid(format_args!(
            "a region of size {size:?} at {origin:?} is not within an {} of size {whole:?}",
            self.kind.name
        )))
    }
}
