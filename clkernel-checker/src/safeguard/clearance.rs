//! The record of why each access is safe, against which the finished module is confirmed.
//!
//! A clearance is for one statement: its site, its operands, and its place. An access that a pass
//! adds, alters or moves out of its branch has none. Before the checks are inserted that earns it a
//! check, and afterwards the kernel is refused. So is one in which two statements share a site.

use std::collections::{HashMap, HashSet};

use clkernel_syntax::typed::Extent;

use crate::ir::{
    Access, Effect, ExprId, FunctionId, Module, Pixel, SiteId, Statement, StatementKind,
};

pub struct Clearances {
    granted: HashMap<SiteId, Clearance>,
    /// For the site of each copy that a pass has declared, the site in the user's text.
    originals: HashMap<SiteId, SiteId>,
}

struct Clearance {
    subject: Subject,
    ground: Ground,
}

/// All that decides which memory a statement touches.
#[derive(PartialEq)]
enum Subject {
    Memory(Access),
    /// With the image and the coordinate.
    Pixel(Pixel, Vec<ExprId>),
}

#[derive(Clone)]
enum Ground {
    /// It is proved where it stands: in this function, and within this innermost branch.
    Proved(FunctionId, Option<Branch>),
    /// It is all that runs if these tests pass, the outermost first.
    Checked(Vec<ExprId>),
}

/// One of the blocks of an `if` or a `switch`.
#[derive(Clone, Copy, PartialEq)]
pub struct Branch {
    pub construct: Extent,
    pub block: usize,
}

/// Where a statement stands.
#[derive(Default)]
struct Position {
    function: FunctionId,
    /// The outermost first.
    branches: Vec<Branch>,
    /// The conditions of the `if`s that have nothing else in their first block.
    tests: Vec<ExprId>,
}

impl Clearances {
    pub fn of_proved(module: &Module, is_proved: impl Fn(SiteId) -> bool) -> Self {
        let mut clearances = Self {
            granted: HashMap::new(),
            originals: HashMap::new(),
        };
        each_access(module, &mut |statement, site, position| {
            if is_proved(site) {
                let branch = position.branches.last().copied();
                clearances.grant_proved(statement, position.function, branch);
            }
        });
        clearances
    }

    pub fn covers(&self, site: SiteId) -> bool {
        self.granted.contains_key(&site)
    }

    /// The site by which the plan and the proof know this one.
    pub fn original(&self, site: SiteId) -> SiteId {
        self.originals.get(&site).copied().unwrap_or(site)
    }

    /// The caller has shown the statement's access to be valid within this branch.
    pub fn grant_proved(
        &mut self,
        statement: &Statement,
        function: FunctionId,
        branch: Option<Branch>,
    ) {
        self.grant(statement, Ground::Proved(function, branch));
    }

    /// The statement's access is valid if these tests pass, the outermost first.
    pub(super) fn grant_checked(&mut self, statement: &Statement, tests: Vec<ExprId>) {
        self.grant(statement, Ground::Checked(tests));
    }

    /// `copy` has a site of its own, and runs in place of `original` with the same values.
    pub fn declare_copy(&mut self, original: &Statement, copy: &Statement) {
        let (Some(from), Some(to)) = (original.site(), copy.site()) else {
            return;
        };
        self.originals.insert(to, self.original(from));
        self.carry_over(original, copy);
    }

    /// `after` accesses just what `before` does, so it is safe for the same reason.
    pub(super) fn carry_over(&mut self, before: &Statement, after: &Statement) {
        let clearance = before.site().and_then(|site| self.granted.get(&site));
        if let Some(clearance) = clearance.filter(|clearance| clearance.is_for(before)) {
            self.grant(after, clearance.ground.clone());
        }
    }

    fn grant(&mut self, statement: &Statement, ground: Ground) {
        if let Some((site, subject)) = statement.site().zip(Subject::of(statement)) {
            self.granted.insert(site, Clearance { subject, ground });
        }
    }

    pub(super) fn revoke(&mut self, site: SiteId) {
        self.granted.remove(&site);
    }

    /// Withdraws each clearance that no longer fits its site's one statement.
    pub(super) fn revoke_outdated(&mut self, module: &Module) {
        for (site, _) in self.uncleared(module) {
            self.granted.remove(&site);
        }
    }

    /// The accesses that are neither checked nor the very ones that were proved.
    pub fn uncleared(&self, module: &Module) -> Vec<(SiteId, Extent)> {
        let (mut seen, mut uncleared) = (HashSet::new(), Vec::new());
        each_access(module, &mut |statement, site, position| {
            let fits = |clearance: &Clearance| {
                clearance.is_for(statement) && clearance.ground.holds_at(position)
            };
            if !seen.insert(site) || !self.granted.get(&site).is_some_and(fits) {
                uncleared.push((site, statement.extent));
            }
        });
        uncleared
    }
}

impl Clearance {
    fn is_for(&self, statement: &Statement) -> bool {
        Subject::of(statement).is_some_and(|subject| subject == self.subject)
    }
}

impl Subject {
    fn of(statement: &Statement) -> Option<Self> {
        if let Some(Effect::Pixel(pixel)) = statement.effect() {
            let mut operands = statement.expressions();
            operands.truncate(2);
            return Some(Self::Pixel(pixel.clone(), operands));
        }
        // These two change how an access is spelled, and not what it reaches.
        Some(Self::Memory(Access {
            volatile: false,
            steps_in_bytes: false,
            ..statement.access()?.clone()
        }))
    }
}

impl Ground {
    fn holds_at(&self, position: &Position) -> bool {
        match self {
            Self::Proved(function, branch) => {
                let encloses = |branch| position.branches.iter().rev().any(|&open| open == branch);
                *function == position.function && branch.is_none_or(encloses)
            }
            Self::Checked(tests) => position.tests.ends_with(tests),
        }
    }
}

type Visitor<'a> = &'a mut dyn FnMut(&Statement, SiteId, &Position);

fn each_access(module: &Module, visitor: Visitor) {
    for (id, function) in module.functions.iter().enumerate() {
        let mut position = Position {
            function: id,
            ..Position::default()
        };
        walk(&function.body, &mut position, visitor);
    }
}

fn walk(block: &[Statement], position: &mut Position, visitor: Visitor) {
    for statement in block {
        if let Some(site) = statement.site() {
            visitor(statement, site, position);
        }
        let branches = matches!(
            statement.kind,
            StatementKind::If(..) | StatementKind::Switch(..)
        );
        for (index, inner) in statement.blocks().into_iter().enumerate() {
            let tests = match statement.kind {
                StatementKind::If(test, ..) if index == 0 && inner.len() == 1 => {
                    [&position.tests[..], &[test]].concat()
                }
                _ => Vec::new(),
            };
            let outer_tests = std::mem::replace(&mut position.tests, tests);
            let depth = position.branches.len();
            position.branches.extend(branches.then_some(Branch {
                construct: statement.extent,
                block: index,
            }));

            walk(inner, position, visitor);
            position.branches.truncate(depth);
            position.tests = outer_tests;
        }
    }
}
