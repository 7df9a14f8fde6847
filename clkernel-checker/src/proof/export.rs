//! From what the walk found to a [`Proof`], with its conditions as a formula for the host.

use std::collections::HashMap;
use std::hash::Hash;

use super::access::FoundSweep;
use super::atom::Known;
use super::condition::{Condition, Node};
use super::launch::Launch;
use super::polynomial::{Atom, Polynomial};
use super::races::Races;
use super::solver::Solver;
use super::walk::Walker;
use super::{ARITHMETIC_BIT, Iterations, Proof, SiteProof};
use crate::ir::{ObjectId, StatementKind};
use crate::plan::{Formula, Input, Operation, RaceConditions, Sum, Sweep};

/// Marks a step's place until the number of inputs, which come before it, is known.
const STEP: u32 = 1 << 31;

struct Exporter<'a> {
    solver: &'a mut Solver,
    resolved: HashMap<Condition, Condition>,
    bits: Vec<(Condition, u8)>,
    needs: HashMap<Condition, u64>,
    inputs: Vec<Input>,
    steps: Vec<Operation>,
    step_slots: HashMap<Operation, u32>,
    condition_slots: HashMap<Condition, u32>,
    atom_slots: HashMap<Atom, u32>,
}

pub fn proof(mut walker: Walker, races: Races) -> Proof {
    let complete = !walker.gave_up();
    let findings = if complete {
        walker.findings
    } else {
        Default::default()
    };
    let mut exporter = Exporter::new(&mut walker.solver);

    // Each variant of a kernel must give its conditions the same bits, so the order is fixed.
    let mut sites: Vec<_> = findings.sites.into_iter().collect();
    sites.sort_unstable_by_key(|(site, _)| site.index());
    let small: Vec<_> = sites
        .iter()
        .map(|(site, finding)| (*site, finding.small))
        .collect();
    let sites = sites.into_iter().map(|(site, finding)| {
        let safe = exporter.resolve(finding.safe);
        let proof = SiteProof::Reached {
            needs: exporter.needs(safe, None).ok_or(finding.reason),
            usual: exporter.solver.conditions.is_usual(safe),
            origins: finding.origins,
        };
        (site, proof)
    });
    let mut sites: HashMap<_, _> = sites.collect();
    walker.module.visit(|statement| {
        if let Some(site) = statement.site() {
            sites.entry(site).or_insert(if complete {
                SiteProof::Unreachable
            } else {
                SiteProof::Abandoned
            });
        }
    });

    let mut arithmetic: Vec<_> = findings.arithmetic.into_iter().collect();
    arithmetic.sort_unstable_by_key(|(operation, _)| operation.index());
    let arithmetic = exporter.arithmetic(arithmetic);
    let small = exporter.arithmetic(small);

    let mut endings = Vec::new();
    walker.module.visit(|statement| {
        // A loop that a complete walk has not found is never reached.
        if let StatementKind::Loop(repeat) = &statement.kind
            && complete
        {
            let found = findings.endings.get(&repeat.exit).copied();
            endings.push((repeat.exit, found.unwrap_or(Condition::TRUE)));
        }
    });
    let endings = exporter.arithmetic(endings);

    let bits = exporter.bits.clone();
    let mut conditions: Vec<_> = bits
        .iter()
        .map(|&(c, bit)| (exporter.condition(c), bit))
        .collect();
    let sweeps = findings.leading.sweeps.iter();
    let mut sweeps: Vec<_> = sweeps
        .map(|sweep| exporter.sweep(sweep, &walker.launch))
        .collect();
    let loops = findings.loops.into_iter();
    let loops = loops
        .map(|(exit, bounded)| (exit, exporter.iterations(bounded)))
        .collect();

    let slots = (conditions.iter_mut().map(|condition| &mut condition.0))
        .chain(sweeps.iter_mut().flat_map(Sweep::slots_mut));
    let (inputs, formula) = exporter.finish(slots);

    Proof {
        sites,
        arithmetic,
        small,
        loops,
        inputs,
        formula,
        endings,
        conditions,
        sweeps,
        races,
    }
}

/// The formula for the conditions under which these objects are free of races.
pub fn race_conditions(
    solver: &mut Solver,
    objects: impl Iterator<Item = (ObjectId, Condition)>,
) -> RaceConditions {
    let mut exporter = Exporter::new(solver);
    let objects = objects.map(|(object, free)| {
        let free = exporter.resolve(free);
        (object.index() as u32, exporter.condition(free))
    });
    let mut objects: Vec<_> = objects.collect();
    let (inputs, formula) = exporter.finish(objects.iter_mut().map(|object| &mut object.1));
    RaceConditions {
        inputs,
        formula,
        objects,
    }
}

impl<'a> Exporter<'a> {
    fn new(solver: &'a mut Solver) -> Self {
        Self {
            solver,
            resolved: HashMap::new(),
            bits: Vec::new(),
            needs: HashMap::new(),
            inputs: Vec::new(),
            steps: Vec::new(),
            step_slots: HashMap::new(),
            condition_slots: HashMap::new(),
            atom_slots: HashMap::new(),
        }
    }

    /// Gives the steps their final slots, also where `slots` refer to them.
    fn finish<'s>(mut self, slots: impl Iterator<Item = &'s mut u32>) -> (Vec<Input>, Formula) {
        let inputs = self.inputs.len() as u32;
        let settle = |slot: &mut u32| {
            if *slot >= STEP {
                *slot = *slot - STEP + inputs;
            }
        };
        slots.for_each(settle);
        (self.steps.iter_mut().flat_map(Operation::operands_mut)).for_each(settle);
        (self.inputs, Formula { steps: self.steps })
    }

    fn resolve(&mut self, condition: Condition) -> Condition {
        self.solver
            .conditions
            .resolve(condition, &mut self.resolved)
    }

    /// The needs of those conditions on arithmetic that a usual launch can meet.
    fn arithmetic<K: Eq + Hash>(&mut self, all: Vec<(K, Condition)>) -> HashMap<K, u64> {
        let usual = all.into_iter().filter_map(|(key, condition)| {
            let condition = self.resolve(condition);
            let usual = Some(condition).filter(|&c| self.solver.conditions.is_usual(c))?;
            Some((key, self.needs(usual, Some(ARITHMETIC_BIT))?))
        });
        usual.collect()
    }

    /// The bits of a condition's parts. A part without one gets `bit`, or else the next in turn.
    fn needs(&mut self, condition: Condition, bit: Option<u8>) -> Option<u64> {
        if let Some(&needs) = self.needs.get(&condition) {
            return Some(needs);
        }
        let needs = match *self.solver.conditions.node(condition) {
            Node::Constant(holds) => return holds.then_some(0),
            Node::Both(a, b) => self.needs(a, bit)? | self.needs(b, bit)?,
            _ => {
                let bit = bit.unwrap_or((self.bits.len() % usize::from(ARITHMETIC_BIT)) as u8);
                self.bits.push((condition, bit));
                1 << bit
            }
        };
        self.needs.insert(condition, needs);
        Some(needs)
    }

    fn iterations(&mut self, [few, asked]: [Condition; 2]) -> Iterations {
        if self.resolve(few) == Condition::TRUE {
            Iterations::Few
        } else if self.resolve(asked) != Condition::FALSE {
            Iterations::Asked
        } else {
            Iterations::Any
        }
    }

    fn sweep(&mut self, sweep: &FoundSweep, launch: &Launch) -> Sweep {
        let dimensions = &launch.dimensions;
        Sweep {
            site: sweep.site.index() as u32,
            object: sweep.object.index() as u32 + 1,
            dimension: sweep.dimension,
            stride: sweep.stride,
            exact: self.condition(sweep.exact),
            first: self.polynomial(&sweep.first),
            count: self.polynomial(&dimensions[usize::from(sweep.dimension)].global_size),
            bytes: self.polynomial(&sweep.bytes),
            origin: [0, 1, 2].map(|index| self.polynomial(&dimensions[index].offset)),
        }
    }

    fn step(&mut self, step: Operation) -> u32 {
        *self.step_slots.entry(step).or_insert_with_key(|step| {
            self.steps.push(step.clone());
            STEP + self.steps.len() as u32 - 1
        })
    }

    fn condition(&mut self, condition: Condition) -> u32 {
        if let Some(&slot) = self.condition_slots.get(&condition) {
            return slot;
        }
        let step = match self.solver.conditions.node(condition).clone() {
            Node::Constant(holds) => Operation::Constant(holds.into()),
            Node::Hypothesis(_) => Operation::Constant(0),
            Node::AtMostZero(polynomial) => Operation::AtMostZero(self.sum(&polynomial)),
            Node::Both(a, b) => Operation::Both(self.condition(a), self.condition(b)),
            Node::Either(a, b) => Operation::Either(self.condition(a), self.condition(b)),
        };
        let slot = self.step(step);
        self.condition_slots.insert(condition, slot);
        slot
    }

    fn polynomial(&mut self, polynomial: &Polynomial) -> u32 {
        let sum = self.sum(polynomial);
        match (sum.constant, &sum.terms[..]) {
            (0, &[(only, 1)]) => only,
            _ => self.step(Operation::Sum(sum)),
        }
    }

    fn sum(&mut self, polynomial: &Polynomial) -> Sum {
        let (mut constant, mut terms) = (0, Vec::new());
        for (product, coefficient) in polynomial.terms() {
            let factors: Vec<u32> = product.atoms().iter().map(|&a| self.atom(a)).collect();
            let term = factors
                .into_iter()
                .reduce(|a, b| self.step(Operation::Multiply(a, b)));
            match term {
                Some(term) => terms.push((term, *coefficient)),
                None => constant = *coefficient,
            }
        }
        Sum { constant, terms }
    }

    fn atom(&mut self, atom: Atom) -> u32 {
        if let Some(&slot) = self.atom_slots.get(&atom) {
            return slot;
        }
        let step = match self.solver.atoms.definition(atom).clone() {
            Known::Input(input) => {
                self.atom_slots.insert(atom, self.inputs.len() as u32);
                self.inputs.push(input);
                return self.inputs.len() as u32 - 1;
            }
            Known::Entry(_) => unreachable!("only the proof of one loop knows its entry"),
            Known::Floor(a, b) => Operation::Floor(self.polynomial(&a), self.polynomial(&b)),
            Known::Least(a, b) => Operation::Least(self.polynomial(&a), self.polynomial(&b)),
            Known::Greatest(a, b) => Operation::Greatest(self.polynomial(&a), self.polynomial(&b)),
            Known::PowerOfTwo(power) => Operation::PowerOfTwo(self.polynomial(&power)),
        };
        let slot = self.step(step);
        self.atom_slots.insert(atom, slot);
        slot
    }
}
