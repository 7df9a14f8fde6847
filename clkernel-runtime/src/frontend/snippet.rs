//! A place in the user's source, shown with its line as rustc shows one.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use clkernel_checker::{Location, Report};

pub(crate) fn snippet(location: &Location) -> String {
    let main = Group::with_level(Level::ERROR).element(marked(location, None));
    render(main, &[location])
}

/// The place of a fault. A race has one or two, and a remedy.
pub(crate) fn excerpt(report: &Report) -> String {
    let Some(race) = &report.race else {
        return snippet(&report.location);
    };
    let accesses = (race.accesses.iter()).map(|(place, label)| marked(place, Some(label)));
    let locations: Vec<_> = race.accesses.iter().map(|(place, _)| place).collect();
    let main = Group::with_level(Level::ERROR).elements(accesses);
    let places = render(main, &locations);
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

/// `main`, followed by the definition of each macro that its `locations` lie in.
fn render<'a>(main: Group<'a>, locations: &[&'a Location]) -> String {
    let (mut groups, mut shown) = (vec![main], Vec::new());
    for (name, place) in locations.iter().flat_map(|location| &location.expansions) {
        if !shown.contains(&place) {
            shown.push(place);
            let title = Level::NOTE.secondary_title(format!("in the expansion of `{name}`"));
            groups.push(title.element(marked(place, None)));
        }
    }
    Renderer::plain().render(&groups)
}
