//! Puts the question whether two touches can race as equations, for the `refutation`.

use std::collections::HashMap;
use std::rc::Rc;

use super::phases::{Phases, Point, Surroundings, Timing};
use super::refutation::{Refutation, Supposed};
use super::touch::{Bytes, Place, Touch};
use crate::proof::atom::{Fact, Meaning};
use crate::proof::condition::Condition;
use crate::proof::launch::Launch;
use crate::proof::polynomial::{Atom, Polynomial};
use crate::proof::solver::{Comparisons, Solver};

/// The steps for a whole kernel, with those of the solver.
const WORK: u64 = 150_000;

/// Offsets that are nearer to zero than this are equal if their low 64 bits are.
const UNWRAPPED: i128 = 1 << 62;

pub struct Prover<'a> {
    pub(super) solver: &'a mut Solver,
    pub(super) launch: &'a Launch,
    phases: &'a Phases,
    /// If the kernel cannot observe its groups, the range may be padded, and they need not divide it.
    pub(super) has_groups: bool,
    work: u64,
    resolved: HashMap<Condition, Condition>,
    surroundings: HashMap<Point, Rc<Surroundings>>,
    /// For each length, an atom that stands for any byte within it.
    bytes: HashMap<u64, Atom>,
    unwrapped: HashMap<Point, Condition>,
    refuted: HashMap<Question, Condition>,
}

/// All that a refutation depends on. Unrolled code asks the same many times.
#[derive(PartialEq, Eq, Hash)]
struct Question {
    equations: Vec<Polynomial>,
    facts: [usize; 2],
    timing: Timing,
    is_local: bool,
}

impl<'a> Prover<'a> {
    pub fn new(
        solver: &'a mut Solver,
        launch: &'a Launch,
        phases: &'a Phases,
        has_groups: bool,
    ) -> Self {
        solver.comparisons = Comparisons::Ordinary;
        Self {
            solver,
            launch,
            phases,
            has_groups,
            work: 0,
            resolved: HashMap::new(),
            surroundings: HashMap::new(),
            bytes: HashMap::new(),
            unwrapped: HashMap::new(),
            refuted: HashMap::new(),
        }
    }

    /// Tells whether any are left.
    pub fn take_step(&mut self) -> bool {
        self.work += 1;
        self.work < WORK
    }

    pub fn both(&mut self, a: Condition, b: Condition) -> Condition {
        self.solver.conditions.both(a, b)
    }

    /// The condition without hypotheses, or false if no usual launch meets it.
    pub fn usual(&mut self, condition: Condition) -> Condition {
        let conditions = &mut self.solver.conditions;
        let resolved = conditions.resolve(condition, &mut self.resolved);
        if conditions.is_usual(resolved) {
            resolved
        } else {
            Condition::FALSE
        }
    }

    pub(super) fn at_most_zero(&mut self, goal: &Polynomial, facts: &[&Fact]) -> Condition {
        self.solver.work = 0;
        let holds = self.solver.at_most_zero(goal, facts);
        self.work += self.solver.work;
        self.usual(holds)
    }

    pub fn depends_on_data(&self, touch: &Touch) -> bool {
        let indices = match &touch.place {
            Place::Bytes(bytes) => bytes.start.as_slice(),
            Place::Pixel(coordinates) => coordinates,
        };
        (indices.iter()).any(|index| self.solver.atoms.depends_on_data(&index.polynomial))
    }

    pub fn timing(&mut self, touches: [&Touch; 2]) -> Timing {
        let [first, second] = touches.map(|touch| self.surroundings(touch.point));
        self.phases.timing(&first, &second)
    }

    pub fn cannot_race(&mut self, touches: [&Touch; 2], is_local: bool) -> Condition {
        let timing = self.timing(touches);
        if is_local && timing == Timing::Ordered {
            return Condition::TRUE;
        }
        let exclusive = self.exclusive(touches);
        if exclusive == Condition::TRUE {
            return exclusive;
        }

        // Without equations, the facts alone may still leave only one work-item.
        let (equations, exact) = self.overlap(touches).unwrap_or((vec![], Condition::TRUE));
        let question = Question {
            equations,
            facts: touches.map(|touch| touch.facts.identity()),
            timing,
            is_local,
        };
        let refuted = match self.refuted.get(&question) {
            Some(&refuted) => refuted,
            None => {
                let refuted = self.refute(&question, touches);
                *self.refuted.entry(question).or_insert(refuted)
            }
        };
        let refuted = self.both(exact, refuted);
        self.solver.conditions.either(exclusive, refuted)
    }

    fn refute(&mut self, question: &Question, touches: [&Touch; 2]) -> Condition {
        let mut supposed = Supposed {
            equations: question.equations.clone(),
            ..Supposed::default()
        };
        if question.is_local {
            let dimensions = self.launch.dimensions.iter();
            (supposed.agreed).extend(dimensions.filter_map(|it| it.group_id.as_atom()));
        }
        let facts = touches.map(|touch| touch.facts.recent().collect());
        Refutation::new(self, facts, &question.timing).refute(supposed)
    }

    fn surroundings(&mut self, point: Point) -> Rc<Surroundings> {
        let known = self.surroundings.entry(point).or_insert_with(|| {
            let (surroundings, nodes) = self.phases.surroundings(point);
            self.work += nodes as u64 / 16;
            surroundings.into()
        });
        known.clone()
    }

    /// The condition that no launch reaches both, since they ask opposite things of its numbers.
    fn exclusive(&mut self, touches: [&Touch; 2]) -> Condition {
        let [first, second] = touches.map(|touch| {
            let facts = touch.facts.recent();
            Vec::from_iter(facts.filter(|fact| fact.polynomial.is_known()))
        });
        let mut any = Condition::FALSE;
        for (a, b) in first
            .iter()
            .flat_map(|a| second.iter().map(move |b| (a, b)))
        {
            let sum = a.polynomial.plus(&b.polynomial);
            if sum.and_then(|sum| sum.as_constant()) > Some(0) {
                let provided = self.both(a.provided, b.provided);
                any = self.solver.conditions.either(any, provided);
            }
        }
        self.usual(any)
    }

    /// Polynomials that are zero if the touches overlap, and the condition for that.
    fn overlap(&mut self, touches: [&Touch; 2]) -> Option<(Vec<Polynomial>, Condition)> {
        let (mut equations, mut exact) = (Vec::new(), Condition::TRUE);
        match touches.map(|touch| &touch.place) {
            [Place::Bytes(first), Place::Bytes(second)] => {
                let [a, b] = self.any_bytes([first, second])?;
                equations.push(a.minus(&b.twin(&[]))?);
                for (touch, bytes) in touches.into_iter().zip([first, second]) {
                    let unwrapped = self.unwrapped(touch, bytes);
                    exact = self.both(exact, unwrapped);
                }
            }
            [Place::Pixel(first), Place::Pixel(second)] => {
                for (a, b) in first.iter().zip(second) {
                    equations.push(a.polynomial.minus(&b.polynomial.twin(&[]))?);
                    exact = self.solver.conditions.all([exact, a.provided, b.provided]);
                }
            }
            _ => return None,
        }
        let exact = self.usual(exact);
        (exact != Condition::FALSE).then_some((equations, exact))
    }

    /// The offset of any byte of each. Whole elements overlap only if their first bytes do.
    fn any_bytes(&mut self, both: [&Bytes; 2]) -> Option<[Polynomial; 2]> {
        let [first, second] = both.map(|bytes| Some(&bytes.start.as_ref()?.polynomial));
        let (starts, length) = ([first?, second?], both[0].length);
        if both[1].length == length && starts.iter().all(|it| it.is_multiple_of(length.into())) {
            return Some(starts.map(Polynomial::clone));
        }
        let [first, second] = [0, 1].map(|which| {
            let length = both[which].length;
            let byte = self.bytes.entry(length).or_insert_with(|| {
                let range = (0, i128::from(length) - 1);
                self.solver.atoms.unknown(range, Meaning::Bounded)
            });
            starts[which].plus(&(*byte).into())
        });
        Some([first?, second?])
    }

    /// The condition that a touch's offset is its polynomial.
    fn unwrapped(&mut self, touch: &Touch, bytes: &Bytes) -> Condition {
        let Some(start) = &bytes.start else {
            return Condition::FALSE;
        };
        if bytes.is_narrow {
            return start.provided;
        }
        if let Some(&known) = self.unwrapped.get(&touch.point) {
            return known;
        }
        let facts: Vec<&Fact> = touch.facts.recent().collect();
        let [below, above] = [start.polynomial.clone(), start.polynomial.negated()]
            .map(|side| self.at_most_zero(&side.shifted(-UNWRAPPED), &facts));
        let unwrapped = self.solver.conditions.all([start.provided, below, above]);
        *self.unwrapped.entry(touch.point).or_insert(unwrapped)
    }
}
