//! Finds `double` literals in `float` arithmetic.
//!
//! `x * 0.1` is worked out in `double` where the device has it and in `float` where it has not, so
//! the result depends on the device.

use std::collections::HashSet;

use clkernel_syntax::typed::{BinaryOp, ExprId, ExprKind, Kind, Program};
use clkernel_syntax::{Diagnostic, Number, Scalar};

/// Why an expression is a `double`.
#[derive(Clone, Copy, Default)]
struct Cause {
    /// The first literal in it that has not been pointed out.
    literal: Option<ExprId>,
    /// Whether it holds a `float` that was widened without a cast.
    widened: bool,
    /// Whether it holds a `double` that the author asked for, as a variable or a cast.
    meant: bool,
}

pub fn notes(program: &Program) -> Vec<Diagnostic> {
    let mut search = Search {
        program,
        causes: Vec::with_capacity(program.expressions.len()),
        found: Vec::new(),
    };
    for (id, _) in program.expressions.iter() {
        let cause = search.cause(id);
        search.causes.push(cause);
    }

    // A macro that repeats its argument, or a literal of its own, gives one note.
    let mut seen = HashSet::new();
    let notes = search.found.into_iter().map(|id| note(program, id));
    notes.filter(|note| seen.insert(note.site.span)).collect()
}

fn note(program: &Program, literal: ExprId) -> Diagnostic {
    let site = program.site(program.expressions[literal].extent);
    let message = "this `double` makes `float` arithmetic give another result on devices without \
                   `double`";
    let written = program.sources.text(site.span);
    let help = if written.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        format!("write `{written}f`, or cast the `float` to `double` if that is meant")
    } else {
        format!("write `(float){written}`, or cast the `float` to `double` if that is meant")
    };
    Diagnostic::error(site, message).with_help(help)
}

struct Search<'a> {
    program: &'a Program,
    causes: Vec<Cause>,
    found: Vec<ExprId>,
}

impl Search<'_> {
    fn cause(&mut self, id: ExprId) -> Cause {
        let expression = self.program.expressions[id];
        let meant = Cause {
            meant: true,
            ..Cause::default()
        };
        match expression.kind {
            ExprKind::Float if self.is(id, Scalar::Double) => Cause {
                literal: Some(id),
                ..Cause::default()
            },
            ExprKind::Convert(from)
                if self.program.expressions[from].extent == expression.extent =>
            {
                Cause {
                    widened: self.is(from, Scalar::Float) && self.is(id, Scalar::Double),
                    ..Cause::default()
                }
            }
            ExprKind::Unary(_, operand) => self.causes[operand.index()],
            ExprKind::Binary(op, left, right) if self.is(left, Scalar::Double) => {
                self.join(op, self.causes[left.index()], self.causes[right.index()])
            }
            ExprKind::Update {
                op, target, value, ..
            } if self.is(target, Scalar::Float) => {
                let target = Cause {
                    widened: true,
                    ..Cause::default()
                };
                self.join(op, target, self.causes[value.index()]);
                meant
            }
            _ => meant,
        }
    }

    fn join(&mut self, op: BinaryOp, left: Cause, right: Cause) -> Cause {
        let mut both = Cause {
            literal: left.literal.or(right.literal),
            widened: left.widened || right.widened,
            meant: left.meant || right.meant,
        };
        if both.widened && !both.meant {
            // A comparison rounds nothing, so it differs only if the literal does.
            let matters = |&literal: &ExprId| !op.is_comparison() || !self.fits_float(literal);
            let literal = both.literal.take().filter(matters);
            self.found.extend(literal);
        }
        both
    }

    fn is(&self, id: ExprId, scalar: Scalar) -> bool {
        self.program.types.kind(self.program.expressions[id].ty) == Kind::Scalar(scalar)
    }

    fn fits_float(&self, literal: ExprId) -> bool {
        matches!(self.program.value(literal), Some(Number::Float(value)) if f64::from(value as f32) == value)
    }
}
