//! The verdict on bodies, over the programs in cases/.
//!
//! A case is one line. `\n` in it is a line break, and a first comment may give its options.

use clkernel_syntax::{Analysis, analyze};

use crate::input;

const CONTEXT: &str = include_str!("cases/context.cl");

struct Case {
    line: &'static str,
    /// The offset that `@` marks.
    mark: Option<usize>,
    expected: &'static str,
    analysis: Analysis,
}

fn cases(file: &'static str) -> impl Iterator<Item = Case> {
    let lines = file.lines();
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with("//"));
    lines.map(|line| {
        let mut parts = line.split(" // ").peekable();
        let text = CONTEXT.to_owned() + &parts.next().unwrap().replace(" \\n ", "\n");
        let options = parts.next_if(|part| part.starts_with("-cl-"));
        Case {
            line,
            mark: text.find('@'),
            expected: parts.next().unwrap_or_default(),
            analysis: analyze(&input(&text.replace('@', ""), options.unwrap_or_default())),
        }
    })
}

impl Case {
    fn mistakes(&self) -> Vec<(usize, String)> {
        let mistakes = self.analysis.mistakes().into_iter();
        let brief = |found: &clkernel_syntax::Diagnostic| found.brief(&self.analysis.sources);
        let placed = mistakes.map(|found| (found.site.root.start as usize, brief(found)));
        placed.collect()
    }

    fn opaque(&self) -> Vec<&str> {
        let functions = self.analysis.program.functions.iter();
        let opaque = functions.flat_map(|(_, function)| &function.opaque);
        opaque.map(|opaque| opaque.what.as_str()).collect()
    }
}

fn assert_all(file: &'static str, holds: impl Fn(&Case) -> bool) {
    let failures = cases(file).filter(|case| !holds(case)).map(|case| {
        let (mistakes, opaque) = (case.mistakes(), case.opaque());
        format!("{}\n    {:?} {mistakes:?} {opaque:?}", case.line, case.mark)
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn sound_bodies_have_no_mistake_and_nothing_opaque() {
    assert_all(include_str!("cases/sound.cl"), |case| {
        case.mistakes().is_empty() && case.opaque().is_empty()
    });
}

#[test]
fn one_mistake_is_shown_once_at_its_token_and_leaves_the_interface_alone() {
    assert_all(include_str!("cases/mistakes.cl"), |case| {
        let is_expected = |(offset, text): &(usize, String)| {
            Some(*offset) == case.mark && text.contains(case.expected)
        };
        matches!(&case.mistakes()[..], [only] if is_expected(only)) && !case.analysis.has_errors()
    });
}

#[test]
fn what_only_a_device_knows_is_opaque_and_no_mistake() {
    assert_all(include_str!("cases/opaque.cl"), |case| {
        let is_named = |what: &&str| what.contains(case.expected);
        case.mistakes().is_empty() && case.opaque().iter().any(is_named)
    });
}
