//! Names and literals.

use super::{At, Resolver};
use crate::arena::Id;
use crate::flaw::Flaw;
use crate::lex::literal;
use crate::lex::symbol as sym;
use crate::lex::token::Extent;
use crate::resolve::{Item, Meaning};
use crate::tree::{self, TypeName};
use crate::typed::types::{Length, Node};
use crate::typed::{
    AddressSpace, CType, ExprId, ExprKind, Folded, Kind, Named, Storage, VariableId,
};
use crate::{Number, Scalar, builtins};

impl Resolver<'_> {
    pub(super) fn name(&mut self, at: At) -> ExprId {
        let problem = match self.meaning(at.token) {
            Some(Meaning::Variable(id)) => return self.variable_use(id, at),
            Some(Meaning::Enumerator(value)) => return self.enumerator_use(value, at),
            None => return self.predefined(at),
            Some(Meaning::Function) => "is a function, and can only be called",
            Some(Meaning::Type(_)) => "is a type, and not a value",
        };
        let message = format!("`{}` {problem}", self.text.text(at.token));
        self.reject(&[], Flaw::new(at.token, message), at.extent)
    }

    fn variable_use(&mut self, id: VariableId, at: At) -> ExprId {
        let (ty, facts) = (self.code.variables[id].ty, &self.variable_facts[id.index()]);
        let (flaw, defined) = (facts.flaw, facts.defined);
        if let Some(flaw) = flaw {
            self.depend(flaw);
        }
        if !defined {
            self.use_early(Item::Variable(id), at.token);
        }
        self.add_lvalue(ExprKind::Variable(id), ty, at.extent)
    }

    fn enumerator_use(&mut self, value: ExprId, at: At) -> ExprId {
        let (original, folded) = (self.code.expressions[value], self.folded(value));
        match self.types.flaw(original.ty) {
            Some(flaw) => self.unknown(flaw, at.extent),
            None => self.add_folded(original.kind, original.ty, at.extent, folded),
        }
    }

    /// A name that the program has not declared.
    fn predefined(&mut self, at: At) -> ExprId {
        let (symbol, name) = (self.text.symbol(at.token), self.text.text(at.token));
        if symbol == sym::TRUE || symbol == sym::FALSE {
            let value = Folded::Signed((symbol == sym::TRUE).into());
            return self.add_folded(ExprKind::Integer, CType::BOOL, at.extent, value);
        }
        if let Some(function) = self.body.function
            && matches!(name, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__")
        {
            let bytes = self.code.functions[function].name.clone().into_bytes();
            return self.string(bytes, at.extent);
        }

        let version = self.text.dialect.version;
        let is_meant =
            |(_, it): &(u8, builtins::Predefined)| it.name == name && it.since <= version;
        if let Some((index, constant)) = (0..).zip(builtins::constants()).find(is_meant) {
            let value = Folded::Driver(constant.value.into());
            return self.add_folded(ExprKind::Named(Named(index)), CType::INT, at.extent, value);
        }
        let flaw = self.unknown_value(at.token);
        self.unknown(flaw, at.extent)
    }

    pub(super) fn number(&mut self, at: At) -> ExprId {
        let symbol = self.text.symbol(at.token);
        let known = self.literals.get(symbol).copied();
        let Some((ty, value)) = known.or_else(|| self.read_number(at)) else {
            let text = self.text.text(at.token);
            let flaw = Flaw::new(at.token, format!("`{text}` is not a number"));
            return self.reject(&[], flaw, at.extent);
        };
        let kind = match value {
            Folded::Float(_) => ExprKind::Float,
            _ => ExprKind::Integer,
        };
        let literal = self.add_folded(kind, ty, at.extent, value);
        let digits = self.text.text(at.token).as_bytes();
        if let [.., b'l', b'l'] | [.., b'L', b'L'] | [.., b'l' | b'L', b'l' | b'L', _] = digits {
            self.long_longs.insert(literal, false);
        }
        literal
    }

    fn read_number(&mut self, at: At) -> Option<(CType, Folded)> {
        let (mut scalar, value) = literal::number(self.text.text(at.token))?;
        let dialect = self.text.dialect;
        if scalar == Scalar::Double {
            self.uses_double_literals |= !dialect.single_literals;
            if dialect.single_literals || !dialect.doubles {
                scalar = Scalar::Float;
            }
        }
        let read = (CType::scalar(scalar), Folded::of(value.convert(scalar)));
        self.literals
            .replace(self.text.symbol(at.token), Some(read));
        Some(read)
    }

    pub(super) fn character(&mut self, at: At) -> ExprId {
        match literal::character(self.text.text(at.token)) {
            Some(Number::Int(value)) => self.integer(at.token, Scalar::Int, value),
            _ => self.reject(&[], Flaw::new(at.token, "expected a character"), at.extent),
        }
    }

    pub(super) fn strings(&mut self, at: At) -> ExprId {
        let mut texts = (at.extent.first..=at.extent.last).map(|token| self.text.text(token));
        let bytes = texts.clone().flat_map(literal::bytes).collect();
        if texts.any(|text| text.starts_with('L')) {
            return self.reject(&[], Flaw::unknown(at.token, "a wide string"), at.extent);
        }
        self.string(bytes, at.extent)
    }

    fn string(&mut self, bytes: Vec<u8>, extent: Extent) -> ExprId {
        let character = CType::scalar(Scalar::Char).in_space(AddressSpace::Constant);
        let length = Length::Known(bytes.len() as u64 + 1);
        let ty = self.types.add(Node::Array(character, length));
        self.code.strings.push(bytes);
        let index = self.code.strings.len() as u32 - 1;
        self.add_lvalue(ExprKind::String(index), ty, extent)
    }

    pub(super) fn compound(
        &mut self,
        written: Id<TypeName>,
        initializer: &tree::Initializer,
        at: At,
    ) -> ExprId {
        let mut ty = self.type_name(written);
        if !matches!(self.types.kind(ty), Kind::Handle(_) | Kind::Sampler) {
            ty = self.complete(ty, at.token);
        }
        let (storage, space) = match ty.qualifiers.space {
            _ if !self.in_function() => (Storage::Static, AddressSpace::Constant),
            Some(AddressSpace::Private) | None => (Storage::Automatic, AddressSpace::Private),
            Some(space) => {
                let message = format!("a literal in a function cannot be `{}`", space.c_name());
                return self.reject(&[], Flaw::new(at.token, message), at.extent);
            }
        };
        let id = self.add_variable(None, at.token, ty.in_space(space), storage);
        self.initialize(id, initializer);
        self.add_lvalue(
            ExprKind::Compound(id),
            self.code.variables[id].ty,
            at.extent,
        )
    }

    /// `_Generic`.
    pub(super) fn choice(
        &mut self,
        subject: tree::ExprId,
        associations: &[(Option<Id<TypeName>>, tree::ExprId)],
        at: At,
    ) -> ExprId {
        let subject = self.value(subject);
        let (mut chosen, mut default) = (None, None);
        for &(written, value) in associations {
            let ty = written.map(|written| self.type_name(written));
            let value = Some(self.expression(value));
            match ty {
                Some(ty) if self.types.same(ty, self.ty(subject)) => chosen = chosen.or(value),
                Some(_) => {}
                None => default = value,
            }
        }
        match chosen.or(default) {
            Some(value) if self.flaw_among(&[subject]).is_none() => value,
            _ => {
                let message = format!("there is no choice for {}", self.show_type_of(subject));
                self.reject(&[subject], Flaw::new(at.token, message), at.extent)
            }
        }
    }
}
