//! Names that are not known, and what to write instead.

use super::scope::{Scope, Unread};
use super::{Meaning, Resolved, Resolver};
use crate::flaw::{Flaw, FlawId, Help};
use crate::lex::token::TokenId;
use crate::preprocess::Preprocessed;
use crate::typed::Types;
use crate::typed::types::predeclared;
use crate::{Scalar, builtins, closest, limits};

const STATEMENTS: &str = "if else for while do switch case default goto break continue return \
    sizeof typedef";

const NEEDS_VERSION_2: &str = "it needs OpenCL C 2.0; add `-cl-std=CL2.0` to the options";

const QUALIFIERS: &str = "const volatile restrict global constant local private read_only \
    write_only read_write kernel __global __constant __local __private __read_only __write_only \
    __read_write __kernel unsigned signed struct";

impl Resolver<'_> {
    /// Whether to spend a search on another unknown name.
    pub(super) fn may_suggest(&mut self) -> bool {
        self.suggestions += 1;
        self.suggestions <= limits::SUGGESTIONS
    }

    pub(super) fn unknown_specifier(&mut self, word: TokenId, beside_type: bool) -> FlawId {
        let (what, help) = if beside_type {
            ("qualifier", Help::SimilarQualifier)
        } else {
            ("type", Help::SimilarType)
        };
        let message = format!("unknown {what} `{}`", self.text.text(word));
        self.unknown_name(Flaw::new(word, message).search(help), what)
    }

    pub(super) fn unknown_value(&mut self, name: TokenId) -> FlawId {
        let text = self.text.text(name);
        let message = if !self.in_function() {
            format!("`{text}` is not known at compile time")
        } else if self.builtin(name).is_some() {
            format!("unknown name `{text}`; the builtin of that name can only be called")
        } else {
            format!("unknown name `{text}`")
        };
        self.unknown_name(
            Flaw::new(name, message).search(Help::SimilarConstant),
            "name",
        )
    }

    pub(super) fn unknown_function(&mut self, name: TokenId) -> FlawId {
        if !self.in_function() {
            return self.unknown_value(name);
        }
        let flaw = Flaw::new(name, format!("unknown function `{}`", self.text.text(name)));
        let flaw = match self.defined_names.get(self.text.symbol(name)) {
            Some(()) => flaw.help("it is defined further down; declare it before this point"),
            None => flaw.search(Help::SimilarFunction),
        };
        self.unknown_name(flaw, "builtin")
    }

    /// `what` is what the name would be if it were a vendor's.
    fn unknown_name(&mut self, mut flaw: Flaw, what: &str) -> FlawId {
        let (token, name) = (flaw.token, self.text.text(flaw.token));
        let is_type = matches!(flaw.help, Help::SimilarType | Help::SimilarQualifier);
        if let Some(&unread) = self.scope.unread.get(self.text.symbol(token))
            && (self.in_function() || is_type && unread.is_type)
        {
            return self.depend(unread.flaw);
        }

        if is_foreign(name) && flaw.help.is_search() {
            flaw = flaw.opaque(format!("the {what} `{name}`"));
        } else if self.in_function() {
            // What is in scope here will be gone by the time of the report.
            let names = self.may_suggest().then_some(Names {
                text: self.text,
                types: &self.types,
                scope: &self.scope,
                in_function: true,
            });
            flaw.help = (names.and_then(|names| names.help(&flaw))).map_or(Help::None, Help::Text);
        }
        let flaw = self.flaw(flaw);
        if self.in_function() {
            let is_type = false;
            self.excuse_name(token, Unread { flaw, is_type });
        }
        flaw
    }
}

/// Whether a name looks like a vendor's or the compiler's own, and not like a slip.
fn is_foreign(name: &str) -> bool {
    const SUFFIXES: [&str; 6] = ["_AMD", "_ARM", "_IMG", "_INTEL", "_NV", "_QCOM"];
    let is_constant = name.starts_with("CL") && SUFFIXES.iter().any(|it| name.ends_with(it));
    let is_near = |meant: &str| strsim::osa_distance(name, meant) <= 1;
    (is_constant || builtins::is_vendor(name) || name == "channel")
        && !QUALIFIERS.split(' ').any(is_near)
}

impl Resolved {
    /// What to write instead, by what is known at the end of the program.
    pub fn help(&self, text: &Preprocessed, flaw: &Flaw) -> Option<String> {
        let names = Names {
            text,
            types: &self.types,
            scope: &self.scope,
            in_function: false,
        };
        names.help(flaw)
    }
}

/// All that an unknown name may have been meant to be.
struct Names<'a> {
    text: &'a Preprocessed,
    types: &'a Types,
    scope: &'a Scope,
    in_function: bool,
}

impl Names<'_> {
    fn help(&self, flaw: &Flaw) -> Option<String> {
        match &flaw.help {
            Help::None => return None,
            Help::Text(text) => return Some(text.clone()),
            _ => {}
        }
        let name = self.text.text(flaw.token);
        let similar = || {
            Some(format!(
                "did you mean `{}`?",
                self.similar(name, &flaw.help)?
            ))
        };
        Some(self.reason(flaw).or_else(similar).unwrap_or_else(|| {
            if self.in_function {
                format!(
                    "declare it before this point; if a run-time define is to supply it, \
                    give it a default with `-D{name}=...` in the options"
                )
            } else {
                format!("define it before this point, or with `-D{name}=...` in the options")
            }
        }))
    }

    /// Why a name that is spelt right is not known.
    fn reason(&self, flaw: &Flaw) -> Option<String> {
        let (symbol, name) = (self.text.symbol(flaw.token), self.text.text(flaw.token));
        let meaning = self.scope.names.get(symbol).map(|binding| binding.meaning);
        let wants_type = matches!(flaw.help, Help::SimilarType);
        if wants_type && matches!(meaning, Some(Meaning::Variable(_) | Meaning::Enumerator(_))) {
            return Some(format!(
                "`{name}` is declared as a value; write `typedef` before its declaration"
            ));
        }
        if let Some(help) = self.needs_version(name) {
            return Some(help);
        }
        let is_macro = (self.text.macros.get(symbol))
            .is_some_and(|found| found.parameters.is_none() || self.in_function);
        if is_macro || meaning.is_some() {
            return Some(format!("define `{name}` before this point"));
        }

        wants_type.then_some(())?;
        if let Some(Meaning::Type(ty)) = self.scope.tags.get(symbol).map(|it| it.meaning) {
            let keyword = self.types.tagged[self.types.innermost(ty)?]
                .keyword
                .c_name();
            return Some(format!("write `{keyword} {name}`, or add a typedef"));
        }
        native_name(name).map(|native| format!("OpenCL C calls it `{native}`"))
    }

    fn needs_version(&self, name: &str) -> Option<String> {
        let version = self.text.dialect.version;
        let is_type = |version| predeclared(version).any(|(known, _)| known == name);
        if version < 200 && (name == "pipe" || is_type(200) && !is_type(version)) {
            return Some(NEEDS_VERSION_2.into());
        }
        let constant = builtins::constants().find(|constant| constant.name == name);
        let since = constant.map(|constant| constant.since);
        let since = since.or_else(|| Some(builtins::lookup(name)?.since))?;
        let number = format!("{}.{}", since / 100, since / 10 % 10);
        (since > version)
            .then(|| format!("it needs OpenCL C {number}; add `-cl-std=CL{number}` to the options"))
    }

    fn similar(&self, name: &str, help: &Help) -> Option<&str> {
        let symbols = &self.text.symbols;
        let declared = |wanted: fn(Meaning) -> bool| {
            let names = self.scope.names.iter();
            let names = names.filter(move |(_, binding)| wanted(binding.meaning));
            names.map(|(symbol, _)| symbols.text(symbol))
        };
        let mut names = Vec::new();
        match help {
            Help::SimilarType => {
                names.extend(predeclared(self.text.dialect.version).map(|(name, _)| name));
                names.extend(declared(|it| matches!(it, Meaning::Type(_))));
                names.extend(QUALIFIERS.split(' '));
            }
            Help::SimilarQualifier => names.extend(QUALIFIERS.split(' ')),
            Help::SimilarFunction => {
                names.extend(declared(|it| matches!(it, Meaning::Function)));
                names.extend(builtins::names().iter().map(String::as_str));
            }
            _ => names.extend(declared(|it| {
                matches!(it, Meaning::Variable(_) | Meaning::Enumerator(_))
            })),
        }
        names.extend(
            self.text
                .macros
                .iter()
                .map(|(symbol, _)| symbols.text(symbol)),
        );
        names.extend(STATEMENTS.split(' ').filter(|_| self.in_function));
        closest(name, names.into_iter().filter(|other| *other != name))
    }
}

/// OpenCL C's name for a type of Rust, of `<stdint.h>` or of the host's OpenCL headers.
fn native_name(name: &str) -> Option<String> {
    let known = |scalar: &Scalar| {
        let sign = if scalar.is_unsigned() { "u" } else { "" };
        name == scalar.rust_name()
            || !scalar.is_float() && name == format!("{sign}int{}_t", 8 * scalar.size())
    };
    let host = name.strip_prefix("cl_").filter(|rest| {
        Scalar::from_c_name(rest.trim_end_matches(|c: char| c.is_ascii_digit())).is_some()
    });
    let pointer_sized = [("usize", "ulong"), ("isize", "long")]
        .into_iter()
        .find(|pair| pair.0 == name);
    let native = Scalar::all()
        .find(known)
        .map(Scalar::c_name)
        .or(pointer_sized.map(|pair| pair.1));
    native.or(host).map(str::to_owned)
}
