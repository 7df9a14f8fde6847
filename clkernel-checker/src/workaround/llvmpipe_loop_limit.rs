//! Mesa's llvmpipe allows a work-item 65,535 iterations of all its loops together. From then on it
//! silently ends each loop after one iteration.
//!
//! So every loop, and every call that reaches one, is followed by a probe: a loop that should take
//! four iterations. If it takes fewer, the work-item faults and returns, before it can act on a loop
//! that did not finish.

use std::mem;

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::{BinaryOp, Extent, Unroll};

use crate::ir::{
    Block, DeferredJumps, ExprKind, Fault, Label, Loop, Module, Pool, Search, Site, SiteKind,
    Statement, StatementKind, Type,
};
use crate::safeguard::Context;

pub fn run(module: &mut Module, _: &mut Context) {
    let is_loop = |statement: &Statement| matches!(statement.kind, StatementKind::Loop(_));
    let has_loop = Search::new(&module.functions, is_loop).into_functions();
    for function in &mut module.functions {
        add_probes(
            &mut function.body,
            function.exit,
            &has_loop,
            &mut module.pool,
        );
    }
}

fn add_probes(block: &mut Block, exit: Label, has_loop: &[bool], pool: &mut Pool) {
    for mut statement in mem::take(block) {
        for inner in statement.blocks_mut() {
            add_probes(inner, exit, has_loop, pool);
        }
        let extent = statement.extent;
        let may_be_cut = match statement.kind {
            StatementKind::Loop(_) => true,
            StatementKind::Call(_, callee, _) => has_loop[callee],
            _ => false,
        };
        if !may_be_cut {
            block.push(statement);
            continue;
        }

        // A loop that is cut short may leave by any of its jumps.
        let mut deferred = DeferredJumps::new(&[], extent, pool);
        let enclosed = deferred.enclose(vec![statement], None, pool);
        block.extend(deferred.start(pool));
        block.push(enclosed);
        block.extend(probe(exit, extent, pool));
        deferred.dispatch(pool, block);
    }
}

/// It divides 31, 32 or 33 by 3 until nothing is left, which no compiler works out in advance. Two
/// iterations would not do, since Mesa may count the next one before the loop's test.
fn probe(leave: Label, extent: Extent, pool: &mut Pool) -> Block {
    let [left, passes] = ["left", "passes"].map(|name| pool.variable(name, Type::UINT));
    let (rest, count) = (pool.read(left), pool.read(passes));
    let (exit, next) = (pool.label(), pool.label());
    let body = [
        StatementKind::assign(left, pool.binary_with(BinaryOp::Divide, rest, 3)),
        StatementKind::assign(passes, pool.plus(count, 1)),
        StatementKind::exit_if(pool.not(rest), exit, extent),
    ];
    let repeat = Loop {
        body: body.map(|kind| kind.at(extent)).into(),
        next,
        step: Block::new(),
        exit,
        unroll: Some(Unroll::By(1)),
    };

    let fault = StatementKind::Fault(Fault {
        site: pool.sites.add(Site::new(SiteKind::LoopLimit, extent)),
        flags: 0,
        object: pool.zero(Type::UINT),
        index: pool.zero(Type::ULONG),
    });
    let dimensions = pool.add(ExprKind::Query(Query::WorkDim, 0), Type::UINT);
    let was_cut = pool.binary_with(BinaryOp::Less, count, 4);
    let statements = [
        StatementKind::assign(left, pool.plus(dimensions, 30)),
        StatementKind::assign(passes, pool.zero(Type::UINT)),
        StatementKind::Loop(Box::new(repeat)),
        StatementKind::If(
            was_cut,
            vec![fault.at(extent), StatementKind::Exit(leave).at(extent)],
            Block::new(),
        ),
    ];
    statements.map(|kind| kind.at(extent)).into()
}
