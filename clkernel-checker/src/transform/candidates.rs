//! Chooses the few transformations of a kernel that are worth building and timing.
//!
//! The shapes here won on ordinary kernels on an H100, PoCL and Intel's CPU runtime. No rule tells
//! which of them wins for a given kernel, so each is only a candidate.

use super::registers::{Budget, Occupants};
use super::rounding::{self, Latitude};
use super::traffic::Traffic;
use super::{MOST_STATEMENTS, coarsen, inline, local_counts};
use crate::analysis::{Reach, observes_work_group};
use crate::ir::{Module, StatementKind};
use crate::plan::Input;
use crate::transformation::{Candidate, Grouping, Mapping, Transformation, WARP, Workload};
use crate::variant::Driver;

/// With fewer threads than this, a large GPU cannot hide the time that its loads take.
const ENOUGH_THREADS: u64 = 1 << 15;

/// The statements that all of a thread's lanes may have together, before unrolling.
const MOST_INTERLEAVED: usize = 1200;

const UNROLLED_SIZE: u16 = 2048;

/// Lanes along the threads' three dimensions, and whether those along the first are spread.
type Lanes = ([u8; 3], bool);

const SINGLE: Lanes = ([1, 1, 1], false);

pub fn candidates(module: &Module, workload: &Workload, driver: &Driver) -> Vec<Candidate> {
    let mut module = module.clone();
    inline::run(&mut module, MOST_STATEMENTS);
    let chooser = Chooser::new(&module, workload, driver);
    let grouping = if chooser.is_grouped {
        Grouping::Shrunk
    } else {
        Grouping::Padded
    };
    if !coarsen::is_possible(&module, grouping)
        || workload.global.iter().any(|&size| size > Mapping::LONGEST)
    {
        return Vec::from_iter(chooser.unmapped());
    }
    match chooser.latitude {
        Latitude::Full | Latitude::Pinned => {}
        Latitude::Regrouping => return Vec::from_iter(chooser.regrouped()),
        Latitude::None => return Vec::new(),
    }

    let mut candidates = Vec::new();
    for (order, lanes) in chooser.shapes() {
        let candidate = chooser.candidate(order, lanes);
        if let Some(candidate) = candidate.filter(|candidate| !candidates.contains(candidate)) {
            candidates.push(candidate);
        }
    }
    if candidates.is_empty() {
        candidates.extend(chooser.unmapped());
    }
    // Such a driver may vectorise the first form better than any other.
    candidates.extend(chooser.regrouped().filter(|_| chooser.regroups_freely));
    candidates
}

struct Chooser<'a> {
    workload: &'a Workload,
    cpu: bool,
    /// A CPU tries another group without compiling the kernel again.
    regroups_freely: bool,
    takes_register_budget: bool,
    latitude: Latitude,
    constants: Vec<(Input, i128)>,
    traffic: Traffic,
    /// Those of the range, up to the last that is longer than 1.
    dimensions: usize,
    is_grouped: bool,
    has_loop: bool,
    has_counters: bool,
}

impl<'a> Chooser<'a> {
    fn new(module: &Module, workload: &'a Workload, driver: &Driver) -> Self {
        let is_grouped = observes_work_group(module, &Reach::of(module));
        let mut constants = workload.constants.clone();
        constants.retain(|constant| is_grouped || !matches!(constant.0, Input::LocalSize(_)));
        Self {
            workload,
            cpu: driver.cpu,
            regroups_freely: driver.vectorizes_loops,
            takes_register_budget: driver.takes_register_budget,
            latitude: rounding::latitude(module, driver),
            traffic: Traffic::of(module, &constants, workload.global),
            dimensions: workload
                .global
                .iter()
                .rposition(|&size| size > 1)
                .map_or(1, |last| last + 1),
            is_grouped,
            has_loop: module.any(|statement| matches!(statement.kind, StatementKind::Loop(_))),
            has_counters: !is_grouped
                && !driver.cpu
                && !local_counts::counters(module, &constants).is_empty(),
            constants,
        }
    }

    /// Constants alone, for a kernel whose work-items must stay as they are.
    fn unmapped(&self) -> Option<Candidate> {
        let transformation = Transformation {
            constants: self.constants.clone(),
            pins_fusions: self.latitude == Latitude::Pinned,
            ..Transformation::default()
        };
        matches!(self.latitude, Latitude::Full | Latitude::Pinned).then_some(Candidate {
            transformation,
            groups: Vec::new(),
        })
    }

    /// Other work-groups alone, for a kernel whose code must stay as it is.
    fn regrouped(&self) -> Option<Candidate> {
        let plain = Mapping {
            order: [0, 1, 2],
            factors: SINGLE.0,
            grouping: Grouping::Padded,
            spread: false,
        };
        let mut groups = self.groups(&plain, self.workload.global);
        // With one work-item in each thread, a GPU cannot start small groups quickly enough.
        if !self.cpu && self.dimensions > 1 && self.has_loop {
            groups.extend([[16, 16, 1], [8, 32, 1], [16, 32, 1]]);
        }
        (!self.is_grouped).then(|| Candidate {
            groups,
            transformation: Transformation::default(),
        })
    }

    /// The order of dimensions in which neighbouring threads touch the least memory.
    fn order(&self) -> [u8; 3] {
        let mut order = [0, 1, 2];
        if !self.is_grouped {
            let cost = |&first: &usize| self.traffic.cost(WARP as u32, [first, first]);
            let best = (0..self.dimensions).min_by(|a, b| cost(a).total_cmp(&cost(b)));
            order.swap(0, best.unwrap_or(0));
        }
        order
    }

    /// The orders of dimensions and the lanes to try, the most promising first.
    fn shapes(&self) -> Vec<([u8; 3], Lanes)> {
        let order = self.order();
        let lanes = match (self.is_grouped, self.cpu) {
            (true, _) => self.lanes_in_group(),
            (false, true) => self.lanes_on_cpu(order[0].into()),
            (false, false) => self.lanes_on_gpu(order[0].into()),
        };
        let mut shapes: Vec<_> = lanes.into_iter().map(|lanes| (order, lanes)).collect();
        shapes.push((order, SINGLE));
        shapes
    }

    fn lanes_in_group(&self) -> Vec<Lanes> {
        let factors: &[[u8; 3]] = match (self.cpu, self.workload.local[1] > 1) {
            (false, false) => &[[4, 1, 1], [2, 1, 1], [8, 1, 1]],
            (false, true) => &[[1, 8, 1], [1, 4, 1], [2, 4, 1], [2, 2, 1]],
            (true, false) => &[[8, 1, 1], [4, 1, 1]],
            (true, true) => &[[16, 2, 1], [8, 4, 1], [4, 4, 1]],
        };
        factors.iter().map(|&factors| (factors, false)).collect()
    }

    fn lanes_on_gpu(&self, first: usize) -> Vec<Lanes> {
        let bytes = self.traffic.narrowest(first);
        let vector = (16 / bytes).clamp(2, 8) as u8;
        let is_aligned = self.traffic.aligns(first, 16);
        let shares = self.has_loop && (0..self.dimensions).any(|d| self.traffic.shares_loads(d));
        let adjacent =
            |factors: &[[u8; 3]]| Vec::from_iter(factors.iter().map(|&factors| (factors, false)));
        match self.dimensions {
            1 if self.has_counters => adjacent(&[[32, 1, 1], [16, 1, 1], [4, 1, 1]]),
            1 if shares || bytes == 1 => adjacent(&[[vector, 1, 1], [2 * vector, 1, 1], [2, 1, 1]]),
            1 => adjacent(&[[vector, 1, 1], [2, 1, 1]]),
            2 if self.has_counters => adjacent(&[[8, 4, 1], [4, 2, 1]]),
            2 if shares && is_aligned => {
                adjacent(&[[4, 4, 1], [8, 8, 1], [4, 8, 1], [4, 2, 1], [1, 4, 1]])
            }
            2 if shares => vec![
                ([2, 4, 1], true),
                ([4, 8, 1], true),
                ([4, 4, 1], false),
                ([1, 4, 1], false),
                ([4, 1, 1], false),
            ],
            2 if bytes < 4 && is_aligned => adjacent(&[[vector, 4, 1], [4, 2, 1]]),
            2 if bytes < 4 => adjacent(&[[4, 4, 1], [1, 8, 1]]),
            2 => adjacent(&[[2, 2, 1], [4, 1, 1], [4, 4, 1], [1, 4, 1]]),
            _ => adjacent(&[[1, 2, 4], [1, 2, 2], [1, 1, 8], [4, 1, 2]]),
        }
    }

    fn lanes_on_cpu(&self, first: usize) -> Vec<Lanes> {
        let shares = self.has_loop && (0..self.dimensions).any(|d| self.traffic.shares_loads(d));
        let factors: &[[u8; 3]] = match self.dimensions {
            2 if shares => &[[16, 4, 1], [8, 4, 1], [8, 1, 1]],
            2 if self.traffic.best_width([first, 1 - first]) < 32 => &[[8, 8, 1], [4, 4, 1]],
            _ => &[[16, 1, 1], [8, 1, 1]],
        };
        factors.iter().map(|&factors| (factors, false)).collect()
    }

    /// Gives `None` if the lanes are too many for this kernel or this range.
    fn candidate(&self, order: [u8; 3], (along_threads, spread): Lanes) -> Option<Candidate> {
        let mut factors = [1; 3];
        for (dimension, factor) in order.into_iter().zip(along_threads) {
            factors[usize::from(dimension)] = factor;
        }
        let mut mapping = Mapping {
            order,
            factors,
            grouping: Grouping::Padded,
            spread,
        };
        let threads = mapping
            .threads(self.workload.global)
            .filter(|&threads| self.allows(&mapping, threads))?;

        let groups = if self.is_grouped {
            Vec::new()
        } else {
            self.groups(&mapping, threads)
        };
        let divides = |group: &[u32; 3]| (0..3).all(|d| threads[d].is_multiple_of(group[d].into()));
        if self.is_grouped {
            mapping.grouping = Grouping::Shrunk;
        } else if self.knows(Input::GlobalSize) && groups.iter().all(divides) {
            mapping.grouping = Grouping::Dividing;
        }
        let budget = self.budget(&mapping, threads, &groups);
        let transformation = Transformation {
            constants: self.constants.clone(),
            mapping: Some(mapping),
            unrolled_size: UNROLLED_SIZE,
            unrolled_iterations: budget.iterations,
            registers: budget.registers,
            vector_bytes: if self.cpu { 64 } else { 16 },
            aligns_vectors: !self.cpu,
            accumulates: true,
            counts_locally: self.has_counters && mapping.lanes() > 1,
            pins_fusions: self.latitude == Latitude::Pinned,
        };
        Some(Candidate {
            transformation,
            groups,
        })
    }

    fn budget(&self, mapping: &Mapping, threads: [u64; 3], groups: &[[u32; 3]]) -> Budget {
        if !self.takes_register_budget || !self.has_loop {
            return Budget::USUAL;
        }
        let lanes = u64::from(mapping.lanes());
        let sizes = groups
            .iter()
            .map(|group| group.iter().product::<u32>().into());
        let shrunk = self.workload.local.iter().product::<u64>() / lanes;
        Budget::of(&Occupants {
            threads: threads.iter().product(),
            group: sizes.max().unwrap_or(shrunk),
            // The lanes of a group that has barriers share their data through local memory.
            lanes: if self.is_grouped { 1 } else { lanes },
            statements: lanes * self.traffic.statements as u64,
        })
    }

    fn knows(&self, size: fn(u8) -> Input) -> bool {
        (0..3).all(|dimension| {
            self.constants
                .iter()
                .any(|constant| constant.0 == size(dimension))
        })
    }

    fn allows(&self, mapping: &Mapping, threads: [u64; 3]) -> bool {
        let (workload, lanes) = (self.workload, mapping.lanes() as usize);
        let factors = mapping.factors.map(u64::from);
        let fits = match self.is_grouped {
            true => {
                self.knows(Input::LocalSize)
                    && (0..3).all(|d| workload.local[d].is_multiple_of(factors[d]))
            }
            false => (0..3).all(|d| factors[d] == 1 || 2 * factors[d] <= workload.global[d]),
        };
        let fills_device = self.cpu || threads.iter().product::<u64>() >= ENOUGH_THREADS;
        fits && (lanes == 1 || fills_device && lanes * self.traffic.statements <= MOST_INTERLEAVED)
    }

    fn groups(&self, mapping: &Mapping, threads: [u64; 3]) -> Vec<[u32; 3]> {
        let [first, second, _] = mapping.order.map(usize::from);
        let width = self.traffic.best_width([first, second]);
        let count = threads.iter().product::<u64>();
        let is_small = count < 8 * ENOUGH_THREADS;
        let shapes: &[[u32; 2]] = match (self.cpu, self.dimensions) {
            (true, 1) => &[[if self.has_loop { 16 } else { 256 }, 1]],
            (true, _) if width < 32 || self.has_loop => &[[4, 4]],
            (true, _) if self.regroups_freely => &[[256, 2], [1024, 8]],
            (true, _) => &[[256, 2]],
            (false, 1) if self.has_counters => &[[1024, 1], [512, 1]],
            (false, 1) if self.has_loop && count < ENOUGH_THREADS => &[[32, 1], [8, 1], [64, 1]],
            (false, 1) if self.has_loop && is_small => &[[32, 1], [64, 1], [128, 1]],
            (false, 1) => &[[256, 1], [128, 1], [64, 1], [512, 1]],
            (false, _) if self.has_counters => &[[32, 32], [32, 16]],
            (false, _) if width < 32 => &[[8, 16], [16, 16], [32, 8], [4, 32]],
            (false, _) if self.has_loop => &[[16, 8], [32, 4], [8, 16], [8, 8], [128, 1]],
            (false, _) => &[[64, 4], [32, 4], [128, 4], [128, 1], [16, 8]],
        };

        let mut groups = Vec::new();
        for &[x, y] in shapes {
            // A CPU should have a few groups for each of its cores.
            let most = |d: usize| match self.cpu && d + 1 == self.dimensions {
                true => (threads[d] / 64).max(1).next_power_of_two(),
                false => threads[d].next_power_of_two(),
            };
            let group = [0, 1].map(|d| u64::from([x, y][d]).min(most(d)) as u32);
            let group = [group[0], group[1], 1];
            if !groups.contains(&group) {
                groups.push(group);
            }
        }
        groups
    }
}
