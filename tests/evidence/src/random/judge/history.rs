//! The accesses to one byte, and the definition of a race between them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deed {
    Read,
    Atomic,
    /// With the value, unless that is unspecified.
    Write(Option<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visit {
    pub group: usize,
    /// Counted within the group.
    pub item: usize,
    /// Grows at each barrier.
    pub phase: usize,
    pub deed: Deed,
}

/// What comes of two accesses, from harmless to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clash {
    None,
    /// Both store one value.
    Alike,
    /// Both store, and one value is unspecified.
    Unknown,
    Race,
}

impl Visit {
    fn clash(self, earlier: Self) -> Clash {
        let is_ordered = self.group == earlier.group
            && (self.item == earlier.item || self.phase != earlier.phase);
        match (self.deed, earlier.deed) {
            _ if is_ordered => Clash::None,
            (Deed::Read, Deed::Read) | (Deed::Atomic, Deed::Atomic) => Clash::None,
            (Deed::Write(None), Deed::Write(_)) | (Deed::Write(_), Deed::Write(None)) => {
                Clash::Unknown
            }
            (Deed::Write(one), Deed::Write(other)) if one == other => Clash::Alike,
            _ => Clash::Race,
        }
    }
}

#[derive(Clone, Default)]
pub struct History(Vec<Visit>);

impl History {
    /// Gives its worst clash with any earlier access.
    pub fn add(&mut self, visit: Visit) -> Clash {
        if !self.0.contains(&visit) {
            self.0.push(visit);
        }
        let clashes = self.0.iter().map(|&earlier| visit.clash(earlier));
        clashes.max().unwrap_or(Clash::None)
    }
}
