//! What is done to each variable anywhere in the program.

use std::collections::HashSet;

use clkernel_syntax::typed::{ExprId, ExprKind as Node, Kind, Program, VariableId};

#[derive(Default)]
pub struct Uses {
    addressed: HashSet<VariableId>,
    assigned: HashSet<VariableId>,
    updated: HashSet<VariableId>,
    /// Those to which a pointer is formed that could be written through.
    lent: HashSet<VariableId>,
    /// The operands of `&`.
    pointed_to: HashSet<ExprId>,
    /// Whether there may be writes that none of these sets shows.
    is_incomplete: bool,
}

impl Uses {
    pub fn of(program: &Program) -> Self {
        let mut uses = Self::default();
        for (_, expression) in program.expressions.iter() {
            if let Node::AddressOf(target) = expression.kind {
                uses.pointed_to.insert(target);
            }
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
        uses.find_lent(program);
        uses
    }

    fn find_lent(&mut self, program: &Program) {
        let pointee = |id| match program.types.kind(program.expressions[id].ty) {
            Kind::Pointer(pointee) => Some(pointee),
            _ => None,
        };
        let is_decay = |id| matches!(program.expressions[id].kind, Node::Decay(_));

        // Each expression stands after its operands, so this sees a pointer's use before the pointer.
        let mut harmless = HashSet::new();
        let all: Vec<_> = program.expressions.iter().collect();
        for (id, expression) in all.into_iter().rev() {
            match expression.kind {
                // What is done to an element of an array is noted for the array.
                Node::Index { pointer, .. } if is_decay(pointer) => drop(harmless.insert(pointer)),
                Node::Load(object) => drop(harmless.insert(object)),
                Node::Deref(pointer) | Node::Offset(_, pointer, _) if harmless.contains(&id) => {
                    harmless.insert(pointer);
                }
                Node::Convert(pointer) => match (pointee(pointer), pointee(id)) {
                    (_, Some(to)) if to.qualifiers.constant => drop(harmless.insert(pointer)),
                    (Some(from), Some(_)) => self.is_incomplete |= from.qualifiers.constant,
                    _ => {}
                },
                Node::AddressOf(target) | Node::Decay(target) if !harmless.contains(&id) => {
                    self.lent.extend(variable_of(program, target));
                }
                _ => {}
            }
        }
        let mut functions = program.functions.iter();
        self.is_incomplete |= !program.unread.is_empty()
            || functions.any(|(_, it)| !it.opaque.is_empty() || !it.mistakes.is_empty());
    }

    /// Whether anything in the program may change it.
    pub fn may_be_written(&self, variable: VariableId) -> bool {
        self.is_incomplete
            || self.is_assigned(variable)
            || self.is_updated(variable)
            || self.lent.contains(&variable)
    }

    /// Whether a pointer to it, or to a part of it, is formed.
    pub fn is_addressed(&self, variable: VariableId) -> bool {
        self.addressed.contains(&variable)
    }

    /// Whether an lvalue is the operand of `&`, and so may lie just past its array.
    pub fn is_only_pointed_to(&self, lvalue: ExprId) -> bool {
        self.pointed_to.contains(&lvalue)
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
