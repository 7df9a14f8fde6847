//! Which statements and functions reach a barrier, an atomic or `printf`, through any calls.
//!
//! Passes add barriers only to the kernel and to functions that reach one already, so the table
//! stays right for every call while they run.

use std::ops::BitOrAssign;
use std::slice;

use clkernel_syntax::builtins::Group;

use crate::ir::{FunctionId, Module, Statement, StatementKind, visit};

#[derive(Clone)]
pub struct Reach {
    functions: Vec<Reached>,
}

/// What some code may do.
#[derive(Clone, Copy, Default)]
pub struct Reached {
    work_group_sync: bool,
    sub_group_sync: bool,
    /// It has a work-group barrier proper, which orders memory as a collective function need not.
    pub barrier: bool,
    /// It makes an atomic or volatile access, by which work-items may signal each other.
    pub communicates: bool,
    pub prints: bool,
}

impl Reach {
    pub fn of(module: &Module) -> Self {
        let mut reach = Self {
            functions: Vec::new(),
        };
        for function in &module.functions {
            reach.functions.push(reach.block(&function.body));
        }
        reach
    }

    /// What the kernel reaches as it was lowered.
    pub fn kernel(&self) -> Reached {
        self.functions.last().copied().unwrap_or_default()
    }

    pub fn function(&self, function: FunctionId) -> Reached {
        self.functions[function]
    }

    pub fn statement(&self, statement: &Statement) -> Reached {
        self.block(slice::from_ref(statement))
    }

    pub fn block(&self, block: &[Statement]) -> Reached {
        let mut reached = Reached::default();
        visit(block, &mut |statement| {
            reached |= match statement.kind {
                StatementKind::Call(_, callee, _) => self.functions[callee],
                _ => Reached::by_itself(statement),
            };
        });
        reached
    }
}

impl Reached {
    fn by_itself(statement: &Statement) -> Self {
        Self {
            work_group_sync: statement.group() == Some(Group::WorkGroup),
            sub_group_sync: statement.group() == Some(Group::SubGroup),
            barrier: statement.is_barrier(),
            communicates: statement.communicates(),
            prints: matches!(&statement.kind, StatementKind::Builtin(call) if call.name == "printf"),
        }
    }

    /// Whether it has something that all of this group must reach together.
    pub fn synchronizes(self, group: Group) -> bool {
        match group {
            Group::WorkGroup => self.work_group_sync,
            Group::SubGroup => self.sub_group_sync,
        }
    }

    pub fn synchronizes_any(self) -> bool {
        self.work_group_sync || self.sub_group_sync
    }
}

impl BitOrAssign for Reached {
    fn bitor_assign(&mut self, other: Self) {
        self.work_group_sync |= other.work_group_sync;
        self.sub_group_sync |= other.sub_group_sync;
        self.barrier |= other.barrier;
        self.communicates |= other.communicates;
        self.prints |= other.prints;
    }
}
