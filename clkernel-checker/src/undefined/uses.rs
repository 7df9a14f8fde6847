//! The faults whose causes only the device can name.

use clkernel_syntax::typed::BinaryOp;

use crate::ir::{ExprId, Fault, Hazard, Pool, SiteId, SiteKind, StatementKind, Type};
use crate::plan::{Use, word};

#[derive(Clone, Copy)]
pub struct Uses {
    /// The site of each use that is no access.
    site: SiteId,
    /// A thread does several work-items, and only an access can tell which of them it is for.
    is_coarsened: bool,
}

impl Uses {
    pub fn of(pool: &Pool) -> Self {
        let mut sites = pool.sites.iter();
        let found = sites.find(|(_, site)| site.kind == SiteKind::Hazard(Hazard::Use));
        Self {
            site: found.expect("lowering adds it").0,
            is_coarsened: pool.is_coarsened(),
        }
    }

    /// The fault of using a value from this origin, in the access at `user` if there is one.
    pub fn fault(
        self,
        origin: ExprId,
        how: Use,
        user: Option<SiteId>,
        pool: &mut Pool,
    ) -> StatementKind {
        let code = how.code(user.is_some() || !self.is_coarsened);
        let index = pool.integer(code.into(), Type::ULONG);
        fault(user.unwrap_or(self.site), origin, index)
    }
}

/// The fault of an access whose `index`, a `ulong`, leaves the array member that is the origin.
pub fn member_fault(origin: ExprId, index: ExprId, user: SiteId, pool: &mut Pool) -> StatementKind {
    let index = pool.binary_with(BinaryOp::ShiftLeft, index, Use::BITS.into());
    let index = pool.binary_with(BinaryOp::BitOr, index, Use::Member.code(true).into());
    fault(user, origin, index)
}

fn fault(site: SiteId, origin: ExprId, index: ExprId) -> StatementKind {
    StatementKind::Fault(Fault {
        site,
        flags: word::USE_AXIS << word::AXIS_SHIFT,
        object: origin,
        index,
    })
}
