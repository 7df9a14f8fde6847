//! What `#![generic(…)]` says, and the instances that follow from it.
//!
//! There is one instance for each choice of types. They are numbered as the digits of a number
//! are, with the last parameter changing fastest.

use clkernel_syntax::{Input, Numeric, Scalar};
use proc_macro2::Ident;
use syn::Token;
use syn::ext::IdentExt;
use syn::parse::ParseStream;

use crate::report::{Report, suggest};

const MAX_INSTANCES: usize = 1024;

/// A program that is not generic has no parameter, and one instance.
#[derive(Default)]
pub struct Generics {
    pub params: Vec<Parameter>,
}

pub struct Parameter {
    pub name: Ident,
    pub bound: Ident,
    pub types: Vec<Numeric>,
}

impl Generics {
    pub fn parse(input: ParseStream, report: &mut Report) -> syn::Result<Self> {
        let mut generics = Self::default();
        loop {
            let param = Parameter::parse(input, report)?;
            if let Some(clash) = generics.clash(&param) {
                return Err(clash);
            }
            if generics.params.len() == Input::MAX_GENERICS {
                let message = format!(
                    "a program has at most {} type parameters",
                    Input::MAX_GENERICS
                );
                return Err(syn::Error::new(param.name.span(), message));
            }
            generics.params.push(param);
            if generics.count() > MAX_INSTANCES {
                let message = format!(
                    "these types make more than {MAX_INSTANCES} instances\n\
                     help: list fewer, or split the program"
                );
                return Err(syn::Error::new(generics.params[0].name.span(), message));
            }
            if !input.is_empty() {
                let parted = "types are parted by `|`, and parameters by `,`";
                input
                    .parse::<Token![,]>()
                    .map_err(|_| input.error(parted))?;
            }
            if input.is_empty() {
                return Ok(generics);
            }
        }
    }

    fn clash(&self, new: &Parameter) -> Option<syn::Error> {
        let error = |at: &Ident, message: &str| Some(syn::Error::new(at.span(), message));
        if new.bound == new.name || self.params.iter().any(|old| new.bound == old.name) {
            return error(&new.bound, "the trait needs a name of its own");
        }
        self.params.iter().find_map(|old| {
            if new.name == old.name || new.name == old.bound {
                error(&new.name, "the parameter needs a name of its own")
            } else if new.bound == old.bound && new.types != old.types {
                error(
                    &new.bound,
                    "parameters that share a trait must list the same types",
                )
            } else {
                None
            }
        })
    }

    pub fn is_empty(&self) -> bool {
        self.params.is_empty()
    }

    /// The number of instances.
    pub fn count(&self) -> usize {
        self.params.iter().map(|param| param.types.len()).product()
    }

    /// How far apart two instances are that differ by one step in this parameter.
    pub fn stride(&self, param: usize) -> usize {
        let later = self.params[param + 1..].iter();
        later.map(|param| param.types.len()).product()
    }

    /// The type that a parameter has in an instance.
    pub fn choice(&self, param: usize, instance: usize) -> Numeric {
        let types = &self.params[param].types;
        types[instance / self.stride(param) % types.len()]
    }

    /// The instances in which all parameters but the `varied` have their first type.
    pub fn instances(&self, varied: &[usize]) -> Vec<usize> {
        let is_fixed = |param, instance| self.choice(param, instance) == self.choice(param, 0);
        let fits = |&instance: &usize| {
            (0..self.params.len()).all(|param| varied.contains(&param) || is_fixed(param, instance))
        };
        (0..self.count()).filter(fits).collect()
    }

    /// Each parameter's name and type in an instance.
    pub fn arguments(&self, instance: usize) -> Vec<(String, Numeric)> {
        let argument = |(index, param): (usize, &Parameter)| {
            (param.name.unraw().to_string(), self.choice(index, instance))
        };
        self.params.iter().enumerate().map(argument).collect()
    }

    /// The end of a message that holds for this instance, and not for all.
    pub fn clause(&self, instance: usize) -> String {
        let arguments = self.arguments(instance).into_iter();
        let parts: Vec<_> = arguments
            .map(|(name, ty)| format!("`{name}` is `{ty}`"))
            .collect();
        format!(", where {}", parts.join(" and "))
    }
}

impl Parameter {
    fn parse(input: ParseStream, report: &mut Report) -> syn::Result<Self> {
        let name = input.parse()?;
        input.parse::<Token![:]>()?;
        let bound = input.parse()?;
        input.parse::<Token![=]>()?;

        let (mut types, mut written) = (Vec::new(), Vec::new());
        loop {
            let word = input.call(Ident::parse_any)?;
            if written.contains(&word) {
                report.error(word.span(), format!("`{word}` is listed twice"));
            }
            types.extend(numeric(&word, report).filter(|ty| !types.contains(ty)));
            written.push(word);
            if input.parse::<Option<Token![|]>>()?.is_none() {
                break;
            }
        }
        if types.is_empty() {
            types.push(Numeric::from(Scalar::Float));
        }
        Ok(Self { name, bound, types })
    }
}

/// The type that `word` names, or after an error the one that it likely means.
fn numeric(word: &Ident, report: &mut Report) -> Option<Numeric> {
    let name = word.to_string();
    let all: Vec<_> = Numeric::all().map(|ty| (ty.to_string(), ty)).collect();
    let names = || all.iter().map(|known| &*known.0);
    let in_rust = Scalar::all().find(|scalar| scalar.rust_name() == name);
    let meant = in_rust
        .map(Scalar::c_name)
        .or_else(|| clkernel_syntax::closest(&name, names()));

    if meant != Some(&name) {
        let help = match meant {
            Some(meant) if in_rust.is_some() => format!("\nhelp: write `{meant}`"),
            Some(_) => suggest(&name, names()),
            None => "\nhelp: write a type such as `int`, `float` or `float4`".into(),
        };
        let message = format!("`{name}` is not a scalar or vector type of OpenCL C{help}");
        report.error(word.span(), message);
    }
    all.iter()
        .find(|known| Some(&*known.0) == meant)
        .map(|known| known.1)
}
