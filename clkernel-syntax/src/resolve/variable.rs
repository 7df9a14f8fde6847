//! Variables, and where each may live.

use super::attribute::Attributes;
use super::{Meaning, Resolver};
use crate::flaw::{Flaw, FlawId};
use crate::lex::token::{Extent, TokenId};
use crate::tree::{self, Declared, Specifiers};
use crate::typed::types::Owner;
use crate::typed::{
    AddressSpace, Block, CType, Folded, Initializer, Kind, Statement, StatementKind, Storage,
    Variable, VariableId,
};

/// What the resolver knows of a variable beyond the typed program.
pub struct Facts {
    /// Its value, if that can never change.
    pub value: Folded,
    /// What is wrong with its declaration at file scope.
    pub flaw: Option<FlawId>,
    /// False while it is only `extern`.
    pub defined: bool,
}

impl Resolver<'_> {
    pub(super) fn add_variable(
        &mut self,
        name: Option<TokenId>,
        token: TokenId,
        ty: CType,
        storage: Storage,
    ) -> VariableId {
        self.variable_facts.push(Facts {
            value: Folded::No,
            flaw: None,
            defined: true,
        });
        self.code.variables.add(Variable {
            name: name.map_or("", |name| self.text.text(name)).to_owned(),
            extent: Extent::of(token),
            ty,
            storage,
            align: None,
            initializer: None,
        })
    }

    pub(super) fn variable(
        &mut self,
        specifiers: &Specifiers,
        declared: &Declared,
        ty: CType,
        attributes: &Attributes,
        into: &mut Block,
    ) {
        let name = declared.name;
        let lasts = !self.in_function() || specifiers.is_static.is_some() || specifiers.is_extern;
        if !self.in_function() {
            self.adopt(ty, Owner::Object(name, ty));
            self.document(name, self.text.doc_before(specifiers.first));
        }
        let ty = self.storable(specifiers, declared, ty);
        let ty = ty.in_space(self.space_of_variable(ty, lasts));
        if self.types.flaw(ty).is_none()
            && let Some(flaw) = self.misplaced(specifiers, declared, ty.space(), lasts)
        {
            self.flaw(flaw);
        }

        let id = self.declare_variable(specifiers, declared, ty, lasts);
        self.code.variables[id].align = attributes.aligned;
        if let Some(initializer) = &declared.initializer {
            self.initialize(id, initializer);
        }
        if !self.in_function() {
            self.variable_facts[id.index()].flaw = self.body.flaws.first().copied();
        } else if !specifiers.is_extern {
            into.push(Statement {
                kind: StatementKind::Declare(id),
                extent: Extent::of(name),
            });
        }
    }

    /// `ty`, or a flaw if no variable can have it.
    fn storable(&mut self, specifiers: &Specifiers, declared: &Declared, ty: CType) -> CType {
        let name = declared.name;
        let element = match self.types.kind(ty) {
            Kind::Array(element, _) => self.types.kind(element),
            kind => kind,
        };
        let message = match self.types.kind(ty) {
            _ if declared.body.is_some() && self.types.flaw(ty).is_none() => {
                "only a function has a body; a `=` or a `()` may be missing"
            }
            Kind::Void => "a variable cannot be `void`",
            Kind::Image(..) | Kind::Pipe(..) => "an image or a pipe can only be a parameter",
            Kind::Array(_, None)
                if declared.initializer.is_none()
                    && !specifiers.is_extern
                    && self.in_function() =>
            {
                "an array needs a size or an initial value"
            }
            Kind::Record(_) | Kind::Array(..)
                if !specifiers.is_extern && !matches!(element, Kind::Handle(_)) =>
            {
                // A record with a flawed member keeps its other members.
                return match self.layout(ty, name) {
                    Err(flaw) if self.flaws[flaw].token == name => self.flawed_type(flaw),
                    _ => ty,
                };
            }
            _ => return ty,
        };
        self.refuse_type(Flaw::new(name, message))
    }

    pub(super) fn space_of_variable(&self, ty: CType, lasts: bool) -> AddressSpace {
        match ty.qualifiers.space {
            Some(space) => space,
            None if lasts && self.types.kind(ty) == Kind::Sampler => AddressSpace::Constant,
            None if lasts && self.text.dialect.version >= 200 => AddressSpace::Global,
            None => AddressSpace::Private,
        }
    }

    /// Why a variable cannot be in `space` where it is declared.
    fn misplaced(
        &self,
        specifiers: &Specifiers,
        declared: &Declared,
        space: AddressSpace,
        lasts: bool,
    ) -> Option<Flaw> {
        use AddressSpace::{Constant, Generic, Global, Local, Private};
        let (word, is_modern) = (space.c_name(), self.text.dialect.version >= 200);
        let is_initialised = declared.initializer.is_some();
        let (message, help) = match space {
            _ if specifiers.is_static.is_some() && self.in_function() && !is_modern => (
                "a variable in a function cannot be `static` before OpenCL C 2.0".into(),
                "move it out of the function, and make it `constant`",
            ),
            Constant if !is_initialised && !specifiers.is_extern => (
                "a `constant` variable needs an initial value".into(),
                "write `= ...` after its name",
            ),
            Constant if lasts => return None,
            Global if lasts && is_modern => return None,
            _ if lasts && is_modern => (
                format!("a variable that lasts as long as the program cannot be `{word}`"),
                "make it `global` or `constant`",
            ),
            _ if lasts => (
                "a variable outside a function must be `constant` before OpenCL C 2.0".into(),
                "write `constant` before its type",
            ),
            Private => return None,
            Global | Generic => (
                format!("a variable in a function cannot be `{word}`"),
                "a pointer into that space has its `*` after the type",
            ),
            _ if !self.body.is_kernel => (
                format!("only a kernel can declare a `{word}` variable"),
                "declare it in the kernel, and pass a pointer to it",
            ),
            _ if self.scope.depth() > 1 => (
                format!("a `{word}` variable must be declared in its kernel's outermost block"),
                "move it there",
            ),
            Local if is_initialised => (
                "a `local` variable cannot have an initial value".into(),
                "let one work-item assign it, before a barrier",
            ),
            Local | Constant => return None,
        };
        Some(Flaw::new(declared.name, message).help(help))
    }

    fn declare_variable(
        &mut self,
        specifiers: &Specifiers,
        declared: &Declared,
        ty: CType,
        lasts: bool,
    ) -> VariableId {
        let name = declared.name;
        let defines = !specifiers.is_extern || declared.initializer.is_some();
        if let Some(Meaning::Variable(id)) = self.meaning(name)
            && (!self.in_function() || specifiers.is_extern)
            && let earlier = &self.code.variables[id]
            && earlier.storage == Storage::Static
            && self.types.same(earlier.ty, ty)
            && (earlier.initializer.is_none() || declared.initializer.is_none())
        {
            if matches!(self.types.kind(earlier.ty), Kind::Array(_, None)) {
                self.code.variables[id].ty = ty;
            }
            self.variable_facts[id.index()].defined |= defines;
            return id;
        }

        let storage = if lasts || ty.space() == AddressSpace::Constant {
            Storage::Static
        } else {
            Storage::Automatic
        };
        let id = self.add_variable(Some(name), name, ty, storage);
        self.variable_facts[id.index()].defined = defines;
        self.declare_anew(name, ty, Meaning::Variable(id));
        id
    }

    pub(super) fn initialize(&mut self, id: VariableId, written: &tree::Initializer) {
        let Variable { ty, storage, .. } = self.code.variables[id];
        let (ty, initializer) = self.initializer(ty, written);
        if storage == Storage::Static {
            self.require_constant_values(&initializer);
        }

        let is_fixed = ty.qualifiers.constant || ty.space() == AddressSpace::Constant;
        if let Initializer::Value(value) = initializer
            && is_fixed
            && !ty.qualifiers.volatile
        {
            self.variable_facts[id.index()].value = self.folded(value);
        }
        let variable = &mut self.code.variables[id];
        (variable.ty, variable.initializer) = (ty, Some(initializer));
    }
}
