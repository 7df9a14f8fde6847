//! Buffers, images and samplers.

use std::ffi::c_void;
use std::mem;
use std::ptr::null_mut;

use opencl_sys::{self as cl, cl_buffer_region, cl_image_format};

use super::call::{Call, Kind};
use super::handle::Owned;
use super::{Context, Mem, PlatformId, Raw, Sampler, missing, status};
use crate::Result;

/// What an image is made with. Sizes that its kind lacks are zero.
pub(crate) struct ImageShape<'a> {
    pub kind: u32,
    /// Channel order and channel type.
    pub format: [u32; 2],
    /// Width, height, depth and layers.
    pub size: [usize; 4],
    pub buffer: Option<&'a Mem>,
    /// Whether kernels may write it.
    pub writable: bool,
}

/// `cl_image_desc`, whose fields in opencl-sys depend on features that any other crate may switch on.
#[repr(C)]
struct ImageDescription {
    kind: u32,
    size: [usize; 4],
    pitches: [usize; 2],
    levels_and_samples: [u32; 2],
    buffer: Raw,
}

/// What a foreign memory object turns out to be.
pub(crate) struct MemInfo {
    pub is_buffer: bool,
    pub context: Raw,
    pub bytes: usize,
    /// For a sub-buffer, its parent and its offset there.
    pub parent: Option<(Mem, usize)>,
}

impl Mem {
    pub(crate) fn buffer(context: &Context, bytes: usize) -> Result<Self> {
        let flags = cl::CL_MEM_READ_WRITE;
        create!(
            context.rules,
            clCreateBuffer(context.raw(), flags, bytes, null_mut())
        )
    }

    /// A buffer in host memory that the device can reach directly.
    pub(crate) fn pinned(context: &Context, bytes: usize) -> Result<Self> {
        let flags = cl::CL_MEM_READ_WRITE | cl::CL_MEM_ALLOC_HOST_PTR;
        create!(
            context.rules,
            clCreateBuffer(context.raw(), flags, bytes, null_mut())
        )
    }

    /// A buffer that stays in host memory even while kernels use it. The platform has
    /// `cl_nv_create_buffer`.
    pub(crate) fn on_host(context: &Context, platform: PlatformId, bytes: usize) -> Result<Self> {
        type Create = unsafe extern "system" fn(Raw, u64, u64, usize, Raw, *mut i32) -> Raw;
        const NAME: &str = "clCreateBufferNV";
        const CL_MEM_LOCATION_HOST_NV: u64 = 1;

        let (rules, name) = (context.rules, c"clCreateBufferNV".as_ptr());
        let address = call!(
            rules,
            clGetExtensionFunctionAddressForPlatform(platform.raw(), name)
        )?;
        // SAFETY: the address is null, or that of a function which the extension declares so.
        let create = unsafe { mem::transmute::<*const c_void, Option<Create>>(address) };
        let create = create.ok_or_else(|| missing(NAME))?;

        let _call = Call::begin(rules, Kind::Other);
        let (flags, place, mut code) = (cl::CL_MEM_READ_WRITE, CL_MEM_LOCATION_HOST_NV, 0);
        // SAFETY: the context is live, and no host pointer is given.
        let raw = unsafe { create(context.raw(), flags, place, bytes, null_mut(), &mut code) };
        // SAFETY: the call has just returned this reference.
        status(NAME, code).map(|()| unsafe { Self::own(raw, rules) })
    }

    /// A buffer that starts as a copy of `data`, made without waiting for any queue.
    pub(crate) fn copy_of(context: &Context, data: &[u8]) -> Result<Self> {
        let flags = cl::CL_MEM_READ_WRITE | cl::CL_MEM_COPY_HOST_PTR;
        let (bytes, source) = (data.len(), data.as_ptr().cast_mut().cast());
        create!(
            context.rules,
            clCreateBuffer(context.raw(), flags, bytes, source)
        )
    }

    pub(crate) fn sub_buffer(&self, origin: usize, size: usize) -> Result<Self> {
        let region = cl_buffer_region { origin, size };
        let kind = cl::CL_BUFFER_CREATE_TYPE_REGION;
        create!(
            self.rules,
            clCreateSubBuffer(self.raw(), 0, kind, (&raw const region).cast())
        )
    }

    pub(crate) fn image(context: &Context, shape: &ImageShape<'_>) -> Result<Self> {
        let format = cl_image_format {
            image_channel_order: shape.format[0],
            image_channel_data_type: shape.format[1],
        };
        let description = ImageDescription {
            kind: shape.kind,
            size: shape.size,
            pitches: [0; 2],
            levels_and_samples: [0; 2],
            buffer: shape.buffer.map_or(null_mut(), Mem::raw),
        };
        let description = (&raw const description).cast();
        let flags = kernel_access(shape.writable);
        create!(
            context.rules,
            clCreateImage(context.raw(), flags, &format, description, null_mut())
        )
    }

    pub(crate) fn info(&self) -> Result<MemInfo> {
        let word =
            |what| -> Result<usize> { query!(self.rules, clGetMemObjectInfo(self.raw(), what)) };
        let kind: u32 = query!(self.rules, clGetMemObjectInfo(self.raw(), cl::CL_MEM_TYPE))?;
        let parent = match word(cl::CL_MEM_ASSOCIATED_MEMOBJECT)? {
            0 => None,
            // SAFETY: a memory object keeps its parent alive.
            raw => Some((
                unsafe { Self::retain(raw as Raw, self.rules) }?,
                word(cl::CL_MEM_OFFSET)?,
            )),
        };
        Ok(MemInfo {
            is_buffer: kind == cl::CL_MEM_OBJECT_BUFFER,
            context: word(cl::CL_MEM_CONTEXT)? as Raw,
            bytes: word(cl::CL_MEM_SIZE)?,
            parent,
        })
    }
}

fn kernel_access(writable: bool) -> u64 {
    match writable {
        true => cl::CL_MEM_READ_WRITE,
        false => cl::CL_MEM_READ_ONLY,
    }
}

impl Context {
    /// The channel orders and types that images of this kind can have.
    pub(crate) fn image_formats(&self, kind: u32, writable: bool) -> Result<Vec<[u32; 2]>> {
        let flags = kernel_access(writable);
        let ask = |room, out: *mut [u32; 2], count: *mut u32| {
            check!(
                self.rules,
                clGetSupportedImageFormats(self.raw(), flags, kind, room, out.cast(), count)
            )
        };
        let mut count = 0;
        ask(0, null_mut(), &mut count)?;
        let mut formats = vec![[0; 2]; count as usize];
        if count > 0 {
            ask(count, formats.as_mut_ptr(), null_mut())?;
        }
        Ok(formats)
    }
}

impl Sampler {
    pub(crate) fn new(
        context: &Context,
        normalized: bool,
        edges: u32,
        filter: u32,
    ) -> Result<Self> {
        create!(
            context.rules,
            clCreateSampler(context.raw(), normalized.into(), edges, filter)
        )
    }
}
