//! One launch as plain data, and what came of it.

use std::fmt;

use clkernel::{Error, NdRange};
use clkernel_syntax::Image;

#[derive(Clone, Debug)]
pub struct Call {
    pub kernel: String,
    pub arguments: Vec<Argument>,
    pub range: NdRange,
}

#[derive(Clone, Debug)]
pub enum Argument {
    Value(Vec<u8>),
    Buffer {
        bytes: Vec<u8>,
        writable: bool,
    },
    /// This many bytes of local memory.
    Local(usize),
    /// An image with four `float` channels.
    Image {
        shape: Image,
        size: [usize; 3],
        channels: Vec<f32>,
        writable: bool,
    },
    /// The nearest pixel, clamped to the edge.
    Sampler,
}

impl Argument {
    pub fn is_writable(&self) -> bool {
        match self {
            Self::Buffer { writable, .. } | Self::Image { writable, .. } => *writable,
            _ => false,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Value(bytes) | Self::Buffer { bytes, .. } => bytes,
            Self::Image { channels, .. } => clkernel::bytemuck::cast_slice(channels),
            Self::Local(_) | Self::Sampler => &[],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// The printed kernel, through `run`.
    Run,
    /// The same after `allow_races`, so that a race is no reason to stop it.
    RunWithRaces,
    /// The original, through `unsafe launch`.
    Launch,
}

pub struct Outcome {
    pub ending: Ending,
    /// The bytes of each writable buffer and image afterwards.
    pub memory: Vec<Vec<u8>>,
    /// `None` if no printed kernel was launched.
    pub form: Option<Form>,
    /// The tuner's decision, unless it only settled, and the form that this is about.
    pub tuning: Option<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// All the host's conditions held.
    Proved,
    Fallback,
}

pub enum Ending {
    Clean,
    Fault(Error),
    /// Any other error.
    Refused(Error),
    /// Oclgrind's words for an invalid access in the original.
    Invalid(String),
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clean => write!(f, "no fault"),
            Self::Fault(error) => write!(f, "a fault: {error}"),
            Self::Refused(error) => write!(f, "an error ({:?}): {error}", error.kind()),
            Self::Invalid(words) => write!(f, "Oclgrind says: {words}"),
        }
    }
}
