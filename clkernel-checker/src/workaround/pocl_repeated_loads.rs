//! PoCL 7.1: the compiler may reload a value after a barrier instead of keeping it in a register,
//! and so see other work-items' stores. Loads whose values live across a barrier are made volatile.

use std::collections::HashMap;

use super::volatile_loads;
use crate::analysis::{Reach, Storage, is_private};
use crate::ir::{Block, Module, Pool, Statement, VariableId};
use crate::safeguard::Context;
use crate::safeguard::single_loads::loads_changing_value;

pub fn run(module: &mut Module, context: &mut Context) {
    if !context.reach.kernel().synchronizes_any() {
        return;
    }
    let live = live_across_barriers(module, &context.reach);
    let sources = context.dataflow(module).feeding(live);
    volatile_loads::mark(module, &context.reach, |statement, pool| {
        loads_changing_value(statement, &sources, &context.written, pool)
    });
}

/// Numbers the regions of text between barriers, and finds what is mentioned in more than one.
fn live_across_barriers(module: &Module, reach: &Reach) -> Vec<Storage> {
    let mut scan = Scan {
        pool: &module.pool,
        reach,
        region: 0,
        first_regions: HashMap::new(),
        live: Vec::new(),
    };
    for function in &module.functions {
        scan.mention_variables(function.parameters.iter().copied());
        scan.block(&function.body);
        scan.mention_variables(function.result);
    }
    scan.live
}

struct Scan<'a> {
    pool: &'a Pool,
    reach: &'a Reach,
    region: u32,
    first_regions: HashMap<Storage, u32>,
    live: Vec<Storage>,
}

impl Scan<'_> {
    fn block(&mut self, block: &Block) {
        for statement in block {
            self.statement(statement);
            self.region += u32::from(self.reach.statement(statement).synchronizes_any());
            for inner in statement.blocks() {
                self.block(inner);
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        for expression in statement.expressions() {
            self.mention_variables(self.pool.reads(expression));
        }
        self.mention_variables(statement.assigned());
        if (statement.access()).is_some_and(|access| is_private(access, self.pool)) {
            self.mention(Storage::PrivateMemory);
        }
    }

    fn mention_variables(&mut self, variables: impl IntoIterator<Item = VariableId>) {
        for variable in variables {
            self.mention(Storage::of(variable, self.pool));
        }
    }

    fn mention(&mut self, storage: Storage) {
        if *self.first_regions.entry(storage).or_insert(self.region) != self.region {
            self.live.push(storage);
        }
    }
}
