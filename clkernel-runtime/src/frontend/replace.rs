//! A program with other text for some of its included files, and the interface that it had.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use clkernel_syntax::{Analysis, Bodies, Guards, Input, Numeric, Options, analyze, closest};

use super::compare::first_change;
use super::{describe, refuse};
use crate::spec::{Original, ProgramSpec};
use crate::{Error, Result};

/// What messages call a build script's folder.
const GENERATED: &str = "$OUT_DIR";

/// The contents of files, by the names that messages give them.
pub(crate) type Files = BTreeMap<String, Arc<[u8]>>;

/// The description of the program with `files` in it. Its kernels keep their indices.
pub(crate) fn with_files(spec: &ProgramSpec, files: &Files) -> Result<ProgramSpec> {
    let Some(original) = &spec.original else {
        let path = files.keys().next().map_or("", String::as_str);
        return Err(never_included(path, &[]));
    };
    let mut input = input(spec, original);
    let before = as_compiled(&input)?;
    input.files.extend(files.clone());
    let after = analyze(&input);

    let included = before.sources.included().chain(after.sources.included());
    let included: Vec<_> = included.map(|file| file.name).collect();
    if let Some(path) = files.keys().find(|path| !included.contains(&path.as_str())) {
        return Err(never_included(path, &included));
    }
    refuse(&after, &after.diagnostics)?;
    refuse(&after, &first_change(&before, &after))?;

    let mut replaced = describe(&spec.name, &after, Guards::With);
    let same = |name: &str| replaced.kernels.iter().find(|kernel| kernel.name == name);
    let kernels = spec
        .kernels
        .iter()
        .map(|old| same(&old.name).unwrap_or(old).clone());
    replaced.kernels = kernels.collect();
    Ok(replaced)
}

/// The files that the program includes if it is read from its crate's `folder`, unless it then has
/// a new mistake or another interface.
pub(crate) fn read_from(spec: &ProgramSpec, original: &Original, folder: &Path) -> Result<Files> {
    let mut input = input(spec, original);
    input.bodies = Bodies::Reached;
    let before = as_compiled(&input)?;
    // A generated file is not in the folder, and stays as it was.
    input.files.retain(|name, _| !is_editable(name));
    (input.base, input.reads_disk) = (folder.into(), true);
    let after = analyze(&input);

    // Only new mistakes count, since a name that a run-time define supplies always reads as one.
    let known: HashSet<_> = before
        .mistakes()
        .into_iter()
        .map(|old| &old.message)
        .collect();
    let mistakes = after.mistakes().into_iter();
    refuse(&after, mistakes.filter(|new| !known.contains(&new.message)))?;
    refuse(&after, &first_change(&before, &after))?;
    Ok(edits(&before, &after))
}

/// Whether a file of this name lies in or beside its crate's folder.
pub(crate) fn is_editable(name: &str) -> bool {
    Path::new(name).is_relative() && !name.starts_with(GENERATED)
}

/// The program as Rust was compiled with it, which a replacement is compared against.
fn as_compiled(input: &Input) -> Result<Analysis> {
    let analysis = analyze(input);
    refuse(&analysis, &analysis.diagnostics).map_err(|error| {
        error.context(
            "its files cannot be replaced, since it reads differently away from its folder",
        )
    })?;
    Ok(analysis)
}

fn edits(before: &Analysis, after: &Analysis) -> Files {
    let old: HashMap<_, _> = before
        .sources
        .included()
        .map(|f| (f.name, f.text))
        .collect();
    let new = after.sources.included();
    let edited = new.filter(|file| old.get(file.name) != Some(&file.text));
    edited
        .map(|file| (file.name.to_owned(), file.text.as_bytes().into()))
        .collect()
}

fn input(spec: &ProgramSpec, original: &Original) -> Input {
    let mut input = Input::new(&*original.name, &*original.text, "");
    (input.line, input.column) = original.start;
    (input.options, _) = Options::parse(&original.options);
    input.exports = original
        .exports
        .iter()
        .map(|name| name.to_string())
        .collect();
    let files = original.files.iter();
    input.files = files
        .map(|file| (file.name.to_string(), Arc::from(&*file.bytes)))
        .collect();
    let numeric = |name: &str| Numeric::all().find(|ty| ty.to_string() == name);
    let arguments = spec.type_arguments.iter();
    input.generics = arguments
        .filter_map(|(parameter, ty)| Some((parameter.to_string(), numeric(ty)?)))
        .collect();
    input.generated = Some(GENERATED.into());
    input.reads_disk = false;
    input.bodies = Bodies::None;
    input
}

fn never_included(path: &str, included: &[&str]) -> Error {
    let ends_alike = |name: &&str| Path::new(name).file_name() == Path::new(path).file_name();
    let meant = included.iter().copied().find(ends_alike);
    let help = match meant.or_else(|| closest(path, included.iter().copied())) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if included.is_empty() => "it has no includes".into(),
        None => format!(
            "name a file from its crate's folder, such as `{}`",
            included[0]
        ),
    };
    Error::invalid(format_args!(
        "cannot replace `{path}`, which the program never includes; {help}"
    ))
}
