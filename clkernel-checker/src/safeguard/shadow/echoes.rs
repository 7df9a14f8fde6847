//! Finds reads of a value that the reader has just stored, and that every work-item stores alike,
//! as in `local int n; n = size; use(n);`. Whichever store such a read sees, it gets that value.

use std::collections::HashSet;
use std::slice;

use crate::analysis::OneValue;
use crate::ir::{Access, Module, Pool, SiteId, Statement, StatementKind, visit};

pub fn echoes(module: &Module, one_value: &OneValue) -> HashSet<SiteId> {
    let mut finder = Finder {
        pool: &module.pool,
        one_value,
        echoes: HashSet::new(),
    };
    for function in &module.functions {
        finder.block(&function.body, Vec::new());
    }
    finder.echoes
}

struct Finder<'a> {
    pool: &'a Pool,
    one_value: &'a OneValue,
    echoes: HashSet<SiteId>,
}

impl<'a> Finder<'a> {
    /// `stores` are those of one value that a work-item has surely made since the last barrier.
    fn block(&mut self, block: &'a [Statement], mut stores: Vec<&'a Access>) {
        for statement in block {
            if !stores.is_empty() && may_wait(statement) {
                stores.clear();
            }
            for inner in statement.blocks() {
                self.block(inner, stores.clone());
            }
            match &statement.kind {
                StatementKind::Store(store, _) if self.one_value.value(store.site).is_some() => {
                    stores.extend(store.offset.terms.is_empty().then_some(store));
                }
                StatementKind::Load(_, load) if stores.iter().any(|s| self.is_same(s, load)) => {
                    self.echoes.insert(load.site);
                }
                _ => {}
            }
        }
    }

    fn is_same(&self, store: &Access, load: &Access) -> bool {
        let [stored, loaded] = [store, load].map(|access| self.pool.object_of(access.region));
        stored.is_some()
            && (stored, &store.offset, store.ty, &store.path)
                == (loaded, &load.offset, load.ty, &load.path)
    }
}

fn may_wait(statement: &Statement) -> bool {
    let mut found = false;
    visit(slice::from_ref(statement), &mut |each| {
        found |= each.group().is_some() || matches!(each.kind, StatementKind::Call(..));
    });
    found
}
