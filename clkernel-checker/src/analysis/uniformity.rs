//! Finds the decisions about barriers that may differ between the work-items of a group.
//!
//! Whatever is loaded counts as varying, since another work-item may be writing it.

use std::collections::{HashMap, HashSet};
use std::slice;

use clkernel_syntax::builtins::{Group, Query};

use super::{Segment, SegmentKind, Segments};
use crate::ir::{
    ExprId, ExprKind, Label, Loop, Module, Pool, Search, Statement, StatementKind, VariableId,
    outward_jumps, visit,
};

type Varying = HashSet<VariableId>;

struct Analysis<'a> {
    module: &'a Module,
    group: Group,
    /// Whether each function may give different results for the same arguments.
    varying_functions: Vec<bool>,
    /// The parameters to which some call passes a varying value.
    parameters: Varying,
    varying: Varying,
    /// What varied at the jumps to each label, and at the start of each loop's iterations.
    at_label: HashMap<Label, Varying>,
    at_loop: HashMap<Label, Varying>,
    /// The labels to which some of the group have jumped while the others are here.
    diverged_until: HashSet<Label>,
    divergent: HashSet<usize>,
}

/// Gives indices into [`Segments::decisions`].
pub fn divergent_decisions(module: &Module, group: Group, segments: &Segments) -> HashSet<usize> {
    let pool = &module.pool;
    let varying_functions = Search::new(&module.functions, |statement| {
        let mut expressions = statement.expressions().into_iter();
        is_loaded(statement)
            || expressions.any(|id| pool.any(id, |kind| differs(kind, group, pool)))
    });
    let mut analysis = Analysis {
        module,
        group,
        varying_functions: varying_functions.into_functions(),
        parameters: Varying::new(),
        varying: Varying::new(),
        at_label: HashMap::new(),
        at_loop: HashMap::new(),
        diverged_until: HashSet::new(),
        divergent: HashSet::new(),
    };

    // Callers come first, so that each function's varying parameters are known.
    for (function, segments) in module.functions.iter().zip(&segments.functions).rev() {
        if let Some(segments) = segments {
            analysis.varying = analysis.parameters.clone();
            analysis.diverged_until.clear();
            analysis.block(&function.body, segments);
        }
    }
    analysis.divergent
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
            || matches!(statement.kind, StatementKind::Call(_, f, _) if self.varying_functions[f])
            || statement
                .expressions()
                .into_iter()
                .any(|id| self.varies(id))
    }

    fn block(&mut self, block: &[Statement], segments: &[Segment]) {
        for segment in segments {
            let statements = &block[segment.statements.clone()];
            match segment.kind {
                SegmentKind::Plain { .. } => self.plain(statements, segment),
                SegmentKind::Synchronizing(_) => self.synchronizing(&statements[0], segment),
            }
        }
    }

    fn plain(&mut self, statements: &[Statement], segment: &Segment) {
        let SegmentKind::Plain { labels, skipping } = &segment.kind else {
            return;
        };
        let mut has_diverged = false;
        for statement in statements {
            let diverges = self.follow(statement);
            for (label, _) in outward_jumps(slice::from_ref(statement)) {
                self.at_label
                    .entry(label)
                    .or_default()
                    .extend(&self.varying);
                has_diverged |= diverges;
                if has_diverged && labels[*skipping..].contains(&label) {
                    self.diverged_until.insert(label);
                }
            }
        }
        if !has_diverged {
            return;
        }

        // Work-items that agree on the label may still have jumped from different statements.
        self.divergent.extend(segment.decision);
        let mut assigned = Vec::new();
        visit(statements, &mut |statement| {
            assigned.extend(statement.assigned())
        });
        for label in labels {
            self.at_label.entry(*label).or_default().extend(&assigned);
        }
    }

    /// Follows a statement without a barrier, and tells whether the group may diverge within it.
    fn follow(&mut self, statement: &Statement) -> bool {
        let diverged = !self.diverged_until.is_empty();
        if let StatementKind::Assign(variable, path, value) = &statement.kind
            && path.is_empty()
            && !diverged
            && !self.varies(*value)
        {
            self.varying.remove(variable);
            return false;
        }

        let mut diverges = false;
        loop {
            let before = (self.varying.len(), diverges);
            visit(slice::from_ref(statement), &mut |inner| {
                let varies = self.statement_varies(inner);
                diverges |= varies && !inner.blocks().is_empty();
                if varies || diverges || diverged {
                    self.varying.extend(inner.assigned());
                }
            });
            if (self.varying.len(), diverges) == before {
                return diverges;
            }
        }
    }

    fn synchronizing(&mut self, statement: &Statement, segment: &Segment) {
        let SegmentKind::Synchronizing(inner) = &segment.kind else {
            return;
        };
        match &statement.kind {
            StatementKind::Loop(repeat) => self.repeat(repeat, inner),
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
                if self.statement_varies(statement) {
                    self.divergent.extend(segment.decision);
                }
                self.varying.extend(statement.assigned());
                self.alternatives(statement, inner);
            }
        }
    }

    /// Any of its blocks may run, or none, and one may fall through into the next.
    fn alternatives(&mut self, statement: &Statement, inner: &[Vec<Segment>]) {
        let diverged = self.diverged_until.clone();
        let mut diverged_after = diverged.clone();
        for (block, segments) in statement.blocks().into_iter().zip(inner) {
            let before = self.varying.clone();
            self.diverged_until.clone_from(&diverged);
            self.block(block, segments);
            self.varying.extend(before);
            diverged_after.extend(&self.diverged_until);
        }
        self.diverged_until = diverged_after;
        for label in statement.labels() {
            self.arrive(label);
        }
    }

    fn repeat(&mut self, repeat: &Loop, inner: &[Vec<Segment>]) {
        let mut known = None;
        loop {
            let head = self.at_loop.entry(repeat.exit).or_default();
            head.extend(&self.varying);
            if known.replace(head.len()) == Some(head.len()) {
                break;
            }
            self.varying = head.clone();
            self.block(&repeat.body, &inner[0]);
            self.arrive(repeat.next);
            self.block(&repeat.step, &inner[1]);
        }
        self.arrive(repeat.exit);
    }

    fn arrive(&mut self, label: Label) {
        self.varying
            .extend(self.at_label.get(&label).into_iter().flatten());
        self.diverged_until.remove(&label);
    }
}
