//! The type that a declaration's specifiers name.

use super::attribute::Attributes;
use super::{Meaning, Resolver};
use crate::flaw::Flaw;
use crate::lex::token::TokenId;
use crate::tree::{Base, Operand, Specifiers};
use crate::typed::CType;
use crate::typed::types::Node;
use crate::{Access, Scalar};

/// What the declarators of one declaration share.
pub struct Specified {
    pub ty: CType,
    /// The token that says most about the type.
    pub token: TokenId,
    pub attributes: Attributes,
}

impl Resolver<'_> {
    pub(super) fn specifiers(&mut self, written: &Specifiers) -> Specified {
        let token = written.type_token.unwrap_or(written.first);
        let mut attributes = Attributes::default();
        self.attributes(&written.attributes, &mut attributes);

        let base = self.base(written);
        let mut ty = match (written.flaw, written.unknown) {
            (Some(flaw), _) => self.flawed_type(flaw),
            (_, Some((word, beside_type))) => {
                let flaw = self.unknown_specifier(word, beside_type);
                self.flawed_type(flaw)
            }
            _ => self.sized(base, written, token),
        };
        if let Some(place) = self.text.token(token).generic()
            && let Some(numeric) = self.types.numeric(ty)
        {
            ty = self.types.add(Node::Generic(place, numeric));
        }
        if written.pipe {
            ty = self.derive(Node::Pipe(ty, Access::ReadOnly), token);
        }
        if let Some(access) = written.access {
            ty = self.with_access(ty, access, token);
        }

        if let Some(flaw) = self.types.flaw(ty) {
            self.depend(flaw);
        }
        Specified {
            ty: ty.qualified(written.qualifiers),
            token,
            attributes,
        }
    }

    fn base(&mut self, written: &Specifiers) -> CType {
        match &written.base {
            None => CType::INT,
            Some(Base::Tagged(tagged)) => self.tagged(tagged),
            Some(Base::Typeof(operand)) => self.type_of(*operand),
            Some(Base::Named(name)) => match self.meaning(*name) {
                Some(Meaning::Type(ty)) => ty,
                _ => {
                    let flaw = self.unknown_specifier(*name, false);
                    self.flawed_type(flaw)
                }
            },
        }
    }

    pub(super) fn type_of(&mut self, operand: Operand) -> CType {
        match operand {
            Operand::Type(written) => self.type_name(written),
            Operand::Expr(written) => {
                let expression = self.expression(written);
                let mut ty = self.ty(expression);
                // That goes without saying, and would stand in the way of another space.
                (ty.qualifiers.space).take_if(|space| *space == crate::AddressSpace::Private);
                ty
            }
        }
    }

    fn with_access(&mut self, ty: CType, access: Access, token: TokenId) -> CType {
        let node = match self.types.node(ty) {
            Node::Image(image, _) => Node::Image(image, access),
            Node::Pipe(packet, _) => Node::Pipe(packet, access),
            Node::Flawed(_) => return ty,
            _ => {
                let message = format!("only an image or a pipe can be `{}`", access.c_name());
                self.flaw(Flaw::new(token, message).help("for a buffer, write `const` or nothing"));
                return ty;
            }
        };
        self.types.add(node).qualified(ty.qualifiers)
    }

    /// Applies `short`, `long`, `signed` and `unsigned`.
    fn sized(&mut self, base: CType, written: &Specifiers, token: TokenId) -> CType {
        let unsigned = written.unsigned == Some(true);
        let (signed, without_sign) = match (self.types.node(base), written.short, written.longs) {
            (_, false, 0) if written.unsigned.is_none() => return base,
            (Node::Scalar(Scalar::Char), false, 0) if !unsigned => {
                return self.types.add(Node::SignedChar);
            }
            (Node::Scalar(Scalar::Char), false, 0) => (Scalar::Char, Scalar::Uchar),
            (Node::Scalar(Scalar::Int), true, 0) => (Scalar::Short, Scalar::Ushort),
            (Node::Scalar(Scalar::Int), false, 0) => (Scalar::Int, Scalar::Uint),
            (Node::Scalar(Scalar::Int), false, 1) => (Scalar::Long, Scalar::Ulong),
            (Node::Scalar(Scalar::Int), false, 2) => {
                let message = "`long long` is reserved in OpenCL C, and devices differ on its size";
                let meant = if unsigned { "ulong" } else { "long" };
                let help = format!("write `{meant}`, which has 64 bits");
                let flaw = Flaw::new(token, message).help(help);
                return self.refuse_type(flaw.opaque("the reserved type `long long`"));
            }
            (Node::Scalar(Scalar::Double), false, 1) => {
                let flaw = Flaw::new(token, "`long double` is reserved in OpenCL C");
                let flaw = flaw.help("write `double`");
                return self.refuse_type(flaw.opaque("the reserved type `long double`"));
            }
            _ => return self.refuse_type(Flaw::new(token, "these words do not make a type")),
        };
        CType::scalar(if unsigned { without_sign } else { signed })
    }
}
