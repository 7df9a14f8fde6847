//! The report of an undefined value that was used. It stands where the value came from.

use super::report::{Account, Action, Details, SiteInfo};
use super::{FaultKind, Plan};

/// The layout of the word that says where an undefined value came from. Its low bits are the site's
/// index plus one.
pub mod origin {
    /// The index of an unset element plus one, or 0 if that is not known.
    pub const ELEMENT_SHIFT: u32 = 18;
    pub const OVERFLOW: u32 = 1 << 30;
    /// An operator or a call had no value. It is the top bit, so that such a word is the greater of two.
    pub const NO_VALUE: u32 = 1 << 31;

    /// `None` if the site's index is too large.
    pub fn word(site: usize) -> Option<u32> {
        (site + 1 < 1 << ELEMENT_SHIFT).then_some(site as u32 + 1)
    }
}

/// What was done with a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Index,
    Branch,
    Store,
    /// An exported function returned it.
    Result,
    /// It is a NaN, and the origin stored it.
    Nan,
    /// It is an index that leaves the origin, an array member.
    Member,
}

impl Use {
    const ALL: [Self; 6] = [
        Self::Index,
        Self::Branch,
        Self::Store,
        Self::Result,
        Self::Nan,
        Self::Member,
    ];

    /// The low bits of the record's index hold a use's code, and the others a member's index.
    pub const BITS: u8 = 4;
    const ANONYMOUS: u8 = 8;

    pub fn code(self, knows_work_item: bool) -> u8 {
        self as u8 | if knows_work_item { 0 } else { Self::ANONYMOUS }
    }

    fn phrase(self) -> &'static str {
        match self {
            Self::Index | Self::Member => "in an index",
            Self::Branch => "in a branch",
            Self::Store | Self::Nan => "in a store",
            Self::Result => "in its result",
        }
    }
}

impl Plan {
    /// The origin's site, and what happened. The record's own site is that of the use.
    pub(super) fn undefined(&self, details: &Details) -> Option<(&SiteInfo, Account)> {
        let (user, word) = (&self.sites[details.site as usize], details.object);
        let site = (word % (1 << origin::ELEMENT_SHIFT)).checked_sub(1)?;
        let site = self.sites.get(site as usize)?;
        let encoded = details.offset / i128::from(user.unit);
        let how = *Use::ALL.get(usize::from(encoded as u8 % Use::ANONYMOUS))?;
        if let Action::Member(name, len) = &site.action {
            return Some((site, member(name, encoded >> Use::BITS, *len)));
        }

        let mut used = how.phrase().to_owned();
        if user.action != Action::Use {
            let [here, there] = [site, user].map(|it| &self.locations[it.location as usize]);
            if here.file != there.file {
                used += &format!(" at {}:{}", there.file, there.line);
            } else if here.line != there.line {
                used += &format!(" on line {}", there.line);
            }
        }
        let account = Account {
            names_work_item: encoded as u8 & Use::ANONYMOUS == 0,
            ..self.account(site, word, how, &used)?
        };
        Some((site, account))
    }

    fn account(&self, site: &SiteInfo, word: u32, how: Use, used: &str) -> Option<Account> {
        let object = site.object.map(|it| &self.objects[it as usize].name);
        let element = ((word % origin::OVERFLOW) >> origin::ELEMENT_SHIFT).checked_sub(1);
        let (kind, phrase) = match (&site.action, object, element) {
            _ if how == Use::Nan => (
                FaultKind::Nan,
                "stored a NaN that it had made, and not been given".into(),
            ),
            (Action::Compute, ..) if word & origin::OVERFLOW != 0 => (
                FaultKind::Overflow,
                format!("overflowed a signed integer, and used the result {used}"),
            ),
            (Action::Compute, ..) => (
                FaultKind::ZeroDivisor,
                format!("divided by zero, and used the result {used}"),
            ),
            (Action::Declare(name), ..) => {
                let phrase = format!("used the value of `{name}` {used}, but nothing had set it");
                return Some(Account::of(FaultKind::Unset, phrase, name));
            }
            (Action::Return(name), ..) => (
                FaultKind::Unset,
                format!("used the result of `{name}` {used}, but that ended without `return`"),
            ),
            (Action::Read | Action::Write, Some(name), Some(index)) => {
                let phrase =
                    format!("read {name}[{index}], which nothing had set, and used that {used}");
                return Some(Account {
                    index: Some(index.into()),
                    ..Account::of(FaultKind::Unset, phrase, name)
                });
            }
            (Action::Read | Action::Write, ..) => (
                FaultKind::Unset,
                format!("read an element that nothing had set, and used that {used}"),
            ),
            _ => return None,
        };
        Some(Account {
            object: object.cloned(),
            ..Account::plain(kind, phrase)
        })
    }
}

fn member(name: &str, index: i128, len: u64) -> Account {
    let plural = if len == 1 { "" } else { "s" };
    let phrase =
        format!("accessed {name}[{index}], but the member `{name}` has {len} element{plural}");
    Account {
        index: Some(index),
        len: Some(len),
        ..Account::of(FaultKind::OutOfBounds, phrase, name)
    }
}
