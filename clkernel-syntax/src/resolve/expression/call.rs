//! Calls, and those of the program's own functions.

use super::{At, Resolver};
use crate::builtins::{self, NoChoice, Ty};
use crate::flaw::Flaw;
use crate::lex::token::TokenId;
use crate::resolve::{Item, Meaning};
use crate::tree::{self, ExprKind as Written, Operand};
use crate::typed::{ExprId, ExprKind, FunctionId};

impl Resolver<'_> {
    /// The name that is called, also within parentheses.
    pub(super) fn callee_name(&self, mut callee: tree::ExprId) -> Option<TokenId> {
        loop {
            let written = &self.tree.expressions[callee];
            match written.kind {
                Written::Name => return Some(written.token),
                Written::Parenthesised(inner) => callee = inner,
                _ => return None,
            }
        }
    }

    pub(super) fn call(&mut self, callee: tree::ExprId, written: &[Operand], mut at: At) -> ExprId {
        at.token = self.callee_name(callee).unwrap_or(at.token);
        let meaning = self.meaning(at.token);
        if meaning.is_none()
            && let Some(result) = self.intrinsic(written, at)
        {
            return result;
        }

        let takes_types = meaning.is_none() && builtins::is_vendor(self.text.text(at.token));
        let mut arguments = Vec::with_capacity(written.len());
        for argument in written {
            match *argument {
                Operand::Expr(written) => arguments.push(self.value(written)),
                Operand::Type(_) if takes_types => {}
                Operand::Type(written) => {
                    let first = self.tree.type_names[written].specifiers.first;
                    let flaw = Flaw::new(first, "expected a value, found a type");
                    arguments.push(self.reject(&[], flaw, at.extent));
                }
            }
        }

        match meaning {
            None => self.call_undeclared(arguments, at),
            Some(Meaning::Function) => self.call_declared(arguments, at),
            Some(_) => {
                let callee = self.name(at);
                let message = format!("`{}` is not a function here", self.text.text(at.token));
                let mut flaw = Flaw::new(at.token, message);
                if let Some(binding) = self.scope.names.get(self.text.symbol(at.token)) {
                    flaw.note = binding.token.map(|token| (token, "it is declared here"));
                }
                self.reject(&[callee], flaw, at.extent)
            }
        }
    }

    fn call_undeclared(&mut self, arguments: Vec<ExprId>, at: At) -> ExprId {
        if self.builtin(at.token).is_some() {
            return self.call_builtin(arguments, at);
        }
        let flaw = self.unknown_function(at.token);
        self.unknown(flaw, at.extent)
    }

    fn call_declared(&mut self, arguments: Vec<ExprId>, at: At) -> ExprId {
        let symbol = self.text.symbol(at.token);
        // A program may declare a builtin again.
        if self.defined_names.get(symbol).is_none() && self.builtin(at.token).is_some() {
            return self.call_builtin(arguments, at);
        }
        let all = self.functions_by_name.get(symbol).cloned();
        match all.as_deref().unwrap_or_default() {
            &[only] if !self.function_facts[only.index()].overloadable => {
                self.call_function(only, arguments, at)
            }
            all => self.call_overloaded(all, arguments, at),
        }
    }

    fn call_overloaded(&mut self, all: &[FunctionId], arguments: Vec<ExprId>, at: At) -> ExprId {
        let builtin = self.builtin(at.token);
        let parameters = |id: &FunctionId| &self.function_facts[id.index()].parameters;
        let own: Vec<Vec<Ty>> = (all.iter().map(parameters))
            .map(|types| types.iter().map(|&ty| self.overload_type(ty)).collect())
            .collect();
        let others = builtin.iter().flat_map(|builtin| builtin.overloads());
        let others = others.filter(|other| own.iter().all(|own| own != other));
        let candidates = own.iter().map(Vec::as_slice).chain(others);

        let name = self.text.text(at.token);
        let problem = match builtins::choose(candidates, &self.overload_arguments(&arguments)) {
            Ok(index) if index < all.len() => return self.call_function(all[index], arguments, at),
            Ok(_) => return self.call_builtin(arguments, at),
            Err(NoChoice::NoneFits) => format!("no `{name}` takes"),
            Err(NoChoice::Ambiguous) => format!("more than one `{name}` could take"),
        };
        let mut types = all.iter().flat_map(parameters);
        if let Some(flaw) = types.find_map(|&ty| self.types.flaw(ty)) {
            return self.unknown(flaw, at.extent);
        }
        let types = arguments.iter().map(|&it| self.types.display(self.ty(it)));
        let message = format!("{problem} `({})`", types.collect::<Vec<_>>().join(", "));
        self.reject(&arguments, Flaw::new(at.token, message), at.extent)
    }

    fn call_function(&mut self, id: FunctionId, mut arguments: Vec<ExprId>, at: At) -> ExprId {
        self.note_call(id, at.token);
        let (wanted, given) = (
            self.function_facts[id.index()].parameters.len(),
            arguments.len(),
        );
        if wanted != given {
            let parameters = self.function_facts[id.index()].parameters.iter();
            if let Some(flaw) = parameters.filter_map(|&ty| self.types.flaw(ty)).next() {
                return self.unknown(flaw, at.extent);
            }
            let (name, plural) = (self.text.text(at.token), if wanted == 1 { "" } else { "s" });
            let message = format!("`{name}` takes {wanted} argument{plural}, not {given}");
            let token = (arguments.get(wanted)).map_or(at.extent.last, |&it| self.extent(it).first);
            let declaration = self.code.functions[id].extent.first;
            let flaw = Flaw::new(token, message).note(declaration, "it is declared here");
            return self.reject(&[], flaw, at.extent);
        }

        for (index, argument) in arguments.iter_mut().enumerate() {
            let known = self.flaws.len();
            *argument = self.convert(*argument, self.function_facts[id.index()].parameters[index]);
            if let Some(flaw) = self.flaws.get_mut(known) {
                let parameter = self.code.functions[id].parameters[index];
                let token = self.code.variables[parameter].extent.first;
                flaw.note = Some((token, "the parameter is declared here"));
            }
        }
        let (arguments, result) = (self.operands(&arguments), self.code.functions[id].result);
        self.add(ExprKind::Call(id, arguments), result, at.extent)
    }

    fn note_call(&mut self, id: FunctionId, token: TokenId) {
        let facts = &mut self.function_facts[id.index()];
        if let Some(caller) = self.body.function
            && facts.last_caller.replace(caller) != Some(caller)
        {
            self.code.functions[caller].calls.push(id);
            if !facts.defined {
                self.use_early(Item::Function(id), token);
            }
        }
    }
}
