//! The description of a program that was read at run time.

use clkernel_syntax::{Analysis, Guards, Kernel, ParamKind, Space};

use crate::spec::{KernelSpec, ParamSpec, ProgramSpec, Text};

/// What the macro would have written for this program.
pub fn describe(name: &str, analysis: &Analysis, guards: Guards) -> ProgramSpec {
    let source = analysis.device_source(guards);
    ProgramSpec {
        name: name.to_owned().into(),
        source: source.text.into(),
        defines_end: source.defines_end,
        flags: source.flags.into_iter().map(Text::from).collect(),
        lines: source.lines.into(),
        guards: source.guards.into_iter().map(Text::from).collect(),
        kernels: analysis.kernels.iter().map(describe_kernel).collect(),
        spirv: None,
        type_arguments: Vec::new().into(),
        original: None,
    }
}

fn describe_kernel(kernel: &Kernel) -> KernelSpec {
    let params = kernel.params.iter().map(|param| ParamSpec {
        name: param.name.text.clone().into(),
        needs_64_bits: param.needs_64_bits,
        is_constant: matches!(
            param.kind,
            ParamKind::Pointer {
                space: Space::Constant,
                ..
            }
        ),
    });
    KernelSpec {
        name: kernel.name.text.clone().into(),
        signature: kernel.signature.clone().into(),
        params: params.collect(),
        condition: kernel.condition.clone().map(Text::from),
        private_bytes: 0,
    }
}
