//! From the record that a kernel leaves to a report in the user's terms.

use nanoserde::{DeBin, SerBin};

use super::{FaultKind, Plan, RaceNotes, channels};

/// The `uint`s in a fault record.
pub const RECORD_WORDS: usize = 16;

/// The layout of a record. A 64-bit number takes two words, the low one first.
pub(crate) mod word {
    pub const TAG: usize = 0;
    /// The site's index plus one, with the flags below.
    pub const SITE: usize = 1;
    /// The object's index plus one, or 0 for none. For an image, its size along the axis.
    pub const OBJECT: usize = 2;
    /// The tag of a kernel whose waiting loops are to give up.
    pub const STOP: usize = 3;
    /// In the site's units.
    pub const INDEX: usize = 4;
    pub const WORK_ITEM: usize = 6;
    /// The object's bytes, if it is an argument.
    pub const BYTES: usize = 12;
    /// For a race, in place of those: how far the other work-item is in each dimension, as an `int`.
    pub const RIVAL_DISTANCE: usize = 12;
    /// The other site of a race, as an index plus one with the two flags below. Else 0.
    pub const RIVAL_SITE: usize = 15;

    pub const RIVAL_IN_GROUP: u32 = 1 << 28;
    /// The range is too large for the shadow to tell which work-item the other was.
    pub const RIVAL_UNNAMED: u32 = 1 << 29;

    pub const AXIS_SHIFT: u32 = 28;
    /// In place of an axis: the word for the object holds subscripts, and the site tells the object.
    pub const HAS_SUBSCRIPTS: u32 = 1 << AXIS_SHIFT;
    /// No image has this axis. It marks a use of a value, whose origin is in the object's word.
    pub const USE_AXIS: u32 = 3;
    pub const WAS_PROVED: u32 = 1 << 30;
    /// In a work-item's own state only: it gave up waiting, because another has faulted.
    pub const STOPPED: u32 = 1 << 31;
}

/// What a kernel was stopped from doing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// What kind of thing it is.
    pub kind: FaultKind,
    /// The whole of it in one line, with the kernel's name and the work-item.
    pub message: String,
    /// Where the user wrote it.
    pub location: Location,
    /// The name of the parameter or variable.
    pub object: Option<String>,
    /// The element of the object. For an image, the first coordinate that lies outside it.
    pub index: Option<i64>,
    /// The elements of the object. For an image, its size along that axis.
    pub len: Option<u64>,
    /// Whether the proof had ruled this out, which only an audit can find. It is our bug.
    pub was_proved: bool,
    /// Only for a data race.
    pub race: Option<Box<RaceNotes>>,
}

/// A place in the user's source.
#[derive(Clone, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct Location {
    /// The file's name.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
    /// The line. Of a very long one, only the part around the place.
    pub text: String,
    /// The first byte of `text` that is meant.
    pub start: u32,
    /// One past the last.
    pub end: u32,
    /// The macros that it lies in, outermost first: the name of each, and the place in its definition.
    pub expansions: Vec<(String, Location)>,
}

#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct SiteInfo {
    pub location: u32,
    pub action: Action,
    /// The bytes that one step of the recorded index stands for.
    pub unit: u64,
    pub extent: u64,
    pub align: u64,
    /// The object, if it is always the same.
    pub object: Option<u32>,
    /// It is an access of an asynchronous copy.
    pub is_async: bool,
}

#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub enum Action {
    Read,
    Write,
    Point,
    /// With the image's name, and those of its axes.
    ReadPixel(String, Vec<String>),
    WritePixel(String, Vec<String>),
    /// With the name of the group, and of the function that it must reach together.
    Agree(String, String),
    /// A loop runs to its end.
    Finish,
    /// A loop that can be cancelled.
    Loop,
    /// An integer operator.
    Compute,
    /// Of a variable without a value, with its name.
    Declare(String),
    /// The end of this function.
    Return(String),
    /// An index into the array member of this name and length.
    Member(String, u64),
    /// With the names of the image and of the builtin.
    Channels(String, String),
    /// A use of a value that is no access.
    Use,
    /// Nothing that can fault.
    None,
}

#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct ObjectInfo {
    pub name: String,
    pub element_bytes: u64,
    /// For an array of arrays, the lengths of all its dimensions but the first.
    pub inner_lengths: Vec<u64>,
    /// The bytes of an element that is no array.
    pub innermost_bytes: u64,
    /// `None` for an argument.
    pub bytes: Option<u64>,
    pub writable: bool,
    pub is_local: bool,
}

pub(super) struct Details {
    pub site: u32,
    /// As in the record.
    pub object: u32,
    pub axis: usize,
    /// In bytes, or in pixels.
    pub offset: i128,
    pub limit: u64,
    pub work_item: [u64; 3],
    pub was_proved: bool,
}

/// What a fault did, as the rest of a sentence that starts with the kernel.
pub(super) struct Account {
    pub kind: FaultKind,
    pub phrase: String,
    pub object: Option<String>,
    pub index: Option<i128>,
    pub len: Option<u64>,
    pub names_work_item: bool,
}

impl Plan {
    /// The fault in a record whose first word is this kernel's tag, or `None` if this kernel
    /// cannot have written it. Any variant's plan reads any variant's record.
    pub fn report(&self, record: &[u32; RECORD_WORDS]) -> Option<Report> {
        let long = |at: usize| u64::from(record[at]) | u64::from(record[at + 1]) << 32;
        let work_item = [0, 2, 4].map(|at| long(word::WORK_ITEM + at));
        if record[word::RIVAL_SITE] != 0 {
            return self.recorded_race(record, work_item);
        }
        let flagged = record[word::SITE];
        let site = (flagged % (1 << word::AXIS_SHIFT)).checked_sub(1)?;
        let unit = self.sites.get(site as usize)?.unit;

        self.describe(&Details {
            site,
            object: record[word::OBJECT],
            axis: (flagged >> word::AXIS_SHIFT) as usize % 4,
            offset: i128::from(long(word::INDEX).cast_signed()) * i128::from(unit),
            limit: long(word::BYTES),
            work_item,
            was_proved: flagged & word::WAS_PROVED != 0,
        })
    }

    pub(super) fn describe(&self, details: &Details) -> Option<Report> {
        let mut site = &self.sites[details.site as usize];
        let account = match &site.action {
            _ if details.axis == word::USE_AXIS as usize => {
                let (origin, account) = self.undefined(details)?;
                site = origin;
                account
            }
            Action::Channels(image, builtin) => channels::mismatch(image, builtin, details.object),
            Action::Read => self.access("read", site, details)?,
            Action::Write => self.access("wrote", site, details)?,
            Action::Point => self.access("pointed into", site, details)?,
            Action::ReadPixel(image, axes) => pixel("read", image, axes, details)?,
            Action::WritePixel(image, axes) => pixel("wrote", image, axes, details)?,
            Action::Agree(group, function) => Account::plain(
                FaultKind::Divergence,
                format!(
                    "diverged: the work-items of one {group} went different ways here, but all or \
                 none of them must reach `{function}`"
                ),
            ),
            Action::Finish => Account::plain(
                FaultKind::LoopLimit,
                "had a loop cut short here: this driver allows a work-item only 65,535 iterations \
                 in all, so give each work-item less to do"
                    .into(),
            ),
            Action::Loop => {
                Account::plain(FaultKind::Cancelled, "was cancelled in this loop".into())
            }
            Action::Compute
            | Action::Declare(_)
            | Action::Return(_)
            | Action::Member(..)
            | Action::Use
            | Action::None => return None,
        };

        let work_item = work_item_name(details.work_item, [0; 3]);
        let is_of_thread =
            self.is_coarsened && matches!(site.action, Action::Finish | Action::Loop);
        let index = (account.index).map(|index| index.clamp(i64::MIN.into(), i64::MAX.into()));
        Some(Report {
            kind: account.kind,
            message: match (&self.kernel, account.phrase) {
                (name, phrase) if self.is_function => format!("function `{name}` {phrase}"),
                (name, phrase) if !account.names_work_item || is_of_thread => {
                    format!("kernel `{name}` {phrase}")
                }
                (name, phrase) => format!("kernel `{name}` {phrase} (work-item {work_item})"),
            },
            location: self.locations[site.location as usize].clone(),
            object: account.object,
            index: index.map(|index| index as i64),
            len: account.len,
            was_proved: details.was_proved,
            race: None,
        })
    }

    fn access(&self, verb: &str, site: &SiteInfo, details: &Details) -> Option<Account> {
        let (object, subscripts) = match details.axis {
            0 => (details.object.checked_sub(1), None),
            _ => (site.object, Some(details.object)),
        };
        let Some(object) = object else {
            let phrase = format!("{verb} through a null pointer");
            return Some(Account::plain(FaultKind::NullPointer, phrase));
        };
        let object = self.objects.get(object as usize)?;
        let (name, offset) = (&object.name, details.offset);
        let bytes = object.bytes.unwrap_or(details.limit);
        let len = bytes / object.element_bytes;
        let mut blamed = offset;

        let (kind, reason) = if site.action == Action::Write && !object.writable {
            (FaultKind::ReadOnly, format!("`{name}` is `const`"))
        } else if offset >= 0 && offset + i128::from(site.extent) <= bytes.into() {
            let align = site.align;
            let reason = format!("that address is not a multiple of {align}, as its type needs");
            (FaultKind::Misaligned, reason)
        } else {
            // Of an access that starts inside, the element to blame is the first one outside.
            if offset >= 0 {
                blamed = offset.max((len * object.element_bytes).into());
            }
            let reason = format!("`{name}` has {}", object.size_in_words(bytes));
            (FaultKind::OutOfBounds, reason)
        };
        let element = object.element_name(blamed, subscripts);
        Some(Account {
            kind,
            phrase: format!("{verb} {element}, but {reason}"),
            object: Some(name.clone()),
            index: Some(blamed.div_euclid(object.element_bytes.into())),
            len: Some(len),
            names_work_item: true,
        })
    }
}

/// Zeros at the end are left out, unless the work-item is named `beside` one that has an id there.
pub(super) fn work_item_name(ids: [u64; 3], beside: [u64; 3]) -> String {
    match (1..3).rfind(|&d| ids[d] != 0 || beside[d] != 0) {
        None => ids[0].to_string(),
        Some(last) => format!("{:?}", &ids[..=last]),
    }
}

fn pixel(verb: &str, image: &str, axes: &[String], details: &Details) -> Option<Account> {
    let axis = axes.get(details.axis)?;
    let (index, size) = (details.offset, details.object);
    let measure = match axis.as_str() {
        "x" => "width",
        "y" => "height",
        "z" => "depth",
        _ => "number of layers",
    };

    Some(Account {
        kind: FaultKind::OutOfBounds,
        phrase: format!("{verb} image `{image}` at {axis} = {index}, but its {measure} is {size}"),
        object: Some(image.to_owned()),
        index: Some(index),
        len: Some(size.into()),
        names_work_item: true,
    })
}

impl Account {
    pub(super) fn plain(kind: FaultKind, phrase: String) -> Self {
        Self {
            kind,
            phrase,
            object: None,
            index: None,
            len: None,
            names_work_item: true,
        }
    }

    pub(super) fn of(kind: FaultKind, phrase: String, object: &str) -> Self {
        Self {
            object: Some(object.to_owned()),
            ..Self::plain(kind, phrase)
        }
    }
}
