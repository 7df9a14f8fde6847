//! The types that OpenCL C has beyond numbers and vectors.

use std::sync::LazyLock;

use super::{LANES, Node};
use crate::{Access, Image, Scalar};

/// The names of types that a program of this version, such as 120, has without declaring them.
pub(crate) fn predeclared(version: u32) -> impl Iterator<Item = (&'static str, Node)> {
    static ALL: LazyLock<Vec<(String, Node, u32)>> = LazyLock::new(all_predeclared);
    let known = ALL.iter().filter(move |row| row.2 <= version);
    known.map(|(name, node, _)| (name.as_str(), *node))
}

/// Each with the first version that has it.
fn all_predeclared() -> Vec<(String, Node, u32)> {
    let mut all = Vec::new();
    let mut add = |name: &str, node, since| all.push((name.to_owned(), node, since));
    for scalar in Scalar::all() {
        add(scalar.c_name(), Node::Scalar(scalar), 100);
        for lanes in LANES {
            let name = format!("{}{lanes}", scalar.c_name());
            add(&name, Node::Vector(scalar, lanes), 100);
        }
    }
    for sized in SizeType::ALL {
        add(sized.c_name(), Node::Sized(sized), 100);
    }
    for (image, name) in ImageType::ALL {
        add(name, Node::Image(image, Access::ReadOnly), 100);
    }
    for handle in Handle::ALL {
        let since = if handle == Handle::Event { 100 } else { 200 };
        add(handle.c_name(), Node::Handle(handle), since);
    }
    for atomic in Atomic::all() {
        add(&atomic.c_name(), Node::Atomic(atomic), 200);
    }

    add("void", Node::Void, 100);
    add("bool", Node::Bool, 100);
    add("_Bool", Node::Bool, 100);
    add("sampler_t", Node::Sampler, 100);
    add("cl_mem_fence_flags", Node::Scalar(Scalar::Uint), 100);
    add("memory_order", Node::Scalar(Scalar::Uint), 200);
    add("memory_scope", Node::Scalar(Scalar::Uint), 200);
    add("kernel_enqueue_flags_t", Node::Scalar(Scalar::Int), 200);
    add("clk_profiling_info", Node::Scalar(Scalar::Int), 200);
    all
}

/// One of the twelve image types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageType {
    /// Its dimensions. Only 2D images and their arrays can be depth or multisampled.
    pub shape: Image,
    /// Whether it is a depth image.
    pub depth: bool,
    /// Whether it is multisampled.
    pub multisampled: bool,
}

const fn image(shape: Image, depth: bool, multisampled: bool) -> ImageType {
    ImageType {
        shape,
        depth,
        multisampled,
    }
}

impl ImageType {
    /// Each with its name in OpenCL C.
    pub const ALL: [(Self, &str); 12] = [
        (image(Image::Image1d, false, false), "image1d_t"),
        (image(Image::Image1dArray, false, false), "image1d_array_t"),
        (
            image(Image::Image1dBuffer, false, false),
            "image1d_buffer_t",
        ),
        (image(Image::Image2d, false, false), "image2d_t"),
        (image(Image::Image2dArray, false, false), "image2d_array_t"),
        (image(Image::Image3d, false, false), "image3d_t"),
        (image(Image::Image2d, true, false), "image2d_depth_t"),
        (
            image(Image::Image2dArray, true, false),
            "image2d_array_depth_t",
        ),
        (image(Image::Image2d, false, true), "image2d_msaa_t"),
        (
            image(Image::Image2dArray, false, true),
            "image2d_array_msaa_t",
        ),
        (image(Image::Image2d, true, true), "image2d_msaa_depth_t"),
        (
            image(Image::Image2dArray, true, true),
            "image2d_array_msaa_depth_t",
        ),
    ];

    /// Its name in OpenCL C, such as `image2d_depth_t`.
    pub fn c_name(self) -> &'static str {
        let row = Self::ALL.iter().find(|row| row.0 == self);
        row.map_or(self.shape.c_name(), |row| row.1)
    }

    /// Whether it is neither a depth image nor multisampled.
    pub fn is_plain(self) -> bool {
        !self.depth && !self.multisampled
    }
}

/// A type whose values only the device can make. All but `event_t` need OpenCL C 2.0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Handle {
    Event,
    Queue,
    ClkEvent,
    ReserveId,
    NdRange,
}

impl Handle {
    /// Every one.
    pub const ALL: [Self; 5] = [
        Self::Event,
        Self::Queue,
        Self::ClkEvent,
        Self::ReserveId,
        Self::NdRange,
    ];

    /// Its name in OpenCL C, such as `event_t`.
    pub fn c_name(self) -> &'static str {
        match self {
            Self::Event => "event_t",
            Self::Queue => "queue_t",
            Self::ClkEvent => "clk_event_t",
            Self::ReserveId => "reserve_id_t",
            Self::NdRange => "ndrange_t",
        }
    }
}

/// An integer type as wide as an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SizeType {
    Size,
    Uintptr,
    Ptrdiff,
    Intptr,
}

impl SizeType {
    pub const ALL: [Self; 4] = [Self::Size, Self::Uintptr, Self::Ptrdiff, Self::Intptr];

    pub fn c_name(self) -> &'static str {
        match self {
            Self::Size => "size_t",
            Self::Uintptr => "uintptr_t",
            Self::Ptrdiff => "ptrdiff_t",
            Self::Intptr => "intptr_t",
        }
    }

    pub fn scalar(self, address_bits: u32) -> Scalar {
        match (self, address_bits) {
            (Self::Size | Self::Uintptr, 32) => Scalar::Uint,
            (Self::Size | Self::Uintptr, _) => Scalar::Ulong,
            (_, 32) => Scalar::Int,
            _ => Scalar::Long,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    Of(Scalar),
    Sized(SizeType),
    Flag,
}

impl Atomic {
    pub fn all() -> impl Iterator<Item = Self> {
        let scalars = Scalar::all().filter(|scalar| scalar.size() >= 4);
        (scalars.map(Self::Of))
            .chain(SizeType::ALL.map(Self::Sized))
            .chain([Self::Flag])
    }

    pub fn c_name(self) -> String {
        let held = match self {
            Self::Of(scalar) => scalar.c_name(),
            Self::Sized(sized) => sized.c_name(),
            Self::Flag => "flag",
        };
        format!("atomic_{held}")
    }

    pub fn scalar(self, address_bits: u32) -> Scalar {
        match self {
            Self::Of(scalar) => scalar,
            Self::Sized(sized) => sized.scalar(address_bits),
            Self::Flag => Scalar::Int,
        }
    }
}
