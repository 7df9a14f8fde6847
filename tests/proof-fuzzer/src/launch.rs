//! Random launches. The buffers' lengths are no part of them: the judge picks those afterwards.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::integer::Type;
use crate::kernel::Kernel;

/// Of a larger range, only a sample of this size is run.
const WORK_ITEMS: usize = 8;
const NEIGHBOURS: usize = 24;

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

    /// Few kernels are free of races in all three dimensions.
    pub fn mostly_flat(kernel: &Kernel, rng: &mut Rng) -> Self {
        let mut launch = Self::random(kernel, rng);
        let kept = [1, 1, 1, 2, 2, 3][rng.usize(..6)];
        launch.dimensions[kept..].fill(Dimension::FLAT);
        launch
    }

    pub fn sizes(&self) -> [i128; 3] {
        self.dimensions.map(Dimension::size)
    }

    /// All of a small range. The sample of a larger one favours the edges, where indices are extreme.
    pub fn extreme_work_items(&self, rng: &mut Rng) -> BTreeSet<[i128; 3]> {
        self.sample(WORK_ITEMS, |size| {
            [0, size - 1, rng.i128(0..size)][rng.usize(..3)]
        })
    }

    /// The same with work-items that are close to each other, or are once their ids have wrapped.
    pub fn close_work_items(&self, rng: &mut Rng) -> BTreeSet<[i128; 3]> {
        self.sample(NEIGHBOURS, |size| {
            let start = [0, 0, 1 << 8, 1 << 16, 1 << 32][rng.usize(..5)];
            (if start < size { start } else { 0 } + rng.i128(0..6)) % size
        })
    }

    fn sample(&self, most: usize, mut coordinate: impl FnMut(i128) -> i128) -> BTreeSet<[i128; 3]> {
        let sizes @ [width, height, _] = self.sizes();
        let all = sizes.iter().product();
        if all <= most as i128 {
            let place = |n| [n % width, n / width % height, n / width / height];
            return (0..all).map(place).collect();
        }
        let sample = (2..most).map(|_| sizes.map(&mut coordinate));
        sample.chain([[0; 3], sizes.map(|size| size - 1)]).collect()
    }

    /// The work-items of a whole sub-group, which is as good as random.
    pub fn sub_group_size(&self) -> i128 {
        i128::from(self.data % 5) + 1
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

    const FLAT: Self = Self {
        offset: 0,
        groups: 1,
        group_size: 1,
    };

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
