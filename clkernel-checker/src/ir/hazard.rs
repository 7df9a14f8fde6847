//! The places where C may give no value. Lowering hangs them on expressions and variables, where
//! they mean nothing to any stage but `undefined`.

use super::{Expr, ExprId, ExprKind, Pool, SiteId, SiteKind, VariableId};

#[derive(Clone, PartialEq, Eq)]
pub enum Hazard {
    /// An integer operator that may divide by zero or overflow.
    Operator,
    /// A variable of this name that is declared without a value.
    Unset(String),
    /// The result of this function, which may end without `return`.
    NoReturn(String),
    /// An index into the array member of this name and length.
    Member(String, u64),
    /// An image of this name, which this builtin reads or writes.
    Channels(String, String),
    /// The site of every use of a value that is no access, such as a branch. A module has one.
    Use,
}

impl Pool {
    pub fn hazard(&self, expression: ExprId) -> Option<(SiteId, &Hazard)> {
        let site = self.expressions[expression].hazard?;
        match &self.sites[site].kind {
            SiteKind::Hazard(hazard) => Some((site, hazard)),
            _ => None,
        }
    }

    pub fn set_hazard(&mut self, expression: ExprId, site: SiteId) {
        self.expressions[expression].hazard = Some(site);
    }

    /// Whether to assign this value declares the variable anew, without setting it.
    pub fn leaves_unset(&self, variable: VariableId, value: ExprId) -> bool {
        matches!(self.kind(value), ExprKind::Zero) && self.variables[variable].unset.is_some()
    }

    /// What a variable holds before anything sets it.
    pub fn blank(&mut self, variable: VariableId) -> ExprId {
        let declared = &self.variables[variable];
        match declared.unset {
            Some(_) => self.add(ExprKind::Zero, declared.ty),
            None => self.zero(declared.ty),
        }
    }

    /// An expression that takes the place of `original`, with its type and its hazard.
    pub fn add_for(&mut self, original: ExprId, kind: ExprKind) -> ExprId {
        let Expr { ty, hazard, .. } = self.expressions[original];
        self.expressions.add(Expr { kind, ty, hazard })
    }
}
