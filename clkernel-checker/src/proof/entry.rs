//! The proof of one loop from the values with which a work-item enters it. The device tests its
//! conditions, once, so they may depend on data.

use std::collections::{HashMap, HashSet};

use clkernel_syntax::Scalar;

use super::atom::{Known, Range};
use super::condition::{Condition, Node};
use super::polynomial::Polynomial;
use super::value::Integer;
use super::walk::Walker;
use crate::Input;
use crate::ir::{ExprId, Loop, Module, SiteId, Type, VariableId, visit};

/// What a 64-bit variable is tested to lie within, so that sums of a few cannot overflow.
const MODERATE: i128 = 1 << 40;

/// A test of more comparisons than this costs more than a short loop's checks.
const COMPARISONS: usize = 16;

pub struct Guard {
    pub tests: Vec<Test>,
    /// The sites that cannot fault if all tests hold.
    pub sites: HashSet<SiteId>,
    /// The operations that then need no wrapping.
    pub arithmetic: Vec<ExprId>,
    /// Whether the entry's values bound its iterations.
    pub counted: bool,
}

#[derive(Clone, PartialEq)]
pub enum Test {
    /// A sum of products, which cannot overflow a `long`.
    AtMostZero(Vec<(i64, Vec<Factor>)>),
    Within(VariableId, Range),
    All(Vec<Test>),
    Any(Vec<Test>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Factor {
    Variable(VariableId),
    Input(Input),
}

/// The tests that clear some of the `wanted` sites of a loop that calls no function.
pub fn guard(module: &Module, repeat: &Loop, wanted: &[SiteId]) -> Option<Guard> {
    let mut walker = Walker::new(module);
    walker.solver.divides = false;
    let limits = enter(&mut walker, repeat);
    walker.repeat(repeat);
    if walker.gave_up() {
        return None;
    }

    let mut tester = Tester {
        walker,
        resolved: HashMap::new(),
        parts: Vec::new(),
        tests: limits,
    };
    let sites: HashSet<SiteId> = (wanted.iter().copied())
        .filter(|site| {
            let finding = tester.walker.findings.sites.get(site);
            finding
                .map(|finding| finding.safe)
                .is_some_and(|safe| tester.require(safe))
        })
        .collect();

    let findings = std::mem::take(&mut tester.walker.findings);
    let arithmetic = findings.arithmetic.into_iter();
    let arithmetic = arithmetic.filter(|(_, defined)| tester.follows(*defined));
    let arithmetic = arithmetic.map(|(operation, _)| operation).collect();
    let [_, asked] = *findings.loops.get(&repeat.exit)?;

    (!sites.is_empty()).then(|| Guard {
        sites,
        arithmetic,
        counted: tester.resolve(asked) != Condition::FALSE,
        tests: tester.tests,
    })
}

/// Makes a known atom of each integer that the loop reads before it has set it.
fn enter(walker: &mut Walker, repeat: &Loop) -> Vec<Test> {
    let pool = walker.pool;
    let (mut seen, mut incoming) = (HashSet::new(), Vec::new());
    for block in [&repeat.body, &repeat.step] {
        visit(block, &mut |statement| {
            let reads = statement
                .expressions()
                .into_iter()
                .flat_map(|id| pool.reads(id));
            incoming.extend(reads.filter(|&variable| seen.insert(variable)));
            seen.extend(statement.assigned());
        });
    }

    let mut limits = Vec::new();
    for variable in incoming {
        let declared = &pool.variables[variable];
        let (Some(scalar), 1, false) = (
            declared.ty.integer(),
            declared.ty.lanes(),
            declared.addressed,
        ) else {
            continue;
        };
        let mut range = Type::limits(scalar);
        if matches!(scalar, Scalar::Long | Scalar::Ulong) {
            range = (range.0.max(-MODERATE), MODERATE);
            limits.push(Test::Within(variable, range));
        }
        let value = walker.solver.atoms.known(Known::Entry(variable), range);
        walker.set(variable, Integer::exactly(value).into());
    }
    limits
}

struct Tester<'a> {
    walker: Walker<'a>,
    resolved: HashMap<Condition, Condition>,
    /// The conditions that `tests` stand for.
    parts: Vec<Condition>,
    tests: Vec<Test>,
}

impl Tester<'_> {
    fn resolve(&mut self, condition: Condition) -> Condition {
        self.walker
            .solver
            .conditions
            .resolve(condition, &mut self.resolved)
    }

    fn missing_parts(&mut self, condition: Condition) -> Vec<Condition> {
        let condition = self.resolve(condition);
        let mut parts = self.walker.solver.conditions.parts(condition);
        parts.retain(|part| !self.parts.contains(part));
        parts
    }

    fn follows(&mut self, condition: Condition) -> bool {
        self.missing_parts(condition).is_empty()
    }

    /// Adds the tests for a condition, if the device can make them and they stay few.
    fn require(&mut self, condition: Condition) -> bool {
        let parts = self.missing_parts(condition);
        let mut room = COMPARISONS.saturating_sub(self.tests.iter().map(Test::comparisons).sum());
        let tests: Option<Vec<Test>> = parts
            .iter()
            .map(|&part| self.test(part, &mut room))
            .collect();
        let Some(tests) = tests else {
            return false;
        };
        self.parts.extend(parts);
        self.tests.extend(tests);
        true
    }

    /// A test that holds only if the condition does.
    fn test(&self, condition: Condition, room: &mut usize) -> Option<Test> {
        let conditions = &self.walker.solver.conditions;
        if *room == 0 || !conditions.is_usual(condition) {
            return None;
        }
        match conditions.node(condition) {
            Node::AtMostZero(polynomial) => {
                *room -= 1;
                self.sum(polynomial).map(Test::AtMostZero)
            }
            Node::Both(a, b) => Some(Test::All(vec![self.test(*a, room)?, self.test(*b, room)?])),
            Node::Either(a, b) => {
                let options: Vec<Test> = [a, b]
                    .iter()
                    .filter_map(|option| self.test(**option, room))
                    .collect();
                (!options.is_empty()).then_some(Test::Any(options))
            }
            Node::Constant(_) | Node::Hypothesis(_) => None,
        }
    }

    fn sum(&self, polynomial: &Polynomial) -> Option<Vec<(i64, Vec<Factor>)>> {
        let atoms = &self.walker.solver.atoms;
        let (least, greatest) = atoms.range(polynomial);
        i64::try_from(least).and(i64::try_from(greatest)).ok()?;

        let factor = |&atom| match atoms.definition(atom) {
            Known::Entry(variable) => Some(Factor::Variable(*variable)),
            Known::Input(input @ (Input::Bytes(_) | Input::LocalSize(_))) => {
                Some(Factor::Input(*input))
            }
            _ => None,
        };
        let terms = polynomial.terms().iter().map(|(product, coefficient)| {
            let factors = product.atoms().iter().map(factor).collect::<Option<_>>()?;
            Some((i64::try_from(*coefficient).ok()?, factors))
        });
        terms.collect()
    }
}

impl Test {
    fn comparisons(&self) -> usize {
        match self {
            Self::AtMostZero(_) | Self::Within(..) => 1,
            Self::All(tests) | Self::Any(tests) => tests.iter().map(Self::comparisons).sum(),
        }
    }
}
