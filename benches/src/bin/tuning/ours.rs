//! A case's launches through clkernel.

use clkernel::bytemuck::cast_slice;
use clkernel::{ArgList, Buffer, Module, NdRange, Queue};

use crate::cases::{Argument, Case, Data};
use crate::{Contender, Result};

#[derive(Clone, Copy)]
pub enum Way {
    Tuned,
    /// `allow_races` keeps a kernel in its first form, even without an opening.
    FirstForm,
    AsWritten,
}

pub struct Ours<'a> {
    queue: &'a Queue,
    module: &'a Module,
    kernel: &'a str,
    case: &'a Case,
    /// One for each argument that is a buffer.
    buffers: Vec<Memory>,
    way: Way,
    range: NdRange,
}

enum Memory {
    Bytes(Buffer<u8>),
    Ints(Buffer<i32>),
    Floats(Buffer<f32>),
}

/// Evaluates `$body` for the buffer in a `Memory`, whatever its type.
macro_rules! with_buffer {
    ($memory:expr, $buffer:ident => $body:expr) => {
        match $memory {
            Memory::Bytes($buffer) => $body,
            Memory::Ints($buffer) => $body,
            Memory::Floats($buffer) => $body,
        }
    };
}

impl<'a> Ours<'a> {
    pub fn new(
        (queue, module): (&'a Queue, &'a Module),
        (kernel, case): (&'a str, &'a Case),
        way: Way,
        names_group: bool,
    ) -> Result<Self> {
        let grouped = |range: NdRange| match case.usual_group()[..] {
            _ if !names_group => range,
            [x] => range.local(x).round_up(),
            [x, y] => range.local([x, y]).round_up(),
            ref group => range.local([group[0], group[1], group[2]]).round_up(),
        };
        let range = match case.range[..] {
            [x] => NdRange::new(x),
            [x, y] => NdRange::new([x, y]),
            ref range => NdRange::new([range[0], range[1], range[2]]),
        };
        Ok(Self {
            buffers: upload(queue, case)?,
            range: grouped(range),
            queue,
            module,
            kernel,
            case,
            way,
        })
    }
}

impl Contender for Ours<'_> {
    fn launch(&mut self, count: usize) -> Result<()> {
        let (mut list, mut buffers) = (ArgList::new(), self.buffers.iter_mut());
        for argument in &self.case.arguments {
            match argument {
                Argument::Int(value) => list.push(*value),
                Argument::Float(value) => list.push(*value),
                Argument::Input(_) => with_buffer!(buffers.next().unwrap(), b => list.push(&*b)),
                Argument::Output(_) => with_buffer!(buffers.next().unwrap(), b => list.push(b)),
            }
        }
        let mut launch = self.module.call(self.kernel, list)?;
        if let Way::FirstForm = self.way {
            launch = launch.allow_races();
        }
        for _ in 0..count {
            match self.way {
                // SAFETY: each kernel tests its ids against sizes that its buffers cover.
                Way::AsWritten => unsafe { launch.launch(self.queue, self.range)? },
                _ => launch.run(self.queue, self.range)?,
            }
        }
        Ok(self.queue.finish()?)
    }

    fn results(&mut self) -> Result<Vec<u8>> {
        self.buffers = upload(self.queue, self.case)?;
        self.launch(1)?;
        let arguments = self.case.arguments.iter();
        let is_output = arguments.filter_map(|argument| match argument {
            Argument::Input(_) => Some(false),
            Argument::Output(_) => Some(true),
            _ => None,
        });
        let mut bytes = Vec::new();
        for (memory, _) in self.buffers.iter().zip(is_output).filter(|each| each.1) {
            with_buffer!(memory, b => bytes.extend_from_slice(cast_slice(&self.queue.download(b)?)));
        }
        Ok(bytes)
    }
}

fn upload(queue: &Queue, case: &Case) -> Result<Vec<Memory>> {
    let mut buffers = Vec::new();
    for argument in &case.arguments {
        if let Argument::Input(data) | Argument::Output(data) = argument {
            buffers.push(match data {
                Data::Bytes(data) => Memory::Bytes(queue.upload(data)?),
                Data::Ints(data) => Memory::Ints(queue.upload(data)?),
                Data::Floats(data) => Memory::Floats(queue.upload(data)?),
            });
        }
    }
    Ok(buffers)
}
