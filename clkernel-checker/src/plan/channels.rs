//! Whether the formats of a launch's images suit the builtins that access them.

use nanoserde::{DeBin, SerBin};

use super::report::{Account, Details};
use super::{FaultKind, Plan, Verdict};

/// The bit that is doubted if some format does not suit some access. It is also that of the
/// conditions on arithmetic, since neither bears on bounds.
pub const CHANNELS_BIT: u8 = 63;

/// The value of `CL_SNORM_INT8`, and the names from there on.
const FIRST_CHANNEL_TYPE: u32 = 0x10D0;
const CHANNEL_TYPES: [&str; 15] = [
    "SnormInt8",
    "SnormInt16",
    "UnormInt8",
    "UnormInt16",
    "UnormShort565",
    "UnormShort555",
    "UnormInt101010",
    "SignedInt8",
    "SignedInt16",
    "SignedInt32",
    "UnsignedInt8",
    "UnsignedInt16",
    "UnsignedInt32",
    "HalfFloat",
    "Float",
];

/// What a kernel gets from an image's channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum ChannelKind {
    Float,
    Signed,
    Unsigned,
}

#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct ImageAccess {
    pub parameter: u32,
    pub kind: ChannelKind,
    pub site: u32,
    /// Whether every work-item makes it.
    pub is_certain: bool,
}

impl ChannelKind {
    pub fn of_builtin(name: &str) -> Self {
        match name.split_once("_image") {
            Some((_, "i")) => Self::Signed,
            Some((_, "ui")) => Self::Unsigned,
            _ => Self::Float,
        }
    }

    fn of_channel_type(code: u32) -> Self {
        match code.wrapping_sub(FIRST_CHANNEL_TYPE) {
            7..10 => Self::Signed,
            10..13 => Self::Unsigned,
            _ => Self::Float,
        }
    }
}

impl Plan {
    /// Whether [`Plan::judge_images`] has anything to judge.
    #[inline]
    pub fn accesses_images(&self) -> bool {
        !self.image_accesses.is_empty()
    }

    /// Judges the images of a launch, given the `cl_channel_type` of each by its parameter.
    pub fn judge_images(&self, channel_type: impl Fn(u32) -> u32) -> Verdict {
        let mut verdict = Verdict::Holds;
        for access in &self.image_accesses {
            let code = channel_type(access.parameter);
            if ChannelKind::of_channel_type(code) == access.kind {
                continue;
            }
            let details = Details {
                site: access.site,
                object: code,
                axis: 0,
                offset: 0,
                limit: 0,
                work_item: [0; 3],
                was_proved: false,
            };
            match access.is_certain.then(|| self.describe(&details)).flatten() {
                Some(report) => return Verdict::Fault(Box::new(report)),
                None => verdict = Verdict::Doubted(1 << CHANNELS_BIT),
            }
        }
        verdict
    }
}

pub(super) fn mismatch(image: &str, builtin: &str, code: u32) -> Account {
    let (verb, _) = builtin.split_once('_').unwrap_or_default();
    let suffix = match ChannelKind::of_channel_type(code) {
        ChannelKind::Float => "f",
        ChannelKind::Signed => "i",
        ChannelKind::Unsigned => "ui",
    };
    let name = CHANNEL_TYPES.get(code.wrapping_sub(FIRST_CHANNEL_TYPE) as usize);
    let name = name.map_or_else(|| format!("{code:#x}"), |name| format!("`{name}`"));
    let phrase = format!(
        "called `{builtin}` on image `{image}`, but its format has the channel type {name}, which \
         needs `{verb}_image{suffix}`"
    );
    Account {
        names_work_item: false,
        ..Account::of(FaultKind::ChannelType, phrase, image)
    }
}
