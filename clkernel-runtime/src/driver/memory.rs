//! Buffers, images and samplers.

use std::ffi::c_void;
use std::mem;
use std::ptr::{NonNull, null_mut};
use std::sync::Arc;

use opencl_sys::{self as cl, cl_buffer_region, cl_image_format};

use super::call::{Call, Kind};
use super::handle::Owned;
use super::host_block::{Contents, HostBlock};
use super::{Context, Mem, PlatformId, Raw, Sampler, missing, status};
use crate::Result;

/// What an image is made with. Sizes that its kind lacks are zero.
pub(crate) struct ImageShape<'a> {
    pub kind: u32,
    /// Channel order and channel type.
    pub format: [u32; 2],
    /// Width, height, depth and layers.
    pub size: [usize; 4],
    /// The size of all its pixels together.
    pub bytes: usize,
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
        match context.host_block(bytes, Contents::Uninitialized)? {
            Some(block) => Self::buffer_in(context, Arc::new(block), 0, bytes),
            None => create!(
                context.rules,
                clCreateBuffer(context.raw(), cl::CL_MEM_READ_WRITE, bytes, null_mut())
            ),
        }
    }

    /// A buffer of zeros in memory of ours, which is aligned to its size, and the start of that.
    pub(super) fn in_host_memory(context: &Context, bytes: usize) -> Result<(Self, NonNull<u8>)> {
        let block = Arc::new(HostBlock::new(bytes, bytes, Contents::Zeros)?);
        let start = block.start();
        Ok((Self::buffer_in(context, block, 0, bytes)?, start))
    }

    /// A buffer whose memory is a range of `block`. The caller has checked the range.
    fn buffer_in(
        context: &Context,
        block: Arc<HostBlock>,
        offset: usize,
        bytes: usize,
    ) -> Result<Self> {
        let flags = cl::CL_MEM_READ_WRITE | cl::CL_MEM_USE_HOST_PTR;
        let start = block.start().as_ptr().wrapping_add(offset).cast();
        let buffer: Result<Self> = create!(
            context.rules,
            clCreateBuffer(context.raw(), flags, bytes, start)
        );
        buffer?.keeping(block)
    }

    /// Keeps `block` until the driver destroys this new object, which is after its last command
    /// has ended and its last raw handle has been released.
    fn keeping(mut self, block: Arc<HostBlock>) -> Result<Self> {
        unsafe extern "system" fn destroyed(_: Raw, block: *mut c_void) {
            // SAFETY: this is the reference from below, and a callback is called once.
            drop(unsafe { Arc::from_raw(block.cast::<HostBlock>()) });
        }

        let shared = Arc::into_raw(block.clone()).cast_mut().cast();
        check!(
            self.rules,
            clSetMemObjectDestructorCallback(self.raw(), destroyed, shared)
        )?;
        self.host = Some(block);
        Ok(self)
    }

    /// Whether we allocated its memory.
    pub(crate) fn has_host_block(&self) -> bool {
        self.host.is_some()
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
        if let Some(block) = context.host_block(data.len(), Contents::Uninitialized)? {
            let start = block.start().as_ptr();
            // SAFETY: the block is new, and has room for the data.
            unsafe { start.copy_from_nonoverlapping(data.as_ptr(), data.len()) };
            return Self::buffer_in(context, Arc::new(block), 0, data.len());
        }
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

    /// Stands in for a sub-buffer: a buffer of its own over a part of this one's host block.
    ///
    /// The driver does not know that the two overlap, so it must compute in the block itself and
    /// never in a copy. The range lies within this buffer.
    pub(crate) fn alias(&self, context: &Context, origin: usize, size: usize) -> Result<Self> {
        match &self.host {
            Some(block) => Self::buffer_in(context, block.clone(), origin, size),
            None => self.sub_buffer(origin, size),
        }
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
        let create = |flags, host| -> Result<Self> {
            create!(
                context.rules,
                clCreateImage(context.raw(), flags, &format, description, host)
            )
        };
        let flags = kernel_access(shape.writable);
        if shape.buffer.is_none()
            && let Some(block) = context.host_block(shape.bytes, Contents::Uninitialized)?
        {
            let start = block.start().as_ptr().cast();
            return create(flags | cl::CL_MEM_USE_HOST_PTR, start)?.keeping(Arc::new(block));
        }
        create(flags, null_mut())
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
    /// Memory for an object of this context, or `None` if the driver allocates that itself.
    pub(crate) fn host_block(&self, bytes: usize, contents: Contents) -> Result<Option<HostBlock>> {
        let allocate = |alignment| HostBlock::new(bytes, alignment, contents);
        self.host_alignment.map(allocate).transpose()
    }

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
