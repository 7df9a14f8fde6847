//! Lets the host stop the loops that are not known to end.
//!
//! A work-item counts their iterations, and reads the host's flag only once in many.

use super::Context;
use crate::ir::{
    ExprKind, Flag, Loop, Module, Pool, Site, SiteId, SiteKind, Statement, StatementKind, Type,
    visit, visit_mut,
};

/// A CPU reads the flag from its cache. It runs few work-items at once, and after a cancellation
/// each of the rest still takes this many iterations.
pub const CPU_INTERVAL: u32 = 256;
/// A GPU reads it across the bus, one read at a time, and each takes as long as a hundred iterations.
const GPU_INTERVAL: u32 = 8192;
/// An iteration that holds another loop or a call counts as this many.
const HEAVY_ITERATION: u32 = 16;

pub fn run(module: &mut Module, context: &mut Context) {
    let (pool, harness, variant) = (&mut module.pool, &mut module.harness, context.variant);
    for function in &mut module.functions {
        visit_mut(&mut function.body, &mut |statement| {
            let (reached, extent) = (context.reach.statement(statement), statement.extent);
            let StatementKind::Loop(repeat) = &mut statement.kind else {
                return;
            };
            if context.proof.ends(repeat.exit, u64::MAX) {
                return;
            }
            // Even a loop that ends in this launch gets a site, so that all variants number them alike.
            let site = pool.sites.add(Site::new(SiteKind::Loop, extent));
            if context.proof.ends(repeat.exit, variant.launch.doubted) {
                return;
            }

            harness.poll_interval = Some(if variant.driver.cpu {
                CPU_INTERVAL
            } else {
                GPU_INTERVAL
            });
            harness.relays_cancellation = !variant.driver.cpu;
            let is_cancelled = pool.add(
                ExprKind::Flag(Flag::Cancelled(site, weight(repeat))),
                Type::INT,
            );
            // A group must leave a loop with a barrier together, so there a vote acts on the fault.
            let poll = if reached.synchronizes_any() {
                context.cancellable_loops.insert(repeat.exit);
                StatementKind::assign(pool.temporary("cancelled", Type::INT), is_cancelled)
            } else {
                StatementKind::exit_if(is_cancelled, repeat.exit, extent)
            };
            repeat.step.push(poll.at(extent));
        });
    }
}

fn weight(repeat: &Loop) -> u32 {
    let mut is_heavy = false;
    visit(&repeat.body, &mut |statement| {
        is_heavy |= matches!(
            statement.kind,
            StatementKind::Loop(_) | StatementKind::Call(..)
        );
    });
    if is_heavy { HEAVY_ITERATION } else { 1 }
}

/// The site and the weight, if this is the test with which `run` leaves a loop.
pub fn as_poll(statement: &Statement, pool: &Pool) -> Option<(SiteId, u32)> {
    let StatementKind::If(test, ..) = statement.kind else {
        return None;
    };
    match *pool.kind(test) {
        ExprKind::Flag(Flag::Cancelled(site, weight)) => Some((site, weight)),
        _ => None,
    }
}
