//! The arguments of a random program.

use clkernel::NdRange;
use fastrand::Rng;

use super::print::KERNEL;
use super::tree::{Object, SCALARS, Shape, Space};
use crate::call::{Argument, Call};

/// The elements of a buffer that most careful indices stay within.
const ROOMY: usize = 640;

#[derive(Clone, Debug)]
pub struct Input {
    /// The bytes of each of [`Object::PARAMETERS`]. Of local memory only their number counts.
    pub buffers: [Vec<u8>; 8],
    pub scalars: [i128; 6],
    pub groups: usize,
}

impl Input {
    /// Long buffers, and scalars and contents that are small or else extreme.
    pub fn roomy(rng: &mut Rng, shape: &Shape, extreme: bool) -> Self {
        let mut number = |bits: u32, odds: u32| match extreme && rng.u32(..odds) == 0 {
            true => extreme_number(rng, bits),
            false => rng.i128(0..12),
        };
        let buffers = Object::PARAMETERS.map(|object| {
            let size = object.ty().element.size();
            let numbers = (0..ROOMY * object.stride() / size).map(|_| number(8 * size as u32, 8));
            let bytes = numbers.flat_map(|number| number.to_le_bytes().into_iter().take(size));
            bytes.collect()
        });
        let mut scalars = SCALARS.map(|(_, ty)| ty.wrap(number(ty.bits(), 1 + ty.bits() / 64)));
        scalars[..2].fill_with(|| rng.i128(0..14));
        Self {
            buffers,
            scalars,
            groups: match shape.observes_group {
                true => rng.usize(1..=(24 / shape.group_len()).clamp(2, 3)),
                false => 1,
            },
        }
    }

    /// Empty buffers and the largest scalars.
    pub fn hopeless(rng: &mut Rng, shape: &Shape) -> Self {
        let mut input = Self::roomy(rng, shape, true);
        for (object, bytes) in Object::PARAMETERS.into_iter().zip(&mut input.buffers) {
            bytes.truncate(object.least_len() * object.stride());
        }
        input.scalars = [
            13,
            13,
            i32::MAX.into(),
            i32::MIN.into(),
            u32::MAX.into(),
            i64::MAX.into(),
        ];
        input
    }

    pub fn call(&self, shape: &Shape) -> Call {
        let pointers = Object::PARAMETERS.iter().zip(&self.buffers);
        let pointers = pointers.map(|(object, bytes)| match object.ty() {
            ty if ty.space == Space::Local => Argument::Local(bytes.len()),
            ty => Argument::Buffer {
                bytes: bytes.clone(),
                writable: ty.writable,
            },
        });
        let scalars = SCALARS.iter().zip(self.scalars);
        let scalars =
            scalars.map(|((_, ty), x)| Argument::Value(x.to_le_bytes()[..ty.size()].into()));
        Call {
            kernel: KERNEL.into(),
            arguments: pointers.chain(scalars).collect(),
            range: self.range(shape),
        }
    }

    fn range(&self, shape: &Shape) -> NdRange {
        let [width, height] = shape.group;
        let global = width * self.groups;
        match (shape.dimensions, shape.observes_group) {
            (1, true) => NdRange::new(global).offset(shape.offset).local(width),
            (1, false) => NdRange::new(global).offset(shape.offset),
            (_, true) => NdRange::new([global, height])
                .offset([shape.offset, 0])
                .local(shape.group),
            (_, false) => NdRange::new([global, height]).offset([shape.offset, 0]),
        }
    }

    pub fn describe(&self, shape: &Shape) -> String {
        let buffers = Object::PARAMETERS.iter().zip(&self.buffers);
        let buffers = buffers.map(|(object, b)| format!("{object}[{}]", b.len() / object.stride()));
        let scalars = SCALARS.iter().zip(self.scalars);
        let scalars = scalars.map(|((name, _), value)| format!("{name}={value}"));
        let arguments = buffers.chain(scalars).collect::<Vec<_>>().join(" ");
        let (groups, group, offset) = (self.groups, shape.group, shape.offset);
        format!("{arguments}, {groups} groups of {group:?} from {offset}")
    }
}

/// A number near zero or a power of two, where sums and products wrap.
fn extreme_number(rng: &mut Rng, bits: u32) -> i128 {
    let powers = [0, 7, 8, 16, 24, 30, 31, 32, bits - 2, bits - 1, bits - 1];
    let power = 1i128 << powers[rng.usize(..powers.len())];
    [power, -power][rng.usize(..2)] + rng.i128(-2..=2)
}
