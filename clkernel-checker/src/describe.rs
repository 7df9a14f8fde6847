//! Describes a proved kernel to the host: its plan, with the tables that explain its faults.

use std::collections::HashMap;

use clkernel_syntax::builtins::Group;
use clkernel_syntax::typed::{AddressSpace, Extent};

use crate::analysis::{Origins, Reach, alignment, dimensions, observes_work_group, outputs, stack};
use crate::ir::{
    Axis, Effect, Hazard, Home, Module, Parameter, Pixel, Pool, SiteKind, Statement, StatementKind,
};
use crate::places::Places;
use crate::plan::{Action, Alignment, Location, ObjectInfo, Plan, SiteInfo};
use crate::proof::Proof;
use crate::safeguard::shadow::suspect_objects;
use crate::slicing;
use crate::transform;
use crate::undefined;
use crate::variant::Sanitize;

/// `finished` is what the passes have made of the `proved` module. What the printer decides is left
/// empty.
pub fn plan(
    proved: &Module,
    finished: &Module,
    proof: &Proof,
    reach: &Reach,
    places: &Places,
) -> Plan {
    let pool = &proved.pool;
    let mut sites = sites(proved, finished, proof);
    let buffers = pool.objects.iter().filter(|(id, _)| pool.is_buffer(*id));
    let suspects = [true, false].map(|disjoint| suspect_objects(proved, proof, disjoint));
    Plan {
        entry: String::new(),
        hidden: Vec::new(),
        inputs: proof.inputs.clone(),
        paddable: !observes_work_group(proved, reach),
        dimensions: dimensions(proved),
        usual_width: transform::usual_width(proved),
        has_loops: proved.any(|statement| matches!(statement.kind, StatementKind::Loop(_))),
        uses_disjoint: buffers.count() > 1,
        sanitizable: Sanitize {
            races: suspects.iter().any(|objects| !objects.is_empty()),
            ..undefined::sanitizable(proved)
        },
        private_bytes: stack::private_bytes(proved, reach),
        ballot_bytes: if finished.has_ballot() { 8 } else { 0 },
        alignments: alignments(proved, proof),
        outputs: outputs(proved, |site| proof.origins(site)),
        is_function: false,
        is_coarsened: pool.is_coarsened(),
        kernel: proved.entry().name.clone(),
        formula: proof.formula.clone(),
        conditions: proof.conditions.clone(),
        sweeps: proof.sweeps.clone(),
        slices: slicing::slices(proved, proof),
        races: proof.races.conditions.clone(),
        image_accesses: undefined::channels::accesses(proved),
        locations: locate(&mut sites, &finished.pool, places),
        sites,
        suspects,
        objects: objects(pool),
    }
}

/// Gives each site that can fault an index into the list that is returned.
fn locate(sites: &mut [SiteInfo], pool: &Pool, places: &Places) -> Vec<Location> {
    let mut locations = Vec::new();
    let mut known: HashMap<Extent, u32> = HashMap::new();
    for ((_, site), info) in pool.sites.iter().zip(sites) {
        if info.action != Action::None {
            info.location = *known.entry(site.extent).or_insert_with(|| {
                locations.push(places.location(site.extent).clone());
                locations.len() as u32 - 1
            });
        }
    }
    locations
}

fn alignments(module: &Module, proof: &Proof) -> Vec<Alignment> {
    let of_elements = |parameter| {
        let buffer = alignment::buffer(module, parameter);
        let element = buffer.map_or(1, |object| alignment::element_align(&module.pool, object));
        Alignment {
            element,
            proved: element,
        }
    };
    let mut all: Vec<_> = (0..module.kernel.parameters.len() as u32)
        .map(of_elements)
        .collect();
    let raise = |_, parameter: u32, align: u64| {
        let proved = &mut all[parameter as usize].proved;
        *proved = align.max(*proved);
    };
    alignment::each_stricter_access(module, |site| proof.origins(site), raise);
    all
}

fn objects(pool: &Pool) -> Vec<ObjectInfo> {
    let objects = pool.objects.iter().map(|(id, object)| ObjectInfo {
        name: object.name.clone(),
        element_bytes: match object.home {
            Home::Argument(_) => pool.types.size(object.ty).max(1),
            _ => pool.types.size(pool.types.innermost(object.ty)).max(1),
        },
        inner_lengths: pool.inner_dimensions(id).1,
        innermost_bytes: pool.types.size(pool.types.innermost(object.ty)).max(1),
        bytes: pool.fixed_bytes(id),
        writable: object.writable,
        is_local: object.space == AddressSpace::Local,
    });
    objects.collect()
}

fn sites(module: &Module, finished: &Module, proof: &Proof) -> Vec<SiteInfo> {
    let pool = &module.pool;
    let info = |action| SiteInfo {
        location: 0,
        action,
        unit: 1,
        extent: 0,
        align: 1,
        object: None,
        is_async: false,
    };
    let mut sites: Vec<SiteInfo> = (finished.pool.sites.iter())
        .map(|(_, site)| match &site.kind {
            SiteKind::Vote(Group::WorkGroup, name) => {
                Action::Agree("work-group".into(), name.clone())
            }
            SiteKind::Vote(Group::SubGroup, name) => {
                Action::Agree("sub-group".into(), name.clone())
            }
            SiteKind::LoopLimit => Action::Finish,
            SiteKind::Loop => Action::Loop,
            SiteKind::Hazard(hazard) => hazard_action(hazard.clone()),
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
                object: match proof.origins(access.site) {
                    Origins::Objects(objects) if objects.len() == 1 => Some(objects[0]),
                    _ => pool.object_of(access.region),
                }
                .map(|id| id.index() as u32),
                is_async: pool.sites[access.site].is_async,
                ..info(action)
            };
        }
    });

    name_images(&mut sites, module);

    // No fault names the sites that later passes add, and their number differs between variants.
    let last = sites.iter().rposition(|site| site.action != Action::None);
    sites.truncate(last.map_or(0, |last| last + 1));
    sites
}

/// An access within a function is told by the kernel's images that it may be to.
fn name_images(sites: &mut [SiteInfo], module: &Module) {
    let accesses = undefined::channels::accesses(module);
    for of_site in accesses.chunk_by(|a, b| a.site == b.site) {
        let names = of_site.iter().filter_map(|access| {
            match module.kernel.parameters[access.parameter as usize] {
                Parameter::Value(image) => Some(&*module.pool.variables[image].name),
                _ => None,
            }
        });
        if let Action::Channels(image, _) = &mut sites[of_site[0].site as usize].action {
            *image = Vec::from_iter(names).join("` or `");
        }
    }
}

fn hazard_action(hazard: Hazard) -> Action {
    match hazard {
        Hazard::Operator => Action::Compute,
        Hazard::Unset(variable) => Action::Declare(variable),
        Hazard::NoReturn(function) => Action::Return(function),
        Hazard::Member(name, length) => Action::Member(name, length),
        Hazard::Channels(image, builtin) => Action::Channels(image, builtin),
        Hazard::Use => Action::Use,
    }
}

fn pixel_action(module: &Module, proof: &Proof, statement: &Statement, pixel: &Pixel) -> Action {
    let own_name = || {
        let image = module.pool.reads(*statement.expressions().first()?).pop()?;
        Some(module.pool.variables[image].name.clone())
    };
    let image = proof
        .origins(pixel.site)
        .name(module)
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
