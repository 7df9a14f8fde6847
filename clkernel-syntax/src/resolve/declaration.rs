//! Declarations, and what they make of their names.

use super::attribute::Attributes;
use super::scope::Unread;
use super::{Binding, Meaning, Resolver};
use crate::flaw::{Flaw, FlawId};
use crate::lex::literal;
use crate::lex::token::{Extent, TokenId};
use crate::tree::{self, Base, Declaration};
use crate::typed::types::{Node, Owner};
use crate::typed::{Block, CType};

impl Resolver<'_> {
    pub(super) fn declaration(&mut self, written: &Declaration, into: &mut Block) {
        let specifiers = &written.specifiers;
        let specified = self.specifiers(specifiers);
        if !self.in_function() {
            self.document_tagged(written, specified.ty);
        }

        for declared in &written.declared {
            let (ty, attributes) = self.declarator(&specified, &declared.declarator);
            if let Some(head) = &declared.kernel {
                self.kernel(specifiers, &specified, declared, head, (ty, &attributes));
            }
            if specifiers.typedef {
                self.typedef(declared.name, ty, &attributes);
            } else if let Node::Function(result, parameters) = self.types.node(ty) {
                self.function(specifiers, declared, (result, parameters), &attributes);
            } else if declared.kernel.is_none() {
                self.variable(specifiers, declared, ty, &attributes, into);
            }
        }
    }

    fn document_tagged(&mut self, written: &Declaration, ty: CType) {
        let specifiers = &written.specifiers;
        if let Node::Tagged(id) = self.types.node(ty)
            && (specifiers.typedef || written.declared.is_empty())
        {
            let (doc, tagged) = (
                self.text.doc_before(specifiers.first),
                &mut self.types.tagged[id],
            );
            let defines =
                matches!(&specifiers.base, Some(Base::Tagged(it)) if it.definition.is_some());
            if !doc.is_empty() && (defines || tagged.doc.is_empty()) {
                tagged.doc = doc;
            }
        }
    }

    /// Keeps the doc comment of a constant that may be exported.
    pub(super) fn document(&mut self, name: TokenId, doc: String) {
        if self.scope.depth() == 0 && !doc.is_empty() {
            self.docs.insert(name, doc);
        }
    }

    fn typedef(&mut self, name: TokenId, mut ty: CType, attributes: &Attributes) {
        if let Some(align) = attributes.aligned {
            ty = ty.aligned(align);
        }
        if let Node::Tagged(id) = self.types.node(ty) {
            let tagged = &mut self.types.tagged[id];
            // A name within a function is of no use to the interface.
            if self.body.function.is_none() || tagged.local {
                if tagged.typedefs.is_empty() {
                    tagged.name = Some(self.text.text(name).to_owned());
                }
                tagged.typedefs.push((name, ty));
            }
        } else if !self.in_function() {
            self.adopt(ty, Owner::Typedef(name, ty));
        }

        let symbol = self.text.symbol(name);
        match self.scope.own(symbol).map(|earlier| earlier.meaning) {
            Some(Meaning::Type(earlier)) if self.types.same(earlier, ty) => {
                self.scope.declare(symbol, name, Meaning::Type(ty));
            }
            _ => self.declare_anew(name, ty, Meaning::Type(ty)),
        }
    }

    pub(super) fn meaning(&self, name: TokenId) -> Option<Meaning> {
        Some(self.scope.names.get(self.text.symbol(name))?.meaning)
    }

    /// Declares a name of type `ty` that the current scope must not have yet.
    pub(super) fn declare_anew(&mut self, name: TokenId, ty: CType, meaning: Meaning) {
        let symbol = self.text.symbol(name);
        if let Some(earlier) = self.scope.own(symbol)
            && self.types.flaw(ty).is_none()
        {
            self.declared_twice(name, earlier);
        }
        self.scope.declare(symbol, name, meaning);
    }

    fn declared_twice(&mut self, name: TokenId, earlier: Binding) {
        let earlier_type = match earlier.meaning {
            Meaning::Type(ty) => ty,
            Meaning::Variable(id) => self.code.variables[id].ty,
            _ => CType::INT,
        };
        if self.types.flaw(earlier_type).is_some() {
            return;
        }
        let text = self.text.text(name);
        self.flaw(match earlier.token {
            Some(first) => Flaw::new(name, format!("`{text}` is already declared in this scope"))
                .note(first, "it is first declared here"),
            None => Flaw::new(name, format!("`{text}` is a type of OpenCL C"))
                .help("remove this, or choose another name"),
        });
    }

    pub(super) fn assertion(&mut self, condition: tree::ExprId, message: Option<TokenId>) {
        let condition = self.value(condition);
        if self.constant_integer(condition) == Ok(0) {
            let text = message.map(|message| literal::contents(self.text.text(message)));
            let text = text.map(|text| format!(": {text}")).unwrap_or_default();
            let first = self.extent(condition).first;
            self.mistake(first, format!("this assertion fails{text}"));
        }
    }

    /// Lets `flaw` explain any name in `extent` that turns out not to be declared.
    pub(super) fn excuse_names(&mut self, flaw: FlawId, extent: Extent, typedef: bool) {
        self.depend(flaw);
        for token in extent.first..=extent.last {
            if self.text.token(token).is_identifier() {
                let is_type = typedef && token >= self.flaws[flaw].token;
                self.excuse_name(token, Unread { flaw, is_type });
            }
        }
    }

    pub(super) fn excuse_name(&mut self, name: TokenId, unread: Unread) {
        let symbol = self.text.symbol(name);
        if self.scope.unread.get(symbol).is_none() || unread.is_type {
            self.scope.unread.replace(symbol, Some(unread));
            if self.in_function() {
                self.body.excused.push(symbol);
            }
        }
    }
}
