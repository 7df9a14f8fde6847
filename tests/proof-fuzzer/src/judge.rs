//! Holds the proof's claims against the cells that a launch touched.
//!
//! - An access keeps its check if its buffer is one byte too short for it, or its index is negative.
//! - No fault is foreseen when every buffer is long enough.

use std::collections::BTreeMap;
use std::fmt;

use clkernel_checker::{Input, Plan, ProvedKernel, Refusal, Variant, Verdict};
use clkernel_syntax::typed::{Extent, Program};

use crate::interpret::{Touch, Trace};
use crate::kernel::{Buffer, Kernel, SiteId};
use crate::launch::Launch;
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
}

pub struct Judge<'a> {
    kernel: &'a Kernel,
    source: &'a Source,
    proved: ProvedKernel,
    plan: Plan,
    /// Where the checker has each site, unless that has no check in any launch.
    extents: Vec<Option<Extent>>,
}

impl<'a> Judge<'a> {
    pub fn new(kernel: &'a Kernel, source: &'a Source) -> Result<Self, String> {
        let program =
            clkernel_syntax::read(&clkernel_syntax::Input::new("k.cl", &source.text, "."));
        let entry = program.kernel("k").ok_or("the kernel was not read")?;
        let proved = ProvedKernel::new(&program, entry).map_err(refused)?;
        Ok(Self {
            kernel,
            source,
            plan: proved.print(&Variant::default()).map_err(refused)?.plan,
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
        let mut fits = trace.is_complete;

        for [lowest, highest] in extremes(trace) {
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
        let verb = if touch.writes { "writes" } else { "reads" };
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
        let along = |dimension: u8| launch.dimensions[usize::from(dimension)];
        let inputs = self.plan.inputs.iter().map(|input| match *input {
            Input::Integer { parameter, .. } => launch.arguments[parameter as usize],
            Input::Bytes(parameter) => bytes(parameter as usize - launch.arguments.len()),
            Input::GlobalSize(dimension) | Input::AskedSize(dimension) => along(dimension).size(),
            Input::GlobalOffset(dimension) => along(dimension).offset,
            Input::LocalSize(dimension) => along(dimension).group_size,
            other => unreachable!("no kernel here has {other:?}"),
        });
        let mut scratch: Vec<i128> = inputs.collect();
        scratch.resize(self.plan.scratch_len(), 0);
        self.plan.judge(&mut scratch)
    }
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
        } = self;
        write!(
            f,
            "{kernels} kernels: {overruns} overruns were caught, and {proved} tight fits were proved"
        )
    }
}
