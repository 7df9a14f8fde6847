//! Makes loads volatile that a CPU driver would otherwise move across a barrier.
//!
//! Those in a loop without a barrier are left alone: they have not gone wrong, and may be hot.

use std::collections::HashMap;

use clkernel_syntax::typed::AddressSpace;

use super::Policy;
use super::flow::{Flow, Holder, holder, is_private};
use super::races::{Written, load_once};
use crate::MovedLoads;
use crate::ir::{Block, Module, Pool, Search, Statement, StatementKind};

type Meets = Search<fn(&Statement) -> bool>;

pub fn mark(module: &mut Module, written: &Written, policy: Policy) {
    let meets: Meets = Search::new(&module.functions, |statement| statement.group().is_some());
    let has_rounds = |statement: &Statement| is_loop(statement) && meets.in_statement(statement);
    match policy.variant.moved_loads {
        MovedLoads::Earlier if module.any(has_rounds) => {
            mark_where(module, &meets, &is_at_fixed_local_place);
        }
        MovedLoads::Later if module.meets() => {
            let kept = Flow::of(module).behind(Stretches::kept(module, &meets));
            mark_where(module, &meets, &|statement, pool| {
                written.loads_into(statement, &kept, pool, policy)
            });
        }
        _ => {}
    }
}

fn mark_where(module: &mut Module, meets: &Meets, test: &dyn Fn(&Statement, &Pool) -> bool) {
    let bodies = module.functions.iter_mut().map(|each| &mut each.body);
    let mut blocks: Vec<&mut Block> = bodies.collect();
    while let Some(block) = blocks.pop() {
        for statement in block {
            if test(statement, &module.pool) {
                load_once(statement, &mut module.pool);
            } else if !is_loop(statement) || meets.in_statement(statement) {
                blocks.extend(statement.blocks_mut());
            }
        }
    }
}

fn is_loop(statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::Loop(_))
}

fn is_at_fixed_local_place(statement: &Statement, pool: &Pool) -> bool {
    matches!(&statement.kind, StatementKind::Load(_, access)
        if pool.space_of(access.region) == AddressSpace::Local
            && access.offset.terms.iter().all(|term| pool.constant(term.index).is_some()))
}

/// Numbers the stretches of text between barriers, to find what is mentioned in more than one.
struct Stretches<'a> {
    pool: &'a Pool,
    meets: &'a Meets,
    present: u32,
    first_mentions: HashMap<Holder, u32>,
    kept: Vec<Holder>,
}

impl<'a> Stretches<'a> {
    /// What may hold its value across a barrier.
    fn kept(module: &'a Module, meets: &'a Meets) -> Vec<Holder> {
        let mut stretches = Self {
            pool: &module.pool,
            meets,
            present: 0,
            first_mentions: HashMap::new(),
            kept: Vec::new(),
        };
        for function in &module.functions {
            function
                .parameters
                .iter()
                .for_each(|&each| stretches.mention(holder(&module.pool, each)));
            stretches.block(&function.body);
            function
                .result
                .iter()
                .for_each(|&each| stretches.mention(holder(&module.pool, each)));
        }
        stretches.kept
    }

    fn block(&mut self, block: &Block) {
        for statement in block {
            self.mention_all(statement);
            self.present += u32::from(self.meets.in_statement(statement));
            statement
                .blocks()
                .into_iter()
                .for_each(|inner| self.block(inner));
        }
    }

    fn mention_all(&mut self, statement: &Statement) {
        let pool = self.pool;
        let reads = statement
            .expressions()
            .into_iter()
            .flat_map(|id| pool.reads(id));
        for variable in reads.chain(statement.assigned()) {
            self.mention(holder(pool, variable));
        }
        if statement
            .access()
            .is_some_and(|access| is_private(access, pool))
        {
            self.mention(None);
        }
    }

    fn mention(&mut self, holder: Holder) {
        if *self.first_mentions.entry(holder).or_insert(self.present) != self.present {
            self.kept.push(holder);
        }
    }
}
