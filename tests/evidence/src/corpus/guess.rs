//! Seeded arguments for a kernel of which only the signature is known.
//!
//! Memory is ample and numbers are small, so that most kernels stay within bounds.

use clkernel::NdRange;
use clkernel_syntax::{Access, Image, Kernel, ParamKind, Scalar, Space, Type};
use fastrand::Rng;

use crate::call::{Argument, Call};
use crate::subject::Subject;
use crate::values::{self, Number};

/// For each attempt: the integers that are passed by value, and the side of each image.
const GUESSES: [(Integers, usize); 7] = [
    (Integers::Sizes(8), 16),
    (Integers::All(8), 16),
    (Integers::Sizes(4), 256),
    (Integers::All(2), 16),
    (Integers::All(1), 256),
    (Integers::All(16), 256),
    (Integers::All(0), 256),
];

pub const ATTEMPTS: usize = GUESSES.len();

const BUFFER_BYTES: usize = 256 << 10;
const CONSTANT_BYTES: usize = 4 << 10;
const LOCAL_BYTES: usize = 4 << 10;

/// Contents repeat after this many elements, since making them would take longer than a launch.
const PERIOD: usize = 251;

#[derive(Clone, Copy)]
enum Integers {
    All(i128),
    /// This for those whose names suggest a size, and up to 2 for the others.
    Sizes(i128),
}

pub struct Guesser<'a> {
    subject: &'a Subject,
    kernel: &'a Kernel,
    is_flat: bool,
    pub has_atomics: bool,
}

impl<'a> Guesser<'a> {
    pub fn new(subject: &'a Subject, kernel: &'a Kernel, path: &str) -> Self {
        let text = std::fs::read(path).unwrap_or_default();
        let text = String::from_utf8_lossy(&text).replace(' ', "");
        let head = format!("void{}(", kernel.name.text);
        let mut from_its_name = text.split(&head).skip(1);
        let body = from_its_name
            .next()
            .and_then(|rest| rest.split("\n}").next());
        Self {
            subject,
            kernel,
            is_flat: !body.unwrap_or(&text).contains("_id(1)"),
            has_atomics: body.unwrap_or(&text).contains("atom"),
        }
    }

    /// A range of a few small groups, or of one work-item if `alone`.
    pub fn call(&self, attempt: usize, alone: bool) -> Call {
        let mut rng = Rng::with_seed(attempt as u64);
        let params = self.kernel.params.iter();
        let arguments = params.map(|p| self.argument(&mut rng, &p.kind, &p.name.text, attempt));
        Call {
            kernel: self.kernel.name.text.clone(),
            arguments: arguments.collect(),
            range: match self.kernel.reqd_work_group_size {
                Some(size) => size.map(|each| each as usize).into(),
                None if alone => NdRange::new(1).local(1),
                None if self.is_flat => NdRange::new(8).local(4),
                None => NdRange::new([8, 8]).local([4, 4]),
            },
        }
    }

    /// The same arguments over a range of odd sizes, where the kernel allows one.
    pub fn odd_call(&self, attempt: usize) -> Call {
        let call = self.call(attempt, false);
        let range = match self.kernel.reqd_work_group_size {
            Some(_) => call.range,
            None if self.is_flat => NdRange::new(7),
            None => NdRange::new([7, 5]),
        };
        Call { range, ..call }
    }

    fn argument(&self, rng: &mut Rng, kind: &ParamKind, name: &str, attempt: usize) -> Argument {
        let (integers, side) = GUESSES[attempt];
        match kind {
            ParamKind::Value(ty) => {
                let whole = match integers {
                    Integers::Sizes(_) if !suggests_a_size(name) => rng.i128(0..=2),
                    Integers::Sizes(size) | Integers::All(size) => size,
                };
                let real = |rng: &mut Rng| 0.25 + rng.f64();
                let next = |_| Number {
                    whole,
                    real: real(rng),
                };
                Argument::Value(values::bytes_of(&self.subject.analysis, ty, 1, next))
            }
            ParamKind::Pointer {
                space: Space::Local,
                ..
            } => Argument::Local(LOCAL_BYTES),
            ParamKind::Pointer {
                space,
                read_only,
                pointee,
            } => {
                let is_constant = *space == Space::Constant;
                let bytes = if is_constant {
                    CONSTANT_BYTES
                } else {
                    BUFFER_BYTES
                };
                Argument::Buffer {
                    bytes: self.contents(rng, pointee, bytes),
                    writable: !read_only,
                }
            }
            ParamKind::Image(shape, access) => {
                let size = match shape {
                    Image::Image1d | Image::Image1dBuffer => [side, 1, 1],
                    Image::Image1dArray | Image::Image2d => [side, side, 1],
                    Image::Image2dArray | Image::Image3d => [16; 3],
                };
                let bytes = 16 * size.iter().product::<usize>();
                let channels = self.contents(rng, &Type::Scalar(Scalar::Float), bytes);
                Argument::Image {
                    shape: *shape,
                    size,
                    channels: clkernel::bytemuck::pod_collect_to_vec(&channels),
                    writable: *access != Access::ReadOnly,
                }
            }
            _ => Argument::Sampler,
        }
    }

    /// As many elements as fit in `bytes`, and at least one.
    fn contents(&self, rng: &mut Rng, ty: &Type, bytes: usize) -> Vec<u8> {
        let size = self.subject.analysis.layout(ty).size.max(1) as usize;
        let count = (bytes / size).max(1);
        let next = |_| Number {
            whole: rng.i128(0..4),
            real: rng.f64(),
        };
        let period = values::bytes_of(&self.subject.analysis, ty, count.min(PERIOD), next);
        let mut bytes = period.repeat(count.div_ceil(PERIOD));
        bytes.truncate(count * size);
        bytes
    }
}

fn suggests_a_size(name: &str) -> bool {
    let name = name.to_lowercase();
    let parts = [
        "wid", "hei", "wd", "ht", "size", "len", "num", "count", "stride",
    ];
    parts.iter().any(|part| name.contains(part)) || ["w", "h", "n"].contains(&name.as_str())
}
