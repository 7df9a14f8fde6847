//! The text of a program: users' functions, then types and defines, then files from `kernels`.

use std::alloc::Layout;

use clkernel_runtime::__private::library::CheckedFunction;

use crate::call::Callee;
use crate::job::{Criterion, Fold, Job, Mapping, Values, word};
use crate::number::{Format, Kind};
use crate::shape::{Path, Shape};

/// A larger identity is passed in a buffer, since the embedded profile promises only 256 bytes for
/// all of a kernel's arguments.
pub(crate) const LARGE_VALUE: usize = 128;

/// The room for the counter of tickets, before the slots of a single pass.
pub(crate) const COUNTER_BYTES: usize = 128;

macro_rules! file {
    ($name:literal) => {
        concat!(
            "#line 1 \"",
            $name,
            "\"\n",
            include_str!(concat!("kernels/", $name))
        )
    };
}

pub(crate) struct Source {
    pub text: String,
    pub flags: Vec<String>,
}

/// A kernel has its algorithm's name in its own, which is what a profile shows.
pub(crate) fn kernel_name(job: &Job, step: &str) -> String {
    format!("algorithms_{}_{step}", job.name())
}

pub(crate) fn source(job: &Job, shape: Shape) -> Source {
    let mut writer = Writer::default();
    let index = unsigned(shape.index_size());
    writer.define("NAMED(step)", kernel_name(job, "##step"));
    writer.define("GROUP", shape.tile.group);
    writer.define("ITEMS", shape.tile.items);
    writer.define("COUNTER_BYTES", COUNTER_BYTES);
    writer.define_if("WIDE", shape.wide);
    writer.define_if("CAN_FAULT", !job.faulting_functions().is_empty());
    writer.name_type("Index", index);
    writer.files.push(file!("common.cl"));

    match job {
        Job::Reduce(fold) => {
            writer.define("REDUCES", 1);
            writer.fold(fold);
        }
        Job::Scan(fold) => writer.fold(fold),
        Job::Select { element, by } => writer.selection(*element, by),
        Job::Sort { key, values } => writer.sorting(*key, *values),
    }
    writer.files.extend(kernels(job, shape.path));
    writer.finish(shape.flags)
}

/// A kernel that passes a function the arguments in one buffer, and puts its result in another.
pub(crate) fn call(callee: &Callee) -> Source {
    let mut writer = Writer::default();
    writer.define("NAMED(step)", "algorithms_##step");
    writer.define("GROUP", 1);
    writer.define("ITEMS", 1);
    writer.define_if("CAN_FAULT", callee.function.plan.is_some());

    let (mut types, mut members, mut arguments) = (Vec::new(), String::new(), String::new());
    for (n, &parameter) in callee.parameters.iter().enumerate() {
        types.push(format!("Argument{n}"));
        writer.opaque_type(&types[n], parameter);
        members += &format!("Argument{n} argument{n}; ");
        arguments += &format!(", (given).argument{n}");
    }
    writer.name_type("Given", &format!("struct {{ {members}uchar end; }}"));
    writer.define("ARGUMENTS(given)", arguments);
    writer.opaque_type("Output", callee.result);

    let types: Vec<_> = types.iter().map(String::as_str).collect();
    writer.wrap("user_function", &callee.function, &types, "Output");
    writer.files.extend([file!("common.cl"), file!("call.cl")]);
    writer.finish("")
}

fn kernels(job: &Job, path: Path) -> Vec<&'static str> {
    const RUNS: &str = file!("runs/fold.cl");
    const TILES: &str = file!("tiles/fold.cl");
    let (group, carry, sort) = match path {
        Path::Nvidia => (
            concat!(
                file!("nvidia/group.cl"),
                file!("nvidia/ticket.cl"),
                file!("nvidia/slots.cl")
            ),
            file!("nvidia/carry.cl"),
            file!("nvidia/sort.cl"),
        ),
        _ => (
            file!("portable/group.cl"),
            file!("portable/carry.cl"),
            file!("portable/sort.cl"),
        ),
    };
    match (path, job) {
        (Path::Runs, Job::Reduce(_)) => vec![RUNS],
        (Path::Runs, Job::Scan(_)) => vec![RUNS, file!("runs/scan.cl")],
        (Path::Runs, Job::Select { .. }) => vec![RUNS, file!("runs/select.cl")],
        (Path::Runs, Job::Sort { .. }) => vec![
            file!("runs/sides.cl"),
            file!("runs/sort.cl"),
            file!("runs/merge.cl"),
        ],
        (_, Job::Reduce(_)) => vec![group, TILES],
        (_, Job::Scan(_)) => vec![group, TILES, carry, file!("tiles/scan.cl")],
        (_, Job::Select { .. }) => vec![group, TILES, carry, file!("tiles/select.cl")],
        (_, Job::Sort { .. }) => vec![group, sort],
    }
}

/// The flags that all functions have, so that none gets looser arithmetic than it asked for, and
/// the newest standard that any needs.
fn shared_flags(functions: &[&CheckedFunction]) -> Vec<String> {
    let all = functions.iter().flat_map(|function| &function.flags);
    let is_shared = |flag| functions.iter().all(|other| other.flags.contains(flag));
    let mut flags: Vec<_> = all
        .filter(|&flag| flag.starts_with("-cl-std=") || is_shared(flag))
        .cloned()
        .collect();
    // The compiler follows the last `-cl-std`, which sorting makes the newest.
    flags.sort();
    flags.dedup();
    flags
}

#[derive(Default)]
struct Writer<'a> {
    functions: Vec<&'a CheckedFunction>,
    definitions: String,
    files: Vec<&'static str>,
}

impl<'a> Writer<'a> {
    fn finish(self, own_flags: &str) -> Source {
        let mut flags = shared_flags(&self.functions);
        // No user could act on a warning, and PoCL prints their number.
        flags.push("-w".into());
        flags.extend(own_flags.split_whitespace().map(String::from));
        let mut text: String = (self.functions.iter())
            .map(|function| function.text.as_str())
            .collect();
        text.push_str("\n#line 1 \"types\"\n");
        text.push_str(&self.definitions);
        text.extend(self.files);
        Source { text, flags }
    }

    fn fold(&mut self, fold: &'a Fold) {
        match fold {
            Fold::Sum(format) | Fold::Dot(format) => {
                self.define_if("PRODUCTS", matches!(fold, Fold::Dot(_)));
                self.sum(*format);
            }
            Fold::Least(format) | Fold::Greatest(format) => {
                self.define_if("GREATEST", matches!(fold, Fold::Greatest(_)));
                self.define("COMMUTES", 1);
                self.key(*format);
                self.name_type("X, Y, Value, Output", "Key");
                self.files.push(file!("extreme.cl"));
            }
            Fold::Custom {
                value,
                operator,
                map,
            } => self.custom(*value, operator, map.as_ref()),
        }
    }

    fn sum(&mut self, format: Format) {
        let (element, value) = match (format.kind, format.size) {
            (Kind::Float, 2) => ("ushort", "float"),
            (Kind::Float, 4) => ("float", "float"),
            (Kind::Float, _) => {
                self.line("#pragma OPENCL EXTENSION cl_khr_fp64 : enable");
                ("double", "double")
            }
            (_, size) => (unsigned(size), unsigned(size)),
        };
        self.name_type("X, Y, Output", element);
        self.name_type("Value", value);
        self.define("COMMUTES", 1);
        self.define_if("ROUNDS", format.kind == Kind::Float);
        if element == value {
            self.define("VECTOR", format_args!("{value}8"));
        } else {
            self.define("HALVES", 1);
        }
        self.files.push(file!("sum.cl"));
    }

    fn custom(&mut self, value: Layout, operator: &'a CheckedFunction, map: Option<&'a Mapping>) {
        self.opaque_type("Value, Output", value);
        self.define_if("LARGE_VALUE", value.size() > LARGE_VALUE);
        self.wrap("user_operator", operator, &["Value", "Value"], "Value");
        match map {
            None => self.name_type("X, Y", "Value"),
            Some(Mapping {
                function,
                x,
                y: None,
            }) => {
                self.define("MAPS_ONE", 1);
                self.opaque_type("X, Y", *x);
                self.wrap("user_map", function, &["X", "ulong"], "Value");
            }
            Some(Mapping {
                function,
                x,
                y: Some(y),
            }) => {
                self.define("MAPS_TWO", 1);
                self.opaque_type("X", *x);
                self.opaque_type("Y", *y);
                self.wrap("user_map", function, &["X", "Y", "ulong"], "Value");
            }
        }
        self.files.push(file!("custom.cl"));
    }

    fn selection(&mut self, element: Layout, by: &'a Criterion) {
        self.opaque_type("X", element);
        self.define("COMMUTES", 1);
        match by {
            Criterion::Predicate(predicate) => {
                self.define("BY_PREDICATE", 1);
                self.name_type("Y", "X");
                self.wrap("user_predicate", predicate, &["X"], "bool");
            }
            Criterion::Flags(format) => {
                self.define("BY_FLAGS", 1);
                self.key(*format);
                self.name_type("Y", "Key");
            }
        }
        self.counting();
    }

    fn sorting(&mut self, key: Format, values: Values) {
        self.key(key);
        self.counting();
        self.define_if("PAIRS", values != Values::None);
        match values {
            Values::None => self.name_type("Payload", "Key"),
            Values::Carried(value) => self.opaque_type("Payload", value),
            Values::Gathered(word) => {
                self.name_type("Payload", "Index");
                self.opaque_type("X", word);
                self.files.push(file!("permute.cl"));
            }
        }
    }

    fn counting(&mut self) {
        self.name_type("Value, Output", "Index");
        self.files.push(file!("count.cl"));
    }

    fn key(&mut self, format: Format) {
        self.name_type("Key", unsigned(format.size));
        match (format.kind, format.size) {
            (Kind::Unsigned, _) => {}
            (Kind::Signed, _) => self.define("SIGNED", 1),
            (Kind::Float, 2) => self.define("INFINITE", "0x7c00"),
            (Kind::Float, 4) => self.define("INFINITE", "0x7f800000"),
            (Kind::Float, _) => self.define("INFINITE", "0x7ff0000000000000"),
        }
        self.files.push(file!("number.cl"));
    }

    /// Makes `function` callable as `name`, with our types. It need not take the last parameter.
    ///
    /// Memory is only ever read as our types, whose sizes are Rust's. So however the device lays
    /// out the function's own, it cannot reach outside a buffer.
    fn wrap(&mut self, name: &str, function: &'a CheckedFunction, ours: &[&str], result: &str) {
        let parameters = (ours.iter().enumerate()).map(|(n, ours)| format!(", {ours} given{n}"));
        let parameters: String = parameters.collect();
        self.line(format_args!(
            "static inline __attribute__((always_inline)) {result} {name}(global uint *record{parameters}) {{"
        ));
        let mut arguments = Vec::new();
        for (n, (ours, theirs)) in ours.iter().zip(&function.parameters).enumerate() {
            self.convert(&format!("taken{n}"), ours, theirs, &format!("given{n}"));
            arguments.push(format!("taken{n}.to"));
        }
        if function.plan.is_some() {
            let earlier = self.functions.iter().filter(|other| other.plan.is_some());
            arguments.push(format!("record, {}", earlier.count() + 1));
        }
        let call = format!("{}({})", function.entry, arguments.join(", "));
        if result == "bool" {
            self.line(format_args!("    return {call};\n}}"));
        } else {
            self.convert("result", &function.result, result, &call);
            self.line("    return result.to;\n}");
        }
        self.functions.push(function);
    }

    fn convert(&mut self, name: &str, from: &str, to: &str, value: &str) {
        self.line(format_args!(
            "    typedef char {name}_has_the_size_that_rust_gives_it[sizeof({from}) == sizeof({to}) ? 1 : -1];\n\
             \x20   union {{ {from} from; {to} to; }} {name};\n\
             \x20   {name}.from = {value};"
        ));
    }

    /// A type with no more than the size and the alignment of `layout`.
    fn opaque_type(&mut self, names: &str, layout: Layout) {
        let word_size = word(layout).size();
        match (unsigned(word_size), layout.size() / word_size) {
            (word, 1) => self.name_type(names, word),
            (word, count) => self.name_type(names, &format!("struct {{ {word} words[{count}]; }}")),
        }
    }

    fn name_type(&mut self, names: &str, ty: &str) {
        self.line(format_args!("typedef {ty} {names};"));
    }

    fn define(&mut self, name: &str, value: impl std::fmt::Display) {
        self.line(format_args!("#define {name} {value}"));
    }

    fn define_if(&mut self, name: &str, condition: bool) {
        if condition {
            self.define(name, 1);
        }
    }

    fn line(&mut self, line: impl std::fmt::Display) {
        self.definitions += &format!("{line}\n");
    }
}

fn unsigned(size: usize) -> &'static str {
    ["uchar", "ushort", "uint", "ulong", "uint4"][size.ilog2() as usize]
}
