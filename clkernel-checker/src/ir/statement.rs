//! Statements, and the ways to walk them.

use std::collections::HashMap;

use clkernel_syntax::builtins::{Group, fence_names};
use clkernel_syntax::typed::{Contraction, Extent, Unroll};

use super::{Access, ExprId, FunctionId, ObjectId, Pixel, ShadowStep, SiteId, Step, VariableId};

pub type Block = Vec<Statement>;

/// The end of a construct, to which a statement within it may jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(pub u32);

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub extent: Extent,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    /// To a variable, or a part of it. An array takes only `Zero`.
    Assign(VariableId, Vec<Step>, ExprId),
    /// If it faults, the variable is zero.
    Load(VariableId, Access),
    Store(Access, ExprId),
    /// Gives the variable a region of just the member that is accessed, as this object.
    Point(VariableId, Access, ObjectId),
    Call(Option<VariableId>, FunctionId, Vec<ExprId>),
    Builtin(Box<Builtin>),
    Barrier(Barrier),

    /// The condition is a number, and holds if it is not zero.
    If(ExprId, Block, Block),
    /// Each arm falls through into the next.
    Switch(ExprId, Vec<Arm>, Label),
    Loop(Box<Loop>),
    Labelled(Block, Label),
    Contract(Contraction, Block),
    Exit(Label),

    /// Records a fault, unless this work-item has recorded one.
    Fault(Fault),
    /// The whole group compares this `uint`. If it differs, or one has faulted, [`Flag::Leaving`](super::Flag) is set for all.
    Vote(SiteId, Group, ExprId),
}

#[derive(Clone, Debug)]
pub struct Arm {
    /// Ranges, with both ends included.
    pub cases: Vec<(i128, i128)>,
    pub default: bool,
    pub body: Block,
}

/// It repeats `body` and `step` until something jumps out.
#[derive(Clone, Debug)]
pub struct Loop {
    pub body: Block,
    /// The end of `body`.
    pub next: Label,
    pub step: Block,
    pub exit: Label,
    pub unroll: Option<Unroll>,
}

/// The whole group waits here, and sees each other's earlier stores to the fenced memory.
#[derive(Clone, Copy, Debug)]
pub struct Barrier {
    pub group: Group,
    pub fences: Fences,
    /// A `memory_scope`, if the fences are to reach further than the group.
    pub scope: Option<ExprId>,
}

/// The kinds of memory that a barrier orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fences {
    pub local: bool,
    pub global: bool,
    pub image: bool,
}

impl Fences {
    pub const LOCAL: Self = Self {
        local: true,
        global: false,
        image: false,
    };
    pub const LOCAL_AND_GLOBAL: Self = Self {
        global: true,
        ..Self::LOCAL
    };

    /// The value of the `CLK_…_MEM_FENCE` flags as the front end defines them.
    pub fn from_flags(flags: i128) -> Self {
        Self {
            local: flags & 1 != 0,
            global: flags & 2 != 0,
            image: flags & 4 != 0,
        }
    }

    pub fn names(self) -> Vec<&'static str> {
        fence_names(
            u32::from(self.local) | u32::from(self.global) << 1 | u32::from(self.image) << 2,
        )
    }
}

impl Barrier {
    pub fn of_work_group(fences: Fences) -> Self {
        Self {
            group: Group::WorkGroup,
            fences,
            scope: None,
        }
    }

    /// The builtin that it is in OpenCL C.
    pub fn function(&self) -> &'static str {
        match (self.group, self.scope) {
            (Group::WorkGroup, None) => "barrier",
            (Group::WorkGroup, Some(_)) => "work_group_barrier",
            (Group::SubGroup, _) => "sub_group_barrier",
        }
    }
}

/// A call of a builtin that does more than compute.
#[derive(Clone, Debug)]
pub struct Builtin {
    pub result: Option<VariableId>,
    pub name: String,
    pub operands: Vec<Operand>,
    pub effect: Effect,
}

#[derive(Clone, Debug)]
pub enum Operand {
    Value(ExprId),
    /// The address of this variable, which the call may change.
    Out(VariableId),
    /// The address of the call's access, as a pointer to this atomic type if one is named.
    Address(Option<String>),
}

#[derive(Clone, Debug)]
pub enum Effect {
    /// A collective function, which the whole group must reach.
    Together(Group),
    Fence,
    Memory(Access),
    Atomic(Access),
    Pixel(Pixel),
    Shadow(ShadowStep),
    Other,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub site: SiteId,
    /// Bits to set in the record's word for the site.
    pub flags: u32,
    /// A `uint` and a `ulong` for the record.
    pub object: ExprId,
    pub index: ExprId,
}

/// Calls `visitor` on each statement, before those within it.
pub fn visit<'a>(block: &'a [Statement], visitor: &mut impl FnMut(&'a Statement)) {
    for statement in block {
        visitor(statement);
        for inner in statement.blocks() {
            visit(inner, visitor);
        }
    }
}

/// The same, for a visitor that changes them.
pub fn visit_mut(block: &mut [Statement], visitor: &mut impl FnMut(&mut Statement)) {
    for statement in block {
        visitor(statement);
        for inner in statement.blocks_mut() {
            visit_mut(inner, visitor);
        }
    }
}

/// The statements in a block, at any depth.
pub fn count(block: &[Statement]) -> usize {
    let mut count = 0;
    visit(block, &mut |_| count += 1);
    count
}

/// In how many places a block assigns each variable by name.
pub fn assigned_within(block: &[Statement]) -> HashMap<VariableId, usize> {
    let mut places = HashMap::new();
    visit(block, &mut |statement| {
        for variable in statement.assigned() {
            *places.entry(variable).or_default() += 1;
        }
    });
    places
}

impl Statement {
    pub fn blocks(&self) -> Vec<&Block> {
        match &self.kind {
            StatementKind::If(_, then, otherwise) => vec![then, otherwise],
            StatementKind::Switch(_, arms, _) => arms.iter().map(|arm| &arm.body).collect(),
            StatementKind::Loop(repeat) => vec![&repeat.body, &repeat.step],
            StatementKind::Labelled(body, _) | StatementKind::Contract(_, body) => vec![body],
            _ => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match &mut self.kind {
            StatementKind::If(_, then, otherwise) => vec![then, otherwise],
            StatementKind::Switch(_, arms, _) => arms.iter_mut().map(|arm| &mut arm.body).collect(),
            StatementKind::Loop(repeat) => vec![&mut repeat.body, &mut repeat.step],
            StatementKind::Labelled(body, _) | StatementKind::Contract(_, body) => vec![body],
            _ => Vec::new(),
        }
    }

    /// The labels that it defines.
    pub fn labels(&self) -> Vec<Label> {
        match &self.kind {
            StatementKind::Switch(_, _, label) | StatementKind::Labelled(_, label) => vec![*label],
            StatementKind::Loop(repeat) => vec![repeat.exit, repeat.next],
            _ => Vec::new(),
        }
    }

    /// Replaces each label that it defines or jumps to, without those of the statements within it.
    pub fn map_labels(&mut self, mut map: impl FnMut(Label) -> Label) {
        match &mut self.kind {
            StatementKind::Loop(repeat) => {
                repeat.exit = map(repeat.exit);
                repeat.next = map(repeat.next);
            }
            StatementKind::Switch(_, _, label)
            | StatementKind::Labelled(_, label)
            | StatementKind::Exit(label) => *label = map(*label),
            _ => {}
        }
    }

    pub fn effect(&self) -> Option<&Effect> {
        match &self.kind {
            StatementKind::Builtin(call) => Some(&call.effect),
            _ => None,
        }
    }

    /// Whether it is a safeguard that may note a fault.
    pub fn notes_fault(&self) -> bool {
        matches!(self.kind, StatementKind::Fault(_) | StatementKind::Vote(..))
            || matches!(self.effect(), Some(Effect::Shadow(_)))
    }

    /// The group that must reach it together.
    pub fn group(&self) -> Option<Group> {
        match (&self.kind, self.effect()) {
            (
                StatementKind::Vote(_, group, _) | StatementKind::Barrier(Barrier { group, .. }),
                _,
            )
            | (_, Some(Effect::Together(group))) => Some(*group),
            _ => None,
        }
    }

    /// Whether it stands before an asynchronous copy. A group must reach that together, but it orders nothing.
    pub fn marks_copy(&self) -> bool {
        matches!(&self.kind, StatementKind::Builtin(call) if call.name == COPY)
    }

    /// Whether it is a barrier of the whole work-group.
    pub fn is_barrier(&self) -> bool {
        matches!(self.kind, StatementKind::Barrier(barrier) if barrier.group == Group::WorkGroup)
    }

    /// Whether it is an `if` that only jumps.
    pub fn is_plain_jump(&self) -> bool {
        let StatementKind::If(_, then, otherwise) = &self.kind else {
            return false;
        };
        otherwise.is_empty()
            && matches!(&then[..], [only] if matches!(only.kind, StatementKind::Exit(_)))
    }

    /// Whether it is an `if` that only jumps to this label.
    pub fn leaves(&self, label: Label) -> bool {
        self.is_plain_jump()
            && matches!(self.blocks()[0][0].kind, StatementKind::Exit(to) if to == label)
    }

    /// Whether it is an atomic or volatile access, by which work-items may signal each other.
    pub fn communicates(&self) -> bool {
        matches!(self.effect(), Some(Effect::Atomic(_)))
            || self.access().is_some_and(|a| a.volatile)
    }

    pub fn access(&self) -> Option<&Access> {
        match &self.kind {
            StatementKind::Load(_, access)
            | StatementKind::Store(access, _)
            | StatementKind::Point(_, access, _) => Some(access),
            StatementKind::Builtin(call) => match &call.effect {
                Effect::Memory(access) | Effect::Atomic(access) => Some(access),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn access_mut(&mut self) -> Option<&mut Access> {
        match &mut self.kind {
            StatementKind::Load(_, access)
            | StatementKind::Store(access, _)
            | StatementKind::Point(_, access, _) => Some(access),
            StatementKind::Builtin(call) => match &mut call.effect {
                Effect::Memory(access) | Effect::Atomic(access) => Some(access),
                _ => None,
            },
            _ => None,
        }
    }

    /// The site of its access to memory or to a pixel.
    pub fn site(&self) -> Option<SiteId> {
        match self.effect() {
            Some(Effect::Pixel(pixel)) => Some(pixel.site),
            _ => self.access().map(|access| access.site),
        }
    }

    pub fn site_mut(&mut self) -> Option<&mut SiteId> {
        match &mut self.kind {
            StatementKind::Load(_, access)
            | StatementKind::Store(access, _)
            | StatementKind::Point(_, access, _) => Some(&mut access.site),
            StatementKind::Builtin(call) => match &mut call.effect {
                Effect::Memory(access) | Effect::Atomic(access) => Some(&mut access.site),
                Effect::Pixel(pixel) => Some(&mut pixel.site),
                _ => None,
            },
            _ => None,
        }
    }

    /// The variable that takes its value.
    pub fn result(&self) -> Option<VariableId> {
        match &self.kind {
            StatementKind::Assign(variable, ..)
            | StatementKind::Load(variable, _)
            | StatementKind::Point(variable, ..) => Some(*variable),
            StatementKind::Call(result, ..) => *result,
            StatementKind::Builtin(call) => call.result,
            _ => None,
        }
    }

    /// The variables that it changes by name, without those of the statements within it.
    pub fn assigned(&self) -> Vec<VariableId> {
        let mut assigned = Vec::from_iter(self.result());
        if let StatementKind::Builtin(call) = &self.kind {
            for operand in &call.operands {
                if let Operand::Out(variable) = operand {
                    assigned.push(*variable);
                }
            }
        }
        assigned
    }

    /// Replaces each variable that it changes by name, without those of the statements within it.
    pub fn map_assigned(&mut self, mut map: impl FnMut(VariableId) -> VariableId) {
        let mut replace = |variable: &mut VariableId| *variable = map(*variable);
        match &mut self.kind {
            StatementKind::Assign(variable, ..)
            | StatementKind::Load(variable, _)
            | StatementKind::Point(variable, ..)
            | StatementKind::Call(Some(variable), ..) => replace(variable),
            StatementKind::Builtin(call) => {
                call.result.iter_mut().for_each(&mut replace);
                for operand in &mut call.operands {
                    if let Operand::Out(variable) = operand {
                        replace(variable);
                    }
                }
            }
            _ => {}
        }
    }

    /// Its own expressions, without those of the statements within it.
    pub fn expressions(&self) -> Vec<ExprId> {
        let mut all = match &self.kind {
            StatementKind::Assign(_, _, value)
            | StatementKind::Store(_, value)
            | StatementKind::If(value, ..)
            | StatementKind::Switch(value, ..)
            | StatementKind::Vote(_, _, value) => vec![*value],
            StatementKind::Call(_, _, arguments) => arguments.clone(),
            StatementKind::Builtin(call) => call.values().collect(),
            StatementKind::Barrier(barrier) => Vec::from_iter(barrier.scope),
            StatementKind::Fault(fault) => vec![fault.object, fault.index],
            _ => Vec::new(),
        };
        if let Some(access) = self.access() {
            all.push(access.region);
            all.extend(access.offset.terms.iter().map(|term| term.index));
        }
        all
    }

    /// Replaces each of its own expressions.
    pub fn map_expressions(&mut self, mut map: impl FnMut(ExprId) -> ExprId) {
        let mut replace = |expression: &mut ExprId| *expression = map(*expression);
        match &mut self.kind {
            StatementKind::Assign(_, _, value)
            | StatementKind::Store(_, value)
            | StatementKind::If(value, ..)
            | StatementKind::Switch(value, ..)
            | StatementKind::Vote(_, _, value) => replace(value),
            StatementKind::Call(_, _, arguments) => arguments.iter_mut().for_each(&mut replace),
            StatementKind::Builtin(call) => {
                for operand in &mut call.operands {
                    if let Operand::Value(value) = operand {
                        replace(value);
                    }
                }
            }
            StatementKind::Barrier(barrier) => barrier.scope.iter_mut().for_each(&mut replace),
            StatementKind::Fault(fault) => {
                replace(&mut fault.object);
                replace(&mut fault.index);
            }
            _ => {}
        }
        if let Some(access) = self.access_mut() {
            replace(&mut access.region);
            for term in &mut access.offset.terms {
                replace(&mut term.index);
            }
        }
    }
}

impl Builtin {
    pub fn values(&self) -> impl Iterator<Item = ExprId> {
        self.operands.iter().filter_map(|operand| match operand {
            Operand::Value(value) => Some(*value),
            _ => None,
        })
    }
}

const COPY: &str = "async_work_group_copy";

impl StatementKind {
    /// See [`Statement::marks_copy`].
    pub fn copy_mark() -> Self {
        Self::Builtin(Box::new(Builtin {
            result: None,
            name: COPY.into(),
            operands: Vec::new(),
            effect: Effect::Together(Group::WorkGroup),
        }))
    }

    pub fn at(self, extent: Extent) -> Statement {
        Statement { kind: self, extent }
    }

    /// Jumps if the condition holds.
    pub fn exit_if(condition: ExprId, label: Label, extent: Extent) -> Self {
        Self::If(condition, vec![Self::Exit(label).at(extent)], Vec::new())
    }

    /// A barrier of the work-group that fences local memory.
    pub fn barrier() -> Self {
        Self::Barrier(Barrier::of_work_group(Fences::LOCAL))
    }

    pub fn assign(variable: VariableId, value: ExprId) -> Self {
        Self::Assign(variable, Vec::new(), value)
    }
}
