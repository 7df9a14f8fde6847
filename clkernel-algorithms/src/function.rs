//! Users' functions.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use clkernel_runtime::__private::library::{self, CheckedFunction};
use clkernel_runtime::{Program, Queue, Result};

/// A function of OpenCL C, as `#![export]` emits it. `S` is its signature, as a `fn` type.
///
/// Give it to an algorithm, or run it by itself with `call`.
pub struct Function<S> {
    pub(crate) untyped: Untyped,
    signature: PhantomData<S>,
}

/// An associative function of two values, such as `T add(T a, T b)`.
pub type Operator<T> = Function<fn(T, T) -> T>;

/// A function that tells which elements to keep, such as `bool is_even(T x)`.
pub type Predicate<T> = Function<fn(T) -> bool>;

/// A [`Function`] from an element `X` to a `T`. It may take the element's index too, as a `ulong`.
#[diagnostic::on_unimplemented(
    message = "this function does not turn a `{X}` into a `{T}`",
    note = "it must take the element, or the element and a `ulong` for its index"
)]
pub trait Map<X, T>: Sealed {}

impl<X, T> Map<X, T> for Function<fn(X) -> T> {}
impl<X, T> Map<X, T> for Function<fn(X, u64) -> T> {}

/// A [`Function`] from elements `X` and `Y` to a `T`. It may take their index too, as a `ulong`.
#[diagnostic::on_unimplemented(
    message = "this function does not turn a `{X}` and a `{Y}` into a `{T}`",
    note = "it must take the two elements, or those and a `ulong` for their index"
)]
pub trait Zip<X, Y, T>: Sealed {}

impl<X, Y, T> Zip<X, Y, T> for Function<fn(X, Y) -> T> {}
impl<X, Y, T> Zip<X, Y, T> for Function<fn(X, Y, u64) -> T> {}

pub trait Sealed {
    fn untyped(&self) -> Untyped;
}

impl<S> Sealed for Function<S> {
    fn untyped(&self) -> Untyped {
        self.untyped
    }
}

#[derive(Clone, Copy)]
pub struct Untyped {
    /// Before Rust 1.90 a constant cannot refer to a static that changes.
    program: fn() -> &'static Program,
    name: &'static str,
}

/// The function `name` of `program`. A wrong `S` does no harm: the device compares the sizes.
pub const fn function<S>(program: fn() -> &'static Program, name: &'static str) -> Function<S> {
    Function {
        untyped: Untyped { program, name },
        signature: PhantomData,
    }
}

impl Untyped {
    /// The text for the queue's device, with `prefix` before every name.
    pub(crate) fn checked(
        self,
        queue: &Queue,
        prefix: &'static str,
    ) -> Result<Arc<CheckedFunction>> {
        library::checked_function((self.program)(), self.name, prefix, queue.device())
    }
}

impl<S> Clone for Function<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Function<S> {}

impl<S> fmt::Debug for Function<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Function").field(&self.untyped.name).finish()
    }
}
