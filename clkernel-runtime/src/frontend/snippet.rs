//! A place in the user's source, shown with its line as rustc shows one.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use clkernel_checker::{Location, Report};
use clkernel_syntax::typed::Place;

/// How many bytes of a long line are kept on each side of a place.
const REACH: usize = 100;

pub(crate) fn snippet(location: &Location) -> String {
    render(Group::with_level(Level::ERROR).element(marked(location, None)))
}

/// The place of a fault. A race has two, and a remedy.
pub(crate) fn excerpt(report: &Report) -> String {
    let Some(race) = &report.race else {
        return snippet(&report.location);
    };
    let accesses = (race.accesses.iter()).map(|(place, label)| marked(place, Some(label)));
    let places = render(Group::with_level(Level::ERROR).elements(accesses));
    format!("{places}\nhelp: {}", race.remedy)
}

fn marked<'a>(location: &'a Location, label: Option<&'a str>) -> Snippet<'a, Annotation<'a>> {
    let (start, end) = (location.start as usize, location.end as usize);
    // The renderer counts the column itself, so blanks stand in for the part that was cut off.
    let before = location.text.get(..start).unwrap_or_default();
    let indent = (location.column as usize).saturating_sub(before.chars().count() + 1);

    let mark = AnnotationKind::Primary.span(indent + start..indent + end);
    Snippet::source(" ".repeat(indent) + &location.text)
        .path(&location.file)
        .line_start(location.line as usize)
        .annotation(mark.label(label))
}

fn render(group: Group<'_>) -> String {
    Renderer::plain().render(&[group])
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
