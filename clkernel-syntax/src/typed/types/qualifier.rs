//! Address spaces and the other qualifiers.

/// Where an object lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum AddressSpace {
    Global,
    Constant,
    Local,
    Private,
    Generic,
}

impl AddressSpace {
    /// Its qualifier in OpenCL C, such as `global`.
    pub fn c_name(self) -> &'static str {
        match self {
            Self::Global => "global",
            Self::Constant => "constant",
            Self::Local => "local",
            Self::Private => "private",
            Self::Generic => "generic",
        }
    }

    /// Whether a pointer into `other` converts to a pointer into this space without a cast.
    pub fn encloses(self, other: Self) -> bool {
        self == other || self == Self::Generic && other != Self::Constant
    }
}

/// What is written beside a type. An array carries those of its elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    /// `const`.
    pub constant: bool,
    /// `volatile`.
    pub volatile: bool,
    /// Set for every variable, lvalue and pointee.
    pub space: Option<AddressSpace>,
}

impl Qualifiers {
    /// No qualifier at all.
    pub const NONE: Self = Self {
        constant: false,
        volatile: false,
        space: None,
    };

    /// Those of both. The address space of `other` wins.
    #[must_use]
    pub fn join(self, other: Self) -> Self {
        Self {
            constant: self.constant || other.constant,
            volatile: self.volatile || other.volatile,
            space: other.space.or(self.space),
        }
    }
}
