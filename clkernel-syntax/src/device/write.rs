//! Joins the pieces into one text, and keeps the device's count of lines right.

use super::embed::{Piece, Position};
use super::script::Script;
use super::{DeviceSource, GUARD_FILE, Guards, LineRun, Plan};
use crate::lex::literal::quote;
use crate::{Sources, Span};

struct Writer<'a> {
    sources: &'a Sources,
    out: DeviceSource,
    /// The number of the line being written.
    line: u32,
    /// Whether lines have been added or left out since the last `#line`.
    adrift: bool,
    /// For each open conditional, how many runs there were at its start.
    conditionals: Vec<usize>,
}

impl Plan {
    pub fn write(&self, sources: &Sources, guards: Guards) -> DeviceSource {
        let guarded = guards == Guards::With;
        let (flags, text) = (self.flags.clone(), String::new());
        let out = DeviceSource {
            text,
            defines_end: 0,
            flags,
            lines: Vec::new(),
            guards: Vec::new(),
        };
        let mut writer = Writer {
            sources,
            out,
            line: 1,
            adrift: true,
            conditionals: Vec::new(),
        };
        if guarded {
            writer.push(&self.guards.prologue);
        }
        writer.push(&self.pragmas);
        writer.push(&self.defines);
        writer.out.defines_end = writer.out.text.len();
        for piece in &self.pieces {
            match piece {
                Piece::Text(span) => writer.push(sources.text(*span)),
                Piece::Replacement(text) => writer.push(text),
                Piece::Lines(text) => writer.lines(text),
                Piece::At(position) => writer.resume(position),
                Piece::If => writer.conditionals.push(writer.out.lines.len()),
                Piece::Else | Piece::EndIf => {
                    // A `#line` within the conditional does nothing if the device skips its branch.
                    writer.adrift |= writer.conditionals.last() != Some(&writer.out.lines.len());
                    writer
                        .conditionals
                        .pop_if(|_| matches!(piece, Piece::EndIf));
                }
                Piece::Marker(marker) if guarded && self.markers.contains(marker) => {
                    writer.lines(&format!("#define {marker}\n"));
                }
                Piece::Body(kernel) if guarded => writer.guards(&self.guards.bodies[*kernel]),
                Piece::Restated(definitions, phrase) if guarded => {
                    writer.restate(definitions, phrase)
                }
                Piece::Marker(_) | Piece::Body(_) | Piece::Restated(..) => {}
            }
        }
        if guarded {
            writer.guards(&self.guards.epilogue);
        }
        writer.out
    }
}

impl Writer<'_> {
    fn push(&mut self, text: &str) {
        self.line += text.matches('\n').count() as u32;
        self.out.text += text;
    }

    fn lines(&mut self, text: &str) {
        if !self.out.text.is_empty() && !self.out.text.ends_with('\n') {
            self.push("\n");
        }
        self.push(text);
        self.adrift = true;
    }

    fn start_run(&mut self, file: &str, line: u32) {
        self.lines(&format!("#line {line} {}\n", quote(file)));
        self.out.lines.push(LineRun {
            start: self.line,
            file: file.to_owned().into(),
            line,
        });
    }

    fn resume(&mut self, position: &Position) {
        if !self.adrift {
            return;
        }
        let file = self.sources.file(position.file);
        let (shift, name) = position
            .renumbered
            .as_ref()
            .map_or((0, None), |(shift, name)| (*shift, name.as_ref()));
        let line = (i64::from(file.line(position.offset)) + shift).clamp(1, i32::MAX.into());
        self.start_run(name.unwrap_or(&file.name), line as u32);
        let column = position.offset as usize - file.line_range(position.offset).start;
        self.push(&" ".repeat(file.indent(position.offset) + column));
        self.adrift = false;
    }

    fn guards(&mut self, script: &Script) {
        let mut in_run = false;
        for (text, phrase) in script.lines() {
            if let Some(phrase) = phrase {
                self.out.guards.push(phrase.to_owned());
                if !in_run {
                    self.start_run(GUARD_FILE, self.out.guards.len() as u32);
                }
            }
            self.lines(text);
            self.push("\n");
            in_run = phrase.is_some();
        }
    }

    /// Defines macros again, which clang objects to if the device has them otherwise.
    fn restate(&mut self, definitions: &[Span], phrase: &str) {
        self.lines(
            "#pragma clang diagnostic push\n#pragma clang diagnostic error \"-Wmacro-redefined\"\n",
        );
        for definition in definitions {
            // A definition may have several lines, so each starts a run of its own.
            let mut script = Script::default();
            script.guard(self.sources.text(*definition), phrase);
            self.guards(&script);
        }
        self.lines("#pragma clang diagnostic pop\n");
    }
}
