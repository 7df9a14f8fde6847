//! The bytes of values of a kernel's types.

use clkernel::f16;
use clkernel_syntax::{Analysis, Body, Scalar, Type};

/// The offset and type of each number in a value. A union counts as its first field.
pub fn leaves(analysis: &Analysis, ty: &Type) -> Vec<(usize, Scalar)> {
    let repeated = |element: &Type, count: u64| {
        let (inner, step) = (leaves(analysis, element), analysis.layout(element).size);
        let starts = (0..count).map(|index| (index * step) as usize);
        starts.flat_map(|start| shifted(&inner, start)).collect()
    };
    let fields = match ty {
        Type::Scalar(scalar) | Type::Mapped(_, scalar) => {
            return vec![(0, *scalar)];
        }
        Type::Opaque(_) | Type::Generic(..) => return vec![(0, Scalar::Uchar)],
        Type::Vector(scalar, lanes) => return repeated(&Type::Scalar(*scalar), (*lanes).into()),
        Type::Array(element, len) => return repeated(element, *len),
        Type::Defined(id) => match &analysis.definition(*id).body {
            Body::Enum(scalar, _) => return vec![(0, *scalar)],
            Body::Struct(fields) => &fields[..],
            Body::Union(fields) => &fields[..fields.len().min(1)],
        },
    };
    let placed = fields
        .iter()
        .flat_map(|field| shifted(&leaves(analysis, &field.ty), field.offset as usize));
    placed.collect()
}

fn shifted(leaves: &[(usize, Scalar)], by: usize) -> Vec<(usize, Scalar)> {
    let shift = |&(offset, scalar)| (offset + by, scalar);
    leaves.iter().map(shift).collect()
}

/// A number for any scalar type. Integers take `whole`, and floating types `real`.
#[derive(Clone, Copy)]
pub struct Number {
    pub whole: i128,
    pub real: f64,
}

impl From<i128> for Number {
    fn from(whole: i128) -> Self {
        Self {
            whole,
            real: whole as f64,
        }
    }
}

impl Number {
    pub fn write(self, scalar: Scalar, into: &mut [u8]) {
        let bits = match scalar {
            Scalar::Half => f16::from_f64(self.real).to_bits().into(),
            Scalar::Float => (self.real as f32).to_bits().into(),
            Scalar::Double => self.real.to_bits(),
            _ => self.whole as u64,
        };
        let size = scalar.size() as usize;
        into[..size].copy_from_slice(&bits.to_le_bytes()[..size]);
    }
}

/// `count` values of type `ty`, whose numbers come from `next` in order.
pub fn bytes_of(
    analysis: &Analysis,
    ty: &Type,
    count: usize,
    mut next: impl FnMut(Scalar) -> Number,
) -> Vec<u8> {
    let (size, leaves) = (analysis.layout(ty).size as usize, leaves(analysis, ty));
    let mut bytes = vec![0; count * size];
    for value in bytes.chunks_mut(size.max(1)) {
        for &(offset, scalar) in &leaves {
            next(scalar).write(scalar, &mut value[offset..]);
        }
    }
    bytes
}
