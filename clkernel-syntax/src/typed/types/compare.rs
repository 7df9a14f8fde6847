//! Whether two types are one.

use super::{CType, Kind, Types};

impl Types {
    /// Whether C takes the two for one type, leaving aside the qualifiers at their top.
    pub fn same(&self, mut first: CType, mut second: CType) -> bool {
        while first.node != second.node {
            (first, second) = match (self.kind(first), self.kind(second)) {
                (Kind::Pointer(a), Kind::Pointer(b)) if a.qualifiers == b.qualifiers => (a, b),
                (Kind::Array(a, m), Kind::Array(b, n)) if m == n || m.and(n).is_none() => (a, b),
                (Kind::Pipe(a, x), Kind::Pipe(b, y)) if x == y => (a, b),
                (a, b) => return a == b,
            };
        }
        true
    }
}
