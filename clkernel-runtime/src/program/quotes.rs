//! The user's lines, for a driver that quotes them by number.
//!
//! Oclgrind reports an access at the file and line that `#line` declares, but quotes that line of
//! the whole source, where a guard or another file may stand. So its source starts with a comment
//! whose line `n` is the user's line `n`.

use super::recipe::Recipe;
use crate::frontend::GUARD_FILE;

/// A `#line` can name any number, and a line beyond this is not worth the comment's length.
const MAX_LINES: usize = 100_000;

/// The comment, in whole lines.
pub(super) fn comment(recipe: &Recipe) -> String {
    let rows: Vec<_> = rows(recipe.printed_from.unwrap_or(recipe))
        .iter()
        .map(|row| quote(row))
        .collect();
    format!("/*{}\n*/\n", rows.join("\n"))
}

/// For each line number, what each file has there.
fn rows<'a>(recipe: &'a Recipe) -> Vec<Vec<(&'a str, &'a str)>> {
    let mut rows: Vec<Vec<_>> = Vec::new();
    for (index, text) in recipe.source.lines().enumerate().skip(recipe.added_lines) {
        let (runs, at) = (&recipe.spec.lines, index + 1 - recipe.added_lines);
        let started = runs.partition_point(|run| run.start as usize <= at);
        let Some(run) = runs[..started].last() else {
            continue;
        };
        let line = (run.line as usize).saturating_add(at - run.start as usize);
        let text = text.trim();
        let is_users = run.file != GUARD_FILE && !text.is_empty() && !text.starts_with("#line ");
        if is_users && (1..=MAX_LINES).contains(&line) {
            rows.resize(rows.len().max(line), Vec::new());
            rows[line - 1].push((&*run.file, text));
        }
    }
    rows
}

/// Names the files only where several have that line.
fn quote(row: &[(&str, &str)]) -> String {
    let is_shared = row.iter().any(|(file, _)| *file != row[0].0);
    let pieces = row.iter().map(|(file, text)| match is_shared {
        true => format!(" [{file}] {text}"),
        false => format!(" {text}"),
    });
    let quoted: String = pieces.collect();
    // Nothing may end the comment, nest another, or add or join a line.
    quoted
        .replace("*/", "* /")
        .replace("/*", "/ *")
        .replace("??", "? ?")
        .replace('\r', " ")
        .trim_end_matches(['\\', ' '])
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::{LineRun, ProgramSpec};

    #[test]
    fn each_line_has_the_users_text_of_its_number() {
        let source = "#define ADDED\n#line 2 \"a.rs\"\n  x = 1; /* one */\n\ny = \\\n\
                      #line 1 \"guards\"\nguard;\n#line 4 \"b.cl\"\nz;\n";
        let runs = [(2, "a.rs", 2), (6, GUARD_FILE, 1), (8, "b.cl", 4)];
        let lines = runs.into_iter().map(|(start, file, line)| LineRun {
            start,
            file: file.into(),
            line,
        });
        let recipe = Recipe {
            spec: &ProgramSpec {
                lines: lines.collect(),
                ..ProgramSpec::default()
            },
            source: source.into(),
            added_lines: 1,
            flags: String::new(),
            shown_options: String::new(),
            spirv: None,
            printed_from: None,
        };
        assert_eq!(
            comment(&recipe),
            "/*\n x = 1; / * one * /\n\n [a.rs] y = \\ [b.cl] z;\n*/\n"
        );
    }
}
