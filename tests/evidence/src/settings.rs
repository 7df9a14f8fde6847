//! How a campaign departs from an ordinary `run`.

use clap::ValueEnum;
use clkernel::__private::{Safeguard, Sanitize, TestSwitches};

/// The options that every job obeys.
#[derive(Clone, Copy, Debug, Default, clap::Args, serde::Deserialize, serde::Serialize)]
pub struct Settings {
    /// Keep the checks that the proof removes; one that fires is a failure
    #[arg(long, global = true)]
    pub audit: bool,
    /// Also launch random programs as written, where that is safe (always under Oclgrind)
    #[arg(long, global = true)]
    pub originals: bool,
    /// Print the forms that a GPU gets, so that Oclgrind can judge them
    #[arg(long, global = true)]
    pub as_for_gpu: bool,
    /// Sanitize every launch. Racy programs and some cases always are.
    #[arg(long, global = true)]
    pub sanitize: bool,
    /// Repeat some launches under each of the tuner's candidates, against the first form
    #[arg(long, global = true)]
    pub candidates: bool,
    /// Switch off one kind of check. Kernels may then do harm.
    #[arg(long, global = true, value_name = "CHECK")]
    pub without: Option<Check>,
}

/// A kind of check that can be switched off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, serde::Deserialize, serde::Serialize)]
#[expect(missing_docs, reason = "the checker describes its safeguards")]
pub enum Check {
    Bounds,
    ReadOnly,
    Alignment,
    Images,
    Votes,
    Wrapping,
    Zeroing,
    Arithmetic,
    UndefinedValues,
    LoopExits,
    Stack,
    CertainRaces,
    Shadows,
}

impl Check {
    /// A filter for the cases that should fail without it.
    pub fn witnesses(self) -> &'static str {
        match self {
            Self::Bounds => "indices.cl:gather",
            Self::ReadOnly => "pointers.cl:drops_const",
            Self::Alignment => "pointers.cl:as_vectors",
            Self::Images => "images.cl:shifts",
            Self::Votes => "barriers.cl:inside_a_branch",
            Self::Wrapping => "undefined.cl:wrapping",
            Self::Zeroing => "undefined.cl:unwritten",
            Self::Arithmetic => "undefined.cl:undefined_value",
            Self::UndefinedValues => "unset.cl:accumulator",
            Self::LoopExits => "indices.cl:search",
            Self::CertainRaces => "races.cl:counts_without_an_atomic",
            Self::Shadows => "shadows.cl:scatters",
            Self::Stack => "stack.cl:large_private_array",
        }
    }
}

impl Settings {
    pub(crate) fn switches(self) -> TestSwitches {
        let without = self.without.and_then(|check| match check {
            Check::Bounds => Some(Safeguard::Bounds),
            Check::ReadOnly => Some(Safeguard::ReadOnly),
            Check::Alignment => Some(Safeguard::Alignment),
            Check::Images => Some(Safeguard::Images),
            Check::Votes => Some(Safeguard::Votes),
            Check::Wrapping => Some(Safeguard::Wrapping),
            Check::Zeroing => Some(Safeguard::Zeroing),
            Check::Arithmetic => Some(Safeguard::Arithmetic),
            Check::UndefinedValues => Some(Safeguard::UndefinedValues),
            Check::LoopExits => Some(Safeguard::LoopExits),
            Check::CertainRaces => Some(Safeguard::CertainRaces),
            Check::Stack | Check::Shadows => None,
        });
        let checks = Sanitize {
            races: self.without != Some(Check::Shadows),
            ..Sanitize::USUAL
        };
        TestSwitches {
            sanitize: Some(if self.sanitize {
                checks
            } else {
                Sanitize::NONE
            }),
            audit: self.audit,
            validate: true,
            as_for_gpu: self.as_for_gpu,
            without,
            without_stack_limit: self.without == Some(Check::Stack),
            ..TestSwitches::default()
        }
    }
}
