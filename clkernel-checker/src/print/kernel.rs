//! The kernel: its parameters, its state, and the report at its end.

use clkernel_syntax::typed::AddressSpace;

use super::Printer;
use super::function::listed;
use super::types::space_prefix;
use crate::ir::{ExprId, ObjectId, Parameter, Type, VariableId};
use crate::plan::Hidden;

impl Printer<'_> {
    /// Gives its name and its hidden parameters.
    pub(super) fn kernel(&mut self) -> (String, Vec<Hidden>) {
        let (module, function) = (self.module, self.module.entry());
        let can_fault = module.harness.reported_ids.is_some();
        let mut parameters: Vec<String> = module
            .kernel
            .parameters
            .iter()
            .map(|&parameter| self.parameter(parameter))
            .collect();

        self.attributes();
        self.text.comes_from(function.extent, true);
        let signature = self.text.position();
        self.text.open("");
        let declarations = self.open_body(function, &self.value_parameters());
        self.open_state(can_fault);
        self.open_shadows();
        if !can_fault {
            self.place.jumps.push((function.exit, "return".into()));
        }
        self.block(&function.body);
        if let Some(ids) = module.harness.reported_ids {
            self.label(function.exit);
            self.report_at_end(ids);
            self.report_race_at_end();
        }
        self.text.close("}");

        // Only now is it known which lengths are needed.
        let hidden = self.hidden(can_fault);
        let mut lanes = Vec::new();
        for (index, hidden) in hidden.iter().enumerate() {
            parameters.push(self.hidden_parameter(index, hidden));
            lanes.extend(self.named_lanes(index, hidden));
        }
        let name = self.names.kernel(&function.name);
        self.text.rewrite(
            signature,
            format!("kernel void {name}({}) {{", listed(&parameters)),
        );
        lanes.extend(self.views());
        self.text.insert(declarations, lanes);
        (name, hidden)
    }

    fn attributes(&mut self) {
        let kernel = &self.module.kernel;
        let sizes = [
            ("reqd_work_group_size", kernel.attributes.required_size),
            ("work_group_size_hint", kernel.attributes.size_hint),
        ];
        let sizes =
            sizes.map(|(name, sizes)| sizes.map(|[x, y, z]| format!("{name}({x}, {y}, {z})")));
        let hint = kernel
            .type_hint
            .map(|ty| format!("vec_type_hint({})", self.type_name(ty)));
        let sub_group = kernel.attributes.sub_group_size;
        let sub_group = sub_group.map(|size| format!("intel_reqd_sub_group_size({size})"));

        for attribute in sizes.into_iter().chain([hint, sub_group]).flatten() {
            self.text.line(format!("__attribute__(({attribute}))"));
        }
    }

    fn value_parameters(&self) -> Vec<VariableId> {
        let value = |parameter: &Parameter| match parameter {
            Parameter::Value(variable) => Some(*variable),
            Parameter::Memory(_) => None,
        };
        self.module
            .kernel
            .parameters
            .iter()
            .filter_map(value)
            .collect()
    }

    pub(super) fn memory_parameter(&self, parameter: u32) -> ObjectId {
        match self.module.kernel.parameters[parameter as usize] {
            Parameter::Memory(object) => object,
            Parameter::Value(_) => unreachable!("a value has no length"),
        }
    }

    fn parameter(&mut self, parameter: Parameter) -> String {
        let id = match parameter {
            Parameter::Value(variable) => return self.parameters(&[variable]).concat(),
            Parameter::Memory(object) => object,
        };
        let restrict = if self.module.harness.restrict.contains(&id) {
            "restrict "
        } else {
            ""
        };
        let name = self.argument(id);
        if self.module.harness.offsets_buffers && self.pool.is_buffer(id) {
            return format!(
                "{}{restrict}{name}_whole",
                self.pointer_type(id, Type::BYTE)
            );
        }
        let pointee = self.argument_pointee(id);
        format!("{}{restrict}{name}", self.pointer_type(id, pointee))
    }

    /// A pointer into an argument, up to and with its star.
    fn pointer_type(&mut self, id: ObjectId, pointee: Type) -> String {
        let object = &self.pool.objects[id];
        let is_const = !object.writable && object.space != AddressSpace::Constant;
        let qualifier = if is_const { "const " } else { "" };
        format!(
            "{}{qualifier}{} *",
            space_prefix(object.space),
            self.type_name(pointee)
        )
    }

    /// The parameters whose buffers come with an offset.
    pub(super) fn offset_parameters(&self) -> Vec<u32> {
        let has_offset = |parameter: &Parameter| {
            let is_buffer = matches!(parameter, Parameter::Memory(id) if self.pool.is_buffer(*id));
            is_buffer && self.module.harness.offsets_buffers
        };
        let all = (0..).zip(&self.module.kernel.parameters);
        all.filter_map(|(index, parameter)| has_offset(parameter).then_some(index))
            .collect()
    }

    /// Declares the pointer to the start of each view, under the name that the body uses.
    fn views(&mut self) -> Vec<String> {
        let parameters = self.offset_parameters().into_iter();
        let declare = |parameter| {
            let id = self.memory_parameter(parameter);
            let (ty, name) = (
                self.pointer_type(id, self.argument_pointee(id)),
                self.argument(id),
            );
            format!("{ty}{name} = ({ty})({name}_whole + {name}_offset);")
        };
        parameters.map(declare).collect()
    }

    fn open_state(&mut self, can_fault: bool) {
        if !self.has_state {
            for dimension in 0..self.module.harness.saved_ids {
                self.text.line(format!(
                    "size_t ck_id{dimension} = get_global_id({dimension});"
                ));
            }
            return;
        }
        let votes = self.module.has_ballot();
        let saved = |field, values: [&str; 3], count: u8| {
            (count > 0).then(|| format!(".{field} = {{{}}}", values[..count.into()].join(", ")))
        };
        let ids = ["get_global_id(0)", "get_global_id(1)", "get_global_id(2)"];
        let saved = [
            saved(
                "size",
                ["ck_size0", "ck_size1", "ck_size2"],
                self.module.harness.saved_sizes,
            ),
            saved("id", ids, self.module.harness.saved_ids),
        ];
        let mut fields = Vec::from_iter(saved.iter().flatten().map(String::as_str));
        if can_fault {
            fields.push(".record = ck_record + (ck_tag >> 32), .tag = ck_tag");
        }
        if self.module.harness.poll_interval.is_some() {
            fields.push(".cancels = ck_cancels");
        }
        if self.module.harness.relays_cancellation {
            fields.push(".relay = ck_relay");
            // This is 0. NVIDIA's compiler would load a constant anew at each exit of a batch.
            fields.push(".site = ck_tag >> 63");
        }
        if votes {
            self.text.line("local uint ck_ballot[2];");
            fields.push(".ballot = ck_ballot");
        }
        if !fields.is_empty() {
            let state = self.state_type();
            self.text
                .line(format!("{state} ck[1] = {{{{{}}}}};", fields.join(", ")));
        }
        if votes {
            let is_first = self.is_first();
            self.text
                .line(format!("if ({is_first}()) ck_ballot[1] = 0;"));
        }
    }

    fn report_at_end(&mut self, ids: [ExprId; 3]) {
        let mut bytes = String::new();
        for parameter in self.lengths.clone() {
            let object = self.memory_parameter(parameter);
            bytes += &format!(
                "ck->object == {} ? {} : ",
                object.index() + 1,
                self.units(object, 1).0
            );
        }
        let report = self.report(&(bytes + "0"), ids);
        self.text.line(format!("if (ck->site != 0) {report};"));
    }
}
