//! Functions, their parameters, and calls of them.

use std::mem;

use clkernel_syntax::typed::{self, AddressSpace, Contraction, Extent, Kind};

use super::hazard::Bearer;
use super::pointer::Pointer;
use super::variable::Binding;
use super::{Frame, Lowered, Lowerer, Result, dead_code, escape, refuse};
use crate::ir::{
    Function, FunctionId, Hazard, Home, Kernel, Module, Object, Offset, Parameter, StatementKind,
    Type, VariableId,
};

/// The greatest nesting depth of expressions, blocks and calls.
pub const DEPTH: u32 = 10_000;

/// The depth that one call counts as.
const CALL_DEPTH: u32 = 8;

#[derive(Clone, Copy)]
pub struct Callee {
    id: FunctionId,
    depth: u32,
}

impl Lowerer<'_> {
    pub(super) fn kernel(mut self, id: typed::FunctionId) -> Result<Module> {
        let mut parameters = Vec::new();
        self.function(id, true, |lowerer, index, variable| {
            let parameter = lowerer.kernel_parameter(index, variable)?;
            parameters.push(parameter);
            Ok(match parameter {
                Parameter::Value(variable) => vec![variable],
                Parameter::Memory(_) => Vec::new(),
            })
        })?;

        // A parameter whose address is taken has been replaced.
        let mut values = self.functions[self.functions.len() - 1].parameters.iter();
        for parameter in &mut parameters {
            if let Parameter::Value(variable) = parameter {
                *variable = values.next().copied().unwrap_or(*variable);
            }
        }
        self.finish(id, parameters)
    }

    pub(super) fn library(mut self, id: typed::FunctionId) -> Result<Module> {
        let declared = &self.program.functions[id];
        let types = declared
            .parameters
            .iter()
            .map(|&p| self.program.variables[p].ty);
        for ty in types.chain([declared.result]) {
            if self.holds_pointer(ty)
                || matches!(
                    self.ty(ty, declared.extent)?,
                    Type::Image(..) | Type::Sampler
                )
            {
                return refuse(
                    "a parameter or result that is no plain value",
                    declared.extent,
                );
            }
        }
        self.function(id, false, |lowerer, _, variable| {
            lowerer.parameter(variable)
        })?;

        let parameters = self.functions[self.functions.len() - 1].parameters.clone();
        let module = self.finish(id, parameters.into_iter().map(Parameter::Value).collect())?;
        let mut together = None;
        module
            .visit(|statement| together = together.or(statement.group().map(|_| statement.extent)));
        match together {
            Some(extent) => refuse("a function that a whole group must reach", extent),
            None => Ok(module),
        }
    }

    fn finish(mut self, id: typed::FunctionId, parameters: Vec<Parameter>) -> Result<Module> {
        let declared = &self.program.functions[id];
        let attributes = declared.kernel.unwrap_or_default();
        let type_hint = attributes
            .type_hint
            .map(|ty| self.ty(ty, declared.extent))
            .transpose()?;

        // Padding is undefined, and a compiler could give it one value in a check and another in
        // the access. A volatile read has one value.
        let variables = self.pool.variables.iter();
        let with_padding = variables
            .filter(|(_, v)| v.space == AddressSpace::Private && self.has_readable_padding(v.ty));
        for variable in with_padding.map(|(id, _)| id).collect::<Vec<_>>() {
            self.pool.variables[variable].volatile = true;
        }

        let is_allowed = |name: &&String| {
            name.starts_with("cl_") && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let kernel = Kernel {
            parameters,
            attributes,
            optimized: self.program.optimized,
            contraction: self.program.contraction,
            scale: 0,
            type_hint: type_hint.filter(|ty| matches!(ty, Type::Number(..))),
            extensions: self
                .program
                .extensions
                .iter()
                .filter(is_allowed)
                .cloned()
                .collect(),
        };
        self.add_hazard_sites(declared.extent);
        let mut module = Module {
            harness: Default::default(),
            functions: self.functions,
            kernel,
            pool: self.pool,
        };
        dead_code::remove(&mut module);
        escape::check(&module)?;
        Ok(module)
    }

    /// `parameter` binds each parameter, and gives the variables that are passed for it.
    fn function(
        &mut self,
        id: typed::FunctionId,
        is_entry: bool,
        mut parameter: impl FnMut(&mut Self, u32, typed::VariableId) -> Result<Vec<VariableId>>,
    ) -> Result<Callee> {
        let declared = &self.program.functions[id];
        let body = readable_body(declared)?;
        let own_depth = declared
            .depth
            .saturating_add(declared.labels.len() as u32 + CALL_DEPTH);

        let mut frame = Frame::new(declared.extent, self.pool.label());
        frame.is_entry = is_entry;
        frame.repeats = !declared.labels.is_empty();
        frame.depth_above = within_limit(self.frame.depth_above, own_depth, declared.extent)?;
        let caller = mem::replace(&mut self.frame, frame);
        self.lowered.insert(id, None);

        let result = self.ty(declared.result.unqualified(), declared.extent)?;
        if result != Type::Void {
            let result = self.pool.variable("result", result);
            let hazard = Hazard::NoReturn(declared.name.clone());
            self.mark(Bearer::Variable(result), hazard, declared.extent);
            self.frame.result = Some((result, declared.result));
        }
        let mut parameters = Vec::new();
        for (index, &variable) in (0..).zip(&declared.parameters) {
            parameters.extend(parameter(self, index, variable)?);
        }
        // The function itself carries one pragma, which spares most bodies a block.
        let (contraction, others) = match &declared.contraction[..] {
            [only] if *only != Contraction::Unknown => (*only, &[][..]),
            all => (Contraction::Default, all),
        };
        self.under_pragmas(others, |lowerer| lowerer.block(body))?;
        self.copy_addressed(&mut parameters, declared.extent);

        let frame = mem::replace(&mut self.frame, caller);
        let callee = Callee {
            depth: within_limit(frame.depth_below, own_depth, declared.extent)?,
            id: self.add_function(Function {
                external: false,
                name: declared.name.clone(),
                extent: declared.extent,
                parameters,
                result: frame.result.map(|result| result.0),
                exit: frame.exit,
                body: frame.block,
                inline: declared.inline,
                contraction,
            }),
        };
        self.lowered.insert(id, Some(callee));
        Ok(callee)
    }

    /// A parameter cannot be given the alignment that casts may need, but a copy of it can.
    fn copy_addressed(&mut self, parameters: &mut [VariableId], extent: Extent) {
        for parameter in parameters {
            let own = &self.pool.variables[*parameter];
            if own.addressed {
                let given = self.pool.variable(&own.name.clone(), own.ty);
                let copy = StatementKind::assign(*parameter, self.pool.read(given));
                self.frame.block.insert(0, copy.at(extent));
                *parameter = given;
            }
        }
    }

    fn kernel_parameter(&mut self, index: u32, id: typed::VariableId) -> Result<Parameter> {
        let declared = &self.program.variables[id];
        let Kind::Pointer(pointee) = self.kind(declared.ty) else {
            if self.holds_pointer(declared.ty) {
                return refuse("a pointer within an argument", declared.extent);
            }
            return Ok(Parameter::Value(self.parameter(id)?[0]));
        };
        if !super::types::is_shared(pointee.space()) {
            return refuse("an argument that points to private memory", declared.extent);
        }

        let object = Object {
            name: declared.name.clone(),
            home: Home::Argument(index),
            space: pointee.space(),
            ty: Some(self.ty(pointee, declared.extent)?)
                .filter(|&ty| ty != Type::Void)
                .unwrap_or(Type::BYTE),
            writable: !pointee.qualifiers.constant && pointee.space() != AddressSpace::Constant,
        };
        let object = self.pool.objects.add(object);
        let pointer = Pointer {
            region: self.pool.region(object),
            offset: Offset::default(),
            align: self.align(pointee),
        };
        self.bind_pointer(id, pointer, true)?;
        Ok(Parameter::Memory(object))
    }

    fn parameter(&mut self, id: typed::VariableId) -> Result<Vec<VariableId>> {
        let declared = &self.program.variables[id];
        let Kind::Pointer(pointee) = self.kind(declared.ty) else {
            let variable = self.new_variable(id)?;
            self.pool.variables[variable].align = None;
            self.bindings.insert(id, Binding::Variable(variable));
            return Ok(vec![variable]);
        };

        let [region, offset] = self.pointer_variables(&declared.name, pointee);
        if self.uses.is_addressed(id) {
            let [region, offset] = [region, offset].map(|variable| self.pool.read(variable));
            let pointer = self.stored_pointer(region, Some(offset), pointee);
            self.bind_pointer(id, pointer, false)?;
        } else {
            self.pool.variables[region].temporary = !self.uses.is_assigned(id);
            self.bindings
                .insert(id, Binding::split(self.pool.read(region), Some(offset)));
        }
        Ok(vec![region, offset])
    }

    pub(super) fn call(
        &mut self,
        function: typed::FunctionId,
        arguments: &[typed::ExprId],
        extent: Extent,
    ) -> Result<Lowered> {
        let callee = match self.lowered.get(&function) {
            Some(Some(callee)) => *callee,
            Some(None) => return refuse("recursion", extent),
            None => self.function(function, false, |lowerer, _, variable| {
                lowerer.parameter(variable)
            })?,
        };
        self.frame.depth_below = self.frame.depth_below.max(callee.depth);

        let declared = &self.program.functions[function];
        if arguments.len() != declared.parameters.len() {
            return refuse(
                "a call that does not match its function's parameters",
                extent,
            );
        }
        let mut passed = Vec::new();
        for (argument, &parameter) in self
            .arguments(arguments)?
            .into_iter()
            .zip(&declared.parameters)
        {
            match argument {
                Lowered::Pointer(pointer) => {
                    let pointee = self.pointee(self.program.variables[parameter].ty);
                    passed.extend([pointer.region, self.offset_to_store(&pointer, pointee)]);
                }
                value => passed.push(value.value()),
            }
        }

        let returned = self.functions[callee.id]
            .result
            .map(|result| self.pool.variables[result].ty);
        let result = returned.map(|ty| self.pool.temporary(&declared.name, ty));
        self.emit(StatementKind::Call(result, callee.id, passed));
        Ok(result.map_or(Lowered::Nothing, |result| {
            let value = self.pool.read(result);
            self.unpacked(value, declared.result)
        }))
    }
}

fn readable_body(function: &typed::Function) -> Result<&[typed::Statement]> {
    match (function.opaque.first(), &function.body) {
        (Some(opaque), _) => refuse(opaque.what.clone(), opaque.extent),
        (None, Some(body)) => Ok(body),
        (None, None) => {
            let what = format!("`{}`, whose body could not be read", function.name);
            refuse(what, function.extent)
        }
    }
}

fn within_limit(outer: u32, own: u32, extent: Extent) -> Result<u32> {
    match outer.saturating_add(own) {
        depth @ ..=DEPTH => Ok(depth),
        _ => refuse(
            format!("operators, blocks and calls more than {DEPTH} deep"),
            extent,
        ),
    }
}
