//! Sizes and positions of ranges, images and rectangles.

/// A size or a position in one to three dimensions: `usize`, `[usize; 2]` or `[usize; 3]`.
pub trait Dims: Copy + Sealed {}

pub trait Sealed {
    fn sizes(&self) -> &[usize];
}

impl Dims for usize {}
impl Dims for [usize; 2] {}
impl Dims for [usize; 3] {}

impl Sealed for usize {
    #[inline]
    fn sizes(&self) -> &[usize] {
        std::slice::from_ref(self)
    }
}

impl<const N: usize> Sealed for [usize; N] {
    #[inline]
    fn sizes(&self) -> &[usize] {
        self
    }
}

/// `dims` in three dimensions, with `rest` in those that it lacks.
#[inline]
pub(crate) fn padded(dims: impl Dims, rest: usize) -> [usize; 3] {
    std::array::from_fn(|d| dims.sizes().get(d).copied().unwrap_or(rest))
}
