//! Reads the line that describes one launch of a case.

use std::str::FromStr;

use clkernel::NdRange;
use clkernel_syntax::{Access, Analysis, ParamKind, Scalar, Space, Type};

use crate::call::{Argument, Call};
use crate::subject::Subject;
use crate::values::{self, Number};

pub struct Launch {
    pub call: Call,
    pub expected: Expected,
}

pub enum Expected {
    Same,
    Gives(Vec<u8>),
    /// The object, the index and the length, or the first few of them.
    Fault(Vec<String>),
    Safe,
    Refused(String),
}

type Parsed<T> = Result<T, String>;

impl Launch {
    pub fn parse(subject: &Subject, kernel: &str, text: &str) -> Parsed<Self> {
        let (arguments, rest) = text.split_once(" over ").ok_or("no range")?;
        let (range, expected) = rest.split_once(" -> ").ok_or("no expectation")?;
        let (analysis, words) = (&subject.analysis, Vec::from_iter(arguments.split(' ')));
        let kinds = Vec::from_iter(subject.kernel(kernel)?.params.iter().map(|p| &p.kind));
        if kinds.len() != words.len() {
            return Err(format!("the kernel has {} parameters", kinds.len()));
        }

        let arguments = kinds.iter().zip(words);
        let arguments = arguments.map(|(kind, word)| argument(analysis, kind, word));
        Ok(Self {
            call: Call {
                kernel: kernel.into(),
                arguments: arguments.collect::<Parsed<_>>()?,
                range: parse_range(range)?,
            },
            expected: expectation(analysis, &kinds, expected)?,
        })
    }
}

fn expectation(analysis: &Analysis, kinds: &[&ParamKind], text: &str) -> Parsed<Expected> {
    Ok(match Vec::from_iter(text.split(' '))[..] {
        ["same"] => Expected::Same,
        ["safe"] => Expected::Safe,
        ["refused", word] => Expected::Refused(word.into()),
        ["fault", ref details @ ..] => Expected::Fault(details.iter().map(|&d| d.into()).collect()),
        ["gives", ref numbers @ ..] => {
            let output = kinds.iter().find_map(|kind| match kind {
                ParamKind::Pointer {
                    read_only: false,
                    pointee,
                    ..
                } => Some(pointee),
                _ => None,
            });
            Expected::Gives(listed(analysis, output.ok_or("no output")?, numbers)?)
        }
        _ => return Err("no such expectation".into()),
    })
}

fn argument(analysis: &Analysis, kind: &ParamKind, word: &str) -> Parsed<Argument> {
    let inside = word.trim_matches(['[', ']', '{', '}']);
    let numbers = Vec::from_iter(inside.split(','));
    Ok(match kind {
        ParamKind::Value(ty) => Argument::Value(listed(analysis, ty, &numbers)?),
        ParamKind::Pointer {
            space,
            read_only,
            pointee,
        } => {
            let bytes = match word.starts_with('[') {
                true => counting(analysis, pointee, parse(inside)?),
                false => listed(analysis, pointee, &numbers)?,
            };
            let writable = !read_only;
            match space {
                Space::Local => Argument::Local(bytes.len()),
                _ => Argument::Buffer { bytes, writable },
            }
        }
        ParamKind::Image(shape, access) => {
            let given = sizes(inside)?;
            let size = std::array::from_fn(|d| given.get(d).copied().unwrap_or(1));
            Argument::Image {
                shape: *shape,
                size,
                channels: Vec::from_iter(
                    (0..4 * given.iter().product::<usize>()).map(|n| n as f32),
                ),
                writable: *access != Access::ReadOnly,
            }
        }
        ParamKind::Sampler => Argument::Sampler,
        other => return Err(format!("no argument can be {other:?}")),
    })
}

fn counting(analysis: &Analysis, ty: &Type, count: usize) -> Vec<u8> {
    let mut numbers = (0..).map(Number::from);
    values::bytes_of(analysis, ty, count, |_| numbers.next().expect("no end"))
}

fn listed(analysis: &Analysis, ty: &Type, words: &[&str]) -> Parsed<Vec<u8>> {
    let leaves = values::leaves(analysis, ty);
    let typed = words.iter().zip(leaves.iter().cycle());
    let numbers = typed.map(|(word, (_, scalar))| number(word, *scalar));
    let mut numbers = numbers.collect::<Parsed<Vec<_>>>()?.into_iter();
    let count = words.len() / leaves.len();
    let next = |_| numbers.next().expect("as many as were counted");
    Ok(values::bytes_of(analysis, ty, count, next))
}

fn number(word: &str, scalar: Scalar) -> Parsed<Number> {
    let half = 1i128 << (8 * scalar.size() - 1);
    let least = if scalar.is_unsigned() { 0 } else { -half };
    Ok(match word {
        "MIN" => least.into(),
        "MAX" => (least + 2 * half - 1).into(),
        _ if scalar.is_float() => Number {
            whole: 0,
            real: parse(word)?,
        },
        _ => parse::<i128>(word)?.into(),
    })
}

fn parse<T: FromStr>(word: &str) -> Parsed<T> {
    word.parse().map_err(|_| format!("`{word}` is no number"))
}

fn sizes(text: &str) -> Parsed<Vec<usize>> {
    text.split('x').map(parse).collect()
}

fn parse_range(text: &str) -> Parsed<NdRange> {
    if let Some((global, offset)) = text.split_once('+') {
        return Ok(parse_range(global)?.offset(parse::<usize>(offset)?));
    }
    let (global, local) = text.split_once('/').unzip();
    let local = local.map(sizes).transpose()?;
    Ok(
        match (&sizes(global.unwrap_or(text))?[..], local.as_deref()) {
            (&[x], None) => x.into(),
            (&[x, y], None) => [x, y].into(),
            (&[x, y, z], None) => [x, y, z].into(),
            (&[x], Some(&[u])) => NdRange::new(x).local(u),
            (&[x, y], Some(&[u, v])) => NdRange::new([x, y]).local([u, v]),
            _ => return Err(format!("`{text}` is no range")),
        },
    )
}
