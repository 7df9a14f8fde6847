//! Random launches. The buffers' lengths are no part of them: the judge picks those afterwards.

use fastrand::Rng;

use crate::integer::Type;
use crate::kernel::Kernel;

#[derive(Debug)]
pub struct Launch {
    /// The entry's integer parameters.
    pub arguments: Vec<i128>,
    pub dimensions: [Dimension; 3],
    /// The seed of what the buffers hold.
    pub data: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Dimension {
    pub offset: i128,
    pub groups: i128,
    pub group_size: i128,
}

impl Launch {
    pub fn random(kernel: &Kernel, rng: &mut Rng) -> Self {
        let parameters = &kernel.entry.variables[..kernel.entry.parameters];
        Self {
            arguments: parameters.iter().map(|&ty| random_value(ty, rng)).collect(),
            dimensions: [4, 2, 2].map(|most| Dimension::random(most, rng)),
            data: rng.u64(..),
        }
    }
}

impl Dimension {
    /// Mostly up to `most` groups of up to `most` work-items, but at times so far out that ids wrap.
    fn random(most: i128, rng: &mut Rng) -> Self {
        let mut dimension = Self {
            offset: 0,
            groups: rng.i128(1..=most),
            group_size: rng.i128(1..=most),
        };
        let far = (1 << [8, 16, 31, 32][rng.usize(..4)]) - rng.i128(0..4);
        match rng.u32(..24) {
            0..4 => dimension.offset = rng.i128(1..8),
            4 => dimension.offset = far,
            5 => dimension.groups = far,
            _ => {}
        }
        dimension
    }

    pub fn size(self) -> i128 {
        self.groups * self.group_size
    }
}

/// Mostly a small number, which keeps loops short, but at times one near where its type wraps.
pub fn random_value(ty: Type, rng: &mut Rng) -> i128 {
    let value = match rng.u32(..16) {
        0 => ty.greatest() + rng.i128(-3..=3),
        1 => (1 << rng.u32(..ty.bits)) + rng.i128(-1..=1),
        2 => rng.i128(-4..0),
        3..8 => rng.i128(0..5),
        _ => rng.i128(0..20),
    };
    ty.wrap(value).value
}
