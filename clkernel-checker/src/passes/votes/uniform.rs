//! Finds which decisions may differ within a group, and so must be voted on.
//!
//! Whatever is loaded may differ, since another work-item may be writing it.

use std::collections::{HashMap, HashSet};
use std::slice;

use clkernel_syntax::builtins::{Group, Query};

use super::outline::{Outline, Piece, Role};
use crate::ir::{
    ExprId, ExprKind, Label, Loop, Module, Pool, Search, Statement, StatementKind, VariableId,
    visit,
};
use crate::passes::held::jumps;

type Varying = HashSet<VariableId>;

struct Analysis<'a> {
    module: &'a Module,
    group: Group,
    /// Whether each function may give different results for the same arguments.
    unsteady: Vec<bool>,
    /// The parameters to which some call passes what varies.
    parameters: Varying,
    varying: Varying,
    /// What varied at the jumps to each label, and at the start of each loop's rounds.
    at_label: HashMap<Label, Varying>,
    at_loop: HashMap<Label, Varying>,
    /// The labels at which some of the group wait while the others are here.
    parted_until: HashSet<Label>,
}

pub fn analyse(module: &Module, group: Group, outlines: &mut [Option<Outline>]) {
    let pool = &module.pool;
    let unsteady = Search::new(&module.functions, |statement| {
        let mut expressions = statement.expressions().into_iter();
        is_loaded(statement)
            || expressions.any(|id| pool.any(id, |kind| differs(kind, group, pool)))
    });
    let mut analysis = Analysis {
        module,
        group,
        unsteady: unsteady.into_functions(),
        parameters: Varying::new(),
        varying: Varying::new(),
        at_label: HashMap::new(),
        at_loop: HashMap::new(),
        parted_until: HashSet::new(),
    };

    for (function, outline) in module.functions.iter().zip(outlines).rev() {
        if let Some(outline) = outline {
            analysis.varying = analysis.parameters.clone();
            analysis.parted_until.clear();
            analysis.block(&function.body, outline);
        }
    }
}

fn is_loaded(statement: &Statement) -> bool {
    matches!(
        statement.kind,
        StatementKind::Load(..) | StatementKind::Point(..) | StatementKind::Builtin(_)
    )
}

/// Whether an expression may differ although its operands and variables do not.
fn differs(kind: &ExprKind, group: Group, pool: &Pool) -> bool {
    match kind {
        ExprKind::Read(variable) => pool.variables[*variable].addressed,
        ExprKind::Query(Query::SubGroupId | Query::SubGroupSize, _) => group == Group::WorkGroup,
        ExprKind::Query(query, _) => matches!(
            query,
            Query::GlobalId | Query::LocalId | Query::SubGroupLocalId
        ),
        ExprKind::RegionPart(_, region) => {
            use clkernel_syntax::typed::AddressSpace::{Generic, Private};
            matches!(pool.space_of(*region), Private | Generic)
        }
        ExprKind::Flag(_) => true,
        _ => false,
    }
}

impl Analysis<'_> {
    fn varies(&self, expression: ExprId) -> bool {
        let pool = &self.module.pool;
        pool.any(expression, |kind| {
            differs(kind, self.group, pool)
                || matches!(kind, ExprKind::Read(variable) if self.varying.contains(variable))
        })
    }

    /// Whether what a statement computes or decides by may differ.
    fn statement_varies(&self, statement: &Statement) -> bool {
        is_loaded(statement)
            || matches!(statement.kind, StatementKind::Call(_, f, _) if self.unsteady[f])
            || statement
                .expressions()
                .into_iter()
                .any(|id| self.varies(id))
    }

    fn block(&mut self, block: &[Statement], outline: &mut Outline) {
        for piece in outline {
            let statements = &block[piece.statements.clone()];
            match piece.role {
                Role::Free { .. } => self.free(statements, piece),
                Role::Meets(_) => self.meeting(&statements[0], piece),
            }
        }
    }

    fn free(&mut self, statements: &[Statement], piece: &mut Piece) {
        let Role::Free { labels, passing } = &piece.role else {
            return;
        };
        let mut parts = false;
        for statement in statements {
            let forks = self.run(statement);
            for (label, _) in jumps(slice::from_ref(statement)) {
                self.at_label
                    .entry(label)
                    .or_default()
                    .extend(&self.varying);
                parts |= forks;
                if parts && labels[*passing..].contains(&label) {
                    self.parted_until.insert(label);
                }
            }
        }
        if !parts {
            return;
        }

        // Those who agree on where to go may still have left at different points.
        piece.votes |= *passing > 0;
        let mut assigned = Vec::new();
        visit(statements, &mut |statement| {
            assigned.extend(statement.assigned())
        });
        for label in labels {
            self.at_label.entry(*label).or_default().extend(&assigned);
        }
    }

    /// Takes in a statement without a barrier, and tells whether the group may part within it.
    fn run(&mut self, statement: &Statement) -> bool {
        let parted = !self.parted_until.is_empty();
        if let StatementKind::Assign(variable, path, value) = &statement.kind
            && path.is_empty()
            && !parted
            && !self.varies(*value)
        {
            self.varying.remove(variable);
            return false;
        }

        let mut forks = false;
        loop {
            let before = (self.varying.len(), forks);
            visit(slice::from_ref(statement), &mut |inner| {
                let varies = self.statement_varies(inner);
                forks |= varies && !inner.blocks().is_empty();
                if varies || forks || parted {
                    self.varying.extend(inner.assigned());
                }
            });
            if (self.varying.len(), forks) == before {
                return forks;
            }
        }
    }

    fn meeting(&mut self, statement: &Statement, piece: &mut Piece) {
        let Role::Meets(outlines) = &mut piece.role else {
            return;
        };
        match &statement.kind {
            StatementKind::Loop(repeat) => self.repeat(repeat, outlines),
            StatementKind::Call(result, function, arguments) => {
                let parameters = &self.module.functions[*function].parameters;
                for (&parameter, &argument) in parameters.iter().zip(arguments) {
                    if self.varies(argument) {
                        self.parameters.insert(parameter);
                    }
                }
                self.varying.extend(result);
            }
            _ => {
                piece.votes |= piece.site.is_some() && self.statement_varies(statement);
                self.varying.extend(statement.assigned());
                self.alternatives(statement, outlines);
            }
        }
    }

    /// Any of its blocks may run, or none, and one may run on into the next.
    fn alternatives(&mut self, statement: &Statement, outlines: &mut [Outline]) {
        let parted = self.parted_until.clone();
        let mut parted_after = parted.clone();
        for (block, outline) in statement.blocks().into_iter().zip(outlines) {
            let before = self.varying.clone();
            self.parted_until.clone_from(&parted);
            self.block(block, outline);
            self.varying.extend(before);
            parted_after.extend(&self.parted_until);
        }
        self.parted_until = parted_after;
        for label in statement.labels() {
            self.arrive(label);
        }
    }

    fn repeat(&mut self, repeat: &Loop, outlines: &mut [Outline]) {
        let mut known = None;
        loop {
            let head = self.at_loop.entry(repeat.exit).or_default();
            head.extend(&self.varying);
            if known.replace(head.len()) == Some(head.len()) {
                break;
            }
            self.varying = head.clone();
            self.block(&repeat.body, &mut outlines[0]);
            self.arrive(repeat.next);
            self.block(&repeat.step, &mut outlines[1]);
        }
        self.arrive(repeat.exit);
    }

    fn arrive(&mut self, label: Label) {
        self.varying
            .extend(self.at_label.get(&label).into_iter().flatten());
        self.parted_until.remove(&label);
    }
}
