//! Calls of builtins: between our types and those of their table.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{At, Resolver};
use crate::builtins::{self, Argument, Base, Builtin, Mismatch, Pointer, Ty};
use crate::flaw::Flaw;
use crate::lex::symbol::{Symbol, SymbolMap};
use crate::lex::token::TokenId;
use crate::typed::{CType, ExprId, ExprKind, Handle, ImageType, Kind, Qualifiers};

/// What has been looked up in the table.
#[derive(Default)]
pub struct Builtins {
    by_name: SymbolMap<Option<Rc<Builtin>>>,
    /// Indices into the program's overloads.
    by_arguments: FxHashMap<(Symbol, Vec<Argument>), u32>,
}

impl Resolver<'_> {
    /// The builtin of this name, if this version of the language has it.
    pub(in crate::resolve) fn builtin(&mut self, name: TokenId) -> Option<Rc<Builtin>> {
        let symbol = self.text.symbol(name);
        if let Some(known) = self.builtins.by_name.get(symbol) {
            return known.clone();
        }
        let found = builtins::lookup(self.text.text(name));
        let found = found.filter(|it| it.since <= self.text.dialect.version);
        let found = found.map(Rc::new);
        self.builtins.by_name.replace(symbol, Some(found.clone()));
        found
    }

    pub(super) fn call_builtin(&mut self, mut arguments: Vec<ExprId>, at: At) -> ExprId {
        if let Some(flaw) = self.flaw_among(&arguments) {
            return self.unknown(flaw, at.extent);
        }
        let index = match self.overload(at.token, &arguments) {
            Ok(index) => index,
            Err(mismatch) => {
                let blamed = mismatch.argument.and_then(|index| arguments.get(index));
                let token = blamed.map_or(at.token, |&it| self.extent(it).first);
                let mut flaw = Flaw::new(token, mismatch.message);
                if let Some(help) = mismatch.help {
                    flaw = flaw.help(help);
                }
                return self.reject(&[], flaw, at.extent);
            }
        };

        for (position, argument) in arguments.iter_mut().enumerate() {
            let wanted = self.code.overloads[index as usize].params[position];
            if wanted != self.overload_type(self.ty(*argument)) {
                let ty = self.table_type(wanted);
                *argument = self.convert(*argument, ty);
            }
        }
        let result = self.table_type(self.code.overloads[index as usize].result);
        let arguments = self.operands(&arguments);
        self.add(ExprKind::Builtin(index, arguments), result, at.extent)
    }

    fn overload(&mut self, name: TokenId, arguments: &[ExprId]) -> Result<u32, Mismatch> {
        let key = (self.text.symbol(name), self.overload_arguments(arguments));
        if let Some(&index) = self.builtins.by_arguments.get(&key) {
            return Ok(index);
        }
        let builtin = self.builtin(name).expect("the caller has found it");
        self.code.overloads.push(builtin.resolve(&key.1)?);
        let index = self.code.overloads.len() as u32 - 1;
        self.builtins.by_arguments.insert(key, index);
        Ok(index)
    }

    pub(super) fn overload_arguments(&self, arguments: &[ExprId]) -> Vec<Argument> {
        let argument = |&value: &ExprId| Argument {
            ty: self.overload_type(self.ty(value)),
            zero: self.is_null(value),
        };
        arguments.iter().map(argument).collect()
    }

    pub(super) fn overload_type(&self, ty: CType) -> Ty {
        match self.types.kind(ty) {
            Kind::Pointer(pointee) => Ty::Pointer(Pointer {
                to: self.overload_base(pointee),
                space: pointee.space(),
                constant: pointee.qualifiers.constant,
                volatile: pointee.qualifiers.volatile,
            }),
            _ => Ty::Value(self.overload_base(ty)),
        }
    }

    fn overload_base(&self, ty: CType) -> Base {
        match self.types.kind(ty) {
            Kind::Void => Base::Void,
            Kind::Bool => Base::Bool,
            Kind::Scalar(scalar) => Base::Number(scalar, 1),
            Kind::Vector(scalar, lanes) => Base::Number(scalar, lanes),
            Kind::Atomic(scalar) => Base::Atomic(scalar),
            Kind::Image(image, access) => Base::Image(image.c_name(), access),
            Kind::Sampler => Base::Sampler,
            Kind::Handle(handle) => Base::Handle(handle.c_name()),
            Kind::Pipe(..) => Base::Pipe,
            _ => Base::Other(ty.number()),
        }
    }

    fn table_type(&mut self, ty: Ty) -> CType {
        match ty {
            Ty::Value(base) => self.table_base(base),
            Ty::Pointer(pointer) => {
                let pointee = self.table_base(pointer.to).qualified(Qualifiers {
                    constant: pointer.constant,
                    volatile: pointer.volatile,
                    space: Some(pointer.space),
                });
                self.types.intern(Kind::Pointer(pointee))
            }
        }
    }

    fn table_base(&mut self, base: Base) -> CType {
        let kind = match base {
            Base::Number(scalar, lanes) => return CType::vector(scalar, lanes),
            Base::Other(number) => return CType::at(number),
            // Nothing gives a pipe, and nothing converts to one.
            Base::Void | Base::Pipe => Kind::Void,
            Base::Bool => Kind::Bool,
            Base::Size => Kind::Scalar(self.types.size_t()),
            Base::Atomic(scalar) => Kind::Atomic(scalar),
            Base::Sampler => Kind::Sampler,
            Base::Image(name, access) => {
                let found = ImageType::ALL.iter().find(|row| row.1 == name);
                found.map_or(Kind::Void, |row| Kind::Image(row.0, access))
            }
            Base::Handle(name) => {
                let found = Handle::ALL.into_iter().find(|it| it.c_name() == name);
                found.map_or(Kind::Void, Kind::Handle)
            }
        };
        self.types.intern(kind)
    }
}
