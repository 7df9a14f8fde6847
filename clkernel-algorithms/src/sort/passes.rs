//! A GPU's sort: a pass for each byte of the keys, from the lowest to the highest.
//!
//! A pass moves the keys from one side to the other. Both sides have the launcher's length.

use clkernel_runtime::__private::library::Memory;
use clkernel_runtime::Result;

use super::{Side, sort_arguments};
use crate::launch::Given::{Buffer, Uint, View};
use crate::launch::{Launcher, ulong};
use crate::shape::Parts;
use crate::step::Step;
use crate::tiling::DIGITS;

/// Counts the digits in each part before each pass.
pub(super) fn sort_portably(
    launcher: &Launcher,
    own: Side,
    spare: Side,
    passes: usize,
) -> Result<()> {
    let parts = launcher.few_parts();
    let counts = Memory::temporary(launcher.queue, (1 + parts.count) * row_bytes(launcher))?;
    each_pass(launcher, own, spare, passes, |from, to, pass| {
        let given = [
            View(from.keys),
            ulong(parts.len),
            ulong(parts.span),
            Uint(pass),
            Buffer(&counts),
        ];
        // SAFETY: there are `len` keys, and the counts were made for these parts.
        unsafe { launcher.launch(Step::Count, parts.count, &given) }?;
        let given = [Buffer(&counts), Uint(parts.count as u32)];
        // SAFETY: as above, and each work-group has one digit.
        unsafe { launcher.launch(Step::Place, DIGITS, &given) }?;
        scatter(launcher, [from, to], pass, parts, &counts)
    })
}

/// Counts the digits of all passes at once.
pub(super) fn sort_looking_back(
    launcher: &Launcher,
    own: Side,
    spare: Side,
    passes: usize,
) -> Result<()> {
    let (few, tiles) = (launcher.few_parts(), launcher.each_tile());
    // The last row holds the counter of tickets.
    let counts = launcher.cleared((passes + tiles.count + 1) * row_bytes(launcher))?;
    let given = [
        View(own.keys),
        ulong(few.len),
        ulong(few.span),
        Buffer(&counts),
    ];
    // SAFETY: there are `len` keys, and a row of counts for each pass.
    unsafe { launcher.launch(Step::CountAll, few.count, &given) }?;
    each_pass(launcher, own, spare, passes, |from, to, pass| {
        scatter(launcher, [from, to], pass, tiles, &counts)
    })
}

fn row_bytes(launcher: &Launcher) -> usize {
    DIGITS * launcher.shape.index_size()
}

/// Goes back and forth between the sides, and ends on the caller's.
fn each_pass(
    launcher: &Launcher,
    own: Side,
    spare: Side,
    passes: usize,
    run: impl Fn(Side, Side, u32) -> Result<()>,
) -> Result<()> {
    let sides = [own, spare];
    for pass in 0..passes {
        run(sides[pass % 2], sides[1 - pass % 2], pass as u32)?;
    }
    if passes % 2 == 1 {
        own.keys.copy_from(launcher.queue, spare.keys)?;
        if let Some((payloads, sorted)) = own.payloads.zip(spare.payloads) {
            payloads.copy_from(launcher.queue, sorted)?;
        }
    }
    Ok(())
}

fn scatter(
    launcher: &Launcher,
    [from, to]: [Side; 2],
    pass: u32,
    parts: Parts,
    counts: &Memory,
) -> Result<()> {
    let (sides, further) = (
        sort_arguments(from, to, parts),
        [Uint(pass), Buffer(counts)],
    );
    // SAFETY: the counts are of these very keys, which are borrowed mutably, so the places that
    // come from them are a permutation.
    unsafe { launcher.launch_with(Step::Scatter, parts.count, &sides, &further) }
}
