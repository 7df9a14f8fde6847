//! The checker without a device: what it proves, what it refuses, and what it prints.
//! `clkernel-evidence` runs printed kernels on drivers.

mod indirect;
mod limits;
mod printing;
mod proofs;
mod race_proofs;
mod races;
mod refusals;
mod undefined;
mod verdicts;

use clkernel_checker::{Checked, Input, Plan, ProvedKernel, Variant, Verdict};
use clkernel_syntax::typed::{FunctionId, Program};

/// A program and its kernel `k`.
fn read(source: &str) -> (Program, FunctionId) {
    read_with(source, "")
}

fn read_with(source: &str, options: &str) -> (Program, FunctionId) {
    let mut input = clkernel_syntax::Input::new("test.cl", source, ".");
    input.options = clkernel_syntax::Options::parse(options).0;
    let program = clkernel_syntax::read(&input);
    let kernel = program.kernel("k").expect("a kernel `k`");
    assert_eq!(program.mistake_reached(kernel), None, "{source}");
    (program, kernel)
}

fn check(source: &str, mut variant: Variant) -> Checked {
    let (program, kernel) = read(source);
    variant.switches.validate = true;
    let proved = ProvedKernel::new(&program, kernel).expect(source);
    proved.print(&variant).expect(source)
}

/// The default variant, after a change.
fn variant(change: impl FnOnce(&mut Variant)) -> Variant {
    let mut variant = Variant::default();
    change(&mut variant);
    variant
}

/// A launch. Each argument is a scalar's value, a buffer's bytes, or the side of a square image.
#[derive(Clone, Copy, Debug)]
struct Launch<'a> {
    arguments: &'a [i128],
    global: [i128; 2],
    local: [i128; 2],
    offset: i128,
}

fn launch(arguments: &[i128], global: [i128; 2]) -> Launch<'_> {
    Launch {
        arguments,
        global,
        local: [1, 1],
        offset: 0,
    }
}

impl Launch<'_> {
    fn in_groups(self, local: [i128; 2]) -> Self {
        Self { local, ..self }
    }

    fn judge(self, plan: &Plan) -> Verdict {
        let mut scratch = self.values(&plan.inputs);
        scratch.resize(plan.scratch_len(), 0);
        plan.judge(&mut scratch)
    }

    fn values(self, inputs: &[Input]) -> Vec<i128> {
        let size =
            |sizes: [i128; 2], dimension: u8| *sizes.get(usize::from(dimension)).unwrap_or(&1);
        let values = inputs.iter().map(|input| match *input {
            Input::Integer { parameter, .. }
            | Input::Bytes(parameter)
            | Input::ImageWidth(parameter)
            | Input::ImageHeight(parameter)
            | Input::ImageDepth(parameter)
            | Input::ImageLayers(parameter) => self.arguments[parameter as usize],
            Input::GlobalSize(dimension) | Input::AskedSize(dimension) => {
                size(self.global, dimension)
            }
            Input::LocalSize(dimension) => size(self.local, dimension),
            Input::GlobalOffset(dimension) => self.offset * i128::from(dimension == 0),
        });
        values.collect()
    }
}
