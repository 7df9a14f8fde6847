//! The work-items that pad a range do nothing, whatever branches and loops follow their test.

use std::collections::BTreeSet;

use clkernel::{DeviceKind, Module, NdRange, Result, args};
use clkernel_testkit::capture;

use crate::queue;

const ROUNDS: u32 = 4;

/// But for the first, they let every third work-item leave if `flag` is set.
const GUARDS: [&str; 4] = [
    "",
    "if (flag && i % 3 == 0) return;",
    "if (flag) { if (i % 3 == 0) return; }",
    "if (i % 3 == 0) { if (flag) return; }",
];

/// A statement, and what it adds to the cell of a work-item.
type Work = (&'static str, fn(u32) -> u32);

const WORK: [Work; 5] = [
    (
        "uint v = 1; for (uint k = 0; k < rounds; k++) v = v * 3 + i; cells[i] += v;",
        |i| (0..ROUNDS).fold(1, |v, _| v * 3 + i),
    ),
    ("cells[i] += i;", |i| i),
    ("for (uint k = 0; k < rounds; k++) cells[i] += i;", |i| {
        ROUNDS * i
    }),
    ("for (uint k = 0; k < i % 5; k++) cells[i] += k + 1;", |i| {
        (1..=i % 5).sum()
    }),
    (
        "uint k = 0; do for (uint j = 0; j < rounds; j++) cells[i] += j; while (++k < rounds);",
        |_| ROUNDS * (0..ROUNDS).sum::<u32>(),
    ),
];

#[test]
fn cells_beyond_the_range_are_untouched() -> Result<()> {
    let queue = queue();
    for (guard, (work, added)) in GUARDS.iter().flat_map(|g| WORK.map(|work| (g, work))) {
        let source = format!(
            "kernel void add(int flag, uint rounds, global uint *cells) {{
                uint i = get_global_id(0);
                {guard}
                {work}
            }}"
        );
        let module = Module::new(&source, "")?;
        for (len, flag) in [(1, 0), (200, 0), (200, 1), (257, 1)] {
            let mut cells = queue.zeros::<u32>(512)?;
            let call = module.call("add", args![flag, ROUNDS, &mut cells])?;
            call.run(&queue, len as usize)?;

            let leaves = |i: u32| flag != 0 && !guard.is_empty() && i.is_multiple_of(3);
            let runs = |i| i < len && !leaves(i);
            let expected = Vec::from_iter((0..512).map(|i| if runs(i) { added(i) } else { 0 }));
            assert_eq!(queue.download(&cells)?, expected, "{len} of {source}");
        }
    }
    Ok(())
}

#[test]
fn ranges_of_any_shape_share_three_groups_on_pocl() -> Result<()> {
    let queue = queue();
    let source = "kernel void add(global uint *cells) {
        cells[get_global_id(1) * get_global_size(0) + get_global_id(0)] += 1;
    }";
    let (module, mut groups) = (Module::new(source, "")?, BTreeSet::new());
    for width in [1, 3, 17, 33, 100, 256, 500, 640, 1024, 1920] {
        for height in [1, 7, 300] {
            let mut cells = queue.zeros::<u32>(width * height)?;
            let call = module.call("add", args![&mut cells])?;
            let (outcome, trace) = capture(|| call.run(&queue, [width, height]));
            drop(call);
            outcome?;
            let mut events = trace.events.iter();
            let launch = events.rfind(|event| event.message() == "launch").unwrap();
            groups.insert(launch.field("local").to_owned());
            assert_eq!(queue.download(&cells)?, vec![1; width * height]);
        }
    }
    if queue.device().platform() == "Portable Computing Language" {
        assert_eq!(groups.len(), 3, "{groups:?}");
    }
    Ok(())
}

#[test]
fn a_cpu_replaces_a_named_group_that_a_short_kernel_cannot_observe() -> Result<()> {
    const SIDE: usize = 272;

    let queue = queue();
    let is_cpu = queue.device().kind() == DeviceKind::Cpu;
    for (statement, is_replaced) in [
        ("cells[i] += 1;", is_cpu),
        ("cells[i] += get_local_size(0) / 8;", false),
        ("for (uint k = 0; k < rounds; k++) cells[i] += 1;", false),
    ] {
        let source = format!(
            "kernel void add(uint rounds, global uint *cells) {{
                size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
                {statement}
            }}"
        );
        let (module, mut cells) = (Module::new(&source, "")?, queue.zeros::<u32>(SIDE * SIDE)?);
        let call = module.call("add", args![1u32, &mut cells])?;
        let (outcome, trace) = capture(|| call.run(&queue, NdRange::new([SIDE; 2]).local([8, 4])));
        drop(call);
        outcome?;
        let mut events = trace.events.iter();
        let launch = events.rfind(|event| event.message() == "launch").unwrap();
        assert_eq!(
            !launch.field("local").contains("[8, 4"),
            is_replaced,
            "{statement}"
        );
        assert_eq!(queue.download(&cells)?, vec![1; SIDE * SIDE]);
    }
    Ok(())
}
