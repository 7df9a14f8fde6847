//! The kinds of fault, for programs to tell apart.

/// What kind of thing a kernel was stopped from doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// An access lay outside its buffer, array or image, or left an array member of a struct.
    OutOfBounds,
    /// An access went through a null pointer.
    NullPointer,
    /// A write went to something `const`.
    ReadOnly,
    /// An address was not aligned for its type.
    Misaligned,
    /// Only a part of a group went the way to a barrier or a collective function.
    Divergence,
    /// Two work-items accessed one element, one of them wrote it, and nothing ordered them.
    Race,
    /// The result of an integer division or remainder by zero was used.
    ZeroDivisor,
    /// A value that nothing had set was used: a variable, an element, or the result of a function
    /// that ended without `return`.
    Unset,
    /// An image was read or written as the wrong kind of channel.
    ChannelType,
    /// A NaN that the kernel had made was stored. Only `CLKERNEL_SANITIZE=nan` looks for this.
    Nan,
    /// The result of a signed overflow was used. Only `CLKERNEL_SANITIZE=overflow` looks for this.
    Overflow,
    /// The host cancelled the launch, which was stopped in a loop.
    Cancelled,
    /// The driver cut a loop short, since it limits a work-item's iterations.
    LoopLimit,
}
