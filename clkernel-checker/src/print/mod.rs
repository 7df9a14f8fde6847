//! Spells out a module as OpenCL C. It decides nothing: all that varies is in the module.
//!
//! No name of the user's is kept as it is, since a driver may have a macro of that name.

mod expression;
mod flags;
mod function;
mod helper;
mod hidden;
mod kernel;
mod memory;
mod names;
mod scope;
mod shadow;
mod state;
mod statement;
mod text;
mod types;

use std::collections::{BTreeSet, HashMap, HashSet};

use clkernel_syntax::LineRun;

use crate::ir::{ExprKind, Label, Module, Pool, Search, Statement, VariableId};
use crate::places::Places;
use crate::plan::Hidden;
pub use flags::allows_flag;
use names::Names;
use text::Text;

pub struct Printed {
    pub text: String,
    pub lines: Vec<LineRun>,
    pub entry: String,
    pub hidden: Vec<Hidden>,
}

pub struct PrintedFunction {
    pub text: String,
    pub entry: String,
    /// The C names of its types.
    pub result: String,
    pub parameters: Vec<String>,
}

pub struct Printer<'a> {
    module: &'a Module,
    pool: &'a Pool,
    names: Names<'a>,
    /// The types, constants and helpers that the functions use, each after those that it needs.
    preamble: String,
    /// The name of each of those, by a key that tells them apart.
    defined: HashMap<String, String>,
    text: Text<'a>,
    /// Whether each function needs the work-item's state.
    takes_state: Vec<bool>,
    /// Without faults or calls that need it, plain variables do. A driver compiles those faster.
    has_state: bool,
    /// The parameters whose lengths have been mentioned.
    lengths: BTreeSet<u32>,
    place: FunctionPlace,
}

/// Where the printer stands within a function.
#[derive(Default)]
struct FunctionPlace {
    /// Those that are declared where they are first set, and have not been yet.
    undeclared: HashSet<VariableId>,
    /// The jumps that C has a statement for here.
    jumps: Vec<(Label, String)>,
    /// The labels to which a `goto` has been printed.
    targets: HashSet<Label>,
}

impl<'a> Printer<'a> {
    /// Each name at file scope starts with `prefix`.
    pub fn new(module: &'a Module, places: &'a Places, prefix: &'a str) -> Self {
        let uses_state = |statement: &Statement| {
            let reads_state =
                |kind: &ExprKind| matches!(kind, ExprKind::Saved(..) | ExprKind::Flag(_));
            statement.notes_fault()
                || statement
                    .expressions()
                    .into_iter()
                    .any(|id| module.pool.any(id, reads_state))
        };
        let takes_state = Search::new(&module.functions, uses_state).into_functions();
        let mut has_state = module.harness.reported_ids.is_some();
        has_state |= takes_state[..module.entry_id()].contains(&true);
        module.visit_expressions(|kind| has_state |= matches!(kind, ExprKind::Flag(_)));
        Self {
            module,
            pool: &module.pool,
            names: Names::new(prefix),
            preamble: String::new(),
            defined: HashMap::new(),
            text: Text::new(places),
            takes_state,
            has_state,
            lengths: BTreeSet::new(),
            place: FunctionPlace::default(),
        }
    }

    /// A program whose one kernel is the module's last function.
    pub fn program(mut self) -> Printed {
        let last = self.module.functions.len() - 1;
        (0..last).for_each(|function| self.function(function));
        let (entry, hidden) = self.kernel();
        let (text, lines) = self.finish();
        Printed {
            text,
            lines,
            entry,
            hidden,
        }
    }

    /// Text in which the module's last function can be called by others.
    pub fn library(mut self) -> PrintedFunction {
        (0..self.module.functions.len()).for_each(|function| self.function(function));
        let mut printed = self.wrapper();
        printed.text = self.finish().0;
        printed
    }

    /// The name of something at file scope. `write` gives its definition, the first time.
    fn define(&mut self, name: String, write: impl FnOnce(&mut Self, &str) -> String) -> String {
        self.define_as(name.clone(), |_| name, write)
    }

    fn define_as(
        &mut self,
        key: String,
        name: impl FnOnce(&mut Self) -> String,
        write: impl FnOnce(&mut Self, &str) -> String,
    ) -> String {
        if let Some(name) = self.defined.get(&key) {
            return name.clone();
        }
        let name = name(self);
        let definition = write(self, &name);
        self.preamble += definition.trim_end();
        self.preamble += "\n\n";
        self.defined.insert(key, name.clone());
        name
    }

    fn finish(mut self) -> (String, Vec<LineRun>) {
        let mut head = String::new();
        for extension in &self.module.kernel.extensions {
            head += &format!("#pragma OPENCL EXTENSION {extension} : enable\n");
        }
        let size_t = self.pool.types.size(self.pool.types.size_t());
        head += &self.guard("size_t", size_t);
        head += "\n\n";
        head += &self.preamble;
        self.text.finish(head)
    }
}
