//! Where each variable of a function is declared.

use std::collections::{HashMap, HashSet};

use crate::ir::{ExprKind, Home, Pool, Statement, StatementKind, Type, VariableId};

#[derive(Default)]
pub struct Scopes {
    /// Declared at the top, as zero. So no jump passes the declaration, and no pointer outlives it.
    pub at_top: Vec<VariableId>,
    /// First set as a whole, by a statement whose block holds all the other uses.
    pub in_place: HashSet<VariableId>,
}

struct Finder<'a> {
    pool: &'a Pool,
    /// In the order of their first mention.
    order: Vec<VariableId>,
    /// The block in which each can be declared, if it can.
    homes: HashMap<VariableId, Option<usize>>,
    /// Whether each block, by its number, encloses the present statement.
    open: Vec<bool>,
}

/// `given` are the parameters, and `result` is read at every exit.
pub fn find(
    pool: &Pool,
    body: &[Statement],
    given: &[VariableId],
    result: Option<VariableId>,
) -> Scopes {
    let mut finder = Finder {
        pool,
        order: Vec::new(),
        homes: HashMap::new(),
        open: Vec::new(),
    };
    result.into_iter().for_each(|result| finder.mention(result));
    finder.block(body);

    let mut scopes = Scopes::default();
    for variable in finder
        .order
        .into_iter()
        .filter(|variable| !given.contains(variable))
    {
        match finder.homes[&variable] {
            Some(_) => drop(scopes.in_place.insert(variable)),
            None => scopes.at_top.push(variable),
        }
    }
    scopes
}

impl Finder<'_> {
    fn block(&mut self, block: &[Statement]) {
        let number = self.open.len();
        self.open.push(true);

        for statement in block {
            for expression in statement.expressions() {
                self.pool.visit(expression, &mut |kind| match *kind {
                    ExprKind::Read(variable) => self.mention(variable),
                    ExprKind::Region(object) => {
                        if let Home::Variable(variable, _) = self.pool.objects[object].home {
                            self.mention(variable);
                        }
                    }
                    _ => {}
                });
            }
            if let Some(variable) = self.defined_by(statement) {
                self.note(variable, Some(number));
            }
            statement
                .assigned()
                .into_iter()
                .for_each(|variable| self.mention(variable));
            statement
                .blocks()
                .into_iter()
                .for_each(|inner| self.block(inner));
        }
        self.open[number] = false;
    }

    fn defined_by(&self, statement: &Statement) -> Option<VariableId> {
        let variable = statement.result()?;
        let declared = &self.pool.variables[variable];
        let is_part =
            matches!(&statement.kind, StatementKind::Assign(_, path, _) if !path.is_empty());
        let is_plain = !declared.addressed && !matches!(declared.ty, Type::Array(..));
        (is_plain && !is_part && declared.initial.is_none()).then_some(variable)
    }

    fn note(&mut self, variable: VariableId, home: Option<usize>) -> &mut Option<usize> {
        self.homes.entry(variable).or_insert_with(|| {
            self.order.push(variable);
            home
        })
    }

    fn mention(&mut self, variable: VariableId) {
        if self.pool.variables[variable].is_constant() {
            return;
        }
        let home = *self.note(variable, None);
        if home.is_some_and(|block| !self.open[block]) {
            self.homes.insert(variable, None);
        }
    }
}
