//! Random kernels on floats. No interpreter knows how a driver rounds, so each of the tuner's
//! candidates is held to the first form.

mod generate;

use clkernel::NdRange;
use clkernel::bytemuck::cast_slice;
use fastrand::Rng;

use self::generate::Program;
use crate::call::{Argument, Call, Ending, Way};
use crate::candidates::{Comparison, first_difference};
use crate::{Bench, Report};

/// The elements of each buffer, which is more than any index reaches.
const LEN: usize = 1024;

/// The options and the text of the kernel that `seed` gives.
fn source(seed: u64) -> String {
    let Program { options, text, .. } = Program::new(seed);
    format!("// {options}\n{text}")
}

pub fn try_floats(bench: &mut Bench, seed: u64) -> Report {
    let mut report = Report::default();
    report.count("programs on floats");
    let before = std::mem::replace(&mut bench.settings.candidates, true);
    if let Err(failure) = hold(bench, seed, &mut report) {
        report.fail(format!("{failure}\n{}", source(seed)));
    }
    bench.settings.candidates = before;
    report
}

fn hold(bench: &mut Bench, seed: u64, report: &mut Report) -> Result<(), String> {
    let program = Program::new(seed);
    let subject = bench.subject("floats.cl", &program.text, program.options)?;
    let call = call(&program, &mut Rng::with_seed(seed));
    let first = bench.execute(&subject, &call, Way::Run)?;
    if !matches!(first.ending, Ending::Clean) {
        return Err(first.ending.to_string());
    }
    if bench.settings.originals {
        let original = bench.execute(&subject, &call, Way::Launch)?;
        let difference = first_difference(&first.memory, &original.memory);
        report.count(match difference {
            None => "first forms that round as their originals do",
            Some(_) => "first forms that round in another way than their originals",
        });
        report
            .notes
            .extend(difference.map(|difference| format!("{difference}\n{}", program.text)));
    }
    let comparison = Comparison {
        subject: &subject,
        call: &call,
        first: &first,
        allows: &|_| false,
    };
    comparison.hold(bench, report)
}

fn call(program: &Program, rng: &mut Rng) -> Call {
    let mut floats = |count| -> Vec<u8> {
        cast_slice(&Vec::from_iter((0..count).map(|_| 0.5 + rng.f32()))).into()
    };
    let mut arguments = Vec::from_iter([true, false, false].map(|writable| Argument::Buffer {
        bytes: floats(LEN),
        writable,
    }));
    arguments.push(Argument::Value(floats(1)));

    let places = Vec::from_iter((0..LEN).map(|_| rng.i32(0..LEN as i32)));
    arguments.push(Argument::Buffer {
        bytes: cast_slice(&places).into(),
        writable: false,
    });
    let size = match program.is_flat {
        true => [256, 1],
        false => [32, 8],
    };
    let odd = rng.usize(0..2);
    let [width, height] = size.map(|side: usize| (side - odd).max(1));
    let integers = [width as i32, height as i32, rng.i32(1..10), rng.i32(0..2)];
    arguments.extend(integers.map(|it| Argument::Value(it.to_ne_bytes().into())));
    Call {
        kernel: "floats".into(),
        arguments,
        range: match program.is_flat {
            true => NdRange::new(width),
            false => NdRange::new([width, height]),
        },
    }
}
