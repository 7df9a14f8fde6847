//! The search for a contradiction in the supposition that two work-items race.
//!
//! The second work-item has a twin of each unknown atom. That the two touch one byte is an equation
//! between the atoms and their twins. It is split into smaller ones, until one cannot hold, or until
//! the work-items agree on so many atoms that they are the same work-item.

use std::collections::BTreeSet;

use super::digits::{Digits, digits};
use super::pair::Prover;
use super::phases::Timing;
use crate::proof::atom::Fact;
use crate::proof::condition::Condition;
use crate::proof::polynomial::{Atom, Polynomial};
use crate::proof::solver::Comparisons;

/// The equations that are looked at for one pair of touches.
const EQUATIONS: u32 = 160;

/// With fewer than this left, a refutation that has been found is not widened by others.
const RESERVE: u32 = 80;

/// Through how many operations an agreement is passed on.
const DEPENDENCE_DEPTH: u32 = 12;

/// What follows from the race so far.
#[derive(Clone, Default)]
pub struct Supposed {
    /// Polynomials that are zero.
    pub equations: Vec<Polynomial>,
    /// More of them, which are of no use until more atoms are agreed on.
    pub stuck: Vec<Polynomial>,
    /// The atoms that equal their twins.
    pub agreed: Vec<Atom>,
}

pub struct Refutation<'a, 'p> {
    pub prover: &'a mut Prover<'p>,
    /// Those of each touch, both in the first work-item's atoms.
    facts: [Vec<&'a Fact>; 2],
    timing: &'a Timing,
    equations_left: u32,
}

impl<'a, 'p> Refutation<'a, 'p> {
    pub fn new(prover: &'a mut Prover<'p>, facts: [Vec<&'a Fact>; 2], timing: &'a Timing) -> Self {
        Self {
            prover,
            facts,
            timing,
            equations_left: EQUATIONS,
        }
    }

    /// A condition under which what is supposed cannot be.
    pub fn refute(&mut self, mut supposed: Supposed) -> Condition {
        if self.equations_left == 0 || !self.prover.take_step() {
            return Condition::FALSE;
        }
        self.equations_left -= 1;

        let premise = self.spread_agreement(&mut supposed);
        let mut refuted = self.prover.same_work_item(&supposed.agreed);
        if *self.timing == Timing::Ordered {
            let same_group = self.prover.same_group(&supposed.agreed);
            refuted = self.either(refuted, same_group);
        }
        if refuted == Condition::FALSE {
            refuted = match supposed.equations.pop() {
                Some(equation) => self.use_equation(&equation, supposed),
                None if supposed.combine_stuck() => self.refute(supposed),
                None => self.use_facts(supposed),
            };
        }
        self.prover.both(premise, refuted)
    }

    fn either(&mut self, a: Condition, b: Condition) -> Condition {
        self.prover.solver.conditions.either(a, b)
    }

    fn use_equation(&mut self, equation: &Polynomial, mut supposed: Supposed) -> Condition {
        let Some(equation) = equation.untwinned(&supposed.agreed) else {
            return self.refute(supposed);
        };
        let reduced = equation.reduced();
        match equation.as_constant() {
            Some(0) => return self.refute(supposed),
            Some(_) => return Condition::TRUE,
            // The constant is no multiple of what divides all the other terms.
            None if reduced.negated() != equation.negated().reduced() => return Condition::TRUE,
            None => {}
        }

        let [negative, positive] = [reduced.clone(), reduced.negated()]
            .map(|side| self.at_most_zero(Some(side.shifted(1)), &supposed, &[]));
        let apart = self.either(negative, positive);
        if apart == Condition::TRUE {
            return apart;
        }
        let by_parts = match agreement(&reduced) {
            Some(atom) => self.refute_with_agreement(atom, supposed),
            None => self.split(&reduced, &supposed).unwrap_or_else(|| {
                let expanded = self.expand(&reduced, &supposed);
                let (list, (equation, provided)) = match expanded {
                    Some(expanded) => (&mut supposed.equations, expanded),
                    None => (&mut supposed.stuck, (reduced, Condition::TRUE)),
                };
                list.push(equation);
                let refuted = self.refute(supposed);
                self.prover.both(provided, refuted)
            }),
        };
        self.either(apart, by_parts)
    }

    /// Goes on with an equation's digits, if it has any. Splitting loses nothing, so other strides
    /// are tried only for the launches in which they are nested the other way round.
    fn split(&mut self, equation: &Polynomial, supposed: &Supposed) -> Option<Condition> {
        let varies = |atom: Atom| !atom.is_known() && !supposed.agreed.contains(&atom);
        let (mut any, mut used) = (None, Vec::<Polynomial>::new());

        for Digits { stride, high, low } in digits(equation, varies) {
            let divides = |used| stride.divided(used).is_some_and(|it| it.1 == 0.into());
            if used.iter().any(divides) {
                continue;
            }
            let fits = self.within_stride(&low, &stride, supposed);
            if fits == Condition::FALSE {
                continue;
            }
            let mut parts = supposed.clone();
            parts.equations.extend([high, low]);
            let refuted = self.refute(parts);
            let by_stride = self.prover.both(fits, refuted);
            any = Some(self.either(any.unwrap_or(Condition::FALSE), by_stride));

            if fits == Condition::TRUE || self.equations_left < RESERVE {
                break;
            }
            used.push(stride);
        }
        any
    }

    fn within_stride(
        &mut self,
        low: &Polynomial,
        stride: &Polynomial,
        supposed: &Supposed,
    ) -> Condition {
        let below = self.at_most_zero(low.shifted(1).minus(stride), supposed, &[]);
        if below == Condition::FALSE {
            return below;
        }
        let above = self.at_most_zero(low.negated().shifted(1).minus(stride), supposed, &[]);
        self.prover.both(below, above)
    }

    /// Replaces the newest atom that has a definition, and its twin.
    fn expand(
        &mut self,
        equation: &Polynomial,
        supposed: &Supposed,
    ) -> Option<(Polynomial, Condition)> {
        let atoms: BTreeSet<Atom> = equation.atoms().map(Atom::original).collect();
        atoms.into_iter().rev().find_map(|atom| {
            let (value, provided) = self.prover.definition(atom)?;
            let expanded = equation.substituted(atom, &value)?;
            let expanded = expanded.substituted(atom.twin(), &value.twin(&supposed.agreed))?;
            Some((expanded, provided))
        })
    }

    /// Work-items that agree on an atom agree on the value of its definition too.
    fn refute_with_agreement(&mut self, atom: Atom, mut supposed: Supposed) -> Condition {
        supposed.agree(atom);
        let mut premise = Condition::TRUE;
        if let Some((value, provided)) = self.prover.definition(atom)
            && let Some(equation) = value.minus(&value.twin(&supposed.agreed))
        {
            supposed.equations.insert(0, equation);
            premise = provided;
        }
        let refuted = self.refute(supposed);
        self.prover.both(premise, refuted)
    }

    /// Looks for an atom to which the guards leave one value, as `if (lid == 0)` does.
    fn use_facts(&mut self, supposed: Supposed) -> Condition {
        for atom in self.mentioned_by_both(&supposed) {
            if !self.prover.is_id(atom) && self.prover.definition(atom).is_none() {
                continue;
            }
            let equal = self.is_pinned(atom, &supposed);
            if equal != Condition::FALSE {
                let refuted = self.refute_with_agreement(atom, supposed);
                return self.prover.both(equal, refuted);
            }
        }
        Condition::FALSE
    }

    /// A range that happens to leave just one work-item past a guard does not count.
    fn is_pinned(&mut self, atom: Atom, supposed: &Supposed) -> Condition {
        let sides = (supposed.stuck.iter()).flat_map(|it| [it.clone(), it.negated()]);
        let stuck: Vec<Fact> = sides.map(Fact::certain).collect();
        let difference = Polynomial::from(atom).minus(&atom.twin().into());
        let opposite = difference.as_ref().map(Polynomial::negated);

        self.prover.solver.comparisons = Comparisons::None;
        let mut equal = self.at_most_zero(difference, supposed, &stuck);
        if equal != Condition::FALSE {
            let reverse = self.at_most_zero(opposite, supposed, &stuck);
            equal = self.prover.both(equal, reverse);
        }
        self.prover.solver.comparisons = Comparisons::Ordinary;
        equal
    }

    /// The atoms that are not agreed on, and that both work-items have a value for.
    fn mentioned_by_both(&self, supposed: &Supposed) -> Vec<Atom> {
        let equations = supposed.equations.iter().chain(&supposed.stuck);
        let [first, second] = [0, 1].map(|which| {
            let in_facts = self.facts[which]
                .iter()
                .flat_map(|it| it.polynomial.atoms());
            let in_equations = equations.clone().flat_map(Polynomial::atoms);
            let own = in_equations.filter(|atom| atom.is_twin() == (which == 1));
            BTreeSet::from_iter(in_facts.chain(own.map(Atom::original)))
        });
        let open = |atom: &Atom| !atom.is_known() && !supposed.agreed.contains(atom);
        first.intersection(&second).copied().filter(open).collect()
    }

    /// Adds the atoms that follow from those agreed on, and gives the condition for that.
    fn spread_agreement(&mut self, supposed: &mut Supposed) -> Condition {
        let mut premise = Condition::TRUE;
        if let Timing::Concurrent(iterations) = self.timing
            && iterations.iter().any(|it| !supposed.agreed.contains(it))
        {
            let same_group = self.prover.same_group(&supposed.agreed);
            if same_group != Condition::FALSE {
                iterations.iter().for_each(|&it| supposed.agree(it));
                premise = same_group;
            }
        }
        for atom in self.mentioned_by_both(supposed) {
            self.follows(atom, supposed, &mut premise, DEPENDENCE_DEPTH);
        }
        premise
    }

    /// Whether an atom is agreed on, perhaps as a function of others that are.
    fn follows(
        &mut self,
        atom: Atom,
        supposed: &mut Supposed,
        premise: &mut Condition,
        depth: u32,
    ) -> bool {
        if atom.is_known() || supposed.agreed.contains(&atom) {
            return true;
        }
        let Some((operands, provided)) = self.prover.operands(atom).filter(|_| depth > 0) else {
            return false;
        };
        let follows = (operands.iter()).all(|&it| self.follows(it, supposed, premise, depth - 1));
        if follows {
            supposed.agree(atom);
            *premise = self.prover.both(*premise, provided);
        }
        follows
    }

    /// A condition under which `goal <= 0` wherever the facts of both work-items hold.
    fn at_most_zero(
        &mut self,
        goal: Option<Polynomial>,
        supposed: &Supposed,
        more: &[Fact],
    ) -> Condition {
        let twins = self.facts[1].iter().map(|fact| fact.twin(&supposed.agreed));
        let twins: Vec<Fact> = twins.collect();
        let facts = more
            .iter()
            .chain(&twins)
            .chain(self.facts[0].iter().copied());
        self.prover.solver.atoms.agreed.clone_from(&supposed.agreed);
        goal.map_or(Condition::FALSE, |goal| {
            self.prover.at_most_zero(&goal, &Vec::from_iter(facts))
        })
    }
}

impl Supposed {
    /// Cancels an atom of one stuck equation by another, if that makes it shorter.
    fn combine_stuck(&mut self) -> bool {
        let shortened = |(place, long): (usize, &Polynomial)| {
            let others = self.stuck.iter().filter(|&other| other != long);
            let mut sums = others.filter_map(|other| {
                let atom = other.newest()?;
                let [own, others] = [long, other].map(|it| it.split(atom)?.0.as_constant());
                let [own, others] = [own?, others?].map(Polynomial::from);
                long.times(&others)?.minus(&other.times(&own)?)
            });
            Some((
                place,
                sums.find(|sum| sum.terms().len() < long.terms().len())?,
            ))
        };
        let Some((place, shorter)) = self.stuck.iter().enumerate().find_map(shortened) else {
            return false;
        };
        self.stuck.remove(place);
        self.equations.push(shorter);
        true
    }

    fn agree(&mut self, atom: Atom) {
        if !self.agreed.contains(&atom) {
            self.agreed.push(atom);
            self.equations.splice(..0, self.stuck.drain(..));
        }
    }
}

/// The atom of an equation that says no more than that it equals its twin.
fn agreement(equation: &Polynomial) -> Option<Atom> {
    let atom = equation.newest().filter(|atom| atom.is_twin())?.original();
    let difference = Polynomial::from(atom).minus(&atom.twin().into())?;
    (*equation == difference || *equation == difference.negated()).then_some(atom)
}
