//! The builtin functions and constants of OpenCL C 1.0 to 3.0 and of the Khronos extensions.
//!
//! `table` holds a row for each function. `name` finds a name's rows, `signature` spells out
//! their overloads, `rank` chooses one for a call, and `mismatch` explains a failure.
//!
//! ```
//! use clkernel_syntax::Scalar;
//! use clkernel_syntax::builtins::{Argument, Base, Ty, lookup};
//!
//! let float4 = Ty::Value(Base::Number(Scalar::Float, 4));
//! let length = lookup("length").unwrap();
//! let call = length.resolve(&[Argument { ty: float4, zero: false }]).unwrap();
//! assert_eq!(call.result.to_string(), "float");
//! ```

mod call;
mod constants;
mod mismatch;
mod name;
mod rank;
mod signature;
mod table;

pub use call::{
    Argument, Base, Call, Class, Group, ImageQuery, Mismatch, Mode, Pointer, Query, Rounding,
    Touch, Ty,
};
pub use constants::{Predefined, constants, fence_names, sampler_names};
pub use name::{is_vendor, names};
pub use rank::{NoChoice, choose};

use signature::{ANY, Signature};

/// A builtin function with all its overloads.
pub struct Builtin {
    /// The first version of the language that has it, such as 200.
    pub since: u32,
    name: String,
    overloads: Vec<(Class, Signature)>,
    /// Whether some argument may have any type.
    open: bool,
}

/// The builtin of this name. This spells out its overloads, so keep it for further calls.
pub fn lookup(name: &str) -> Option<Builtin> {
    let (rows, marks) = name::find(name)?;
    let mut overloads = Vec::new();
    for row in rows {
        let class = match row.class {
            Class::Convert { .. } => Class::Convert {
                saturated: marks.saturated,
                rounding: marks.rounding,
            },
            class => class,
        };
        for line in row.overloads {
            let signatures = signature::spell_out(line, marks).into_iter();
            overloads.extend(signatures.map(|signature| (class, signature)));
        }
    }
    let is_open = |(_, it): &(Class, Signature)| it.variadic || it.params.contains(&ANY);
    Some(Builtin {
        since: rows[0].since,
        name: name.to_owned(),
        open: overloads.iter().any(is_open),
        overloads,
    })
}

impl Builtin {
    /// The parameters of each overload, to [`choose`] among them and a program's own.
    pub fn overloads(&self) -> impl Iterator<Item = &[Ty]> {
        self.overloads.iter().map(|(_, it)| &it.params[..])
    }

    /// The overload that a call with these arguments means.
    pub fn resolve(&self, arguments: &[Argument]) -> Result<Call, Mismatch> {
        if self.open {
            return self.resolve_open(arguments);
        }
        match choose(self.overloads(), arguments) {
            Ok(place) => Ok(self.call(place)),
            Err(why) => {
                let mut overloads: Vec<_> = self.overloads().collect();
                overloads.retain(|params| params.len() == arguments.len());
                if overloads.is_empty() {
                    return Err(self.wrong_count(arguments.len()));
                }
                Err(mismatch::types(&self.name, &overloads, arguments, why))
            }
        }
    }

    /// Resolves a call where the overloads differ in their number of parameters, if at all.
    fn resolve_open(&self, arguments: &[Argument]) -> Result<Call, Mismatch> {
        let given = arguments.len();
        let takes = |(_, it): &(Class, Signature)| {
            it.params.len() == given || (it.variadic && it.params.len() < given)
        };
        let place = self.overloads.iter().position(takes);
        let mut call = self.call(place.ok_or_else(|| self.wrong_count(given))?);

        call.params.resize(given, ANY);
        for (param, argument) in call.params.iter_mut().zip(arguments) {
            if *param == ANY {
                *param = argument.ty;
            }
        }
        choose([&call.params[..]], arguments)
            .map_err(|why| mismatch::types(&self.name, &[&call.params], arguments, why))?;

        match (&mut call.result, call.params[0]) {
            (Ty::Value(to), from) if call.class == Class::Reinterpret => {
                call.class = reinterpretation(&self.name, from, *to)?;
            }
            // `to_global` and its kin change the address space alone.
            (Ty::Pointer(to), Ty::Pointer(from)) => {
                *to = Pointer {
                    space: to.space,
                    ..from
                };
            }
            _ => {}
        }
        Ok(call)
    }

    fn call(&self, place: usize) -> Call {
        let (class, signature) = &self.overloads[place];
        Call {
            name: self.name.clone(),
            params: signature.params.clone(),
            result: signature.result,
            class: *class,
            touches: signature.touches.clone(),
        }
    }

    fn wrong_count(&self, given: usize) -> Mismatch {
        let counts = self.overloads().map(<[Ty]>::len).collect();
        mismatch::count(&self.name, counts, self.overloads[0].1.variadic, given)
    }
}

fn reinterpretation(name: &str, from: Ty, to: Base) -> Result<Class, Mismatch> {
    let size = |ty| match ty {
        Ty::Value(Base::Number(scalar, lanes)) => {
            Some(scalar.size() * u64::from(lanes.next_power_of_two()))
        }
        Ty::Value(Base::Bool) => Some(1),
        Ty::Value(Base::Size) | Ty::Pointer(_) => Some(8),
        Ty::Value(_) => None,
    };
    match (size(from), size(Ty::Value(to)), from) {
        (Some(has), Some(needs), _) if has != needs => {
            Err(mismatch::sizes(name, from, (has, needs), to))
        }
        (_, _, Ty::Value(Base::Number(..) | Base::Size)) => Ok(Class::Reinterpret),
        _ => Ok(Class::Unchecked(
            "the bits of something other than a number",
        )),
    }
}
