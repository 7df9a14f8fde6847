//! Prints the type of every expression in a file, for `scripts/compare-types`.
//!
//! Each line holds the bytes at which its first and last tokens start, and then its type.

use std::io::{self, BufWriter, Write};

use clkernel_syntax::typed::{CType, Kind, Types};
use clkernel_syntax::{Input, Options, read};

fn main() -> io::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let mut input = Input::file(arguments.next().expect("give a file, and then its options"))?;
    input.options = Options::parse(&arguments.collect::<Vec<_>>().join(" ")).0;
    let program = read(&input);

    for mistake in program.errors.iter().chain(&program.mistakes) {
        eprintln!("byte {}: {}", mistake.site.root.start, mistake.message);
    }
    let mut out = BufWriter::new(io::stdout().lock());
    for (_, expression) in program.expressions.iter() {
        let ends = [expression.extent, expression.extent.end()];
        let [first, last] = ends.map(|extent| program.site(extent).root.start);
        writeln!(
            out,
            "{first} {last} {}",
            words(&program.types, expression.ty)
        )?;
    }
    out.flush()
}

/// A type from the outside in, with no typedef, and with qualifiers only for what is pointed to.
fn words(types: &Types, ty: CType) -> String {
    match types.kind(ty) {
        Kind::Pointer(to) => {
            let constant = if to.qualifiers.constant { " const" } else { "" };
            let volatile = if to.qualifiers.volatile {
                " volatile"
            } else {
                ""
            };
            let space = to.space().c_name();
            format!("* {space}{constant}{volatile} {}", words(types, to))
        }
        Kind::Array(element, Some(len)) => format!("[{len}] {}", words(types, element)),
        Kind::Array(element, None) => format!("[] {}", words(types, element)),
        Kind::Record(id) => format!("record {}", types.tagged[id].name.as_deref().unwrap_or("?")),
        Kind::Scalar(scalar) => scalar.c_name().into(),
        Kind::Vector(scalar, lanes) => format!("{}{lanes}", scalar.c_name()),
        Kind::Atomic(scalar) => format!("atomic_{}", scalar.c_name()),
        Kind::Image(image, access) => format!("{} {}", access.c_name(), image.c_name()),
        Kind::Handle(handle) => handle.c_name().into(),
        Kind::Void => "void".into(),
        Kind::Bool => "bool".into(),
        Kind::Sampler => "sampler_t".into(),
        Kind::Pipe(..) => "pipe".into(),
        Kind::Function | Kind::Unknown => "unknown".into(),
    }
}
