//! The part that each access to shared memory can play in a race.
//!
//! Kernels also order their work-items through atomics, which no barrier shows. The accesses that
//! may be ordered in that way get no role, since a false alarm is worse than a miss.

use std::collections::HashSet;

use clkernel_syntax::builtins::Group;
use clkernel_syntax::typed::AddressSpace;

use super::echoes::echoes;
use crate::analysis::{OneValue, Origins};
use crate::ir::{
    Access, Builtin, Effect, ExprKind, FunctionId, Home, Module, ObjectId, Operand, Pool, SiteId,
    Statement, StatementKind, VariableId, visit,
};

/// Two accesses to one byte can race unless they have the same role, and that is not `Write`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Write,
    Read,
    Atomic,
    /// A store of this value, which is the same for the whole launch.
    Set(u32),
}

/// An access that can take part in a race.
#[derive(Clone)]
pub struct Participant {
    pub site: SiteId,
    pub role: Role,
    /// The user wrote `volatile`. Passes add that to other accesses too.
    pub is_volatile: bool,
    /// The local and global objects that it may reach.
    pub objects: Vec<ObjectId>,
}

/// The participants, in the order of the text. Unless the buffers are `disjoint`, any may be another.
pub fn participants<'a>(
    module: &'a Module,
    origins: impl Fn(SiteId) -> &'a Origins,
    disjoint: bool,
) -> Vec<Participant> {
    let kernel = Kernel::new(module, origins, disjoint);
    if kernel.synchronizes_by_atomics() {
        return Vec::new();
    }
    let (one_value, hands_over) = (OneValue::of(module), kernel.has_signal());
    let echoes = echoes(module, &one_value);

    let mut participants = Vec::new();
    for (position, event) in kernel.events.iter().enumerate() {
        let Some(access) = event.statement.access() else {
            continue;
        };
        let is_atomic = event.atomic().is_some();
        let role = match (access.writes, is_atomic) {
            (true, true) => Role::Atomic,
            _ if access.volatile && hands_over => continue,
            (true, false) if kernel.resets_counter(position) => continue,
            (true, false) => one_value
                .value(access.site)
                .map_or(Role::Write, |value| Role::Set(value.0)),
            (false, _) if kernel.peeks(position) || echoes.contains(&access.site) => continue,
            (false, _) => Role::Read,
        };
        participants.push(Participant {
            site: access.site,
            role,
            is_volatile: access.volatile,
            objects: event.objects.clone(),
        });
    }
    participants
}

/// An access to shared memory, a fence or a barrier.
struct Event<'a> {
    statement: &'a Statement,
    objects: Vec<ObjectId>,
}

impl Event<'_> {
    fn atomic(&self) -> Option<&Builtin> {
        match &self.statement.kind {
            StatementKind::Builtin(call) if matches!(call.effect, Effect::Atomic(_)) => Some(call),
            _ => None,
        }
    }

    fn writes_atomically(&self) -> bool {
        matches!(self.statement.effect(), Some(Effect::Atomic(access)) if access.writes)
    }

    fn is_volatile_read(&self) -> bool {
        (self.statement.access()).is_some_and(|access| access.volatile && !access.writes)
    }
}

struct Kernel<'a> {
    pool: &'a Pool,
    /// In the order of the text, with those of a function at its first call.
    events: Vec<Event<'a>>,
    /// The variables that some expression reads.
    used: HashSet<VariableId>,
    disjoint: bool,
}

impl<'a> Kernel<'a> {
    fn new(module: &'a Module, origins: impl Fn(SiteId) -> &'a Origins, disjoint: bool) -> Self {
        let pool = &module.pool;
        let mut statements = Vec::new();
        flatten(
            module,
            module.entry_id(),
            &mut HashSet::new(),
            &mut statements,
        );
        let events = statements.into_iter().filter_map(|statement| {
            let objects = match (&statement.kind, statement.access()) {
                (StatementKind::Point(..), _) => Vec::new(),
                (_, Some(access)) => shared_objects(access, origins(access.site), pool),
                (_, None) => Vec::new(),
            };
            let orders =
                statement.group().is_some() || matches!(statement.effect(), Some(Effect::Fence));
            (orders || !objects.is_empty()).then_some(Event { statement, objects })
        });

        let mut used: HashSet<_> = module.functions.iter().filter_map(|f| f.result).collect();
        module.visit_expressions(|kind| {
            if let ExprKind::Read(variable) = kind {
                used.insert(*variable);
            }
        });
        Self {
            pool,
            events: events.collect(),
            used,
            disjoint,
        }
    }

    fn overlap(&self, first: &Event, second: &Event) -> bool {
        let may_be_one = |a: ObjectId, b: ObjectId| {
            a == b || !self.disjoint && self.pool.is_buffer(a) && self.pool.is_buffer(b)
        };
        (first.objects.iter()).any(|&a| second.objects.iter().any(|&b| may_be_one(a, b)))
    }

    /// The atomics that may write what an event accesses.
    fn atomics_on(&self, event: &Event) -> impl Iterator<Item = &Builtin> {
        let writers = self.events.iter().filter(|other| other.writes_atomically());
        writers.filter_map(|other| other.atomic().filter(|_| self.overlap(event, other)))
    }

    /// Whether it is an atomic from which the work-item learns what others have done.
    fn is_answered(&self, event: &Event) -> bool {
        let result = event.atomic().and_then(|call| call.result);
        result.is_some_and(|result| self.used.contains(&result))
    }

    /// Whether some work-item can learn of another's atomic, and so be handed memory.
    fn has_signal(&self) -> bool {
        self.events.iter().any(|event| {
            self.is_answered(event)
                || event.is_volatile_read() && self.atomics_on(event).next().is_some()
        })
    }

    /// The atomics of OpenCL C 2.0 can acquire, and then order even plain memory.
    fn synchronizes_by_atomics(&self) -> bool {
        let is_fence = |event: &Event| {
            matches!(&event.statement.kind, StatementKind::Builtin(call)
                if call.name == "atomic_work_item_fence")
        };
        let has_fence = self.events.iter().any(is_fence);
        let mut answered = self.events.iter().filter(|event| self.is_answered(event));
        answered.any(|event| has_fence || event.atomic().is_some_and(|call| self.may_acquire(call)))
    }

    fn may_acquire(&self, call: &Builtin) -> bool {
        let is_typed = |operand: &_| matches!(operand, Operand::Address(Some(_)));
        let is_relaxed = |value| {
            let kind = self.pool.kind(value);
            matches!(kind, ExprKind::Literal(name) if name == "memory_order_relaxed")
        };
        call.operands.iter().any(is_typed) && !call.values().any(is_relaxed)
    }

    /// Whether a read only looks at what atomics change, as in `if (x < *least) atomic_min(least, x)`
    /// and before a loop of `atomic_cmpxchg`.
    fn peeks(&self, position: usize) -> bool {
        let read = &self.events[position];
        let is_meant = read.atomic().is_some() || read.is_volatile_read();
        let mut this_phase = (self.events[position..].iter())
            .take_while(|event| event.statement.group() != Some(Group::WorkGroup));
        let is_exchange = |call: &Builtin| is_named(call, &["xchg", "exchange"]);
        // Skipping one of these on a stale value changes nothing.
        let is_monotonic = |call: &Builtin| is_named(call, &["_min", "_max", "_and", "_or"]);
        self.atomics_on(read)
            .any(|call| is_meant || is_exchange(call))
            || this_phase
                .any(|later| later.atomic().is_some_and(is_monotonic) && self.overlap(read, later))
    }

    /// Whether a store may follow the atomic that told its work-item that it is the last, or that
    /// gave it a lock.
    fn resets_counter(&self, position: usize) -> bool {
        let store = &self.events[position];
        let is_global = |&object: &ObjectId| self.pool.is_buffer(object);
        let mut earlier = self.events[..position].iter().rev().take_while(|event| {
            store.objects.iter().any(is_global) || event.statement.group().is_none()
        });
        earlier.any(|event| self.is_answered(event) && self.overlap(store, event))
    }
}

fn is_named(call: &Builtin, words: &[&str]) -> bool {
    words.iter().any(|word| call.name.contains(word))
}

fn flatten<'a>(
    module: &'a Module,
    function: FunctionId,
    seen: &mut HashSet<FunctionId>,
    out: &mut Vec<&'a Statement>,
) {
    visit(
        &module.functions[function].body,
        &mut |statement| match statement.kind {
            StatementKind::Call(_, callee, _) if seen.insert(callee) => {
                flatten(module, callee, seen, out);
            }
            _ => out.push(statement),
        },
    );
}

/// Many values may hold a `Member`, and its offsets do not tell them apart.
fn shared_objects(access: &Access, origins: &Origins, pool: &Pool) -> Vec<ObjectId> {
    let space = pool.space_of(access.region);
    let mut objects = match (origins, pool.object_of(access.region)) {
        (Origins::Objects(objects), _) => objects.clone(),
        (_, Some(object)) => vec![object],
        (_, None) => pool.objects.iter().map(|(id, _)| id).collect(),
    };
    objects.retain(|&id| {
        let object = &pool.objects[id];
        let is_shared = match object.home {
            Home::Argument(_) => true,
            Home::Variable(..) => object.space == AddressSpace::Local,
            Home::Member => false,
        };
        is_shared && space.encloses(object.space)
    });
    objects
}
