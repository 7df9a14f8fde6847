//! `#define`.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use super::Preprocessor;
use super::predefined::Builtin;
use crate::Span;
use crate::lex::symbol::{self as sym, Symbol};
use crate::lex::token::{Kind, SPACED, Token};

pub struct Macro {
    pub name: Token,
    /// The whole directive.
    pub span: Span,
    /// `None` for an object-like macro.
    pub parameters: Option<usize>,
    pub(super) variadic: bool,
    pub(super) body: Vec<Token>,
    /// Whether the body has no parameter or operator, and so is only copied.
    pub(super) plain: bool,
    /// Whether the body has a `{`.
    pub(super) braced: bool,
    /// Whether it is one of the device's own, which another device may have otherwise.
    pub(super) guessed: bool,
    pub(super) builtin: Option<Builtin>,
    /// Whether its own expansion is being scanned.
    pub(super) active: Cell<bool>,
}

impl Macro {
    pub(super) fn object(name: Token, body: Vec<Token>) -> Self {
        Self {
            name,
            span: name.span,
            parameters: None,
            variadic: false,
            body,
            plain: true,
            braced: false,
            guessed: false,
            builtin: None,
            active: Cell::new(false),
        }
    }

    pub fn is_builtin(&self) -> bool {
        self.builtin.is_some()
    }

    fn means_the_same(&self, other: &Self) -> bool {
        let key = |token: &Token| (token.kind, token.symbol);
        self.parameters == other.parameters
            && self.body.iter().map(key).eq(other.body.iter().map(key))
    }
}

type Failure = (Token, &'static str);

impl Preprocessor<'_> {
    pub(super) fn define(&mut self, directive: Token, rest: &[Token]) {
        let Some(name) = self.macro_name(directive, rest) else {
            return;
        };
        match parse(name, &rest[1..]) {
            Ok(mut definition) => {
                definition.span = self.frame.lexed.span(self.frame.place().directive);
                definition.guessed = self.device.predefining;
                let earlier = self.macros.get(name.symbol);
                if self.pragmas.forbids_redefinition
                    && earlier.is_some_and(|earlier| !earlier.means_the_same(&definition))
                {
                    self.error(name, format!("`{}` is defined again", self.text(name)));
                }
                self.set_macro(name.symbol, Some(Rc::new(definition)));
            }
            Err((token, message)) => self.error(token, message),
        }
    }

    pub(super) fn set_macro(&mut self, name: Symbol, definition: Option<Rc<Macro>>) {
        if !self.device.predefining {
            self.device.settled.replace(name, Some(()));
        }
        if let Some(earlier) = self.macros.replace(name, definition.clone())
            && !definition.is_some_and(|new| new.means_the_same(&earlier))
        {
            self.changed.replace(name, Some(()));
        }
    }
}

fn parse(name: Token, mut rest: &[Token]) -> Result<Macro, Failure> {
    let mut definition = Macro::object(name, Vec::new());
    let mut parameters = HashMap::new();
    if let [open, tail @ ..] = rest
        && open.is(sym::OPEN_PAREN)
        && open.flags & SPACED == 0
    {
        (rest, definition.variadic) = parameter_list(*open, tail, &mut parameters)?;
        definition.parameters = Some(parameters.len());
    }
    let function = definition.parameters.is_some();
    let mut body = rest.to_vec();
    for token in &mut body {
        if function
            && token.is_identifier()
            && let Some(&index) = parameters.get(&token.symbol)
        {
            (token.kind, token.symbol) = (Kind::Parameter, Symbol(index));
        }
        definition.braced |= token.is(sym::OPEN_BRACE);
        definition.plain &= !(matches!(token.kind, Kind::Parameter)
            || token.is(sym::PASTE)
            || token.is(sym::VA_OPT));
    }
    if let Some(paste) = [body.first(), body.last()]
        .into_iter()
        .flatten()
        .find(|t| t.is(sym::PASTE))
    {
        return Err((*paste, "`##` needs a token on each side"));
    }
    for (index, token) in body.iter().enumerate() {
        let operand = |next: &Token| next.kind == Kind::Parameter || next.is(sym::VA_OPT);
        if function && token.is(sym::HASH) && !body.get(index + 1).is_some_and(operand) {
            return Err((
                *token,
                "`#` must be followed by one of the macro's parameters",
            ));
        }
    }
    definition.body = body;
    Ok(definition)
}

/// Gives the tokens after the list, and whether it ends in `...`.
fn parameter_list<'a>(
    open: Token,
    mut rest: &'a [Token],
    parameters: &mut HashMap<Symbol, u32>,
) -> Result<(&'a [Token], bool), Failure> {
    let mut take = || {
        let (token, tail) = rest
            .split_first()
            .ok_or((open, "this `(` is never closed"))?;
        rest = tail;
        Ok((*token, tail))
    };
    loop {
        let (token, tail) = take()?;
        let name = match token.symbol {
            sym::CLOSE_PAREN if parameters.is_empty() => return Ok((tail, false)),
            sym::ELLIPSIS => sym::VA_ARGS,
            name if token.is_identifier() => name,
            _ => return Err((token, "expected a parameter's name")),
        };
        if parameters.insert(name, parameters.len() as u32).is_some() {
            return Err((token, "the macro already has a parameter of this name"));
        }
        let mut variadic = token.is(sym::ELLIPSIS);
        let (mut next, mut tail) = take()?;
        if !variadic && next.is(sym::ELLIPSIS) {
            variadic = true;
            (next, tail) = take()?;
        }
        match next.symbol {
            sym::CLOSE_PAREN => return Ok((tail, variadic)),
            sym::COMMA if !variadic => {}
            _ => return Err((next, "expected `,` or `)` in the macro's parameters")),
        }
    }
}
