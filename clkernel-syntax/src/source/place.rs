//! Places as a compiler reports them: outside macros, and by `#line`.

use std::ops::Range;

use super::{OriginId, Site, Sources, Span, Step};

/// A place as a person names it, by the last `#line` before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file's name.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
    /// The whole line, without its line break.
    pub text: String,
    /// The bytes of `text` that are meant.
    pub range: Range<usize>,
}

/// What a `#line` makes of the text from an offset on.
#[derive(Debug)]
pub struct Renumbering {
    pub from: u32,
    pub shift: i64,
    pub name: Option<String>,
}

impl Sources {
    /// Where `site` is written. Within a macro, that is its outermost use.
    pub fn place(&self, site: Site) -> Place {
        self.place_of(self.outside_macros(site.span, site.origin))
    }

    /// `span`, or the name in the text of the macro that wrote it.
    pub(crate) fn outside_macros(&self, span: Span, origin: OriginId) -> Span {
        let calls = self
            .trail(origin)
            .take_while(|(_, it)| it.step == Step::Macro);
        calls.last().map_or(span, |(_, call)| call.span)
    }

    /// The macros that lead to `span`, outermost first, each with the place in its definition.
    pub(crate) fn expansions(&self, mut span: Span, origin: OriginId) -> Vec<(&str, Place)> {
        let trail = self.trail(origin).map(|(_, step)| step);
        let mut expansions = Vec::new();
        for call in trail.take_while(|it| it.step == Step::Macro) {
            expansions.push((self.text(call.span), self.place_of(span)));
            span = call.span;
        }
        expansions.reverse();
        expansions
    }

    pub(crate) fn place_of(&self, span: Span) -> Place {
        let (file, position) = (self.file(span.file), self.position(span));
        let earlier = file
            .renumberings
            .partition_point(|it| it.from <= span.start);
        let renumbering = file.renumberings[..earlier].last();
        let name = renumbering.and_then(|it| it.name.as_ref());
        let line = i64::from(position.line) + renumbering.map_or(0, |it| it.shift);

        let (whole, indent) = (file.line_range(span.start), file.indent(span.start));
        let within =
            |offset: u32| file.before(whole.end.min(offset as usize)).len() - whole.start + indent;
        Place {
            file: name.unwrap_or(&file.name).clone(),
            line: line.clamp(1, u32::MAX.into()) as u32,
            column: position.column,
            range: within(span.start)..within(span.end.max(span.start)),
            text: " ".repeat(indent) + &file.text[whole.clone()],
        }
    }
}
