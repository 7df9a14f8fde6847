//! From declarations to the interface: follows what kernels and exports reach, and reports the
//! flaws on the way.

mod export;
mod kernel;
mod lower;
mod signature;
mod suggest;

use std::collections::HashSet;
use std::rc::Rc;

use crate::ctype::{CType, FlawId, Parameters, TaggedId};
use crate::parse::Parser;
use crate::sources::OriginId;
use crate::token::Token;
use crate::{Constant, Definition, DefinitionId, Name};

/// What the host relies on, and so what needs guards.
#[derive(Default)]
pub struct Reached {
    pub kernels: Vec<ReachedKernel>,
    /// Each after those that it holds.
    pub types: Vec<TaggedId>,
    pub exports: Vec<(Token, CType)>,
    pub constants: Vec<(Token, Constant)>,
}

pub struct ReachedKernel {
    pub name: Token,
    pub parameters: Rc<Parameters>,
    /// Where the text stands that defines it.
    pub origins: Vec<OriginId>,
    /// Whether a macro wrote or named it.
    pub by_macro: bool,
    /// The body's `{`, if its guards go there, since a parameter's type is unknown outside it.
    pub body: Option<Token>,
}

#[derive(Clone, Copy)]
enum Lowered {
    NotYet,
    Broken,
    Done(DefinitionId),
}

pub struct Checker<'a> {
    pub parser: Parser<'a>,
    pub definitions: Vec<Definition>,
    pub broken_types: Vec<Name>,
    pub reached: Reached,
    /// By `TaggedId`.
    lowered: Vec<Lowered>,
    /// By `DefinitionId`: the first field, however deep, that a value cannot hold.
    unfit_for_value: Vec<Option<(Token, &'static str)>>,
    reported: HashSet<FlawId>,
    /// The parameter whose type is being followed, with its kernel.
    via: Option<(Token, Token)>,
    /// The tokens of that kernel's declaration.
    head: Vec<Token>,
}

impl<'a> Checker<'a> {
    pub fn new(parser: Parser<'a>) -> Self {
        Self {
            parser,
            definitions: Vec::new(),
            broken_types: Vec::new(),
            reached: Reached::default(),
            lowered: Vec::new(),
            unfit_for_value: Vec::new(),
            reported: HashSet::new(),
            via: None,
            head: Vec::new(),
        }
    }

    fn text(&self, token: Token) -> &str {
        self.parser.pp.text(token)
    }

    fn name(&self, token: Token) -> Name {
        Name {
            text: self.text(token).to_owned(),
            site: self.parser.pp.site(token),
        }
    }

    /// Reports a mistake. The result suits `?` and `return`.
    fn error<T>(
        &mut self,
        token: Token,
        message: impl Into<String>,
        help: Option<String>,
    ) -> Option<T> {
        let pp = &self.parser.pp;
        if pp.is_silent() {
            return None;
        }
        let mut diagnostic = pp.diagnostic(token, message);
        diagnostic.help = help;
        if let Some((parameter, kernel)) = self.via {
            let (site, start) = (pp.site(parameter), pp.site(kernel).span);
            let within = start.file == token.span.file && start.start <= token.span.start;
            if !within && self.head.iter().all(|written| written.span != token.span) {
                diagnostic.notes.push((
                    site,
                    format!("kernel `{}` needs it for this parameter", pp.text(kernel)),
                ));
            }
        }
        self.parser.pp.report(diagnostic);
        None
    }

    fn report<T>(&mut self, id: FlawId) -> Option<T> {
        let flaw = &self.parser.types.flaws[id];
        let explained = self.parser.pp.incomplete && flaw.help.is_search();
        if self.parser.pp.is_silent() || explained || !self.reported.insert(id) {
            return None;
        }
        self.error(
            flaw.token,
            flaw.message.clone(),
            suggest::help(&self.parser, flaw),
        )
    }
}
