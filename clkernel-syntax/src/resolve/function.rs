//! Functions: their declarations, and the state in which a body is read.

use std::collections::HashMap;

use super::attribute::Attributes;
use super::specifier::Specified;
use super::statement::{Label, Switch};
use super::{Item, KernelDefinition, Meaning, Resolver};
use crate::arena::Id;
use crate::flaw::{Flaw, FlawId};
use crate::lex::symbol::{Symbol, SymbolMap};
use crate::lex::token::{Extent, TokenId};
use crate::preprocess::Preprocessed;
use crate::tree::{self, Declared, KernelHead, Specifiers, Tree};
use crate::typed::types::Node;
use crate::typed::{CType, Function, FunctionId, KernelAttributes, Kind};

/// What the resolver knows of a function beyond the typed program.
#[derive(Default)]
pub struct Facts {
    /// The types of the values that it takes.
    pub parameters: Vec<CType>,
    pub overloadable: bool,
    pub defined: bool,
    pub flaws: Vec<FlawId>,
    /// The function that has most recently been found to call it.
    pub last_caller: Option<FunctionId>,
}

/// The state within one function, or within one declaration at file scope.
#[derive(Default)]
pub struct Body {
    pub function: Option<FunctionId>,
    pub is_kernel: bool,
    pub flaws: Vec<FlawId>,
    /// The unknown names that it has had explained.
    pub excused: Vec<Symbol>,
    pub labels: HashMap<Symbol, Label>,
    pub loops: u32,
    pub switches: Vec<Switch>,
    pub depth: u32,
    pub deepest: u32,
}

pub fn defined_names(text: &Preprocessed, tree: &Tree) -> SymbolMap<()> {
    let mut names = SymbolMap::new();
    for item in &tree.items {
        if let tree::StatementKind::Declaration(declaration) = &item.kind
            && let Some(last) = declaration.declared.last()
            && last.body.is_some()
        {
            names.replace(text.symbol(last.name), Some(()));
        }
    }
    names
}

impl Resolver<'_> {
    /// Notes a kernel's definition for the interface.
    pub(super) fn kernel(
        &mut self,
        specifiers: &Specifiers,
        specified: &Specified,
        declared: &Declared,
        head: &KernelHead,
        (ty, attributes): (CType, &Attributes),
    ) {
        let name = declared.name;
        let (result, parameters, mut flaws) = match self.types.node(ty) {
            Node::Function(result, parameters) => (result, Some(parameters), Vec::new()),
            Node::Flawed(flaw) if head.flaw.is_none() => (specified.ty, None, vec![flaw]),
            _ => (specified.ty, None, Vec::new()),
        };
        flaws.extend(attributes.kernel_flaw);
        if let Some(token) = specifiers.is_static {
            let flaw = Flaw::new(token, "a kernel cannot be `static`").help("remove `static`");
            flaws.push(self.flaw(flaw));
        }
        flaws.extend(head.flaw.map(|flaw| self.depend(flaw)));

        let earlier = self.functions_by_name.get(self.text.symbol(name));
        let earlier = earlier.and_then(|all| self.code.functions[*all.last()?].kernel);
        let promised = earlier.and_then(|earlier| earlier.required_size);
        self.kernels.push(KernelDefinition {
            name,
            result: (specifiers.type_token.unwrap_or(name), result),
            parameters,
            head: head.tokens.clone(),
            open: head.open,
            doc: self.text.doc_before(specifiers.first),
            work_group_size: attributes.kernel.required_size.or(promised),
            flaws,
        });
    }

    pub(super) fn function(
        &mut self,
        specifiers: &Specifiers,
        declared: &Declared,
        (result, list): (CType, usize),
        attributes: &Attributes,
    ) {
        let name = declared.name;
        let is_kernel = specifiers.kernel.is_some() || declared.kernel.is_some();
        if is_kernel && declared.kernel.is_none() && !self.in_function() {
            self.errors.extend(attributes.kernel_flaw);
        }
        self.check_signature(declared, result, list);

        let id = self.declare_function(name, result, list, attributes.overloadable);
        let function = &mut self.code.functions[id];
        function.inline = attributes.inline.or(function.inline);
        if is_kernel {
            merge(function.kernel.get_or_insert_default(), attributes.kernel);
        }
        if let Some(body) = declared.body {
            self.define_function(id, name, list, body);
        }
        if !self.in_function() {
            (self.function_facts[id.index()].flaws).append(&mut self.body.flaws);
        }
    }

    fn check_signature(&mut self, declared: &Declared, result: CType, list: usize) {
        let name = declared.name;
        if let Some(ellipsis) = self.types.parameters[list].ellipsis
            && self.text.text(name) != "printf"
        {
            self.mistake(ellipsis, "a function takes a fixed number of arguments");
        }
        if declared.initializer.is_some() {
            self.mistake(name, "a function cannot have an initial value");
        }
        match (self.types.kind(result), result.qualifiers.space) {
            (Kind::Unknown, _) => {}
            (Kind::Array(..) | Kind::Function, _) => {
                self.mistake(name, "a function cannot return an array or a function");
            }
            (_, Some(space)) => {
                let message = format!("a function's result cannot be `{}`", space.c_name());
                self.mistake(name, message);
            }
            _ => {}
        }

        for index in 0..self.types.parameters[list].list.len() {
            let parameter = &self.types.parameters[list].list[index];
            let (ty, token) = (parameter.ty, parameter.type_token);
            match self.types.kind(ty) {
                Kind::Void => _ = self.mistake(token, "a value cannot have the type `void`"),
                Kind::Record(_) if declared.body.is_some() => _ = self.layout(ty, token),
                _ => {}
            }
        }
    }

    fn declare_function(
        &mut self,
        name: TokenId,
        result: CType,
        list: usize,
        overloadable: bool,
    ) -> FunctionId {
        let symbol = self.text.symbol(name);
        match self.scope.own(symbol).map(|earlier| earlier.meaning) {
            Some(Meaning::Function) => {}
            _ => self.declare_anew(name, result, Meaning::Function),
        }

        let written = self.types.parameters[list].list.iter();
        let parameters: Vec<_> = written.map(|it| self.types.value(it.ty)).collect();
        let result = self.types.value(result);
        if let Some(earlier) = self.earlier_function(name, result, &parameters, overloadable) {
            return earlier;
        }

        let id = self.code.functions.add(Function {
            name: self.text.text(name).to_owned(),
            extent: Extent::of(name),
            result,
            parameters: self.parameter_scopes[list].variables.clone(),
            body: None,
            kernel: None,
            inline: None,
            contraction: self.contraction.clone(),
            labels: Vec::new(),
            calls: Vec::new(),
            mistakes: Vec::new(),
            opaque: Vec::new(),
            depth: 0,
        });
        self.function_facts.push(Facts {
            parameters,
            overloadable,
            ..Facts::default()
        });
        let mut all = (self.functions_by_name.replace(symbol, None)).unwrap_or_default();
        // One that contradicts an earlier declaration takes its place.
        all.retain(|it| overloadable || self.function_facts[it.index()].overloadable);
        all.push(id);
        self.functions_by_name.replace(symbol, Some(all));
        id
    }

    /// The function that this declares again.
    fn earlier_function(
        &mut self,
        name: TokenId,
        result: CType,
        parameters: &[CType],
        overloadable: bool,
    ) -> Option<FunctionId> {
        let types = &self.types;
        let agree =
            |a, b| types.same(a, b) || !overloadable && types.flaw(a).or(types.flaw(b)).is_some();
        let takes_the_same = |id: &FunctionId| {
            let earlier = &self.function_facts[id.index()].parameters;
            earlier.len() == parameters.len()
                && earlier.iter().zip(parameters).all(|(a, b)| agree(*a, *b))
        };
        let all = self.functions_by_name.get(self.text.symbol(name))?;
        let same = all.iter().copied().find(takes_the_same);
        if let Some(id) = same
            && agree(self.code.functions[id].result, result)
        {
            return same;
        }

        let is_plain = |id: &FunctionId| !self.function_facts[id.index()].overloadable;
        let rival = same.or(all.iter().copied().find(is_plain).filter(|_| !overloadable))?;
        let text = self.text.text(name);
        let flaw = Flaw::new(name, format!("`{text}` is declared again with other types"));
        let first = self.code.functions[rival].extent.first;
        self.flaw(flaw.note(first, "it is first declared here"));
        None
    }

    fn define_function(
        &mut self,
        id: FunctionId,
        name: TokenId,
        list: usize,
        body: Id<tree::Body>,
    ) {
        if std::mem::replace(&mut self.function_facts[id.index()].defined, true) {
            let message = format!("`{}` is defined twice", self.text.text(name));
            let first = self.code.functions[id].extent.first;
            self.flaw(Flaw::new(name, message).note(first, "it is first defined here"));
            return;
        }
        let function = &mut self.code.functions[id];
        (function.extent, function.contraction) = (Extent::of(name), self.contraction.clone());
        function.parameters = self.parameter_scopes[list].variables.clone();

        let written = &self.tree.bodies[body];
        self.body.flaws.extend(written.flaws.clone());
        let Some(statements) = &written.statements else {
            return;
        };
        self.body.function = Some(id);
        self.body.is_kernel = function.kernel.is_some();
        self.scope.resume(&self.parameter_scopes[list].entries);
        let block = self.statements(statements);
        self.scope.leave();
        if written.flaws.is_empty() {
            self.check_labels();
        }

        let state = std::mem::take(&mut self.body);
        for symbol in state.excused {
            self.scope.unread.replace(symbol, None);
        }
        self.body.flaws = state.flaws;
        let function = &mut self.code.functions[id];
        (function.body, function.depth) = (Some(block), state.deepest);
    }

    /// Notes the use of something that may never get a definition.
    pub(super) fn use_early(&mut self, item: Item, token: TokenId) {
        if let Some(user) = self.body.function {
            self.early_uses.push((user, item, token));
        }
    }

    /// What is never defined may come from the driver, or from another program at linking.
    pub(super) fn check_undefined(&mut self) {
        for (user, item, token) in std::mem::take(&mut self.early_uses) {
            let defined = match item {
                Item::Function(id) => self.function_facts[id.index()].defined,
                Item::Variable(id) => self.variable_facts[id.index()].defined,
            };
            if !defined {
                let what = format!("`{}`, which is never defined", self.text.text(token));
                let flaw = self.flaw(Flaw::unknown(token, what));
                self.function_facts[user.index()].flaws.push(flaw);
            }
        }
    }
}

fn merge(known: &mut KernelAttributes, new: KernelAttributes) {
    *known = KernelAttributes {
        required_size: new.required_size.or(known.required_size),
        size_hint: new.size_hint.or(known.size_hint),
        type_hint: new.type_hint.or(known.type_hint),
        sub_group_size: new.sub_group_size.or(known.sub_group_size),
    };
}
