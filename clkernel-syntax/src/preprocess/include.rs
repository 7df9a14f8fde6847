//! Finds and enters included files.

use std::collections::HashMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::{DirectiveEffect, Macro, Preprocessor};
use crate::lex::Lexed;
use crate::lex::literal;
use crate::lex::symbol::{self as sym, Symbol, Symbols};
use crate::lex::token::{Kind, Token, spell};
use crate::source::{self, File, Step};
use crate::{FileId, Span, closest, limits};

#[derive(Default)]
pub(super) struct State {
    by_path: HashMap<PathBuf, FileId>,
    by_name: HashMap<(FileId, HeaderName), Option<(PathBuf, usize)>>,
    loaded: HashMap<PathBuf, FileId>,
    count: usize,
    bytes: usize,
    /// `__has_include` was evaluated for a name that is not written beside it.
    pub asked_indirectly: bool,
}

/// The operand of `#include` or `__has_include`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct HeaderName {
    pub text: String,
    pub angled: bool,
    /// Whether the search goes on from the folder of the current file, as for `#include_next`.
    pub next: bool,
}

/// The header name that `tokens` start with, and how many of them it takes.
pub fn header_name(tokens: &[Token], next: bool, symbols: &Symbols) -> Option<(HeaderName, usize)> {
    let first = tokens.first()?;
    if first.kind == Kind::String {
        let text = literal::contents(symbols.text(first.symbol)).to_owned();
        return Some((
            HeaderName {
                text,
                angled: false,
                next,
            },
            1,
        ));
    }
    let end = tokens
        .iter()
        .position(|token| token.is(sym::GREATER))
        .filter(|_| first.is(sym::LESS))?;
    Some((
        HeaderName {
            text: spell(&tokens[1..end], symbols),
            angled: true,
            next,
        },
        end + 1,
    ))
}

/// The macro `G` of a file that is wholly `#ifndef G`, `#define G`, ..., `#endif`.
pub(super) fn guard(lexed: &Lexed) -> Option<Symbol> {
    let (first, last) = (lexed.directives.first()?, lexed.directives.last()?);
    let opening: Vec<_> = lexed
        .line(0)
        .iter()
        .take(7)
        .map(|token| token.symbol)
        .collect();
    let name = match opening[..] {
        [sym::IFNDEF, name]
        | [sym::IF, sym::BANG, sym::DEFINED, name]
        | [
            sym::IF,
            sym::BANG,
            sym::DEFINED,
            sym::OPEN_PAREN,
            name,
            sym::CLOSE_PAREN,
        ] => name,
        _ => return None,
    };
    let (mut depth, mut defined) = (1, false);
    for directive in 1..lexed.directives.len() {
        match lexed.keyword(directive) {
            _ if depth == 0 => return None,
            sym::IF | sym::IFDEF | sym::IFNDEF => depth += 1,
            sym::ENDIF => depth -= 1,
            sym::ELSE | sym::ELIF | sym::ELIFDEF | sym::ELIFNDEF if depth == 1 => return None,
            sym::DEFINE if directive == 1 => {
                defined = lexed
                    .line(directive)
                    .get(1)
                    .is_some_and(|token| token.is(name));
            }
            _ => {}
        }
    }
    (defined && depth == 0 && first.first == 0 && last.end == lexed.tokens.len()).then_some(name)
}

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, directive: Token, operand: &[Token]) {
        let (Some(first), Some(last)) = (operand.first(), operand.last()) else {
            return self.error(directive, "`#include` needs a file's name");
        };
        let at = Token {
            span: Span {
                end: last.span.end,
                ..first.span
            },
            ..*first
        };
        let Some((name, macros)) = self.include_operand(directive, operand) else {
            self.report.incomplete = true;
            return self.error(at, "expected a file's name, as in `#include \"common.h\"`");
        };
        let file = match self.load(self.frame.file, &name) {
            Ok(file) => file,
            Err(error) => return self.report_missing(at, &name, &error),
        };
        self.includes.count += 1;
        let unit = self.unit(file);
        let kept_out = unit.once
            || unit
                .guard
                .is_some_and(|guard| self.macros.get(guard).is_some());
        if !kept_out {
            self.includes.bytes += self.sources.file(file).text.len();
        }
        if let Some(message) = self.passed_include_limit(file) {
            return self.halt(at, message);
        }
        let visit = (!kept_out).then(|| {
            self.sources
                .add_origin(self.frame.origin, Step::Include(file), at.span)
        });
        self.effects.insert(
            self.frame.place(),
            DirectiveEffect::Included {
                file,
                visit,
                macros,
            },
        );
        if let Some(visit) = visit {
            if self.unit(file).visits == 0 {
                self.sources.files[file.0 as usize].origin = visit;
            }
            let outer = self.enter(file, visit);
            self.outer_frames.push(outer);
        }
    }

    fn passed_include_limit(&self, file: FileId) -> Option<String> {
        let too_deep = self.outer_frames.len() >= limits::INCLUDE_DEPTH;
        let too_long = self.includes.bytes > limits::TEXT_BYTES;
        let mut open = self.outer_frames.iter().chain([&self.frame]);
        if (too_deep || too_long) && open.any(|frame| frame.file == file) {
            let name = &self.sources.file(file).name;
            Some(format!(
                "`{name}` includes itself without end; give it `#pragma once`"
            ))
        } else if too_deep {
            Some(format!(
                "includes are nested more than {} deep",
                limits::INCLUDE_DEPTH
            ))
        } else if too_long {
            Some(format!(
                "the includes add up to more than {} MiB",
                limits::TEXT_BYTES >> 20
            ))
        } else {
            (self.includes.count > limits::INCLUDES)
                .then(|| format!("the program has more than {} includes", limits::INCLUDES))
        }
    }

    /// The name in an `#include` line, and the macros that computed it.
    pub(super) fn include_operand(
        &mut self,
        directive: Token,
        operand: &[Token],
    ) -> Option<(HeaderName, Vec<Rc<Macro>>)> {
        let next = directive.is(sym::INCLUDE_NEXT);
        if let Some((name, _)) = header_name(operand, next, &self.symbols) {
            return Some((name, Vec::new()));
        }
        let (expanded, macros) = self.expand_and_list(operand);
        Some((header_name(&expanded, next, &self.symbols)?.0, macros))
    }

    /// The folders to look in, each with the `-I` folder that comes after it.
    fn folders(&self, from: FileId, name: &HeaderName) -> Vec<(&Path, usize)> {
        let unit = self.unit(from);
        let own = (!name.angled && !name.next).then_some((unit.folder.as_path(), unit.next_folder));
        let listed = self
            .input
            .options
            .folders
            .iter()
            .chain(&self.input.generated)
            .map(PathBuf::as_path)
            .zip(1..);
        own.into_iter()
            .chain(listed.skip(if name.next { unit.next_folder } else { 0 }))
            .collect()
    }

    /// The file's path relative to the base folder, if it exists.
    pub(super) fn find(&mut self, from: FileId, name: &HeaderName) -> Option<(PathBuf, usize)> {
        let key = (from, name.clone());
        if let Some(found) = self.includes.by_name.get(&key) {
            return found.clone();
        }
        // Files written on Windows part folders with backslashes.
        let relative = PathBuf::from(name.text.replace('\\', "/"));
        let mut folders = self.folders(from, name);
        folders.extend(relative.is_absolute().then_some((Path::new(""), 0)));
        let mut paths = folders
            .into_iter()
            .map(|(folder, next)| (folder.join(&relative), next));
        let found = paths.find(|(path, _)| self.exists(path));
        self.includes.by_name.insert(key, found.clone());
        found
    }

    fn exists(&self, path: &Path) -> bool {
        self.input.files.contains_key(&self.shown(path))
            || self.input.reads_disk && self.input.base.join(path).is_file()
    }

    pub(super) fn load(&mut self, from: FileId, name: &HeaderName) -> io::Result<FileId> {
        let (path, next_folder) = self.find(from, name).ok_or(io::ErrorKind::NotFound)?;
        if let Some(&file) = self.includes.loaded.get(&path) {
            return Ok(file);
        }
        let shown = self.shown(&path);
        let given = self.input.files.get(&shown);
        let real = match given {
            Some(_) => PathBuf::from(&shown),
            None => self.input.base.join(&path).canonicalize()?,
        };
        let file = match self.includes.by_path.get(&real) {
            Some(&file) => file,
            None => {
                let text = given.map_or_else(|| source::read(&real), |bytes| source::decode(bytes));
                let file = File::new(shown, Some(real.clone()), text?);
                self.add_file(
                    file,
                    path.parent().map(PathBuf::from).unwrap_or_default(),
                    next_folder,
                )
            }
        };
        self.includes.by_path.insert(real, file);
        self.includes.loaded.insert(path, file);
        Ok(file)
    }

    /// Makes the root text known by its path, so that a header that includes it back finds its
    /// `#pragma once`.
    pub(super) fn register_root(&mut self) {
        let path = self
            .input
            .path
            .as_ref()
            .map(|path| self.input.base.join(path));
        if let Some(Ok(real)) = path.map(|path| path.canonicalize()) {
            self.includes.by_path.insert(real, FileId::ROOT);
        }
    }

    /// A path as messages and `#line` give it: short, and the same on every machine if it can be.
    fn shown(&self, path: &Path) -> String {
        let generated = self.input.generated.as_ref();
        let (mut shown, rest) = match generated.and_then(|folder| path.strip_prefix(folder).ok()) {
            Some(rest) => (PathBuf::from("$OUT_DIR"), rest),
            None => (
                PathBuf::new(),
                path.strip_prefix(&self.input.base).unwrap_or(path),
            ),
        };
        for component in rest.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir if shown.file_name().is_some() => _ = shown.pop(),
                _ => shown.push(component),
            }
        }
        shown
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/")
    }

    fn report_missing(&mut self, at: Token, name: &HeaderName, error: &io::Error) {
        self.report.incomplete = true;
        if error.kind() != io::ErrorKind::NotFound || self.report.is_silent() {
            return self.error(at, format!("cannot read `{}`: {error}", name.text));
        }
        if !self.input.reads_disk {
            let missing = self.diagnostic(at, format!("cannot find `{}`", name.text));
            let help = "at run time, only a `Module` whose options have `-I` reads files; \
                        `BuildOptions::file` gives the text of one";
            return self.report.add(missing.with_help(help));
        }
        let wanted = Path::new(&name.text);
        let (parent, file) = (
            wanted.parent().unwrap_or(wanted),
            wanted.file_name().unwrap_or_default(),
        );
        let folders = self.folders(self.frame.file, name);
        let entries = folders.iter().flat_map(|(folder, _)| {
            self.input
                .base
                .join(folder)
                .join(parent)
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
        });
        let files = entries.filter(|entry| entry.path().is_file());
        let names: Vec<_> = files
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect();
        let help = match closest(&file.to_string_lossy(), names.iter().map(String::as_str)) {
            Some(meant) => format!("did you mean `{}`?", self.shown(&parent.join(meant))),
            None if folders.is_empty() => {
                "`<...>` searches the `-I` folders alone; add one, or write quotes".to_owned()
            }
            None => {
                let shown = |(folder, _): &(&Path, usize)| match self.shown(folder) {
                    folder if folder.is_empty() => "`.`".to_owned(),
                    folder => format!("`{folder}`"),
                };
                let folders = folders.iter().map(shown).collect::<Vec<_>>().join(", ");
                format!("it is not in {folders}; add its folder with `-I`")
            }
        };
        self.report.add(
            self.diagnostic(at, format!("cannot find `{}`", name.text))
                .with_help(help),
        );
    }
}
