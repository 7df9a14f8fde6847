//! The macros that a device's compiler defines, which no query gives, and its answers to
//! `__has_builtin` and the like.
//!
//! They are guessed, and the printed text tests each guess that the source relied on. Only if one is
//! wrong is the device asked. A wrong guess thus costs time, and never safety.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::driver::{self, Mem, WorkSize};
use crate::frontend::{Assumption, Macro};
use crate::program::pipeline::{self, Purpose};
use crate::program::recipe::Recipe;
use crate::spec::ProgramSpec;
use crate::variables::Variables;
use crate::{Device, Error, ErrorKind, Result};

/// The bytes that an answer has for each macro, on average.
const ROOM: usize = 1024;

/// The kernel that takes the place of a text whose guesses are wrong.
const STAND_IN: &str = "clkernel_other_macros";

/// What the device has said of its macros: the value of each, if it is defined.
pub(super) type Answers = BTreeMap<String, Option<String>>;

/// What the device has said, and what its queries suggest of the rest.
pub(super) fn expected(device: &Device, answers: &Answers) -> Vec<Macro> {
    let flag = |defined: bool| defined.then(|| "1".to_owned());
    let mut macros = Answers::new();
    macros.extend([
        ("cl_khr_fp16".into(), None),
        ("cl_khr_fp64".into(), None),
        ("__IMAGE_SUPPORT__".into(), flag(device.supports_images())),
    ]);
    let extensions = device.info().extensions.split_whitespace();
    macros.extend(extensions.map(|name| (name.to_owned(), flag(true))));
    macros.extend(version(device).map(|number| ("__OPENCL_VERSION__".into(), Some(number))));
    macros.extend(answers.clone());
    macros.into_iter().collect()
}

/// `300` for `OpenCL 3.0 CUDA`.
fn version(device: &Device) -> Option<String> {
    let (major, minor) = device.version().split(' ').nth(1)?.split_once('.')?;
    Some(format!("{major}{minor}0"))
}

/// The lines to put before and after a text, so that it is left out unless all `guesses` hold.
///
/// `#error` would be plainer, but PoCL counts a build's errors on the standard error stream.
pub(super) fn condition<'a>(guesses: impl Iterator<Item = &'a Assumption>) -> [String; 2] {
    let tests: Vec<_> = guesses.map(test).collect();
    if tests.is_empty() {
        return Default::default();
    }
    [
        format!("#if {}\n", tests.join(" \\\n && ")),
        format!("\n#else\n__kernel void {STAND_IN}(__global int *x) {{ *x = 0; }}\n#endif\n"),
    ]
}

fn test(guess: &Assumption) -> String {
    let name = &guess.name;
    match &guess.value {
        None => format!("!defined({name})"),
        Some(value) if is_question(name) => format!("{name} == {value}"),
        Some(value) if guess.expanded => format!("defined({name}) && ({name}) == ({value})"),
        Some(_) => format!("defined({name})"),
    }
}

/// Whether this is `__has_builtin(name)` or the like, which always has a value.
fn is_question(name: &str) -> bool {
    name.contains('(')
}

/// Fails if a guess has turned out wrong in `program`.
pub(super) fn confirm(program: &driver::Program, device: &Device) -> Result<()> {
    if !program.kernel_names()?.contains(STAND_IN) {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Build,
        format_args!("{device} has other macros than the source was read with"),
    ))
}

/// Runs a kernel that spells the macros out.
pub(super) fn ask(names: &[String], device: &Device, flags: &str) -> Result<Vec<Macro>> {
    let text = run_probe(&probe(names), ROOM * names.len(), device, flags)
        .map_err(|error| error.context("cannot learn the device's macros"))?;
    let lines: Vec<_> = text.split_terminator('\n').collect();
    if lines.len() != names.len() || !text.ends_with('\n') {
        return Err(Error::new(
            ErrorKind::Driver,
            format_args!("{device} gave {text:?} when it was asked for the macros {names:?}"),
        ));
    }
    let answers = names.iter().zip(lines);
    Ok(answers
        .map(|(name, line)| (name.clone(), value(name, line)))
        .collect())
}

/// Writes a line for each name: its expansion in parentheses, or nothing if it is undefined.
fn probe(names: &[String]) -> String {
    let line = |name: &String| {
        let test = if is_question(name) {
            "if 1".into()
        } else {
            format!("ifdef {name}")
        };
        format!("#{test}\n__clkernel_expand(({name}))\n#endif\n\"\\n\"\n")
    };
    let lines: String = names.iter().map(line).collect();
    format!(
        "#define __clkernel_spell(tokens) #tokens\n\
         #define __clkernel_expand(tokens) __clkernel_spell(tokens)\n\
         __constant char __clkernel_answer[] =\n{lines};\n\
         __kernel void clkernel_macros(__global char *out) {{\n\
             size_t at = get_global_id(0);\n\
             out[at] = at < sizeof __clkernel_answer ? __clkernel_answer[at] : 0;\n\
         }}\n"
    )
}

fn value(name: &str, line: &str) -> Option<String> {
    let value = line.strip_prefix('(')?.strip_suffix(')')?.trim();
    // PoCL renames every builtin by a macro. To us it is the same builtin.
    let is_renamed = value.strip_prefix("_cl_") == Some(name);
    Some(if is_renamed { name } else { value }.to_owned())
}

fn run_probe(source: &str, room: usize, device: &Device, flags: &str) -> Result<String> {
    let spec = ProgramSpec {
        name: "device macros".into(),
        ..ProgramSpec::default()
    };
    let recipe = Recipe {
        spec: &spec,
        source: Cow::Borrowed(source),
        added_lines: 0,
        flags: flags.into(),
        shown_options: flags.into(),
        spirv: None,
        printed_from: None,
    };
    let built = pipeline::build(&recipe, device, &Variables::read()?, Purpose::Launch)?;
    let mut kernel = built.program.kernel(c"clkernel_macros")?;

    let context = device.context()?;
    let (queue, out) = (
        context.new_queue(false)?,
        Mem::buffer(&context.handle, room)?,
    );
    kernel.set_mem(0, Some(&out))?;
    let work = WorkSize {
        dimensions: 1,
        offset: None,
        global: [room, 1, 1],
        local: None,
    };
    // SAFETY: each work-item writes its own byte of `out`, which has one for each.
    unsafe { queue.launch(&kernel, &work) }?;
    let mut bytes = vec![0; room];
    queue.read(&out, 0, &mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes)
        .trim_end_matches('\0')
        .into())
}
