//! The rules for a kernel's signature.

use std::collections::{HashMap, HashSet};

use super::{Describer, ReachedKernel, signature};
use crate::resolve::KernelDefinition;
use crate::spelling::Speller;
use crate::typed::types::{AddressSpace, CType, Handle, Node, Parameter};
use crate::{Access, Diagnostic, Fault, Kernel, Name, Param, ParamKind, Space, Type};

impl<'a> Describer<'a> {
    pub(super) fn kernels(&mut self) -> Vec<Kernel> {
        let mut first_names = HashMap::new();
        let mut kernels = Vec::new();
        for definition in &self.resolved.kernels {
            let name = definition.name;
            let first = *first_names.entry(self.text.symbol(name)).or_insert(name);
            if first == name {
                kernels.push(self.kernel(definition));
                continue;
            }
            let message = format!("kernel `{}` is defined twice", self.text(name));
            let error = Diagnostic::error(self.text.site(name), message);
            (self.report).add(error.with_note(self.text.site(first), "it is first defined here"));
        }
        kernels
    }

    fn parameters(&self, definition: &KernelDefinition) -> &'a [Parameter] {
        (definition.parameters).map_or(&[], |index| &self.types.parameters[index].list)
    }

    fn kernel(&mut self, definition: &'a KernelDefinition) -> Kernel {
        let mut sound = self.check_head(definition).is_some() && definition.flaws.is_empty();
        for &flaw in &definition.flaws {
            self.report::<()>(flaw);
        }

        let (text, mut params, mut names) = (self.text, Vec::new(), HashSet::new());
        for (index, parameter) in self.parameters(definition).iter().enumerate() {
            let mut param = self.param(definition, index, parameter);
            if let Some(name) = parameter
                .name
                .filter(|&name| !names.insert(text.symbol(name)))
            {
                let message = format!("there is already a parameter `{}`", param.name.text);
                self.error::<()>(name, message, None);
                param.kind = ParamKind::Invalid;
            }
            sound &= param.kind != ParamKind::Invalid;
            params.push(param);
        }

        let fault = if sound {
            self.reach(definition, &params).err().map(Fault::Uncallable)
        } else {
            Some(Fault::Broken)
        };
        Kernel {
            name: self.name(definition.name),
            signature: signature::declaration(self.input, text, &definition.head),
            condition: signature::condition(text, definition),
            doc: definition.doc.clone(),
            reqd_work_group_size: definition.work_group_size,
            params,
            fault,
        }
    }

    fn check_head(&mut self, definition: &KernelDefinition) -> Option<()> {
        let (name, (token, result)) = (definition.name, definition.result);
        let ellipsis = (definition.parameters).and_then(|it| self.types.parameters[it].ellipsis);
        let variadic = ellipsis.map(|ellipsis| {
            self.error::<()>(ellipsis, "a kernel takes a fixed number of arguments", None)
        });
        match self.types.node(result) {
            Node::Flawed(flaw) => self.report(flaw),
            Node::Void if self.text(name) == "main" => {
                self.error(name, "a kernel cannot be called `main`", None)
            }
            Node::Void => variadic.is_none().then_some(()),
            _ if !definition.flaws.is_empty() => None,
            _ => {
                let message = format!("kernel `{}` must return `void`", self.text(name));
                self.error(
                    token,
                    message,
                    Some("write `void`, and store the result through a `global` pointer".into()),
                )
            }
        }
    }

    /// Notes a sound kernel for its guards, or says why the host cannot call it.
    fn reach(&mut self, definition: &KernelDefinition, params: &[Param]) -> Result<(), String> {
        let (mut local, written) = (false, self.parameters(definition));
        for (param, written) in params.iter().zip(written) {
            let name = &param.name.text;
            match param.kind {
                ParamKind::Pipe(_) => {
                    return Err(format!(
                        "parameter `{name}` is a pipe, which the host cannot supply"
                    ));
                }
                ParamKind::Handle(ty, _) => {
                    return Err(format!(
                        "parameter `{name}` needs a value of type `{ty}`, which the host cannot supply"
                    ));
                }
                _ => {}
            }
            let types = self.types;
            local |= types
                .innermost(written.ty)
                .is_some_and(|id| types.tagged[id].local);
            if Speller::new(self.text, types)
                .parameter(written.ty)
                .is_none()
            {
                return Err(format!(
                    "the type of parameter `{name}` has no name by which the device could confirm it"
                ));
            }
        }
        let (name, open) = (definition.name, definition.open);
        let brace = self.text.stream.brace(open);
        if local && (brace.by_macro || written.iter().any(|it| it.name.is_none())) {
            return Err("a type is declared within its parameter list, where the device cannot confirm it; \
                declare the type before the kernel"
                .to_owned());
        }

        let mut origins = Vec::from([name, open].map(|token| self.text.token(token).origin));
        let by_macro = brace.by_macro || self.text.sources.is_macro(origins[0]);
        origins.extend(brace.macro_origins);
        self.reached.kernels.push(ReachedKernel {
            name,
            parameters: written.iter().map(|parameter| parameter.ty).collect(),
            origins,
            by_macro,
            body: local.then_some(open),
        });
        Ok(())
    }

    fn param(
        &mut self,
        kernel: &'a KernelDefinition,
        index: usize,
        parameter: &Parameter,
    ) -> Param {
        let token = parameter.name.unwrap_or(parameter.type_token);
        let text = parameter
            .name
            .map_or(format!("arg{index}"), |name| self.text(name).to_owned());
        let place = format!("{}_{text}", self.text(kernel.name));
        self.via = Some((token, kernel.name, &kernel.head));
        let kind = self.kind(parameter, &place).unwrap_or(ParamKind::Invalid);
        self.via = None;

        let measured = match self.types.node(parameter.ty) {
            Node::Pointer(inner) | Node::Pipe(inner, _) => inner,
            _ => parameter.ty,
        };
        let [first, next] = parameter.doc_tokens;
        let site = self.text.site(token);
        let is_local = matches!(
            kind,
            ParamKind::Pointer {
                space: Space::Local,
                ..
            }
        );
        Param {
            needs_64_bits: !is_local && self.types.holds_address(measured),
            name: Name { text, site },
            doc: self.text.or_trailing_doc(self.text.doc_before(first), next),
            kind,
            layout: self.types.layout(measured),
        }
    }

    fn kind(&mut self, parameter: &Parameter, place: &str) -> Option<ParamKind> {
        let Parameter {
            ty,
            type_token: token,
            ..
        } = *parameter;
        match self.types.node(ty) {
            Node::Flawed(flaw) => self.report(flaw),
            Node::Image(image, access) if !image.is_plain() => {
                Some(ParamKind::Handle(image.c_name(), Some(access)))
            }
            Node::Image(_, Access::ReadWrite) if self.input.options.version() < 200 => {
                let help = "add `-cl-std=CL2.0` to the options, or take two images";
                self.error(
                    token,
                    "a `read_write` image needs OpenCL C 2.0",
                    Some(help.into()),
                )
            }
            Node::Image(image, access) => Some(ParamKind::Image(image.shape, access)),
            Node::Sampler => Some(ParamKind::Sampler),
            Node::Handle(Handle::Event) => {
                self.error(token, "a kernel cannot take an `event_t`", None)
            }
            Node::Handle(handle) => Some(ParamKind::Handle(handle.c_name(), None)),
            Node::Pipe(packet, _) => self.lower(packet, token, place).map(ParamKind::Pipe),
            Node::Pointer(pointee) => self.pointer(parameter, pointee, place),
            _ => self.value(parameter, place).map(ParamKind::Value),
        }
    }

    fn pointer(&mut self, parameter: &Parameter, pointee: CType, place: &str) -> Option<ParamKind> {
        let token = parameter.type_token;
        let types = self.types;
        // A misspelt word may be the address space, so a flaw is all there is to say.
        if let Node::Flawed(flaw) = types.node(types.bottom(pointee).0) {
            return self.report(flaw);
        }
        let lowered = match types.node(pointee) {
            Node::Handle(handle) => return Some(ParamKind::Handle(handle.c_name(), None)),
            Node::Image(image, _) if !image.is_plain() => {
                return Some(ParamKind::Handle(image.c_name(), None));
            }
            Node::Pointer(_) if self.input.options.version() < 200 => {
                let help =
                    "pass one buffer and index into it, or add `-cl-std=CL2.0` to the options";
                return self.error(
                    token,
                    "a kernel cannot take a pointer to a pointer before OpenCL C 2.0",
                    Some(help.into()),
                );
            }

            _ => self.lower_pointee(pointee, token, place),
        };
        let space = match pointee.qualifiers.space {
            Some(AddressSpace::Global) => Space::Global,
            Some(AddressSpace::Constant) => Space::Constant,
            Some(AddressSpace::Local) => Space::Local,
            other => {
                let name = parameter.name.map_or("this pointer".to_owned(), |name| {
                    format!("pointer `{}`", self.text(name))
                });
                let message = match other {
                    Some(space) => format!(
                        "{name} points to `{}` memory, which the host cannot supply",
                        space.c_name()
                    ),
                    None => format!("{name} has no address space"),
                };
                let help = format!(
                    "write `global`, `constant` or `local` before `{}`",
                    self.text(token)
                );
                return self.error(parameter.name.unwrap_or(token), message, Some(help));
            }
        };
        let read_only = pointee.qualifiers.constant || space == Space::Constant;
        Some(ParamKind::Pointer {
            space,
            read_only,
            pointee: lowered?,
        })
    }

    fn value(&mut self, parameter: &Parameter, place: &str) -> Option<Type> {
        let Parameter {
            ty,
            type_token: token,
            ..
        } = *parameter;
        let lowered = self.lower(ty, token, place)?;
        if let Some(space) = ty
            .qualifiers
            .space
            .filter(|&space| space != AddressSpace::Private)
        {
            let message = format!("a parameter passed by value cannot be `{}`", space.c_name());
            let help = format!(
                "write `*` before its name for a buffer, or remove `{}`",
                space.c_name()
            );
            return self.error(parameter.name.unwrap_or(token), message, Some(help));
        }
        let Some((culprit, unfit)) = self.unfit(&lowered, token) else {
            return Some(lowered);
        };
        let (why, instead) = match unfit {
            "pointer" => (
                "an address of the host means nothing to the device",
                "pass the buffer as a parameter of its own",
            ),
            "bool" => ("its size depends on the device", "write `uchar` or `int`"),
            "size_t" | "uintptr_t" => ("its size depends on the device", "write `ulong` or `uint`"),
            _ => ("its size depends on the device", "write `long` or `int`"),
        };
        let unfit = if unfit == "pointer" {
            "a pointer".to_owned()
        } else {
            format!("`{unfit}`")
        };
        let message = match lowered {
            Type::Defined(id) => {
                let (owner, field) = (&self.definitions[id.0].name.text, self.text(culprit));
                format!(
                    "a kernel cannot take `{owner}` by value: field `{field}` is {unfit}, and {why}"
                )
            }
            _ => format!("a kernel cannot take {unfit} by value: {why}"),
        };
        self.error(culprit, message, Some(instead.into()))
    }
}
