//! Rebuilds the text where another macro put the tokens together.
//!
//! Some tokens are written in the wrapper's own `cl_kernel! { … }`, the template, and the others
//! where the wrapper is called. Between neighbours from one place the text is copied. At a seam
//! between two places, the template tells whether the line ends.

use std::collections::HashMap;
use std::ops::Range;

use proc_macro::Span;

use super::leaves::{Kind, Leaf, continues_token};
use super::{Source, align, directive};

/// A text, and the line and column at which it starts.
struct Page {
    text: String,
    start: (usize, usize),
    lines: Vec<usize>,
}

impl Page {
    fn new(text: String, start: (usize, usize)) -> Self {
        let ends = text.match_indices('\n').map(|(at, _)| at + 1);
        let lines = std::iter::once(0).chain(ends).collect();
        Self { text, start, lines }
    }

    /// Where `span` lies in the text. In a doctest positions can be wrong, so the spelling must agree.
    fn find(&self, span: Span, spelling: &str) -> Option<Range<usize>> {
        let line = span.line().checked_sub(self.start.0)?;
        let column = span
            .column()
            .checked_sub(if line == 0 { self.start.1 } else { 1 })?;
        let line = *self.lines.get(line)?;
        let start = line + self.text[line..].char_indices().nth(column)?.0;
        self.text[start..]
            .starts_with(spelling)
            .then(|| start..start + spelling.len())
    }
}

/// Where a leaf is written.
struct Place {
    file: String,
    start: (usize, usize),
    end: (usize, usize),
    /// The index of its page, which is 0 for the template, and its bytes there.
    bytes: Option<(usize, Range<usize>)>,
    /// Whether the text at the place is the leaf's own, and not the `$name` that stood for it.
    spelled: bool,
}

impl Place {
    fn in_template(&self) -> Option<&Range<usize>> {
        self.bytes
            .as_ref()
            .filter(|(page, _)| *page == 0)
            .map(|(_, range)| range)
    }
}

/// What stands between two leaves.
enum Gap<'a> {
    Copied(&'a str),
    Nothing,
    Space,
    LineEnd,
    Unknown,
}

struct Splicer<'a> {
    leaves: &'a [Leaf],
    places: Vec<Place>,
    pages: Vec<Page>,
}

/// The text, or the index of a directive whose end cannot be told.
pub fn rebuild(leaves: &[Leaf], template: Option<String>) -> Result<Source, usize> {
    let splicer = Splicer::new(leaves, template);
    let Some(first) = splicer.places.first() else {
        return Ok(Source::at(String::new(), 1, 1));
    };
    let mut source = Source::at(first.file.clone(), first.start.0, first.start.1);
    let mut position = (&first.file, first.start.0);
    let (mut directive, mut depth, mut at_seam) = (None, 0, false);
    for (at, (leaf, place)) in leaves.iter().zip(&splicer.places).enumerate() {
        let mut written = source.text.len();
        let opens_directive = directive::hash(&leaves[at..]).is_some();
        let gap = match (splicer.gap(at, directive), directive) {
            (gap @ (Gap::Copied(_) | Gap::LineEnd), _) => gap,
            (_, Some(start)) if directive::fixed_len(&leaves[start..]) == Some(at - start) => {
                Gap::LineEnd
            }
            (_, None) if opens_directive && at > 0 => Gap::LineEnd,
            (Gap::Unknown, Some(start))
                if directive::fixed_len(&leaves[start..]) < Some(at - start) =>
            {
                return Err(start);
            }
            (gap, _) => gap,
        };
        at_seam |= !matches!(gap, Gap::Copied(_)) || !place.spelled;
        match gap {
            Gap::Copied(text) => {
                source.text += text;
                if align::blank(text).line_end.is_some() {
                    directive = None;
                }
            }
            Gap::LineEnd => {
                directive = None;
                // Inside brackets, a directive could fall among a macro's arguments.
                if depth == 0 && position != (&place.file, place.start.0 - 1) {
                    source.text += &format!("\n#line {} {}", place.start.0, c_string(&place.file));
                    position = (&place.file, place.start.0 - 1);
                    written = source.text.len();
                }
                source.text += &format!("\n{:1$}", "", place.start.1 - 1);
            }
            Gap::Space | Gap::Unknown if !continues_token(leaves, at) => source.text.push(' '),
            _ => {}
        }
        if at_seam && !leaf.text.is_empty() {
            if would_merge(&source.text, &leaf.text) && !continues_token(leaves, at) {
                source.text.push(' ');
            }
            at_seam = !place.spelled;
        }
        match leaf.kind {
            Kind::Doc if place.spelled => {
                source.text += &leaf.span.source_text().unwrap_or_default()
            }
            Kind::Doc if directive.is_some() => {}
            Kind::Doc => source.text += &leaf.comment(),
            _ => source.push(&leaf.text, leaf.span),
        }
        depth += i32::from(leaf.kind == Kind::Open) - i32::from(leaf.kind == Kind::Close);
        directive = directive.or(opens_directive.then_some(at));
        position.1 += source.text[written..].matches('\n').count();
    }
    Ok(source)
}

impl<'a> Splicer<'a> {
    fn new(leaves: &'a [Leaf], template: Option<String>) -> Self {
        let call = Span::call_site();
        let call_file = call.file();
        let mut pages = vec![Page::new(
            template.unwrap_or_default(),
            (call.line(), call.column()),
        )];
        let mut files = HashMap::new();
        let place = |leaf: &Leaf| {
            let span = leaf.span.unwrap();
            let file = span.file();
            let spelling = span.source_text().unwrap_or_else(|| leaf.text.clone());
            let in_template = pages[0]
                .find(span, &spelling)
                .filter(|range| file == call_file && range.start > 0);
            let bytes = in_template.map(|range| (0, range)).or_else(|| {
                let page = *files.entry(file.clone()).or_insert_with(|| {
                    pages.push(Page::new(align::read(&span.local_file()?)?, (1, 1)));
                    Some(pages.len() - 1)
                });
                Some((page?, pages[page?].find(span, &spelling)?))
            });
            let mut place = Place {
                file,
                start: (span.line().max(1), span.column().max(1)),
                end: (span.end().line(), span.end().column()),
                bytes,
                spelled: match leaf.kind {
                    Kind::Doc => spelling.starts_with('/'),
                    _ => spelling == leaf.text,
                },
            };
            // Both ends of a fragment have the span of its `$name`.
            match (leaf.kind, &mut place.bytes) {
                (Kind::Enter, Some((_, range))) => range.end = range.start,
                (Kind::Leave, Some((_, range))) => range.start = range.end,
                _ => {}
            }
            place
        };
        let places = leaves.iter().map(place).collect();
        Self {
            leaves,
            places,
            pages,
        }
    }

    /// What stands before leaf `at`, which may belong to the directive that starts at a given leaf.
    fn gap(&self, at: usize, directive: Option<usize>) -> Gap<'_> {
        let Some(previous) = at.checked_sub(1) else {
            return Gap::Nothing;
        };
        let (before, after) = (&self.places[previous], &self.places[at]);
        let copied = self.between(before, after);
        let in_line_comment = self.leaves[previous].kind == Kind::Doc && before.spelled;
        if copied.is_none() && in_line_comment && directive.is_none() {
            return Gap::LineEnd;
        }
        if self.leaves[previous].kind == Kind::Enter || self.leaves[at].kind == Kind::Leave {
            return Gap::Nothing;
        }
        let hash = directive.and_then(|start| self.places[start].in_template());
        let supplied = before.in_template().is_none() && after.in_template().is_none();
        if let Some(text) = copied {
            // The caller's line breaks say nothing about a line of the template.
            let doubtful =
                hash.is_some() && supplied && (text.contains('\n') || !self.on_one_line(at));
            return if doubtful {
                Gap::Unknown
            } else {
                Gap::Copied(text)
            };
        }
        if supplied
            && hash.is_none()
            && before.spelled
            && after.spelled
            && before.file == after.file
        {
            if before.end == after.start {
                return Gap::Copied("");
            } else if before.bytes.is_none()
                && before.end.0 == after.start.0
                && before.end < after.start
            {
                return Gap::Space;
            } else if directive.is_none() && before.end.0 < after.start.0 && before.bytes.is_none()
            {
                return Gap::LineEnd;
            }
        }

        let template = &self.pages[0].text;
        let following = before.in_template().map(|range| &template[range.end..]);
        let preceding = after.in_template().map(|range| &template[..range.start]);
        let repeats = hash
            .zip(after.in_template())
            .is_some_and(|(hash, next)| next.start <= hash.start);
        if repeats
            || directive.is_some_and(|start| self.is_whole_line(start..at))
            || following.is_some_and(|text| align::blank(text).line_end.is_some())
            || preceding.is_some_and(|text| text.trim_end_matches([' ', '\t']).ends_with('\n'))
        {
            Gap::LineEnd
        } else if directive.is_some() && !(hash.is_some() && self.on_one_line(at)) {
            Gap::Unknown
        } else if following.is_some_and(|text| text.starts_with('$'))
            || preceding.is_some_and(|text| !text.ends_with(char::is_whitespace))
        {
            Gap::Nothing
        } else {
            Gap::Space
        }
    }

    /// The text between two places, if it holds no token.
    fn between(&self, before: &Place, after: &Place) -> Option<&str> {
        let ((page, before), (other, after)) = (before.bytes.as_ref()?, after.bytes.as_ref()?);
        let text = self.pages[*page]
            .text
            .get(before.end..after.start)
            .filter(|_| page == other)?;
        (align::blank(text).len == text.len()).then_some(text)
    }

    /// Whether these leaves are written together, with the end of a line after them.
    fn is_whole_line(&self, leaves: Range<usize>) -> bool {
        let places = &self.places[leaves];
        let last = places.last().and_then(|place| place.bytes.as_ref());
        places.iter().all(|place| place.spelled)
            && places
                .windows(2)
                .all(|pair| self.between(&pair[0], &pair[1]).is_some())
            && last.is_some_and(|(page, range)| {
                align::blank(&self.pages[*page].text[range.end..])
                    .line_end
                    .is_some()
            })
    }

    /// Whether the template has all its `$names` around the gap before leaf `at` on one line.
    fn on_one_line(&self, at: usize) -> bool {
        let template = &self.pages[0].text;
        let (before, after) = self.places.split_at(at);
        let from = before
            .iter()
            .rev()
            .find_map(Place::in_template)
            .map_or(0, |range| range.end);
        let to = after
            .iter()
            .find_map(Place::in_template)
            .map_or(template.len().saturating_sub(1), |range| range.start);
        template
            .get(from.min(to)..from.max(to))
            .is_some_and(|text| !text.trim().contains('\n'))
    }
}

/// Whether C would read the end of `text` and the start of `next` as one token.
fn would_merge(text: &str, next: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_operator = |c: char| "+-*/&|<>".contains(c);
    text.ends_with(is_word) && next.starts_with(is_word)
        || text.ends_with(is_operator) && next.starts_with(is_operator)
}

fn c_string(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace(char::is_control, "?"))
}
