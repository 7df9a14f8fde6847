//! Functions other than the kernel, and what their bodies have in common with it.

use clkernel_syntax::typed::{AddressSpace, Contraction};

use super::names::Named;
use super::statement::pragma;
use super::{FunctionPlace, PrintedFunction, Printer, scope};
use crate::ir::{Clearing, Function, FunctionId, StatementKind, Type, VariableId};

impl Printer<'_> {
    pub(super) fn function(&mut self, id: FunctionId) {
        let function = &self.module.functions[id];
        let name = self.names.of(Named::Function(id), &function.name);
        let inline = match function.inline {
            Some(true) => "__attribute__((always_inline)) ",
            Some(false) => "__attribute__((noinline)) ",
            None => "",
        };
        let result = self.result_type(function);
        let mut parameters = self.parameters(&function.parameters);
        if self.takes_state[id] {
            parameters.insert(0, format!("private {} *ck", self.state_type()));
        }

        self.text.comes_from(function.extent, true);
        self.text.open(format!(
            "{}{inline}{result} {name}({}) {{",
            self.linkage(id),
            listed(&parameters)
        ));
        self.open_body(function, &function.parameters);

        let value = function
            .result
            .map(|result| format!(" {}", self.variable(result)));
        let exit = format!("return{}", value.unwrap_or_default());
        self.place.jumps.push((function.exit, exit.clone()));
        self.block(&function.body);

        let has_left = function
            .body
            .last()
            .is_some_and(|s| matches!(s.kind, StatementKind::Exit(_)));
        if function.result.is_some() && !has_left {
            self.text.line(exit + ";");
        }
        self.text.close("}");
        self.text.line("");
    }

    pub(super) fn function_call(&mut self, id: FunctionId, mut arguments: Vec<String>) -> String {
        if self.takes_state[id] {
            arguments.insert(0, "ck".into());
        }
        let name = self
            .names
            .of(Named::Function(id), &self.module.functions[id].name);
        format!("{name}({})", arguments.join(", "))
    }

    fn result_type(&mut self, function: &Function) -> String {
        self.type_name(
            function
                .result
                .map_or(Type::Void, |result| self.pool.variables[result].ty),
        )
    }

    pub(super) fn parameters(&mut self, parameters: &[VariableId]) -> Vec<String> {
        let declare = |&parameter: &VariableId| {
            let name = self.variable(parameter);
            self.variable_declaration(parameter, &name)
        };
        parameters.iter().map(declare).collect()
    }

    /// Declares the variables that cannot be declared where they are first set, and gives the
    /// position of those lines.
    pub(super) fn open_body(&mut self, function: &Function, parameters: &[VariableId]) -> usize {
        if function.contraction != Contraction::Default {
            self.text.line(pragma(function.contraction));
        }
        let declarations = self.text.position();
        let scopes = scope::find(self.pool, &function.body, parameters, function.result);
        self.place = FunctionPlace {
            undeclared: scopes.in_place,
            ..FunctionPlace::default()
        };

        for variable in scopes.at_top {
            let declared = &self.pool.variables[variable];
            let name = self.variable(variable);
            let mut text = self.variable_declaration(variable, &name);
            let is_set = declared.initial.is_some() || declared.clearing != Clearing::Never;
            if is_set && declared.space == AddressSpace::Private {
                text += &match declared.initial {
                    None if declared.clearing == Clearing::Loop => {
                        format!("; {}", self.clear(variable, &[], declared.ty))
                    }
                    initial => format!(" = {}", self.initializer(initial, declared.ty)),
                };
            }
            self.text.line(text + ";");
        }
        declarations
    }

    fn linkage(&self, id: FunctionId) -> &'static str {
        if self.module.functions[id].external {
            ""
        } else {
            "static "
        }
    }

    /// Prints a function that calls the module's last with a state of its own.
    pub(super) fn wrapper(&mut self) -> PrintedFunction {
        let (id, function) = (self.module.functions.len() - 1, self.module.entry());
        let (entry, result) = (self.names.own("entry"), self.result_type(function));
        let mut parameters = self.parameters(&function.parameters);
        let reported_ids = self.module.harness.reported_ids;
        if reported_ids.is_some() {
            parameters.push("global uint *ck_record, uint ck_tag".into());
        }

        self.text.open(format!(
            "{}{result} {entry}({}) {{",
            self.linkage(id),
            listed(&parameters)
        ));
        let arguments = function
            .parameters
            .iter()
            .map(|&p| self.variable(p))
            .collect();
        let call = self.function_call(id, arguments);
        if let Some(ids) = reported_ids {
            let (state, report) = (self.state_type(), self.report("0", ids));
            let lines = [
                format!("{state} ck[1] = {{{{.record = ck_record, .tag = ck_tag}}}};"),
                format!("{result} ck_result = {call};"),
                format!("if (ck->site != 0 && ck_record) {report};"),
                "return ck_result;".into(),
            ];
            lines.into_iter().for_each(|line| self.text.line(line));
        } else {
            self.text.line(format!("return {call};"));
        }
        self.text.close("}");

        let types = function
            .parameters
            .iter()
            .map(|&parameter| self.pool.variables[parameter].ty);
        PrintedFunction {
            text: String::new(),
            entry,
            result,
            parameters: types.map(|ty| self.type_name(ty)).collect(),
        }
    }
}

pub fn listed(parameters: &[String]) -> String {
    match parameters {
        [] => "void".into(),
        _ => parameters.join(", "),
    }
}
