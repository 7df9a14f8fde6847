//! A place in the user's source, shown with its line as rustc shows one.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use clkernel_checker::Location;
use clkernel_syntax::typed::Place;

/// How many bytes of a long line are kept on each side of a place.
const REACH: usize = 100;

pub(crate) fn snippet(location: &Location) -> String {
    let (start, end) = (location.start as usize, location.end as usize);
    // The renderer counts the column itself, so blanks stand in for the part that was cut off.
    let before = location.text.get(..start).unwrap_or_default();
    let indent = (location.column as usize).saturating_sub(before.chars().count() + 1);

    let snippet = Snippet::source(" ".repeat(indent) + &location.text)
        .path(&location.file)
        .line_start(location.line as usize)
        .annotation(AnnotationKind::Primary.span(indent + start..indent + end));
    Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)])
}

pub(super) fn located(place: Place) -> Location {
    let Place { text, range, .. } = &place;
    let boundary = |at: usize| (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at));
    let from = boundary(range.start.saturating_sub(REACH)).unwrap_or(0);
    let to = boundary(range.start + 2 * REACH).unwrap_or(0);
    Location {
        text: text[from..to].into(),
        start: (range.start - from) as u32,
        end: (range.end.min(to) - from) as u32,
        file: place.file,
        line: place.line,
        column: place.column,
    }
}
