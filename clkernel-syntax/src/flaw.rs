//! What is wrong with a construct, or unknown about it.
//!
//! A flaw does not stop the reading. It takes the place of the type or expression that has it, so
//! that all which builds on that stays silent, and it is an error only if an interface reaches it.

use crate::lex::token::TokenId;

/// An index into [`Flaws`].
pub type FlawId = usize;
pub type Flaws = Vec<Flaw>;

#[derive(Clone)]
pub struct Flaw {
    pub token: TokenId,
    pub message: String,
    pub help: Help,
    pub verdict: Verdict,
    /// Another place that explains it.
    pub note: Option<(TokenId, &'static str)>,
}

#[derive(Clone, PartialEq)]
pub enum Verdict {
    /// No device takes it.
    Mistake,
    /// The same, but only a `;` is missing at the end of its line, so the next can be read.
    Unended,
    /// A device may take it. This says what it is, as in "inline assembly".
    Opaque(String),
    /// It passes one of our limits.
    Limit,
    /// It is harmless, but hardly meant.
    Warning,
}

/// Suggestions that need a search are worked out only for the flaws that get reported.
#[derive(Clone)]
pub enum Help {
    None,
    Text(String),
    SimilarType,
    SimilarQualifier,
    SimilarConstant,
    SimilarFunction,
}

impl Help {
    /// Whether the flaw is a name that was not found.
    pub fn is_search(&self) -> bool {
        !matches!(self, Self::None | Self::Text(_))
    }
}

impl Flaw {
    pub fn new(token: TokenId, message: impl Into<String>) -> Self {
        Self {
            token,
            message: message.into(),
            help: Help::None,
            verdict: Verdict::Mistake,
            note: None,
        }
    }

    /// A construct that is outside our knowledge.
    pub fn unknown(token: TokenId, what: impl Into<String>) -> Self {
        let what = what.into();
        Self::new(token, format!("compile time cannot work out {what}")).opaque(what)
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Help::Text(help.into());
        self
    }

    pub fn search(mut self, help: Help) -> Self {
        self.help = help;
        self
    }

    pub fn note(mut self, token: TokenId, note: &'static str) -> Self {
        self.note = Some((token, note));
        self
    }

    pub fn verdict(mut self, verdict: Verdict) -> Self {
        self.verdict = verdict;
        self
    }

    pub fn opaque(self, what: impl Into<String>) -> Self {
        self.verdict(Verdict::Opaque(what.into()))
    }
}
