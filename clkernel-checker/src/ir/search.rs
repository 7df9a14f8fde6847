//! Looking for a kind of statement, also within the functions that are called.

use super::{Function, Statement, StatementKind, visit};

pub struct Search<T> {
    test: T,
    /// Whether each function reaches one.
    functions: Vec<bool>,
}

impl<T: Fn(&Statement) -> bool> Search<T> {
    pub fn new(functions: &[Function], test: T) -> Self {
        let mut search = Self {
            test,
            functions: Vec::new(),
        };
        for function in functions {
            let found = search.in_block(&function.body);
            search.functions.push(found);
        }
        search
    }

    pub fn in_block(&self, block: &[Statement]) -> bool {
        let mut found = false;
        visit(block, &mut |statement| {
            found = found
                || (self.test)(statement)
                || matches!(statement.kind, StatementKind::Call(_, f, _) if self.functions[f]);
        });
        found
    }

    pub fn in_statement(&self, statement: &Statement) -> bool {
        self.in_block(std::slice::from_ref(statement))
    }

    pub fn into_functions(self) -> Vec<bool> {
        self.functions
    }
}
