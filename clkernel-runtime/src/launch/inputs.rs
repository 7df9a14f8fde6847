//! The numbers of a launch that plans and transformations name.

use super::argument::Argument;
use super::shape::Shape;
use crate::frontend::Input;
use crate::program::Blueprint;

pub(super) type Constants = Vec<(Input, i128)>;

/// All the numbers of a kernel's launches that could become constants.
pub(super) fn specializable(
    blueprint: &Blueprint,
    arguments: &[Argument<'_>],
) -> impl Iterator<Item = Input> {
    let is_memory =
        |argument: &_| matches!(argument, Argument::Buffer(..) | Argument::Local { .. });
    let memory = (0..).zip(arguments).filter(move |each| is_memory(each.1));
    (blueprint.integer_inputs.iter().copied())
        .chain(memory.map(|(parameter, _)| Input::Bytes(parameter)))
        .chain((0..3).map(Input::GlobalSize))
        .chain((0..3).map(Input::LocalSize))
}

#[inline]
pub(super) fn has_constants(
    constants: &[(Input, i128)],
    arguments: &[Argument<'_>],
    shape: &Shape,
) -> bool {
    (constants.iter()).all(|&(input, value)| value_of(input, arguments, shape) == value)
}

#[inline(always)]
pub(super) fn value_of(input: Input, arguments: &[Argument<'_>], shape: &Shape) -> i128 {
    match parameter_of(&input) {
        Some(parameter) => value_in(&arguments[parameter as usize], &input),
        None => size_in(shape, input).unwrap_or_default(),
    }
}

/// `None` for an input that comes from an argument.
#[inline(always)]
pub(super) fn size_in(shape: &Shape, input: Input) -> Option<i128> {
    let (sizes, dimension) = match input {
        // The two differ only under a mapping, whose plan speaks of the threads that are launched.
        Input::GlobalSize(d) if !shape.is_padded => (shape.launched.global, d),
        Input::GlobalSize(d) | Input::AskedSize(d) => (shape.asked.global, d),
        Input::GlobalOffset(d) => (shape.asked.offset.unwrap_or([0; 3]), d),
        Input::LocalSize(d) => (shape.launched.local.unwrap_or([1; 3]), d),
        _ => return None,
    };
    Some(sizes[usize::from(dimension)] as i128)
}

pub(super) fn parameter_of(input: &Input) -> Option<u32> {
    match *input {
        Input::Integer { parameter, .. }
        | Input::Bytes(parameter)
        | Input::ImageWidth(parameter)
        | Input::ImageHeight(parameter)
        | Input::ImageDepth(parameter)
        | Input::ImageLayers(parameter) => Some(parameter),
        Input::GlobalSize(_)
        | Input::AskedSize(_)
        | Input::GlobalOffset(_)
        | Input::LocalSize(_) => None,
    }
}

#[inline(always)]
pub(super) fn value_in(argument: &Argument<'_>, input: &Input) -> i128 {
    match (argument, *input) {
        (
            Argument::Value(bytes, _),
            Input::Integer {
                offset,
                size,
                signed,
                ..
            },
        ) => integer(&bytes[offset as usize..][..size.into()], signed),
        (Argument::Image(image, _), Input::ImageWidth(_)) => image.size()[0] as i128,
        (Argument::Image(image, _), Input::ImageHeight(_)) => image.size()[1] as i128,
        (Argument::Image(image, _), Input::ImageDepth(_)) => image.size()[2] as i128,
        (Argument::Image(image, _), Input::ImageLayers(_)) => image.layers() as i128,
        _ => argument.memory_bytes() as i128,
    }
}

#[inline]
fn integer(bytes: &[u8], signed: bool) -> i128 {
    use bytemuck::pod_read_unaligned as read;

    match (bytes.len(), signed) {
        (1, true) => read::<i8>(bytes).into(),
        (1, false) => read::<u8>(bytes).into(),
        (2, true) => read::<i16>(bytes).into(),
        (2, false) => read::<u16>(bytes).into(),
        (4, true) => read::<i32>(bytes).into(),
        (4, false) => read::<u32>(bytes).into(),
        (_, true) => read::<i64>(bytes).into(),
        (_, false) => read::<u64>(bytes).into(),
    }
}
