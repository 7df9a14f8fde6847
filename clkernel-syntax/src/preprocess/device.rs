//! What the reading of a program takes for granted of the device.

use super::Preprocessor;
use crate::Options;
use crate::lex::symbol::{Symbol, SymbolMap};
use crate::lex::token::spell;
use crate::typed::Contraction;

/// A macro that the program asked about and did not itself define, or one whose value is the
/// device's own. If the device has it otherwise, it would have read another program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assumption {
    /// Its name, or a whole question to the compiler such as `__has_builtin(__builtin_clz)`.
    pub name: String,
    /// What it was taken to stand for, or `None` if it was taken to be undefined.
    pub value: Option<String>,
    /// Whether it was expanded, or counted as 0. Otherwise only its being defined mattered.
    pub expanded: bool,
}

/// The parts of the language that depend on the options and the device.
#[derive(Clone, Copy, Default)]
pub struct Dialect {
    /// Such as 120.
    pub version: u32,
    pub address_bits: u32,
    pub generic_space: bool,
    /// Whether the device has `double`.
    pub doubles: bool,
    /// Whether it has `cl_khr_fp16`.
    pub halves: bool,
    /// Whether `-cl-single-precision-constant` makes every literal a `float`.
    pub single_literals: bool,
    /// Whether the options leave the driver's optimiser on.
    pub optimized: bool,
    /// What they say of floating point.
    pub contraction: Contraction,
}

#[derive(Default)]
pub(super) struct State {
    /// Whether the macros now being defined are the device's own.
    pub predefining: bool,
    /// The names whose meaning is the same on every device, since they were defined or undefined.
    pub settled: SymbolMap<()>,
    pub dialect: Dialect,
    pub assumptions: Vec<Assumption>,
    positions: SymbolMap<usize>,
}

impl Preprocessor<'_> {
    pub(super) fn is_defined(&mut self, name: Symbol) -> bool {
        self.consult(name, false);
        self.macros.get(name).is_some()
    }

    /// Notes that the meaning of `name` has mattered, if it is the device's to give.
    pub(super) fn consult(&mut self, name: Symbol, expanded: bool) {
        let (state, definition) = (&mut self.device, self.macros.get(name));
        let open = definition.map_or(state.settled.get(name).is_none(), |found| found.guessed);
        let text = self.symbols.text(name);
        if !open || text.starts_with("__clkernel_") {
            return;
        }

        if let Some(&position) = state.positions.get(name) {
            state.assumptions[position].expanded |= expanded;
        } else {
            state.positions.replace(name, Some(state.assumptions.len()));
            state.assumptions.push(Assumption {
                name: text.to_owned(),
                value: definition.map(|found| spell(&found.body, &self.symbols)),
                expanded,
            });
        }
    }

    /// Notes the answer that `__has_builtin` or one of its kin was taken to give.
    pub(super) fn assume_answer(&mut self, question: &str, answer: &str) {
        let (state, symbol) = (&mut self.device, self.symbols.intern(question));
        if state.positions.get(symbol).is_none() {
            state
                .positions
                .replace(symbol, Some(state.assumptions.len()));
            state.assumptions.push(Assumption {
                name: question.to_owned(),
                value: Some(answer.to_owned()),
                expanded: true,
            });
        }
    }

    pub(super) fn choose_dialect(&mut self) {
        let options = &self.input.options;
        let version = options.version();
        let generic = self.symbols.intern("__opencl_c_generic_address_space");
        let doubles = self.symbols.intern("cl_khr_fp64");
        let halves = self.symbols.intern("cl_khr_fp16");
        self.device.dialect = Dialect {
            version,
            address_bits: self.input.address_bits,
            generic_space: version == 200 || version >= 300 && self.is_defined(generic),
            doubles: self.macros.get(doubles).is_some(),
            halves: self.macros.get(halves).is_some(),
            single_literals: options.has("-cl-single-precision-constant"),
            optimized: !options.has("-cl-opt-disable") && !options.has("-O0"),
            contraction: contraction(options),
        };
    }
}

/// Each option that lets a compiler rewrite arithmetic counts as leave to regroup it.
fn contraction(options: &Options) -> Contraction {
    const RELAXING: [&str; 4] = [
        "-cl-fast-relaxed-math",
        "-cl-unsafe-math-optimizations",
        "-cl-finite-math-only",
        "-cl-no-signed-zeros",
    ];
    if RELAXING.iter().any(|flag| options.has(flag)) {
        Contraction::Reassociate(true)
    } else if options.has("-ffp-contract=fast") {
        Contraction::Fast
    } else if options.has("-ffp-contract=off") {
        Contraction::Off
    } else {
        Contraction::Default
    }
}
