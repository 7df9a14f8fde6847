//! Conditions on what is known before the code runs, made of `and`, `or` and `<= 0`.

use std::collections::{HashMap, HashSet};

use super::polynomial::Polynomial;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Condition(u32);

impl Condition {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(bool),
    AtMostZero(Polynomial),
    Both(Condition, Condition),
    Either(Condition, Condition),
    /// A hypothesis about a loop holds in every iteration. The condition for that is known only
    /// once the loop's body has been executed.
    Hypothesis(usize),
}

struct Entry {
    node: Node,
    /// Whether it can hold for a range that starts at zero.
    usual: bool,
    has_hypothesis: bool,
}

pub struct Conditions {
    entries: Vec<Entry>,
    index: HashMap<Node, Condition>,
    /// The condition for each hypothesis, once it is known. None refers to its own hypothesis.
    hypotheses: Vec<Option<Condition>>,
}

impl Conditions {
    pub fn new() -> Self {
        let mut conditions = Self {
            entries: Vec::new(),
            index: HashMap::new(),
            hypotheses: Vec::new(),
        };
        conditions.add(Node::Constant(false), false, false);
        conditions.add(Node::Constant(true), true, false);
        conditions
    }

    fn add(&mut self, node: Node, usual: bool, has_hypothesis: bool) -> Condition {
        *self.index.entry(node).or_insert_with_key(|node| {
            self.entries.push(Entry {
                node: node.clone(),
                usual,
                has_hypothesis,
            });
            Condition(self.entries.len() as u32 - 1)
        })
    }

    fn entry(&self, condition: Condition) -> &Entry {
        &self.entries[condition.0 as usize]
    }

    pub fn node(&self, condition: Condition) -> &Node {
        &self.entry(condition).node
    }

    pub fn is_usual(&self, condition: Condition) -> bool {
        self.entry(condition).usual
    }

    pub fn at_most_zero(&mut self, polynomial: Polynomial, usual: bool) -> Condition {
        self.add(Node::AtMostZero(polynomial), usual, false)
    }

    pub fn both(&mut self, a: Condition, b: Condition) -> Condition {
        match (a.min(b), a.max(b)) {
            (Condition::FALSE, _) => Condition::FALSE,
            (Condition::TRUE, other) => other,
            (a, b) if a == b => a,
            (a, b) if matches!(*self.node(b), Node::Both(x, y) if a == x || a == y) => b,
            (a, b) => {
                let (first, second) = (self.entry(a), self.entry(b));
                let has_hypothesis = first.has_hypothesis || second.has_hypothesis;
                self.add(
                    Node::Both(a, b),
                    first.usual && second.usual,
                    has_hypothesis,
                )
            }
        }
    }

    pub fn either(&mut self, a: Condition, b: Condition) -> Condition {
        match (a.min(b), a.max(b)) {
            (Condition::FALSE, other) => other,
            (Condition::TRUE, _) => Condition::TRUE,
            (a, b) if a == b => a,
            (a, b) => {
                let (first, second) = (self.entry(a), self.entry(b));
                let has_hypothesis = first.has_hypothesis || second.has_hypothesis;
                self.add(
                    Node::Either(a, b),
                    first.usual || second.usual,
                    has_hypothesis,
                )
            }
        }
    }

    pub fn all(&mut self, conditions: impl IntoIterator<Item = Condition>) -> Condition {
        let conditions = conditions.into_iter();
        conditions.fold(Condition::TRUE, |all, one| self.both(all, one))
    }

    pub fn hypothesis(&mut self) -> Condition {
        self.hypotheses.push(None);
        self.add(Node::Hypothesis(self.hypotheses.len() - 1), true, true)
    }

    /// Gives a hypothesis its condition, which covers the base case and the inductive step. By
    /// induction over the iterations, that may assume the hypothesis itself.
    pub fn confirm(&mut self, hypothesis: Condition, induction: Condition) {
        if let Node::Hypothesis(index) = *self.node(hypothesis) {
            let mut done = HashMap::from([(hypothesis, Condition::TRUE)]);
            self.hypotheses[index] = Some(self.resolve(induction, &mut done));
        }
    }

    /// Replaces each confirmed hypothesis by its condition. `done` caches the results.
    pub fn resolve(
        &mut self,
        condition: Condition,
        done: &mut HashMap<Condition, Condition>,
    ) -> Condition {
        if !self.entry(condition).has_hypothesis {
            return condition;
        }
        if let Some(&resolved) = done.get(&condition) {
            return resolved;
        }
        let resolved = match *self.node(condition) {
            Node::Hypothesis(index) => {
                self.hypotheses[index].map_or(condition, |c| self.resolve(c, done))
            }
            Node::Both(a, b) => {
                let (a, b) = (self.resolve(a, done), self.resolve(b, done));
                self.both(a, b)
            }
            Node::Either(a, b) => {
                let (a, b) = (self.resolve(a, done), self.resolve(b, done));
                self.either(a, b)
            }
            Node::Constant(_) | Node::AtMostZero(_) => condition,
        };
        done.insert(condition, resolved);
        resolved
    }

    /// The conditions, none of them an `and`, that together make this one.
    pub fn parts(&self, condition: Condition) -> Vec<Condition> {
        let (mut parts, mut open) = (Vec::new(), vec![condition]);
        let mut seen = HashSet::from([Condition::TRUE]);

        while let Some(next) = open.pop() {
            match *self.node(next) {
                _ if !seen.insert(next) => {}
                Node::Both(a, b) => open.extend([b, a]),
                _ => parts.push(next),
            }
        }
        parts
    }
}
