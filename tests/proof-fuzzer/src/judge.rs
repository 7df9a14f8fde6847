//! Holds the proof's claims against the cells that a launch touched.
//!
//! - An access keeps its check if its buffer is one byte too short for it, or its index is negative.
//! - No fault is foreseen when every buffer is long enough.
//! - An access through a null pointer keeps its check.
//! - No buffer is proved free of races in a launch that has a race on it.

use std::collections::BTreeMap;
use std::fmt;

use clkernel_checker::{Input, Plan, ProvedKernel, Refusal, Variant, Verdict};
use clkernel_syntax::Options;
use clkernel_syntax::typed::{Extent, Program};

use crate::interpret::{NULL, Touch, Trace};
use crate::kernel::{Action, Buffer, Kernel, SiteId};
use crate::launch::Launch;
use crate::races;
use crate::source::Source;

/// The bytes of the longest buffer that the proof allows for.
const LONGEST: i128 = 1 << 56;

/// What has been tried.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// The kernels.
    pub kernels: u64,
    /// The times that an access lay outside its buffer, and the proof knew that it might.
    pub overruns: u64,
    /// The times that an access lost its check with a buffer that just sufficed. These are the
    /// cases in which a small slip in the proof would show.
    pub proved: u64,
    /// The times that several work-items touched a buffer, one wrote it, and the proof knew that they
    /// could not race.
    pub race_free: u64,
}

pub struct Judge<'a> {
    kernel: &'a Kernel,
    source: &'a Source,
    proved: ProvedKernel,
    plan: Plan,
    /// Where the checker has each site, unless that has no check in any launch.
    extents: Vec<Option<Extent>>,
    /// The checker's index for each buffer that the kernel uses.
    objects: Vec<Option<usize>>,
}

impl<'a> Judge<'a> {
    pub fn new(kernel: &'a Kernel, source: &'a Source) -> Result<Self, String> {
        let mut input = clkernel_syntax::Input::new("k.cl", &source.text, ".");
        if kernel.is_version_2 {
            input.options = Options::parse("-cl-std=CL2.0").0;
        }
        let program = clkernel_syntax::read(&input);
        let entry = program.kernel("k").ok_or("the kernel was not read")?;
        let proved = ProvedKernel::new(&program, entry).map_err(refused)?;
        let plan = proved.print(&Variant::default()).map_err(refused)?.plan;
        let buffers = 0..kernel.buffers.len();
        Ok(Self {
            kernel,
            source,
            objects: buffers
                .map(|it| plan.object_index(&format!("p{it}")))
                .collect(),
            plan,
            extents: extents(&program, &proved, source),
            proved,
        })
    }

    /// These variants have the module validated after each pass.
    pub fn print_each_variant(&self) -> Result<(), String> {
        Variant::samples()
            .try_for_each(|variant| self.proved.print(&variant).map(drop).map_err(refused))
    }

    pub fn judge(&self, launch: &Launch, trace: &Trace, tally: &mut Tally) -> Result<(), String> {
        let mut needed = vec![0; self.kernel.buffers.len()];
        let mut fits = trace.is_complete && !trace.leaves_table;

        for [lowest, highest] in extremes(trace) {
            if highest.buffer == NULL {
                self.require_check(launch, highest, 0, tally)?;
                fits = false;
                continue;
            }
            let (buffer, end) = (
                highest.buffer,
                highest.cells.end * self.kernel.element.bytes(),
            );
            let longest = match self.kernel.buffers[buffer] {
                Buffer::Argument => LONGEST,
                Buffer::Array(len) => len * self.kernel.element.bytes(),
            };
            if lowest.cells.start < 0 || end > longest {
                let outside = if end > longest { highest } else { lowest };
                self.require_check(launch, outside, longest, tally)?;
                fits = false;
                continue;
            }
            if self.kernel.buffers[buffer] == Buffer::Argument {
                self.require_check(launch, highest, end - 1, tally)?;
            }
            tally.proved += u64::from(!self.is_checked(launch, highest, end));
            needed[buffer] = needed[buffer].max(end);
        }

        match self.verdict(launch, |buffer| needed[buffer]) {
            Verdict::Fault(report) if fits => Err(format!(
                "buffers of {needed:?} bytes suffice, but the plan says: {}",
                report.message
            )),
            _ => Ok(()),
        }
    }

    /// The buffers that are claimed to be free of races in a launch.
    pub fn race_free(&self, launch: &Launch) -> Vec<usize> {
        let mut scratch = values(self.plan.race_inputs(), launch, |_| LONGEST);
        scratch.resize(self.plan.race_scratch_len(), 0);
        let racy = self.plan.racy_objects(&mut scratch, false);
        let objects = self.objects.iter().enumerate();
        let free = objects.filter(|(_, object)| object.is_some_and(|it| !racy.contains(it)));
        free.map(|(buffer, _)| buffer).collect()
    }

    pub fn require_no_race(
        &self,
        launch: &Launch,
        trace: &Trace,
        buffer: usize,
        tally: &mut Tally,
    ) -> Result<(), String> {
        if let Some(race) = races::find(self.kernel, launch, trace, buffer) {
            let [first, second] = race.map(|touch| {
                let line = self.source.site_lines[touch.site];
                format!(
                    "work-item {:?} at line {line} (cells {:?})",
                    touch.work_item, touch.cells
                )
            });
            return Err(format!(
                "`p{buffer}` is proved free of races, but {first} races with {second}"
            ));
        }
        let touches = || trace.touches.iter().filter(|touch| touch.buffer == buffer);
        let writer = touches().find(|touch| touch.action == Action::StoreOwn);
        let is_shared =
            writer.is_some_and(|writer| touches().any(|it| it.work_item != writer.work_item));
        tally.race_free += u64::from(is_shared);
        Ok(())
    }

    /// The touch lies outside its buffer, which has so many `bytes`.
    fn require_check(
        &self,
        launch: &Launch,
        touch: &Touch,
        bytes: i128,
        tally: &mut Tally,
    ) -> Result<(), String> {
        if self.is_checked(launch, touch, bytes) {
            tally.overruns += 1;
            return Ok(());
        }
        let Touch {
            work_item,
            buffer,
            cells,
            ..
        } = touch;
        let verb = if touch.action == Action::Load {
            "reads"
        } else {
            "writes"
        };
        Err(format!(
            "line {} has no check, but work-item {work_item:?} {verb} cells {cells:?} of `p{buffer}`, \
             which has {bytes} bytes",
            self.source.site_lines[touch.site]
        ))
    }

    /// The other buffers are as long as can be, so that the plan has no other cause for doubt.
    fn is_checked(&self, launch: &Launch, touch: &Touch, bytes: i128) -> bool {
        let lengths = |buffer| {
            if buffer == touch.buffer {
                bytes
            } else {
                LONGEST
            }
        };
        let doubted = match self.verdict(launch, lengths) {
            Verdict::Holds => 0,
            Verdict::Doubted(doubted) => doubted,
            Verdict::Fault(_) => return true,
        };
        let mut checked = self.proved.checked_accesses(doubted);
        checked.any(|extent| Some(extent) == self.extents[touch.site])
    }

    fn verdict(&self, launch: &Launch, bytes: impl Fn(usize) -> i128) -> Verdict {
        let mut scratch = values(&self.plan.inputs, launch, bytes);
        scratch.resize(self.plan.scratch_len(), 0);
        self.plan.judge(&mut scratch)
    }
}

fn values(inputs: &[Input], launch: &Launch, bytes: impl Fn(usize) -> i128) -> Vec<i128> {
    let along = |dimension: u8| launch.dimensions[usize::from(dimension)];
    let values = inputs.iter().map(|input| match *input {
        Input::Integer { parameter, .. } => launch.arguments[parameter as usize],
        Input::Bytes(parameter) => bytes(parameter as usize - launch.arguments.len()),
        Input::GlobalSize(dimension) | Input::AskedSize(dimension) => along(dimension).size(),
        Input::GlobalOffset(dimension) => along(dimension).offset,
        Input::LocalSize(dimension) => along(dimension).group_size,
        other => unreachable!("no kernel here has {other:?}"),
    });
    values.collect()
}

fn refused(refusal: Refusal) -> String {
    format!("the kernel is refused, since it uses {}", refusal.what)
}

/// The extents of the sites that keep a check in some launch.
fn extents(program: &Program, proved: &ProvedKernel, source: &Source) -> Vec<Option<Extent>> {
    let checked = proved.checked_accesses(u64::MAX);
    let by_line: BTreeMap<_, _> = checked
        .map(|extent| (program.place(extent).line, extent))
        .collect();
    source
        .site_lines
        .iter()
        .map(|line| by_line.get(line).copied())
        .collect()
}

/// The lowest and the highest touch of each site in each buffer.
fn extremes(trace: &Trace) -> impl Iterator<Item = [&Touch; 2]> {
    let mut extremes: BTreeMap<(SiteId, usize), [&Touch; 2]> = BTreeMap::new();
    for touch in &trace.touches {
        let [lowest, highest] = extremes
            .entry((touch.site, touch.buffer))
            .or_insert([touch; 2]);
        if touch.cells.start < lowest.cells.start {
            *lowest = touch;
        } else if touch.cells.start > highest.cells.start {
            *highest = touch;
        }
    }
    extremes.into_values()
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            kernels,
            overruns,
            proved,
            race_free,
        } = self;
        write!(
            f,
            "{kernels} kernels: {overruns} overruns were caught, and {proved} tight fits \
             and {race_free} shared buffers without a race were proved"
        )
    }
}
