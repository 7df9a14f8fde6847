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
    /// That a guess about a loop holds in every round, which is worked out at the loop's end.
    Guess(usize),
}

struct Entry {
    node: Node,
    /// Whether it can hold for a range that starts at zero.
    usual: bool,
    has_guess: bool,
}

pub struct Conditions {
    entries: Vec<Entry>,
    index: HashMap<Node, Condition>,
    /// What each guess has come to. None of these leads back to its own guess.
    guesses: Vec<Option<Condition>>,
}

impl Conditions {
    pub fn new() -> Self {
        let mut conditions = Self {
            entries: Vec::new(),
            index: HashMap::new(),
            guesses: Vec::new(),
        };
        conditions.add(Node::Constant(false), false, false);
        conditions.add(Node::Constant(true), true, false);
        conditions
    }

    fn add(&mut self, node: Node, usual: bool, has_guess: bool) -> Condition {
        *self.index.entry(node).or_insert_with_key(|node| {
            self.entries.push(Entry {
                node: node.clone(),
                usual,
                has_guess,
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
                let has_guess = first.has_guess || second.has_guess;
                self.add(Node::Both(a, b), first.usual && second.usual, has_guess)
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
                let has_guess = first.has_guess || second.has_guess;
                self.add(Node::Either(a, b), first.usual || second.usual, has_guess)
            }
        }
    }

    pub fn all(&mut self, conditions: impl IntoIterator<Item = Condition>) -> Condition {
        let conditions = conditions.into_iter();
        conditions.fold(Condition::TRUE, |all, one| self.both(all, one))
    }

    pub fn guess(&mut self) -> Condition {
        self.guesses.push(None);
        self.add(Node::Guess(self.guesses.len() - 1), true, true)
    }

    /// Ends a guess that holds on entering its loop, and holds after a round if `kept` does. By
    /// induction over the rounds, `kept` may rely on the guess itself.
    pub fn confirm(&mut self, guess: Condition, kept: Condition) {
        if let Node::Guess(index) = *self.node(guess) {
            let mut done = HashMap::from([(guess, Condition::TRUE)]);
            self.guesses[index] = Some(self.resolve(kept, &mut done));
        }
    }

    /// Replaces the guesses that have ended. `done` holds what has been replaced already.
    pub fn resolve(
        &mut self,
        condition: Condition,
        done: &mut HashMap<Condition, Condition>,
    ) -> Condition {
        if !self.entry(condition).has_guess {
            return condition;
        }
        if let Some(&resolved) = done.get(&condition) {
            return resolved;
        }
        let resolved = match *self.node(condition) {
            Node::Guess(index) => self.guesses[index].map_or(condition, |c| self.resolve(c, done)),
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
