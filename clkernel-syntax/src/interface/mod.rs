//! The interface: follows what kernels and exports reach, and reports the flaws on the way.

mod data;
mod export;
mod function;
mod ingredients;
mod kernel;
mod lower;
mod signature;
mod types;

use std::collections::{BTreeSet, HashSet};

pub use data::{
    Access, Constant, Export, Fault, Image, Kernel, Name, Number, Param, ParamKind, Space,
};
pub use types::{Body, Definition, DefinitionId, Enumerator, Field, Layout, Numeric, Scalar, Type};

use crate::flaw::FlawId;
use crate::lex::token::TokenId;
use crate::preprocess::Preprocessed;
use crate::resolve::Resolved;
use crate::source::{OriginId, Report};
use crate::typed::{CType, TaggedId, Types};
use crate::{Diagnostic, Input};

/// The parts of an [`Analysis`](crate::Analysis) that the host sees.
pub struct Interface {
    pub kernels: Vec<Kernel>,
    pub definitions: Vec<Definition>,
    pub exports: Vec<Result<Export, String>>,
    pub constants: Vec<Option<Result<Constant, String>>>,
    pub broken_types: Vec<Name>,
    pub reached: Reached,
}

/// What the host relies on, and so what needs guards.
#[derive(Default)]
pub struct Reached {
    pub kernels: Vec<ReachedKernel>,
    /// Each after those that it holds.
    pub types: Vec<TaggedId>,
    pub exports: Vec<(TokenId, CType)>,
    /// The constants that contracts name.
    pub constants: Vec<(TokenId, Constant)>,
    pub exported_constants: Vec<ExportedConstant>,
}

pub struct ExportedConstant {
    pub token: TokenId,
    pub constant: Constant,
    /// The macros and other names that its value is made from.
    pub ingredients: BTreeSet<String>,
    /// Whether it is made from a floating-point variable that is not `const`.
    pub reads_float_variable: bool,
}

pub struct ReachedKernel {
    pub name: TokenId,
    pub parameters: Vec<CType>,
    /// Where the text stands that defines it.
    pub origins: Vec<OriginId>,
    /// Whether a macro wrote or named it.
    pub by_macro: bool,
    /// The body's `{`, if its guards go there, since a parameter's type is unknown outside it.
    pub body: Option<TokenId>,
}

pub fn describe(
    input: &Input,
    text: &Preprocessed,
    resolved: &Resolved,
    report: &mut Report,
) -> Interface {
    let mut this = Describer {
        input,
        text,
        resolved,
        types: &resolved.types,
        report,
        definitions: Vec::new(),
        broken_types: Vec::new(),
        reached: Reached::default(),
        lowered: vec![Lowered::NotYet; resolved.types.tagged.len()],
        unfit_for_value: Vec::new(),
        reported: resolved.errors.iter().copied().collect(),
        via: None,
    };
    let kernels = this.kernels();
    let mut queries = text.queries.iter().zip(&resolved.answers);
    let exported = queries.by_ref().take(input.exports.len());
    let exports = exported.map(|(query, answer)| this.export(query, *answer));
    let exports = exports.collect();
    let constants = queries.map(|(query, answer)| this.relied_constant(query, *answer));
    let constants = constants.collect();

    Interface {
        kernels,
        definitions: this.definitions,
        exports,
        constants,
        broken_types: this.broken_types,
        reached: this.reached,
    }
}

#[derive(Clone, Copy)]
enum Lowered {
    NotYet,
    Broken,
    Done(DefinitionId),
}

struct Describer<'a> {
    input: &'a Input,
    text: &'a Preprocessed,
    resolved: &'a Resolved,
    types: &'a Types,
    report: &'a mut Report,
    definitions: Vec<Definition>,
    broken_types: Vec<Name>,
    reached: Reached,
    /// By `TaggedId`.
    lowered: Vec<Lowered>,
    /// By `DefinitionId`: the first field, however deep, that a value cannot hold.
    unfit_for_value: Vec<Option<(TokenId, &'static str)>>,
    reported: HashSet<FlawId>,
    /// The parameter whose type is being followed, with its kernel's name and declaration.
    via: Option<(TokenId, TokenId, &'a [TokenId])>,
}

impl<'a> Describer<'a> {
    fn text(&self, token: TokenId) -> &'a str {
        self.text.text(token)
    }

    fn name(&self, token: TokenId) -> Name {
        Name {
            text: self.text(token).to_owned(),
            site: self.text.site(token),
        }
    }

    /// Reports a mistake. The result suits `?` and `return`.
    fn error<T>(
        &mut self,
        token: TokenId,
        message: impl Into<String>,
        help: Option<String>,
    ) -> Option<T> {
        if self.report.is_silent() {
            return None;
        }
        let mut diagnostic = Diagnostic::error(self.text.site(token), message);
        diagnostic.help = help;
        if let Some((parameter, kernel, head)) = self.via {
            let span = |token| self.text.token(token).span;
            let (start, own) = (span(kernel), span(token));
            let within = start.file == own.file && start.start <= own.start;
            if !within && head.iter().all(|&written| span(written) != own) {
                let note = format!("kernel `{}` needs it for this parameter", self.text(kernel));
                diagnostic.notes.push((self.text.site(parameter), note));
            }
        }
        self.report.add(diagnostic);
        None
    }

    fn report<T>(&mut self, id: FlawId) -> Option<T> {
        let flaw = &self.resolved.flaws[id];
        let explained = self.report.incomplete && flaw.help.is_search();
        if self.report.is_silent() || explained || !self.reported.insert(id) {
            return None;
        }
        self.error(
            flaw.token,
            &flaw.message,
            self.resolved.help(self.text, flaw),
        )
    }
}
