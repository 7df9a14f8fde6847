//! A clause as Rust code, in which integers are `i128`, floats are `f64`, and `?` leaves on overflow.

use clkernel_syntax::Kernel;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, Lit, UnOp};

use crate::attributes::Contract;
use crate::program::Program;
use crate::report::{Extent, Report};

/// The code for a contract.
pub struct Check {
    /// Statements that copy what the clauses need, before the arguments move into the launch.
    pub captures: TokenStream,
    /// A `&'static Contract` of the runtime.
    pub contract: TokenStream,
    /// The closure that evaluates a clause.
    pub holds: TokenStream,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Integer,
    Float,
    Bool,
    /// A Rust constant, whose type only rustc knows. It takes the kind that its place needs.
    Rust,
}

pub struct Term {
    pub kind: Kind,
    pub code: TokenStream,
}

pub struct Mistake(pub Extent, pub String);

pub fn mistake<T>(at: &impl ToTokens, message: impl Into<String>) -> Result<T, Mistake> {
    Err(Mistake(Extent::of(at), message.into()))
}

pub struct Lowering<'a> {
    pub program: &'a Program,
    pub kernel: &'a Kernel,
    /// The kernel's place among those of each instance.
    pub index: usize,
    /// The parameters of the generated function.
    pub params: &'a [Ident],
    /// The index of the instance that the function launches.
    pub instance: &'a TokenStream,
    pub dimensions: usize,
    pub names_local: bool,
    captures: Vec<TokenStream>,
}

pub fn geometry() -> Ident {
    Ident::new("__clkernel_geometry", Span::mixed_site())
}

pub fn lower(
    contract: &Contract,
    index: usize,
    params: &[Ident],
    instance: &TokenStream,
    program: &Program,
    report: &mut Report,
) -> Check {
    let mut lowering = Lowering {
        program,
        kernel: &program.interface().kernels[index],
        index,
        params,
        instance,
        dimensions: 0,
        names_local: false,
        captures: Vec::new(),
    };
    let mut arms = Vec::new();
    for (index, clause) in contract.clauses.iter().enumerate() {
        let code = match &clause.expr {
            Ok(expr) => lowering
                .term(expr)
                .and_then(|term| coerce(term, Kind::Bool, expr)),
            Err(_) => mistake(
                &clause.tokens,
                "this is not a clause\nhelp: write a comparison such as `global[0] <= x.len()`, and one `contract(…)` for each kernel",
            ),
        };
        match code {
            Ok(code) => arms.push(quote!(#index => ::core::option::Option::Some(#code),)),
            Err(Mistake(at, message)) => report.error(at, message),
        }
    }
    let Lowering {
        dimensions,
        names_local,
        captures,
        ..
    } = lowering;
    let texts = contract.clauses.iter().map(|clause| &clause.text);
    let (clause, geometry) = (
        Ident::new("__clkernel_clause", Span::mixed_site()),
        geometry(),
    );
    Check {
        captures: quote!(#(#captures)*),
        contract: quote! {
            &::clkernel::__private::Contract { clauses: &[#(#texts),*], dimensions: #dimensions, names_local: #names_local }
        },
        holds: quote! {
            move |#clause: ::core::primitive::usize, #geometry: &::clkernel::__private::Geometry|
                -> ::core::option::Option<::core::primitive::bool>
            {
                match #clause { #(#arms)* _ => ::core::option::Option::None }
            }
        },
    }
}

impl Lowering<'_> {
    /// Evaluates `code` when the kernel's function is called, and gives a name for the value.
    pub fn capture(&mut self, kind: Kind, code: &TokenStream) -> Term {
        let name = format_ident!(
            "__clkernel_{}",
            self.captures.len(),
            span = Span::mixed_site()
        );
        self.captures.push(quote!(let #name = #code;));
        Term {
            kind,
            code: quote!(#name),
        }
    }

    fn term(&mut self, expr: &Expr) -> Result<Term, Mistake> {
        match expr {
            Expr::Paren(paren) => self.term(&paren.expr),
            Expr::Group(group) => self.term(&group.expr),
            Expr::Lit(literal) => number(&literal.lit),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Unary(unary) => {
                let operand = self.term(&unary.expr)?;
                let kind = match (unary.op, operand.kind) {
                    (UnOp::Not(_), _) => Kind::Bool,
                    (UnOp::Neg(_), Kind::Float) => Kind::Float,
                    (UnOp::Neg(_), _) => Kind::Integer,
                    _ => {
                        return mistake(
                            expr,
                            "a clause cannot read memory\nhelp: use the buffer's `.len()`",
                        );
                    }
                };
                let code = coerce(operand, kind, &unary.expr)?;
                let code = match kind {
                    Kind::Bool => quote!((!#code)),
                    Kind::Float => quote!((-#code)),
                    _ => quote!(::core::primitive::i128::checked_neg(#code)?),
                };
                Ok(Term { kind, code })
            }
            Expr::Cast(_) => mistake(
                expr,
                "a clause needs no cast: every integer in it is an `i128`\nhelp: remove the `as`",
            ),
            _ => self.operand(expr),
        }
    }

    fn binary(&mut self, binary: &ExprBinary) -> Result<Term, Mistake> {
        let (left, right) = (self.term(&binary.left)?, self.term(&binary.right)?);
        let op = binary.op;
        let known = [left.kind, right.kind]
            .into_iter()
            .find(|&kind| kind != Kind::Rust);
        let number = if known == Some(Kind::Float) {
            Kind::Float
        } else {
            Kind::Integer
        };
        let (operands, method) = match op {
            BinOp::And(_) | BinOp::Or(_) => (Kind::Bool, None),
            BinOp::Eq(_) | BinOp::Ne(_) => (known.unwrap_or(Kind::Integer), None),
            BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_) => (number, None),
            BinOp::Add(_) => (number, Some("add")),
            BinOp::Sub(_) => (number, Some("sub")),
            BinOp::Mul(_) => (number, Some("mul")),
            BinOp::Div(_) => (number, Some("div")),
            BinOp::Rem(_) => (number, Some("rem")),
            BinOp::Shl(_) => (Kind::Integer, Some("shl")),
            BinOp::Shr(_) => (Kind::Integer, Some("shr")),
            BinOp::BitAnd(_) | BinOp::BitOr(_) | BinOp::BitXor(_) => (Kind::Integer, Some("bits")),
            _ => return mistake(&op, "a clause cannot assign"),
        };
        let left = coerce(left, operands, &binary.left)?;
        let right = coerce(right, operands, &binary.right)?;
        // With the user's span, rustc would lint the generated expression as theirs.
        let op: TokenStream = op
            .to_token_stream()
            .into_iter()
            .map(|mut tree| {
                tree.set_span(Span::call_site());
                tree
            })
            .collect();
        let code = match (method, operands) {
            (Some("div" | "rem"), Kind::Float) => {
                quote!((#left #op ::clkernel::__private::divisor(#right)?))
            }
            (None | Some("bits"), _) | (_, Kind::Float) => quote!((#left #op #right)),
            (Some(shift @ ("shl" | "shr")), _) => {
                let shift = format_ident!("{shift}");
                quote!(::clkernel::__private::#shift(#left, #right)?)
            }
            (Some(method), _) => {
                let method = format_ident!("checked_{method}");
                quote!(::core::primitive::i128::#method(#left, #right)?)
            }
        };
        Ok(Term {
            kind: method.map_or(Kind::Bool, |_| operands),
            code,
        })
    }
}

fn number(literal: &Lit) -> Result<Term, Mistake> {
    let (kind, code) = match literal {
        Lit::Int(int) if !int.suffix().starts_with('f') => match int.base10_parse::<i128>() {
            Ok(value) => (Kind::Integer, quote!(#value)),
            Err(_) => return mistake(literal, "this number does not fit an `i128`"),
        },
        Lit::Float(float) => match float.base10_parse::<f64>() {
            Ok(value) if value.is_finite() => (Kind::Float, quote!(#value)),
            _ => return mistake(literal, "this number does not fit an `f64`"),
        },
        Lit::Bool(truth) => (Kind::Bool, truth.value.to_token_stream()),
        _ => return mistake(literal, "expected a number such as `4` or `0.5`"),
    };
    Ok(Term { kind, code })
}

fn coerce(term: Term, wanted: Kind, expr: &Expr) -> Result<TokenStream, Mistake> {
    let code = term.code;
    let span = Span::call_site().located_at(expr.span());
    match (term.kind, wanted) {
        (Kind::Rust, Kind::Integer) => {
            Ok(quote_spanned!(span=> ::clkernel::__private::Integer::widen(#code)?))
        }
        (Kind::Rust, Kind::Float) => Ok(
            quote_spanned!(span=> <::core::primitive::f64 as ::core::convert::From<_>>::from(#code)),
        ),
        (Kind::Rust, _) => Ok(quote!((#code))),
        (found, _) if found == wanted => Ok(code),
        (_, Kind::Bool) => mistake(
            expr,
            "expected a condition, found a number\nhelp: compare it, as in `n > 0`",
        ),
        (Kind::Bool, _) => mistake(expr, "expected a number, found a condition"),
        (Kind::Float, _) => mistake(expr, "expected an integer, found a float"),
        _ => mistake(
            expr,
            "expected a float, found an integer\nhelp: write a literal with a point, as in `0.0`",
        ),
    }
}
