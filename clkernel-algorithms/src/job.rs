//! What is to be computed, without Rust's types.

use std::alloc::Layout;
use std::sync::Arc;

use clkernel_runtime::__private::library::{self, CheckedFunction};
use clkernel_runtime::{ErrorKind, Queue, Result};

use crate::function::Untyped;
use crate::number::Format;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Job {
    Reduce(Fold),
    Scan(Fold),
    Select { element: Layout, by: Criterion },
    Sort { key: Format, values: Values },
}

/// How elements become values, and how those are combined.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Fold {
    Sum(Format),
    Dot(Format),
    Least(Format),
    Greatest(Format),
    Custom {
        value: Layout,
        operator: Arc<CheckedFunction>,
        map: Option<Mapping>,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Mapping {
    pub function: Arc<CheckedFunction>,
    pub x: Layout,
    pub y: Option<Layout>,
}

/// What decides whether an element is kept.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Criterion {
    Predicate(Arc<CheckedFunction>),
    Flags(Format),
}

/// What becomes of the values beside a sort's keys.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Values {
    None,
    /// They move with their keys in every pass.
    Carried(Layout),
    /// Their indices do, and they move once at the end, in words of this layout.
    Gathered(Layout),
}

/// A fold with the value that it starts from.
pub(crate) struct Monoid<'a> {
    pub fold: Fold,
    pub identity: &'a [u8],
}

impl Job {
    /// The users' functions that can fault, in the order in which the source wraps them.
    pub(crate) fn faulting_functions(&self) -> Vec<&CheckedFunction> {
        let all = match self {
            Self::Reduce(Fold::Custom { operator, map, .. })
            | Self::Scan(Fold::Custom { operator, map, .. }) => {
                [Some(operator), map.as_ref().map(|map| &map.function)]
            }
            Self::Select {
                by: Criterion::Predicate(predicate),
                ..
            } => [Some(predicate), None],
            _ => [None, None],
        };
        let all = all.into_iter().flatten().map(Arc::as_ref);
        all.filter(|function| function.plan.is_some()).collect()
    }

    /// What profiles and logs call it.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Reduce(Fold::Sum(_)) => "sum",
            Self::Reduce(Fold::Dot(_)) => "dot",
            Self::Reduce(Fold::Least(_)) => "min",
            Self::Reduce(Fold::Greatest(_)) => "max",
            Self::Reduce(Fold::Custom { .. }) => "reduce",
            Self::Scan(_) => "scan",
            Self::Select { .. } => "select",
            Self::Sort {
                values: Values::None,
                ..
            } => "sort",
            Self::Sort { .. } => "sort_by_key",
        }
    }
}

impl Fold {
    /// Whether terms may be taken in any order.
    pub(crate) fn commutes(&self) -> bool {
        !matches!(self, Self::Custom { .. })
    }

    /// The bytes of what is combined.
    pub(crate) fn value_size(&self) -> usize {
        match self {
            // Halves are summed as floats.
            Self::Sum(format) | Self::Dot(format) if format.is_float_of(2) => size_of::<f32>(),
            Self::Sum(format) | Self::Dot(format) => format.size,
            Self::Least(format) | Self::Greatest(format) => format.size,
            Self::Custom { value, .. } => value.size(),
        }
    }
}

impl<'a> Monoid<'a> {
    /// `kind` is `Fold::Sum` or `Fold::Dot`.
    pub(crate) fn adding(queue: &Queue, kind: fn(Format) -> Fold, format: Format) -> Result<Self> {
        let device = queue.device();
        if format.is_float_of(8) && !device.supports_double() {
            let message = format!("cannot add `f64`s: {device} has no `double`");
            return Err(library::error(ErrorKind::Unsupported, message));
        }
        let fold = kind(format.signless());
        let identity = &[0; 8][..fold.value_size()];
        Ok(Self { fold, identity })
    }

    /// `kind` is `Fold::Least` or `Fold::Greatest`.
    pub(crate) fn comparing(kind: fn(Format) -> Fold, format: Format) -> Self {
        let fold = kind(format);
        // Values are compared by rank, and the identity has the rank that never wins.
        let losing_rank = match fold {
            Fold::Greatest(_) => &[0; 8],
            _ => &[u8::MAX; 8],
        };
        let identity = &losing_rank[..format.size];
        Self { fold, identity }
    }

    pub(crate) fn custom(
        queue: &Queue,
        (value, identity): (Layout, &'a [u8]),
        operator: Untyped,
        map: Option<Mapping>,
    ) -> Result<Self> {
        let operator = operator.checked(queue, "operator_")?;
        let fold = Fold::Custom {
            value,
            operator,
            map,
        };
        Ok(Self { fold, identity })
    }
}

impl Mapping {
    pub(crate) fn new(queue: &Queue, map: Untyped, x: Layout, y: Option<Layout>) -> Result<Self> {
        let function = map.checked(queue, "map_")?;
        Ok(Self { function, x, y })
    }
}

/// The widest unit in which a value of this layout can be moved, wherever its view starts.
pub(crate) fn word(layout: Layout) -> Layout {
    let size = layout.align().min(16);
    Layout::from_size_align(size, size).expect("an alignment is a power of two")
}

/// A value as [`Monoid::custom`] takes it.
pub(crate) fn untyped<T: bytemuck::Pod>(value: &T) -> (Layout, &[u8]) {
    (Layout::new::<T>(), bytemuck::bytes_of(value))
}

/// Refuses a slice called `name` unless it has the `wanted` length, which `why` explains.
pub(crate) fn require_len(name: &str, len: usize, wanted: usize, why: &str) -> Result<()> {
    if len == wanted {
        return Ok(());
    }
    let message = format!("`{name}` has {len} elements, but must have {wanted}, {why}");
    Err(library::error(ErrorKind::InvalidInput, message))
}
