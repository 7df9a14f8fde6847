//! The launches of the kernels in `kernels.cl`.

use std::iter::repeat_with;

pub enum Argument {
    Int(i32),
    Float(f32),
    Input(Data),
    Output(Data),
}

pub enum Data {
    Bytes(Vec<u8>),
    Ints(Vec<i32>),
    Floats(Vec<f32>),
}

/// What the caller of `run` says of the work-group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Unnamed,
    /// The usual one, although the kernel does not need it.
    Named,
    /// The usual one, which is the only one that the kernel works in.
    Needed,
}

pub struct Case {
    pub range: Vec<usize>,
    pub group: Group,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Copy)]
pub struct Scale {
    pub is_gpu: bool,
    /// Each size is then one less.
    pub is_odd: bool,
}

pub const KERNELS: [&str; 20] = [
    "axpby",
    "softplus",
    "contrast",
    "to_gray",
    "filter",
    "fir",
    "heat",
    "relax",
    "transpose",
    "product",
    "product_by_rows",
    "product_in_tiles",
    "times_vector",
    "sparse_product",
    "max_pool",
    "nearest_center",
    "potential",
    "julia",
    "partial_sums",
    "histogram",
];

/// Their gains are so large that they would swamp a mean.
pub const OUTSIDE_THE_MEAN: [&str; 2] = ["product_by_rows", "histogram"];

#[rustfmt::skip]
pub fn case(kernel: &str, scale: Scale) -> Case {
    use Argument::{Float, Input, Output};
    use Group::{Named, Needed, Unnamed};

    let size = |gpu: usize, cpu: usize| (if scale.is_gpu { gpu } else { cpu }) - usize::from(scale.is_odd);
    let (long, side) = (size(1 << 25, 1 << 20), size(4096, 1024));
    let area = side * side;
    fastrand::seed(0);

    let (range, group, arguments) = match kernel {
        "axpby" => (vec![long], Unnamed, vec![int(long), Float(0.5), input(long), Float(0.25), output(long)]),
        "softplus" => (vec![long], Unnamed, vec![int(long), input(long), output(long)]),
        "contrast" => (vec![long], Unnamed, vec![int(long), int(80), int(120), Input(bytes(long)), Output(bytes(long))]),
        "to_gray" => (vec![side, side], Named, vec![int(side), int(side), Input(bytes(3 * area)), Output(bytes(area))]),
        "filter" => {
            let n = size(4096, 512);
            (vec![n, n], Unnamed, vec![int(n), int(n), int(2), input(n * n), input(25), output(n * n)])
        }
        "fir" => {
            let n = size(1 << 24, 1 << 18);
            (vec![n], Named, vec![int(n), int(32), input(n + 32), input(32), output(n)])
        }
        "heat" => (vec![side, side], Unnamed, vec![int(side), int(side), Float(0.2), input(area), output(area)]),
        "relax" => {
            let n = size(256, 96);
            (vec![n; 3], Unnamed, vec![int(n), int(n), int(n), input(n * n * n), output(n * n * n)])
        }
        "transpose" => (vec![side, side], Unnamed, vec![int(side), int(side), input(area), output(area)]),
        "product" | "product_by_rows" | "product_in_tiles" => {
            let (n, group) = match kernel {
                "product" => (size(2048, 192), Unnamed),
                "product_by_rows" => (size(1024, 192), Named),
                _ => (size(2048, 192), Needed),
            };
            (vec![n, n], group, vec![int(n), input(n * n), input(n * n), output(n * n)])
        }
        "times_vector" => {
            let n = size(8192, 1024);
            (vec![n], Unnamed, vec![int(n), int(n), input(n * n), input(n), output(n)])
        }
        "sparse_product" => {
            let n = size(1 << 21, 1 << 16);
            let (starts, columns) = banded(n);
            let values = input(columns.len());
            (vec![n], Unnamed, vec![int(n), Input(Data::Ints(starts)), Input(Data::Ints(columns)), values, input(n), output(n)])
        }
        "max_pool" => {
            let (width, images) = (size(56, 28), size(64, 8));
            let n = images * 48 * width * width;
            (vec![n], Unnamed, vec![int(n), int(48), int(width), int(width), input(4 * n), output(n)])
        }
        "nearest_center" => {
            let n = size(1 << 21, 1 << 15);
            (vec![n], Unnamed, vec![int(n), int(16), int(8), input(8 * n), input(16 * 8), Output(Data::Ints(vec![0; n]))])
        }
        "potential" => {
            let n = size(1 << 16, 1 << 10);
            (vec![n], Unnamed, vec![int(n), input(n), input(n), input(n), output(n)])
        }
        "julia" => {
            let n = size(4096, 256);
            (vec![n, n], Unnamed, vec![int(n), int(n), int(200), Output(Data::Ints(vec![0; n * n]))])
        }
        "partial_sums" => (vec![long], Needed, vec![int(long), input(long), output(long.div_ceil(256))]),
        "histogram" => {
            let n = size(1 << 24, 1 << 18);
            (vec![n], Unnamed, vec![int(n), Input(bytes(n)), Output(Data::Ints(vec![0; 256]))])
        }
        _ => unreachable!("there is no kernel `{kernel}`"),
    };
    Case { range, group, arguments }
}

impl Case {
    /// The work-group that most programs name.
    pub fn usual_group(&self) -> Vec<usize> {
        match self.range.len() {
            1 => vec![256],
            2 => vec![16, 16],
            _ => vec![16, 4, 4],
        }
    }
}

fn int(value: usize) -> Argument {
    Argument::Int(value as i32)
}

fn input(len: usize) -> Argument {
    Argument::Input(floats(len))
}

fn output(len: usize) -> Argument {
    Argument::Output(floats(len))
}

fn floats(len: usize) -> Data {
    Data::Floats(repeat_with(fastrand::f32).take(len).collect())
}

fn bytes(len: usize) -> Data {
    Data::Bytes(repeat_with(|| fastrand::u8(..)).take(len).collect())
}

/// The row starts and the columns of a matrix with a few entries near the diagonal of each row.
fn banded(rows: usize) -> (Vec<i32>, Vec<i32>) {
    let (mut starts, mut columns) = (vec![0], Vec::new());
    for row in 0..rows {
        let column = |_| fastrand::usize(row.saturating_sub(100)..rows.min(row + 100)) as i32;
        columns.extend((0..fastrand::usize(4..12)).map(column));
        starts.push(columns.len() as i32);
    }
    (starts, columns)
}
