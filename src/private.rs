//! What the code that `cl_kernel!` generates calls, beside the runtime's hidden items.

pub use std::boxed::Box;
use std::fmt;

use bytemuck::Pod;

/// The `T` at `offset` in `whole`, however it is aligned there.
#[inline]
pub fn read<T: Pod, Whole: Pod>(whole: &Whole, offset: usize) -> T {
    bytemuck::pod_read_unaligned(&bytemuck::bytes_of(whole)[offset..][..size_of::<T>()])
}

/// As [`read`], for a `T` that must not pass over the stack.
pub fn read_boxed<T: Pod, Whole: Pod>(whole: &Whole, offset: usize) -> Box<T> {
    let mut part = bytemuck::zeroed_box::<T>();
    bytemuck::bytes_of_mut(&mut *part)
        .copy_from_slice(&bytemuck::bytes_of(whole)[offset..][..size_of::<T>()]);
    part
}

/// Writes `part` at `offset` in `whole`.
#[inline]
pub fn write<T: Pod, Whole: Pod>(whole: &mut Whole, offset: usize, part: &T) {
    bytemuck::bytes_of_mut(whole)[offset..][..size_of::<T>()]
        .copy_from_slice(bytemuck::bytes_of(part));
}

/// Whether two values have the same bytes from `start` up to `end`.
pub fn same_bytes<T: Pod>(a: &T, b: &T, start: usize, end: usize) -> bool {
    bytemuck::bytes_of(a)[start..end] == bytemuck::bytes_of(b)[start..end]
}

/// Shows an enum's value by its first name, or as a number if it has none.
pub fn debug_enum<T: PartialEq + fmt::Debug>(
    formatter: &mut fmt::Formatter,
    name: &str,
    value: T,
    names: &[(T, &str)],
) -> fmt::Result {
    match names.iter().find(|(known, _)| *known == value) {
        Some((_, name)) => formatter.write_str(name),
        None => formatter.debug_struct(name).field("value", &value).finish(),
    }
}

/// A type that a bound struct can have for `Field`, which is a `Wanted` on the device.
#[diagnostic::on_unimplemented(
    message = "field `{Field}` is `{Wanted}` on the device, but `{Self}` in the bound type",
    label = "give the Rust field the type `{Wanted}`"
)]
pub trait Holds<Wanted, Field> {}

impl<T, Field> Holds<T, Field> for T {}

/// Compiles only for a field of a suitable type.
pub fn holds<Wanted, Field, T: Holds<Wanted, Field>>(_: *const T) {}

/// The fallback for a bound type that `cl_kernel!` did not generate, and gave no such constant.
pub trait Handwritten {
    /// A hash of the C declaration that the type was generated from.
    const __CLKERNEL_FINGERPRINT: Option<u64> = None;
}

impl<T> Handwritten for T {}

/// Compiles only for a `Pod` type.
pub const fn is_pod<T: Pod>() {}

/// The sum of a struct's fields' sizes, which as an expression could nest too deeply.
pub const fn total(mut sizes: &[usize]) -> usize {
    let mut sum = 0;
    while let [first, rest @ ..] = sizes {
        (sum, sizes) = (sum + *first, rest);
    }
    sum
}

/// The size of a field whose type the macro cannot name.
pub const fn size_behind<T>(_: *const T) -> usize {
    size_of::<T>()
}

/// A text with a number in it, for a panic in a constant, where `format!` is not to be had.
pub struct Message<const CAPACITY: usize> {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl<const CAPACITY: usize> Message<CAPACITY> {
    /// The three parts in a row.
    pub const fn new(start: &str, number: usize, end: &str) -> Self {
        let mut message = Self {
            bytes: [0; CAPACITY],
            len: 0,
        };
        message.push(start.as_bytes());
        message.push_number(number);
        message.push(end.as_bytes());
        message
    }

    const fn push(&mut self, bytes: &[u8]) {
        let free = self.bytes.split_at_mut(self.len).1;
        free.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
        self.len += bytes.len();
    }

    const fn push_number(&mut self, number: usize) {
        if number >= 10 {
            self.push_number(number / 10);
        }
        self.push(&[b'0' + (number % 10) as u8]);
    }

    /// The text.
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    }
}

/// The type of a Rust constant that a contract uses as an integer.
#[diagnostic::on_unimplemented(message = "a contract needs an integer here, and this is `{Self}`")]
pub trait Integer {
    /// The value, if it fits.
    fn widen(self) -> Option<i128>;
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Integer for $ty {
            #[inline]
            fn widen(self) -> Option<i128> {
                self.try_into().ok()
            }
        }
    )*};
}
integers!(i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 isize usize);

/// `value << bits`, unless that loses a bit.
#[inline]
pub fn shl(value: i128, bits: i128) -> Option<i128> {
    let shifted = value.checked_shl(bits.try_into().ok()?)?;
    (shifted >> bits == value).then_some(shifted)
}

/// `value >> bits`, for as many bits as an `i128` has.
#[inline]
pub fn shr(value: i128, bits: i128) -> Option<i128> {
    value.checked_shr(bits.try_into().ok()?)
}

/// A float that a contract may divide by.
#[inline]
pub fn divisor(value: f64) -> Option<f64> {
    (value != 0.0).then_some(value)
}
