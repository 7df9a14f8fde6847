//! Makes the plan of a module, with the tables that explain its faults.

use std::collections::HashMap;

use clkernel_syntax::builtins::{Group, Query};
use clkernel_syntax::typed::{AddressSpace, Extent, Program};

use super::report::{Action, ObjectInfo, SiteInfo};
use super::{Location, Plan};
use crate::ir::{
    Axis, Effect, ExprKind, Home, Module, Parameter, Pixel, SiteId, SiteKind, Statement,
    StatementKind,
};
use crate::proof::{Origins, Proof};

/// The bytes of a line that are kept on each side of a place.
const CONTEXT: usize = 200;

impl Plan {
    /// The module must have all its sites, and its accesses as they were lowered. What the printer
    /// decides is left empty.
    pub(crate) fn new(
        program: &Program,
        module: &Module,
        proof: &Proof,
        private_bytes: u64,
    ) -> Self {
        let pool = &module.pool;
        let mut sites = sites(module, proof);
        let mut locations = Vec::new();
        let mut known: HashMap<Extent, u32> = HashMap::new();
        for ((_, site), info) in pool.sites.iter().zip(&mut sites) {
            if info.action != Action::None {
                info.location = *known.entry(site.extent).or_insert_with(|| {
                    locations.push(Location::of(program, site.extent));
                    locations.len() as u32 - 1
                });
            }
        }

        let objects = pool.objects.iter().map(|(id, object)| ObjectInfo {
            name: object.name.clone(),
            element_bytes: match object.home {
                Home::Argument(_) => pool.types.size(object.ty).max(1),
                _ => pool.types.size(pool.types.innermost(object.ty)).max(1),
            },
            bytes: pool.fixed_bytes(id),
            writable: object.writable,
        });
        let buffers = pool.objects.iter().filter(|(id, _)| pool.is_buffer(*id));

        Self {
            entry: String::new(),
            hidden: Vec::new(),
            inputs: proof.inputs.clone(),
            paddable: !observes_work_group(module),
            uses_disjoint: buffers.count() > 1,
            private_bytes,
            ballot_bytes: if module.has_ballot() { 8 } else { 0 },
            outputs: super::outputs::outputs(module, proof),
            kernel: module.entry().name.clone(),
            is_function: false,
            formula: proof.formula.clone(),
            conditions: proof.conditions.clone(),
            sweeps: proof.sweeps.clone(),
            locations,
            sites,
            objects: objects.collect(),
        }
    }
}

fn sites(module: &Module, proof: &Proof) -> Vec<SiteInfo> {
    let pool = &module.pool;
    let info = |action| SiteInfo {
        location: 0,
        action,
        unit: 1,
        extent: 0,
        align: 1,
    };
    let mut sites: Vec<SiteInfo> = (pool.sites.iter())
        .map(|(_, site)| match &site.kind {
            SiteKind::Vote(Group::WorkGroup, name) => {
                Action::Agree("work-group".into(), name.clone())
            }
            SiteKind::Vote(Group::SubGroup, name) => {
                Action::Agree("sub-group".into(), name.clone())
            }
            _ => Action::None,
        })
        .map(info)
        .collect();

    module.visit(|statement| {
        if let Some(Effect::Pixel(pixel)) = statement.effect() {
            sites[pixel.site.index()] = info(pixel_action(module, proof, statement, pixel));
        } else if let Some(access) = statement.access() {
            let action = match statement.kind {
                StatementKind::Point(..) => Action::Point,
                _ if access.writes => Action::Write,
                _ => Action::Read,
            };
            sites[access.site.index()] = SiteInfo {
                unit: pool.unit(access),
                extent: pool.extent(access),
                align: pool.modulus(access).unwrap_or(access.align),
                ..info(action)
            };
        }
    });
    sites
}

fn pixel_action(module: &Module, proof: &Proof, statement: &Statement, pixel: &Pixel) -> Action {
    let own_name = || {
        let image = module.pool.reads(*statement.expressions().first()?).pop()?;
        Some(module.pool.variables[image].name.clone())
    };
    let image = module
        .name_of(proof, pixel.site)
        .or_else(own_name)
        .unwrap_or_default();
    let axes = pixel.axes.iter().map(|axis| match axis {
        Axis::Width => "x".to_owned(),
        Axis::Height => "y".to_owned(),
        Axis::Depth => "z".to_owned(),
        Axis::Layers => "layer".to_owned(),
    });
    if pixel.writes {
        Action::WritePixel(image, axes.collect())
    } else {
        Action::ReadPixel(image, axes.collect())
    }
}

impl Module {
    /// Whether work-groups vote, for which they share two words of local memory.
    pub fn has_ballot(&self) -> bool {
        self.any(|statement| matches!(statement.kind, StatementKind::Vote(_, Group::WorkGroup, _)))
    }

    /// The name of what a site accesses, if that is always the same.
    pub fn name_of(&self, proof: &Proof, site: SiteId) -> Option<String> {
        match proof.origins(site) {
            Origins::Objects(objects) if objects.len() == 1 => {
                Some(self.pool.objects[objects[0]].name.clone())
            }
            Origins::Image(parameter) => match self.kernel.parameters[*parameter as usize] {
                Parameter::Value(image) => Some(self.pool.variables[image].name.clone()),
                Parameter::Memory(_) => None,
            },
            _ => None,
        }
    }
}

fn observes_work_group(module: &Module) -> bool {
    let pool = &module.pool;
    let asks = |kind: &ExprKind| match kind {
        ExprKind::Query(query, _) => !matches!(
            query,
            Query::GlobalId | Query::GlobalSize | Query::GlobalOffset | Query::WorkDim
        ),
        _ => false,
    };
    let in_sub_groups = |statement: &Statement| matches!(&statement.kind, StatementKind::Builtin(call) if call.name.contains("sub_group"));

    module.kernel.attributes.required_size.is_some()
        || pool
            .objects
            .iter()
            .any(|(_, object)| object.space == AddressSpace::Local)
        || module.any(|statement| {
            statement.group().is_some()
                || in_sub_groups(statement)
                || statement
                    .expressions()
                    .into_iter()
                    .any(|id| pool.any(id, asks))
        })
}

impl Location {
    fn of(program: &Program, extent: Extent) -> Self {
        let place = program.place(extent);
        let (line, range) = (&place.text, &place.range);
        let boundary = |at: usize| (0..=at.min(line.len())).rfind(|&at| line.is_char_boundary(at));
        let first = boundary(range.start.saturating_sub(CONTEXT)).unwrap_or(0);
        let last = boundary(range.end.min(range.start + CONTEXT) + CONTEXT).unwrap_or(0);

        Self {
            text: line[first..last].to_owned(),
            start: (range.start.min(last) - first) as u32,
            end: (range.end.min(last) - first) as u32,
            file: place.file,
            line: place.line,
            column: place.column,
        }
    }
}
