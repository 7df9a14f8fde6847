//! A case's launches through the `ocl` crate.

use clkernel::bytemuck::cast_slice;
use ocl::{Buffer, Context, Kernel, Program, Queue, SpatialDims};

use crate::cases::{Argument, Case, Data};
use crate::{Contender, Result};

pub struct Host {
    queue: Queue,
    program: Program,
    /// Intel's runtime refuses to retain a context that only its queues still hold.
    _context: Context,
}

pub struct Peer<'a> {
    queue: &'a Queue,
    kernel: Kernel,
    /// Each buffer, with its first contents if it is an output.
    buffers: Vec<(Buffer<u8>, Option<&'a [u8]>)>,
}

impl Host {
    pub fn new(ours: &clkernel::Device, source: &str) -> Result<Self> {
        let (platform, device) = clkernel_bench::ocl_device(ours);
        let context = (Context::builder().platform(platform).devices(device)).build()?;
        Ok(Self {
            queue: Queue::new(&context, device, None)?,
            program: Program::builder().src(source).build(&context)?,
            _context: context,
        })
    }

    pub fn prepare<'a>(
        &'a self,
        name: &str,
        case: &'a Case,
        names_group: bool,
    ) -> Result<Peer<'a>> {
        let mut buffers = Vec::new();
        for argument in &case.arguments {
            if let Argument::Input(data) | Argument::Output(data) = argument {
                let (bytes, builder) =
                    (bytes_of(data), Buffer::builder().queue(self.queue.clone()));
                let buffer = builder.len(bytes.len()).copy_host_slice(bytes).build()?;
                buffers.push((
                    buffer,
                    matches!(argument, Argument::Output(_)).then_some(bytes),
                ));
            }
        }

        let (mut builder, mut remaining) = (Kernel::builder(), buffers.iter());
        builder
            .program(&self.program)
            .name(name)
            .queue(self.queue.clone());
        // SAFETY: the buffers hold the bytes of the types that the kernel declares.
        unsafe { builder.disable_arg_type_check() };
        for argument in &case.arguments {
            match argument {
                Argument::Int(value) => builder.arg(*value),
                Argument::Float(value) => builder.arg(*value),
                _ => builder.arg(&remaining.next().unwrap().0),
            };
        }
        let mut range = case.range.clone();
        if names_group {
            let group = case.usual_group();
            (range.iter_mut().zip(&group))
                .for_each(|(len, &size)| *len = len.next_multiple_of(size));
            builder.local_work_size(dimensions(&group));
        }
        let kernel = builder.global_work_size(dimensions(&range)).build()?;
        drop(builder);
        Ok(Peer {
            queue: &self.queue,
            kernel,
            buffers,
        })
    }
}

impl Contender for Peer<'_> {
    fn launch(&mut self, count: usize) -> Result<()> {
        for _ in 0..count {
            // SAFETY: each kernel tests its ids against sizes that its buffers cover.
            unsafe { self.kernel.enq()? };
        }
        Ok(self.queue.finish()?)
    }

    fn results(&mut self) -> Result<Vec<u8>> {
        for (buffer, first) in &self.buffers {
            first.map(|bytes| buffer.write(bytes).enq()).transpose()?;
        }
        self.launch(1)?;
        let mut all = Vec::new();
        for (buffer, _) in self.buffers.iter().filter(|each| each.1.is_some()) {
            let start = all.len();
            all.resize(start + buffer.len(), 0);
            buffer.read(&mut all[start..]).enq()?;
        }
        Ok(all)
    }
}

fn bytes_of(data: &Data) -> &[u8] {
    match data {
        Data::Bytes(data) => data,
        Data::Ints(data) => cast_slice(data),
        Data::Floats(data) => cast_slice(data),
    }
}

fn dimensions(sizes: &[usize]) -> SpatialDims {
    match *sizes {
        [x] => x.into(),
        [x, y] => [x, y].into(),
        _ => [sizes[0], sizes[1], sizes[2]].into(),
    }
}
