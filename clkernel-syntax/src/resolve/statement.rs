//! Statements.

use std::collections::HashSet;

use super::Resolver;
use crate::flaw::Flaw;
use crate::lex::token::{Extent, TokenId};
use crate::number::promote;
use crate::tree::{self, Hint, StatementKind as Written};
use crate::typed::{Block, CType, ExprId, Kind, Loop, Statement, StatementKind, Unroll};
use crate::{Number, closest};

pub struct Label {
    index: usize,
    first_mention: TokenId,
    defined: bool,
}

pub struct Switch {
    ty: CType,
    /// The values of its cases so far. `None` is the default.
    seen: HashSet<Option<i128>>,
}

impl Resolver<'_> {
    /// Reads statements in the current scope.
    pub(super) fn statements(&mut self, written: &tree::Block) -> Block {
        self.descend(1);
        let mut block = Vec::with_capacity(written.len());
        for statement in written {
            self.statement(statement, &mut block);
        }
        self.body.depth -= 1;
        block
    }

    pub(super) fn block(&mut self, written: &tree::Block) -> Block {
        self.scope.enter();
        let block = self.statements(written);
        self.scope.leave();
        block
    }

    #[inline(always)]
    pub(super) fn descend(&mut self, levels: u32) {
        self.body.depth += levels;
        if self.body.depth > self.body.deepest {
            self.body.deepest = self.body.depth;
        }
    }

    pub(super) fn statement(&mut self, written: &tree::Statement, into: &mut Block) {
        let first = written.first;
        let kind = match &written.kind {
            Written::Declaration(declaration) => return self.declaration(declaration, into),
            Written::Assertion(condition, message) => return self.assertion(*condition, *message),
            &Written::Unread {
                flaw,
                extent,
                typedef,
            } => return self.excuse_names(flaw, extent, typedef),
            Written::Contract(setting) if !self.in_function() => {
                self.contraction
                    .retain(|&earlier| !setting.replaces(earlier));
                return self.contraction.push(*setting);
            }
            Written::Contract(setting) => StatementKind::Contract(*setting),
            Written::Block(block) => StatementKind::Block(self.block(block)),
            Written::Expression(expression) => StatementKind::Expression(self.value(*expression)),
            Written::If(arms, otherwise) => self.if_statement(arms, otherwise),
            Written::Loop(written) => self.loop_statement(written, first),
            Written::Switch(value, body) => self.switch(*value, body),
            Written::Case(value, last) => self.case(*value, *last, first),
            Written::Default => {
                self.note_case(None, first);
                StatementKind::Default
            }
            Written::Label => StatementKind::Label(self.label(first, true)),
            Written::Goto(name) => StatementKind::Goto(self.label(*name, false)),
            Written::Break => self.leave(StatementKind::Break, first),
            Written::Continue => self.leave(StatementKind::Continue, first),
            Written::Return(value) => self.return_statement(*value, first),
        };
        let extent = Extent::of(first);
        into.push(Statement { kind, extent });
    }

    fn condition(&mut self, written: tree::ExprId) -> ExprId {
        let value = self.value(written);
        let flaw = |this: &Self| {
            let message = format!("a condition cannot be {}", this.show(this.ty(value)));
            Flaw::new(this.extent(value).first, message)
        };
        let flaw = match self.kind(value) {
            Kind::Scalar(_) | Kind::Bool | Kind::Pointer(_) => return value,
            Kind::Vector(..) => flaw(self).help("write `any(...)` or `all(...)` around it"),
            _ => flaw(self),
        };
        self.reject(&[value], flaw, self.extent(value))
    }

    fn if_statement(
        &mut self,
        arms: &[(tree::ExprId, tree::Block)],
        otherwise: &tree::Block,
    ) -> StatementKind {
        let arms = arms.iter();
        let arms = arms.map(|(condition, block)| (self.condition(*condition), self.block(block)));
        StatementKind::If {
            arms: arms.collect(),
            otherwise: self.block(otherwise),
        }
    }

    fn loop_statement(&mut self, written: &tree::Loop, first: TokenId) -> StatementKind {
        self.scope.enter();
        let mut start = self.statements(&written.start);
        let condition = written.condition.map(|it| self.condition(it));
        let step = written.step.map(|step| self.value(step));
        self.body.loops += 1;
        let body = self.block(&written.body);
        self.body.loops -= 1;
        self.scope.leave();

        let kind = StatementKind::Loop(Loop {
            condition,
            tests_first: written.tests_first,
            step,
            body,
            unroll: written.hint.and_then(|hint| self.unroll(hint)),
        });
        if start.is_empty() {
            return kind;
        }
        let extent = Extent::of(first);
        start.push(Statement { kind, extent });
        StatementKind::Block(start)
    }

    fn unroll(&mut self, hint: Hint) -> Option<Unroll> {
        match hint {
            Hint::Fully => Some(Unroll::Fully),
            Hint::Never => Some(Unroll::By(1)),
            Hint::By(factor) => {
                let factor = self.value(factor);
                match self.folded(factor).number()? {
                    Number::Int(factor @ 1..) => u32::try_from(factor).ok().map(Unroll::By),
                    _ => None,
                }
            }
        }
    }

    fn switch(&mut self, written: tree::ExprId, body: &tree::Block) -> StatementKind {
        let value = self.value(written);
        let value = match self.integer_type(value) {
            Some(scalar) => self.coerce(value, CType::scalar(promote(scalar))),
            None => {
                let (extent, ty) = (self.extent(value), self.show(self.ty(value)));
                let message = format!("`switch` needs an integer, not {ty}");
                self.reject(&[value], Flaw::new(extent.first, message), extent)
            }
        };
        self.body.switches.push(Switch {
            ty: self.ty(value),
            seen: HashSet::new(),
        });
        let body = self.block(body);
        self.body.switches.pop();
        StatementKind::Switch { value, body }
    }

    fn case(
        &mut self,
        value: tree::ExprId,
        last: Option<tree::ExprId>,
        first: TokenId,
    ) -> StatementKind {
        let (value, last) = (self.case_value(value), last.map(|it| self.case_value(it)));
        if let Some(Number::Int(number)) = self.folded(value).number() {
            self.note_case(Some(number), first);
        }
        StatementKind::Case { value, last }
    }

    fn case_value(&mut self, written: tree::ExprId) -> ExprId {
        let value = self.value(written);
        match (self.constant_integer(value), self.body.switches.last()) {
            (Err(flaw), _) => self.unknown(flaw, self.extent(value)),
            (_, Some(switch)) if self.types.flaw(switch.ty).is_none() => {
                self.coerce(value, switch.ty)
            }
            _ => value,
        }
    }

    fn note_case(&mut self, value: Option<i128>, token: TokenId) {
        let is_new = self
            .body
            .switches
            .last_mut()
            .map(|it| it.seen.insert(value));
        let message = match (is_new, value) {
            (Some(true), _) => return,
            (None, _) => format!("this `{}` is not within a `switch`", self.text.text(token)),
            (_, Some(value)) => format!("this `switch` already has a case for {value}"),
            (_, None) => "this `switch` already has a `default`".to_owned(),
        };
        self.mistake(token, message);
    }

    fn leave(&mut self, kind: StatementKind, token: TokenId) -> StatementKind {
        match kind {
            _ if self.body.loops > 0 => {}
            StatementKind::Break if !self.body.switches.is_empty() => {}
            StatementKind::Break => {
                self.mistake(token, "this `break` is not within a loop or a `switch`");
            }
            _ => _ = self.mistake(token, "this `continue` is not within a loop"),
        }
        kind
    }

    fn label(&mut self, name: TokenId, defines: bool) -> usize {
        let (text, index) = (self.text.text(name), self.body.labels.len());
        let label = (self.body.labels.entry(self.text.symbol(name))).or_insert(Label {
            index,
            first_mention: name,
            defined: false,
        });
        let (is_new, repeated, index) =
            (label.index == index, label.defined && defines, label.index);
        label.defined |= defines;

        if is_new && let Some(function) = self.body.function {
            self.code.functions[function].labels.push(text.to_owned());
        }
        if repeated {
            self.mistake(name, format!("there is already a label `{text}`"));
        }
        index
    }

    pub(super) fn check_labels(&mut self) {
        let mut labels: Vec<_> = std::mem::take(&mut self.body.labels)
            .into_values()
            .collect();
        labels.sort_unstable_by_key(|label| label.index);
        let text = self.text;
        let name = |label: &Label| text.text(label.first_mention);
        for label in labels.iter().filter(|label| !label.defined) {
            let mut flaw = Flaw::new(
                label.first_mention,
                format!("unknown label `{}`", name(label)),
            );
            let defined = labels.iter().filter(|label| label.defined);
            if self.may_suggest()
                && let Some(meant) = closest(name(label), defined.map(name))
            {
                flaw = flaw.help(format!("did you mean `{meant}`?"));
            }
            self.flaw(flaw);
        }
    }

    fn return_statement(&mut self, written: Option<tree::ExprId>, token: TokenId) -> StatementKind {
        let value = written.map(|written| self.value(written));
        let Some(function) = self.body.function else {
            return StatementKind::Return(None);
        };
        let (name, result) = {
            let function = &self.code.functions[function];
            (self.text.text(function.extent.first), function.result)
        };

        match (value, self.types.kind(result)) {
            (None, Kind::Void | Kind::Unknown) => {}
            (None, _) => {
                let message = format!("`{name}` must return {}", self.show(result));
                self.mistake(token, message);
            }
            (Some(value), Kind::Void) if self.kind(value) == Kind::Void => {
                let extent = Extent::of(token);
                let steps = [
                    StatementKind::Expression(value),
                    StatementKind::Return(None),
                ];
                return StatementKind::Block(steps.map(|kind| Statement { kind, extent }).into());
            }
            (Some(value), Kind::Void) => {
                let message = format!("`{name}` is `void`, and so cannot return a value");
                self.reject(&[value], Flaw::new(token, message), Extent::of(token));
            }
            (Some(value), _) => return StatementKind::Return(Some(self.convert(value, result))),
        }
        StatementKind::Return(None)
    }
}
