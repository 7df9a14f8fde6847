//! What is done to each variable anywhere in the program.

use std::collections::HashSet;

use clkernel_syntax::typed::{ExprId, ExprKind as Node, Program, VariableId};

#[derive(Default)]
pub struct Uses {
    addressed: HashSet<VariableId>,
    assigned: HashSet<VariableId>,
    updated: HashSet<VariableId>,
}

impl Uses {
    pub fn of(program: &Program) -> Self {
        let mut uses = Self::default();
        for (_, expression) in program.expressions.iter() {
            let (set, target) = match expression.kind {
                Node::AddressOf(target)
                | Node::Decay(target)
                | Node::Lane { vector: target, .. } => (&mut uses.addressed, target),
                Node::Assign(target, _) => (&mut uses.assigned, target),
                Node::Update { target, .. } | Node::Step { target, .. } => {
                    (&mut uses.updated, target)
                }
                _ => continue,
            };
            set.extend(variable_of(program, target));
        }
        uses
    }

    /// Whether a pointer to it, or to a part of it, is formed.
    pub fn is_addressed(&self, variable: VariableId) -> bool {
        self.addressed.contains(&variable)
    }

    /// Whether it, or a part of it, is the target of `=`.
    pub fn is_assigned(&self, variable: VariableId) -> bool {
        self.assigned.contains(&variable)
    }

    /// The same for `+=`, `++` and the like.
    pub fn is_updated(&self, variable: VariableId) -> bool {
        self.updated.contains(&variable)
    }
}

/// The variable that an lvalue is a part of, unless a pointer leads to it.
fn variable_of(program: &Program, mut lvalue: ExprId) -> Option<VariableId> {
    loop {
        lvalue = match program.expressions[lvalue].kind {
            Node::Variable(variable) | Node::Compound(variable) => return Some(variable),
            Node::Field(whole, _) | Node::Swizzle(whole, _) | Node::Lane { vector: whole, .. } => {
                whole
            }
            Node::Index { pointer, .. } => match program.expressions[pointer].kind {
                Node::Decay(array) => array,
                _ => return None,
            },
            _ => return None,
        };
    }
}
