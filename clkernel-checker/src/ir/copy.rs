//! Copies of statements, with labels, sites and expressions of their own.

use std::collections::HashMap;

use super::{
    Block, ExprId, ExprKind, Home, Label, Object, ObjectId, Pool, Site, Statement, VariableId,
    visit_mut,
};

/// What differs in a copy.
pub trait Substitution {
    fn variable(&mut self, variable: VariableId, _pool: &mut Pool) -> VariableId {
        variable
    }

    /// What stands in place of an expression, if that is not a copy of it.
    fn expression(&mut self, _original: ExprId, _pool: &mut Pool) -> Option<ExprId> {
        None
    }

    fn site(&mut self, _copy: &mut Site, _pool: &mut Pool) {}
}

impl Pool {
    /// Jumps out of the statements keep their targets.
    pub fn copy_block(
        &mut self,
        block: &[Statement],
        substitution: &mut impl Substitution,
    ) -> Block {
        let mut copy = block.to_vec();
        let mut labels: HashMap<Label, Label> = HashMap::new();
        visit_mut(&mut copy, &mut |statement| {
            labels.extend(
                statement
                    .labels()
                    .into_iter()
                    .map(|label| (label, self.label())),
            );
            statement.map_labels(|label| labels.get(&label).copied().unwrap_or(label));
            statement.map_expressions(|expression| self.copy_expression(expression, substitution));
            statement.map_assigned(|variable| substitution.variable(variable, self));
            if let Some(site) = statement.site_mut() {
                let mut fresh = self.sites[*site].clone();
                substitution.site(&mut fresh, self);
                *site = self.sites.add(fresh);
            }
        });
        copy
    }

    pub fn copy_expression(
        &mut self,
        original: ExprId,
        substitution: &mut impl Substitution,
    ) -> ExprId {
        if let Some(replacement) = substitution.expression(original, self) {
            return replacement;
        }
        let mut kind = self.kind(original).clone();
        match &mut kind {
            ExprKind::Read(variable) => *variable = substitution.variable(*variable, self),
            ExprKind::Region(object) => *object = self.copy_object(*object, substitution),
            other => {
                for operand in other.operands_mut() {
                    *operand = self.copy_expression(*operand, substitution);
                }
            }
        }
        self.add_for(original, kind)
    }

    /// An object that lies in a variable follows that variable.
    fn copy_object(&mut self, object: ObjectId, substitution: &mut impl Substitution) -> ObjectId {
        let Home::Variable(variable, path) = self.objects[object].home.clone() else {
            return object;
        };
        let home = Home::Variable(substitution.variable(variable, self), path);
        let known = self.objects.iter().find(|(_, other)| other.home == home);
        match known.map(|(id, _)| id) {
            Some(id) => id,
            None => self.objects.add(Object {
                home,
                ..self.objects[object].clone()
            }),
        }
    }

    /// A new variable that is declared like this one.
    pub fn copy_variable(&mut self, variable: VariableId) -> VariableId {
        self.variables.add(self.variables[variable].clone())
    }
}
