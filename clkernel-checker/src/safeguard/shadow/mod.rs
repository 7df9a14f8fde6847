//! Finds races on the device. Each access to an object that may have one is first noted in that
//! object's shadow, which `print/shadow` defines.

mod cells;
mod echoes;
mod roles;
mod suspects;

use std::collections::HashMap;
use std::mem;
use std::ops::Range;

use clkernel_syntax::builtins::{Group, Query};
use clkernel_syntax::typed::{AddressSpace, BinaryOp};

pub use self::roles::Participant;
use self::roles::Role;
pub use self::suspects::{suspect_objects, suspects};
use super::Context;
use crate::ir::{
    Access, Block, Builtin, Effect, ExprId, ExprKind, Module, ObjectId, Operand, Pool, RegionPart,
    Shadow, ShadowStep, SiteId, Statement, StatementKind, Type,
};
use crate::plan::Space;

/// A shadow word has room for no more codes than this beside the id of a work-item in its group.
const MOST_SITES: usize = (1 << 16) - 1;

pub fn run(module: &mut Module, context: &mut Context) {
    let suspects = mem::take(&mut context.suspects);
    let spaces = [Space::Local, Space::Global];
    let ledgers: Vec<_> = (spaces.into_iter())
        .filter_map(|space| Ledger::new(space, &suspects, module, context))
        .collect();
    if ledgers.is_empty() {
        return;
    }

    let mut inserter = Inserter {
        pool: &mut module.pool,
        context,
        ledgers: &ledgers,
    };
    for function in &mut module.functions {
        inserter.block(&mut function.body);
    }
    let shadows = ledgers.into_iter().map(|ledger| ledger.shadow);
    module.harness.shadows = shadows.collect();

    if (module.harness.shadows.iter()).any(Shadow::is_in_local_memory) {
        let clearing = [step(ShadowStep::Clear, &[]), StatementKind::barrier()];
        let extent = module.entry().extent;
        module.start_with(clearing.map(|kind| kind.at(extent)).into());
    }
}

/// One shadow, with what it takes to note each site in it.
struct Ledger {
    shadow: Shadow,
    entries: HashMap<SiteId, Entry>,
}

struct Entry {
    code: u32,
    /// The codes of the sites that cannot race with this one.
    agreeing: Range<u32>,
    cell_bytes: u64,
    is_volatile: bool,
}

impl Ledger {
    fn new(space: Space, all: &[Participant], module: &Module, context: &Context) -> Option<Self> {
        let pool = &module.pool;
        let is_local = |object: &ObjectId| pool.objects[*object].space == AddressSpace::Local;
        let mut participants: Vec<_> = all.to_vec();
        for participant in &mut participants {
            (participant.objects).retain(|object| is_local(object) == (space == Space::Local));
        }
        participants.retain(|participant| !participant.objects.is_empty());
        participants.truncate(MOST_SITES);
        if participants.is_empty() {
            return None;
        }
        // The sites of one role get a range of codes.
        participants.sort_by_key(|participant| participant.role);
        let end_of = |is_before: &dyn Fn(Role) -> bool| {
            1 + participants.partition_point(|each| is_before(each.role)) as u32
        };

        let may_overlap = space == Space::Global && !context.variant.launch.disjoint;
        let widths = cell_widths(&participants, may_overlap, module, context);
        let entries = (1..).zip(&participants).map(|(code, participant)| {
            let own = participant.role;
            let entry = Entry {
                code,
                agreeing: match own {
                    Role::Write => 0..0,
                    _ => end_of(&|role| role < own)..end_of(&|role| role <= own),
                },
                cell_bytes: widths[&participant.objects[0]],
                is_volatile: participant.is_volatile,
            };
            (participant.site, entry)
        });
        let objects = (pool.objects.iter()).filter_map(|(id, _)| Some((id, *widths.get(&id)?)));
        Some(Self {
            entries: entries.collect(),
            shadow: Shadow {
                space,
                sites: participants.iter().map(|each| each.site).collect(),
                last_write: end_of(&|role| role == Role::Write) - 1,
                objects: objects.collect(),
                has_phases: context.reach.kernel().synchronizes(Group::WorkGroup),
                has_async: (participants.iter()).any(|each| pool.sites[each.site].is_async),
                is_spilled: context.variant.launch.spills_shadow,
            },
        })
    }
}

/// Objects that one site may reach, or that may overlap, get cells of one width.
fn cell_widths(
    participants: &[Participant],
    may_overlap: bool,
    module: &Module,
    context: &Context,
) -> HashMap<ObjectId, u64> {
    let by_site: HashMap<_, _> = participants.iter().map(|p| (p.site, &p.objects)).collect();
    let objects = participants.iter().flat_map(|each| &each.objects);
    let mut widths: HashMap<_, _> = objects.map(|&object| (object, 1 << 30)).collect();
    module.visit(|statement| {
        if let Some(access) = statement.access()
            && let Some(objects) = by_site.get(&context.clearances.original(access.site))
        {
            for &object in *objects {
                let widest = cells::widest(statement, access, object, &module.pool);
                widths.insert(object, widths[&object].min(widest));
            }
        }
    });
    let mut sets: Vec<_> = participants.iter().map(|p| p.objects.clone()).collect();
    sets.extend(may_overlap.then(|| widths.keys().copied().collect()));
    cells::unify(&mut widths, &sets);
    widths
}

struct Inserter<'a> {
    pool: &'a mut Pool,
    context: &'a Context<'a>,
    ledgers: &'a [Ledger],
}

impl Inserter<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut statement in mem::take(block) {
            for inner in statement.blocks_mut() {
                self.block(inner);
            }
            // Drivers make a collective function of barriers, and kernels rely on that.
            if statement.group() == Some(Group::WorkGroup) && !statement.notes_fault() {
                block.push(step(ShadowStep::NextPhase, &[]).at(statement.extent));
            }
            if let Some(access) = statement.access() {
                block.extend(self.notes(&statement, access));
            }
            block.push(statement);
        }
    }

    fn notes(&mut self, statement: &Statement, access: &Access) -> Block {
        let site = self.context.clearances.original(access.site);
        let mut notes = Block::new();
        for ledger in self.ledgers {
            let Some(entry) = ledger.entries.get(&site) else {
                continue;
            };
            for span in cells::spans(statement, access, self.pool) {
                let operands = self.operands(access, site, entry, span);
                let note = step(ShadowStep::Note(ledger.shadow.space), &operands);
                notes.push(note.at(statement.extent));
            }
        }
        if notes.is_empty() || !self.context.may_fault(statement) {
            return notes;
        }
        // An access that will fail its check is not made, and must not mark another object's cells.
        let within = self.is_within(access);
        vec![StatementKind::If(within, notes, Block::new()).at(statement.extent)]
    }

    fn operands(
        &mut self,
        access: &Access,
        site: SiteId,
        entry: &Entry,
        span: Range<u64>,
    ) -> Vec<ExprId> {
        let [lane, lanes] = self.party(site, entry);
        let pool = &mut *self.pool;
        let object = pool.add(
            ExprKind::RegionPart(RegionPart::Id, access.region),
            Type::UINT,
        );
        let mut offset = access.offset.clone();
        offset.constant = offset.constant.wrapping_add_unsigned(span.start);
        let offset = pool.units(&offset, 1, Type::ULONG);
        let sizes = [span.end - span.start, entry.cell_bytes];
        let sizes = sizes.map(|bytes| pool.integer(bytes.into(), Type::ULONG));
        let agreeing = &entry.agreeing;
        let codes = [
            site.index() as u32 + 1,
            entry.code,
            agreeing.start,
            agreeing.len() as u32,
        ];
        let codes = codes.map(|number| pool.integer(number.into(), Type::UINT));
        [&[object, offset][..], &sizes, &codes, &[lane, lanes]].concat()
    }

    /// The work-item's place among those that run in step with it here, and how many those are.
    fn party(&mut self, site: SiteId, entry: &Entry) -> [ExprId; 2] {
        let pool = &mut *self.pool;
        if pool.sites[site].is_async {
            return [pool.zero(Type::UINT); 2];
        }
        if self.context.reach.kernel().synchronizes(Group::SubGroup) {
            return [Query::SubGroupLocalId, Query::SubGroupSize]
                .map(|query| pool.add(ExprKind::Query(query, 0), Type::UINT));
        }
        let warp = self.context.variant.driver.warp_size;
        if !entry.is_volatile || warp <= 1 {
            return [0, 1].map(|number| pool.integer(number, Type::UINT));
        }
        let (id, lanes) = (
            pool.local_linear_id(),
            pool.integer(warp.into(), Type::UINT),
        );
        let id = pool.convert(id, Type::UINT);
        [pool.binary(BinaryOp::Remainder, id, lanes), lanes]
    }

    fn is_within(&mut self, access: &Access) -> ExprId {
        let pool = &mut *self.pool;
        let part = match access.writes {
            true => RegionPart::Writable(1),
            false => RegionPart::Readable(1),
        };
        let room = pool.add(ExprKind::RegionPart(part, access.region), Type::ULONG);
        let offset = pool.units(&access.offset, 1, Type::ULONG);
        let starts_within = pool.binary(BinaryOp::Less, offset, room);
        let left = pool.binary(BinaryOp::Subtract, room, offset);
        let ends_within = pool.binary_with(BinaryOp::GreaterEqual, left, access.extent.into());
        pool.binary(BinaryOp::And, starts_within, ends_within)
    }
}

fn step(step: ShadowStep, operands: &[ExprId]) -> StatementKind {
    StatementKind::Builtin(Box::new(Builtin {
        result: None,
        name: step.name().into(),
        operands: operands.iter().copied().map(Operand::Value).collect(),
        effect: Effect::Shadow(step),
    }))
}
