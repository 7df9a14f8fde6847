//! Puts the typed program together, with its flaws as diagnostics.

use std::collections::HashMap;
use std::sync::Arc;

use super::Resolved;
use crate::flaw::{FlawId, Verdict};
use crate::lex::token::Extent;
use crate::preprocess::{Assumption, Preprocessed};
use crate::source::Report;
use crate::typed::{Opaque, Program};
use crate::{Diagnostic, Severity, limits};

/// `errors` leave the whole text in doubt. What `report` has is not listed again as a mistake.
pub fn into_program(
    text: Preprocessed,
    mut resolved: Resolved,
    report: &Report,
    errors: Vec<Diagnostic>,
) -> Program {
    let mut findings = Findings {
        text: &text,
        resolved: &resolved,
        known: HashMap::new(),
    };
    let (mistakes, unread) = findings.of_program(report);
    let of_functions: Vec<_> = (resolved.function_facts.iter())
        .map(|facts| findings.of_function(&facts.flaws))
        .collect();
    for (function, found) in resolved.code.functions.iter_mut().zip(of_functions) {
        (function.mistakes, function.opaque) = found;
    }

    let (mut assumptions, code) = (text.assumptions, resolved.code);
    let asks_for_doubles = |assumption: &Assumption| assumption.name == "cl_khr_fp64";
    if resolved.uses_double_literals && !assumptions.iter().any(asks_for_doubles) {
        assumptions.push(Assumption {
            name: "cl_khr_fp64".into(),
            value: text.dialect.doubles.then(|| "1".into()),
            expanded: false,
        });
    }
    Program {
        types: resolved.types,
        functions: code.functions,
        variables: code.variables,
        expressions: code.expressions,
        blocks: code.blocks,
        strings: code.strings,
        overloads: code.overloads,
        extensions: text.stream.extensions.into_iter().collect(),
        optimized: text.dialect.optimized,
        contraction: text.dialect.contraction,
        halves: text.dialect.halves,
        assumptions,
        errors,
        mistakes,
        unread,
        warnings: Vec::new(),
        sources: Arc::new(text.sources),
        operands: code.operands,
        values: code.values,
        tokens: text.stream.tokens,
        symbols: text.symbols,
    }
}

impl Resolved {
    /// Whether the program has a `global` variable that is not `const`.
    pub fn has_mutable_globals(&self) -> bool {
        self.code.variables.iter().any(|(_, variable)| {
            variable.ty.space() == crate::AddressSpace::Global && !variable.ty.qualifiers.constant
        })
    }

    /// A flaw as an error at its token.
    pub fn diagnostic(&self, text: &Preprocessed, id: FlawId) -> Diagnostic {
        let flaw = &self.flaws[id];
        let mut diagnostic = Diagnostic::error(text.site(flaw.token), &flaw.message);
        diagnostic.help = self.help(text, flaw);
        diagnostic.notes = Vec::from_iter(flaw.note.map(|(at, note)| (text.site(at), note.into())));
        diagnostic
    }

    /// Adds the flaws that are errors or warnings whatever reaches them.
    pub fn report_to(&self, report: &mut Report, text: &Preprocessed) {
        let own = self.own_flaws.iter().cloned().flatten();
        let warnings = own.filter(|&id| self.flaws[id].verdict == Verdict::Warning);
        for id in warnings.chain(self.errors.iter().copied()) {
            let flaw = &self.flaws[id];
            if report.is_silent() || report.incomplete && flaw.help.is_search() {
                continue;
            }
            let mut diagnostic = self.diagnostic(text, id);
            if flaw.verdict == Verdict::Warning {
                diagnostic.severity = Severity::Warning;
            }
            report.add(diagnostic);
        }
    }
}

struct Findings<'a> {
    text: &'a Preprocessed,
    resolved: &'a Resolved,
    known: HashMap<FlawId, Diagnostic>,
}

impl Findings<'_> {
    /// The mistakes, and the warnings of what passes a limit.
    fn of_program(&mut self, report: &Report) -> (Vec<Diagnostic>, Vec<Diagnostic>) {
        // Text that is missing would explain any number of mistakes.
        if report.halted || report.incomplete || self.resolved.incomplete {
            return Default::default();
        }
        let (text, flaws) = (self.text, &self.resolved.flaws);
        let mut own: Vec<_> = self.resolved.own_flaws.iter().cloned().flatten().collect();
        self.sort_flaws(&mut own);
        own.dedup_by_key(|id| (flaws[*id].token, flaws[*id].verdict == Verdict::Limit));

        let mut mistakes = Report::default();
        let mut unread = Vec::new();
        for id in own {
            let is_reported = || {
                let site = text.site(flaws[id].token);
                report.errors().any(|error| error.site == site)
            };
            match flaws[id].verdict {
                _ if mistakes.is_silent() => break,
                Verdict::Mistake | Verdict::Unended if !is_reported() => {
                    mistakes.add(self.diagnostic(id));
                }
                Verdict::Limit if unread.len() < limits::DIAGNOSTICS && !is_reported() => {
                    unread.push(Diagnostic {
                        severity: Severity::Warning,
                        ..self.diagnostic(id)
                    });
                }
                _ => {}
            }
        }
        (mistakes.into_list(), unread)
    }

    /// Into the order of the text.
    fn sort_flaws(&self, ids: &mut [FlawId]) {
        ids.sort_unstable_by_key(|&id| (self.resolved.flaws[id].token, id));
    }

    fn of_function(&mut self, ids: &[FlawId]) -> (Vec<Diagnostic>, Vec<Opaque>) {
        let flaws = &self.resolved.flaws;
        let mut ids = ids.to_vec();
        self.sort_flaws(&mut ids);
        ids.dedup();

        let (mut mistakes, mut opaque) = (Vec::new(), Vec::new());
        for id in ids {
            let extent = Extent::of(flaws[id].token);
            match &flaws[id].verdict {
                Verdict::Mistake | Verdict::Unended => {
                    if mistakes.is_empty() || self.known.contains_key(&id) {
                        mistakes.push(self.diagnostic(id));
                    }
                }
                Verdict::Opaque(what) => opaque.push(Opaque {
                    what: what.clone(),
                    extent,
                }),
                Verdict::Limit => opaque.push(Opaque {
                    what: format!("more than can be read ({})", flaws[id].message),
                    extent,
                }),
                Verdict::Warning => {}
            }
        }
        (mistakes, opaque)
    }

    fn diagnostic(&mut self, id: FlawId) -> Diagnostic {
        if let Some(known) = self.known.get(&id) {
            return known.clone();
        }
        let (text, flaw) = (self.text, &self.resolved.flaws[id]);
        let diagnostic = if self.known.len() < limits::DIAGNOSTICS {
            self.resolved.diagnostic(text, id)
        } else {
            Diagnostic::error(text.site(flaw.token), &flaw.message)
        };
        self.known.insert(id, diagnostic.clone());
        diagnostic
    }
}
