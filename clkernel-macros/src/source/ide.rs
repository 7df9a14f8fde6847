//! Rebuilds the text under rust-analyzer, which hides where tokens stand.
//!
//! White space matters only in directives. Those are looked up among the lines of the crate's saved
//! files, and guessed if they have not been saved yet.

use std::cell::LazyCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::leaves::{Kind, Leaf, continues_token};
use super::{Source, align, directive};

/// Keeps a keystroke quick in a crate whose folder holds a large tree of other files.
const MAX_ENTRIES: usize = 20_000;

/// rust-analyzer's macro server refuses to start without this variable. A compiler that merely
/// inherits it must not guess.
pub fn is_running() -> bool {
    const COMPILERS: [&str; 4] = ["rustc", "rustdoc", "clippy-driver", "miri"];
    let is_compiler = |program: PathBuf| {
        program
            .file_stem()
            .is_some_and(|name| COMPILERS.iter().any(|known| name == *known))
    };
    std::env::var_os("RUST_ANALYZER_INTERNALS_DO_NOT_USE").is_some()
        && !std::env::current_exe().is_ok_and(is_compiler)
}

pub fn rebuild(leaves: &[Leaf], folder: &Path) -> Source {
    let saved = LazyCell::new(|| saved_files(folder));
    let mut source = Source::at(String::new(), 1, 1);
    // C allows `$` in a name, and Rust's tokens do not tell which words it touches.
    source.guessed = leaves.iter().any(|leaf| leaf.is("$"));
    let mut at = 0;
    while at < leaves.len() {
        let rest = &leaves[at..];
        if directive::hash(rest).is_none() {
            write(&mut source, leaves, at, false);
            at += 1;
            continue;
        }
        source.text.push('\n');
        at += write_directive(&mut source, rest, &saved);
        source.text.push('\n');
    }
    source
}

fn write(source: &mut Source, leaves: &[Leaf], at: usize, attached: bool) {
    let leaf = &leaves[at];
    if !attached && !continues_token(leaves, at) {
        source.text.push(' ');
    }
    match leaf.kind {
        Kind::Doc => source.text += &leaf.comment(),
        _ => source.push(&leaf.text, leaf.span),
    }
}

/// Writes the directive that starts `leaves`, and gives its length.
fn write_directive(source: &mut Source, leaves: &[Leaf], saved: &[String]) -> usize {
    let guess = directive::guess(leaves);
    let lines = saved.iter().flat_map(|file| saved_lines(file, leaves));
    // A saved line may be only the start of an edited one, unless the same token follows it.
    let mut lines: Vec<_> = lines
        .filter(|line| line.same_follower || line.ranges.len() == guess.len)
        .collect();
    if lines.iter().any(|line| line.same_follower) {
        lines.retain(|line| line.same_follower);
    }
    let Some(line) = lines.first() else {
        source.guessed |= !guess.sure;
        for index in 0..guess.len {
            write(source, leaves, index, guess.attached.contains(&index));
        }
        return guess.len;
    };
    source.guessed |= lines.iter().any(|other| other.shape() != line.shape());
    for (index, leaf) in leaves[..line.ranges.len()].iter().enumerate() {
        if leaf.kind != Kind::Doc {
            if index > 0 && line.ranges[index - 1].end < line.ranges[index].start {
                source.text.push(' ');
            }
            source.push(&leaf.text, leaf.span);
        }
    }
    line.ranges.len()
}

struct SavedLine {
    ranges: Vec<Range<usize>>,
    same_follower: bool,
}

impl SavedLine {
    /// The number of tokens, and whether the fourth touches the third, as in `#define F(x)`.
    fn shape(&self) -> (usize, bool) {
        let touching = matches!(&self.ranges[..], [_, _, name, next, ..] if name.end == next.start);
        (self.ranges.len(), touching)
    }
}

/// The lines of `file` that spell the start of `leaves`.
fn saved_lines<'a>(file: &'a str, leaves: &'a [Leaf]) -> impl Iterator<Item = SavedLine> + 'a {
    file.match_indices(leaves[0].text.as_str())
        .filter_map(move |(mut at, _)| {
            let mut ranges = Vec::new();
            let mut leaves = leaves.iter();
            loop {
                let Some(leaf) = leaves.next() else {
                    let after = &file[at..];
                    let same_follower =
                        after[align::blank(after).len..].starts_with(['}', ')', ']']);
                    return same_follower.then_some(SavedLine {
                        ranges,
                        same_follower,
                    });
                };
                if align::blank(&file[at..]).line_end.is_some() {
                    let follower = std::iter::once(leaf)
                        .chain(leaves)
                        .find(|leaf| leaf.kind != Kind::Doc);
                    let same_follower =
                        follower.is_some_and(|leaf| align::next(file, at, leaf).is_some());
                    return Some(SavedLine {
                        ranges,
                        same_follower,
                    });
                }
                let range = align::next(file, at, leaf)?;
                at = range.end;
                ranges.push(range);
            }
        })
}

fn saved_files(folder: &Path) -> Vec<String> {
    let mut folders = std::collections::VecDeque::from([folder.to_owned()]);
    let mut paths: Vec<PathBuf> = Vec::new();
    let mut budget = MAX_ENTRIES;
    while let Some(folder) = folders.pop_front() {
        for entry in std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .take(budget)
        {
            budget -= 1;
            let name = entry.file_name();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if name != "target" && !name.as_encoded_bytes().starts_with(b".") {
                    folders.push_back(entry.path());
                }
            } else if name.as_encoded_bytes().ends_with(b".rs") {
                paths.push(entry.path());
            }
        }
    }
    paths.iter().filter_map(|path| align::read(path)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::leaves::flatten;

    fn first_line(edited: &str, saved: &[&str]) -> (String, bool) {
        let leaves = flatten(edited.parse::<proc_macro2::TokenStream>().unwrap());
        let saved: Vec<_> = saved
            .iter()
            .map(|text| format!("cl_kernel! {{\n{text}\n}}"))
            .collect();
        let mut source = Source::at(String::new(), 1, 1);
        write_directive(&mut source, &leaves, &saved);
        (source.text.trim().to_owned(), source.guessed)
    }

    #[test]
    fn a_saved_directive_is_exact() {
        for line in [
            "#define K kernel void",
            "#define A (x) - 1",
            "#define A(x) - 1",
            "#define E",
            "#endif TRAILING",
        ] {
            let text = format!("{line} // note\nk(int a) {{}}");
            let edited = text.replace("int", "flaot");
            assert_eq!(first_line(&edited, &[&text]), (line.to_owned(), false));
        }
    }

    #[test]
    fn an_edited_directive_is_not_cut_where_the_saved_one_ends() {
        let (line, _) = first_line("#define A 1 + 2\nkernel", &["#define A 1\nkernel"]);
        assert_eq!(line, "# define A 1 + 2");
    }

    #[test]
    fn saved_lines_that_disagree_are_a_guess() {
        let saved = ["#define A (x) - 1\nkernel", "#define A(x) - 1\nkernel"];
        assert!(first_line(saved[0], &saved).1);
    }
}
