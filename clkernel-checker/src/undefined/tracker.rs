//! Adds shadows to a module, for just the numbers that may be undefined when they are read.
//!
//! One walk both learns which those are and writes their shadows. It is repeated until it learns
//! nothing new, and what that last round wrote is kept.

use std::collections::{BTreeMap, HashMap};
use std::mem;
use std::rc::Rc;

use clkernel_syntax::typed::Extent;

use super::calls::Signature;
use super::elements::Cells;
use super::leaves::Leaves;
use super::shadow::{self, Causes, Shadow, Shadows};
use super::uses::Uses;
use crate::ir::{
    Block, ExprId, ExprKind, Function, FunctionId, Label, Module, Pool, StatementKind, Step, Type,
    VariableId,
};

/// Each round carries what is known one call deeper, or once more around a loop. A kernel that
/// needs more is left as it is.
const MOST_ROUNDS: usize = 100;

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// Operators, and the variables that are only reached by name.
    Values {
        /// Whether an operator is proved to have a value.
        is_defined: &'a dyn Fn(ExprId) -> bool,
        overflow: bool,
    },
    /// Arrays, and all that lies in local or private memory.
    Elements(&'a Cells),
}

/// A variable's index, and the position of one of its leaves.
pub type Slot = (usize, usize);

/// The slots that may be undefined at one point.
#[derive(Clone, Default, PartialEq)]
pub struct Suspects(Rc<BTreeMap<Slot, Causes>>);

impl Suspects {
    pub fn get(&self, slot: Slot) -> Causes {
        self.0.get(&slot).copied().unwrap_or_default()
    }

    pub fn set(&mut self, slot: Slot, causes: Causes) {
        match causes.any() {
            _ if self.get(slot) == causes => {}
            true => drop(Rc::make_mut(&mut self.0).insert(slot, causes)),
            false => drop(Rc::make_mut(&mut self.0).remove(&slot)),
        }
    }

    /// Tells whether that is news.
    pub fn add(&mut self, slot: Slot, causes: Causes) -> bool {
        let known = self.get(slot);
        self.set(slot, known | causes);
        known | causes != known
    }

    pub fn add_all(&mut self, other: &Self) -> bool {
        let mut is_news = false;
        if !Rc::ptr_eq(&self.0, &other.0) {
            for (&slot, &causes) in other.0.iter() {
                is_news |= self.add(slot, causes);
            }
        }
        is_news
    }
}

/// What each round hands to the next. It only grows.
#[derive(Default)]
pub struct Knowledge {
    /// At the start of any iteration of each loop, by its exit.
    pub loops: HashMap<Label, Suspects>,
    /// Of parameters as they are passed, of results as they are returned, and of temporaries.
    pub passed: Suspects,
    /// The variable that holds the shadow of each slot that is ever read as a suspect.
    pub words: HashMap<Slot, VariableId>,
    pub has_grown: bool,
}

pub struct Tracker<'a> {
    pub pool: &'a mut Pool,
    pub functions: &'a [Function],
    pub subject: Subject<'a>,
    pub leaves: Leaves,
    pub known: Knowledge,
    /// Those of the functions that this round has reached. The last is the present one's.
    pub signatures: Vec<Signature>,
    /// `None` where control cannot reach.
    pub suspects: Option<Suspects>,
    /// At the jumps to each label that is still ahead.
    pub jumps: HashMap<Label, Suspects>,
    pub out: Block,
    pub extent: Extent,
    pub uses: Uses,
    /// Where this round has put a check, and what it may find.
    pub checks: Vec<(Extent, Causes)>,
}

/// Gives the places of the checks that it has added. If there are none, no statement has changed.
pub fn track(module: &mut Module, subject: Subject) -> Vec<(Extent, Causes)> {
    let mut tracker = Tracker {
        uses: Uses::of(&module.pool),
        extent: module.entry().extent,
        pool: &mut module.pool,
        functions: &module.functions,
        subject,
        leaves: Leaves::default(),
        known: Knowledge::default(),
        signatures: Vec::new(),
        suspects: None,
        jumps: HashMap::new(),
        out: Block::new(),
        checks: Vec::new(),
    };
    let bodies = (0..MOST_ROUNDS).find_map(|_| tracker.round());
    let Some(bodies) = bodies.filter(|_| !tracker.checks.is_empty()) else {
        return Vec::new();
    };

    let (signatures, checks) = (tracker.signatures, tracker.checks);
    for ((function, body), signature) in module.functions.iter_mut().zip(bodies).zip(signatures) {
        function.body = body;
        signature.apply_to(function);
    }
    checks
}

impl Tracker<'_> {
    /// The new bodies, unless the round has learnt something that may change them.
    fn round(&mut self) -> Option<Vec<Block>> {
        self.signatures.clear();
        self.checks.clear();
        let bodies = (0..self.functions.len()).map(|id| self.function(id));
        let bodies = bodies.collect();
        (!mem::take(&mut self.known.has_grown)).then_some(bodies)
    }

    pub fn function_id(&self) -> FunctionId {
        self.signatures.len() - 1
    }

    pub fn emit(&mut self, kind: StatementKind) {
        self.out.push(kind.at(self.extent));
    }

    /// Gives the statements that `walk` emits as a block of their own.
    pub fn apart<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let (outer, extent) = (mem::take(&mut self.out), self.extent);
        let result = walk(self);
        self.extent = extent;
        (mem::replace(&mut self.out, outer), result)
    }

    /// Puts a shadow in a variable, unless it is as cheap to repeat.
    pub fn pin(&mut self, shadow: Option<Shadow>) -> Option<Shadow> {
        match self.pool.kind(shadow?.word) {
            ExprKind::Integer(_) | ExprKind::Read(_) => shadow,
            _ => self.copy(shadow),
        }
    }

    fn copy(&mut self, shadow: Option<Shadow>) -> Option<Shadow> {
        let shadow = shadow?;
        let kept = self.pool.variable("undefined", Type::UINT);
        self.emit(StatementKind::assign(kept, shadow.word));
        let word = self.pool.read(kept);
        Some(Shadow { word, ..shadow })
    }

    /// The shadows of a variable, or of the part at the end of `path`.
    pub fn read(&mut self, variable: VariableId, path: &[Step]) -> Shadows {
        let declared = &self.pool.variables[variable];
        if declared.addressed {
            return self.read_cells_of(variable, path);
        }
        let positions = self.leaves.at(declared.ty, path, &self.pool.types);
        (positions.into_iter().map(|leaf| self.leaf(variable, leaf))).collect()
    }

    fn leaf(&mut self, variable: VariableId, leaf: usize) -> Option<Shadow> {
        let (declared, slot) = (&self.pool.variables[variable], (variable.index(), leaf));
        let causes = match declared.temporary {
            true => self.known.passed.get(slot),
            false => self.suspects.as_ref()?.get(slot),
        };
        if !causes.any() {
            return None;
        }
        let word = *self.known.words.entry(slot).or_insert_with(|| {
            self.known.has_grown = true;
            let name = format!("{}_undefined", self.pool.variables[variable].name);
            self.pool.variable(&name, Type::UINT)
        });
        let word = self.pool.read(word);
        Some(Shadow { word, causes })
    }

    /// Sets the shadows of a variable, or of the part at the end of `path`.
    pub fn write(&mut self, variable: VariableId, path: &[Step], mut shadows: Shadows) {
        let declared = &self.pool.variables[variable];
        if declared.addressed {
            return self.write_cells_of(variable, path, &shadows);
        }
        let is_temporary = declared.temporary;
        let positions = self.leaves.at(declared.ty, path, &self.pool.types);
        let slots: Vec<Slot> = (positions.iter().map(|&leaf| (variable.index(), leaf))).collect();

        // One leaf's new shadow may be made of another's old one.
        if slots.len() > 1 && !is_temporary {
            for (slot, shadow) in slots.iter().zip(&mut shadows.0) {
                let varies = shadow.is_some_and(|it| self.pool.constant(it.word).is_none());
                if varies && self.known.words.contains_key(slot) {
                    *shadow = self.copy(*shadow);
                }
            }
        }
        for (index, slot) in slots.into_iter().enumerate() {
            let shadow = shadows.get(index);
            let causes = shadow.map(|shadow| shadow.causes).unwrap_or_default();
            if is_temporary {
                self.known.passed.add(slot, causes);
            } else if let Some(suspects) = &mut self.suspects {
                suspects.set(slot, causes);
            }
            if let Some(&word) = self.known.words.get(&slot) {
                let value = shadow::word(shadow, self.pool);
                self.emit(StatementKind::assign(word, value));
            }
        }
    }

    /// Makes the leaves of a variable unset that are this tracker's subject.
    pub fn unset(&mut self, variable: VariableId) {
        let declared = &self.pool.variables[variable];
        let (Some(site), ty, addressed) = (declared.unset, declared.ty, declared.addressed) else {
            return;
        };
        let of_elements = matches!(self.subject, Subject::Elements(_));
        let (leaves, unset) = (
            self.leaves.of(ty, &self.pool.types),
            Shadow::of(site, 0, self.pool),
        );
        let shadows = (leaves.iter())
            .map(|leaf| unset.filter(|_| of_elements == (leaf.in_array || addressed)));
        self.write(variable, &[], shadows.collect());
    }
}
