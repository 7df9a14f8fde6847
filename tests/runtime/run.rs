//! What the host decides for `run`: early faults, fallbacks, work-groups and the stack.

use std::time::Duration;

use clkernel::{
    DeviceKind, ErrorKind, Image2d, ImageFormat, Local, NdRange, Queue, Result, Runnable, cl_kernel,
};
use clkernel_testkit::{Child, Record, capture, role};

use crate::{assert_usable, invalid, queue, refused, stir};

cl_kernel! {
    kernel void saxpy(float a, global const float *x, global float *y) {
        size_t i = get_global_id(0);
        y[i] += a * x[i];
    }

    /// Work-items from `n` on do nothing, unless `n` is even.
    kernel void stamp(int n, global uint *cells) {
        int i = get_global_id(0);
        if (i * i < n * n || n % 2 == 0) cells[i] += 1;
    }

    kernel void place(global uint *cells) {
        size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
        cells[y * get_global_size(0) + x] += get_global_id(0) + 1000 * get_global_size(1);
    }

    kernel void reverse(global int *x, local int *tile) {
        size_t i = get_local_id(0);
        tile[i] = x[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        x[get_global_id(0)] = tile[get_local_size(0) - 1 - i];
    }

    __attribute__((reqd_work_group_size(4, 1, 1)))
    kernel void groups(global uint *x) { x[get_global_id(0)] = get_group_id(0); }

    kernel void twice(global const int *from, global int *to) {
        to[0] = from[0] + 1;
        to[0] += from[0];
    }

    kernel void paint(write_only image2d_t canvas) {
        write_imagef(canvas, (int2)(get_global_id(0), get_global_id(1)), (float4)(1.0f));
    }
}

cl_kernel! {
    #![unsafe(contract(hoard: global[0] <= x.len()))]

    kernel void hoard(global uint *x) {
        uint notes[4096];
        size_t i = get_global_id(0);
        for (uint k = 0; k < 4096; k++) notes[k] = k + x[i];
        x[i] = notes[(x[i] + 5) % 4096];
    }
}

/// The event that the last launch in `work` logged.
fn traced(work: impl FnOnce() -> Result<()>) -> Record {
    let (outcome, trace) = capture(work);
    outcome.unwrap();
    let mut events = trace.events.into_iter();
    events.rfind(|event| event.message() == "launch").unwrap()
}

#[test]
fn a_plain_overrun_is_refused_before_anything_runs() -> Result<()> {
    let queue = queue();
    let (x, mut y) = (queue.upload(&[1.0, 2.0, 3.0])?, queue.zeros(4)?);
    saxpy(2.0, &x, &mut y).run(&queue, 3)?;
    let message = "kernel `saxpy` read x[3], but `x` has 3 elements (work-item 3)\n  --> ";
    for _ in 0..2 {
        let error = saxpy(2.0, &x, &mut y).run(&queue, 4).unwrap_err();
        assert!(error.to_string().starts_with(message), "{error}");
    }
    // The same range, and a shorter view.
    saxpy(0.0, &x, &mut y).run(&queue, 3)?;
    let outcome = saxpy(2.0, &x.slice(..2)?, &mut y).run(&queue, 3);
    refused(outcome, ErrorKind::Fault, &["x[2]", "2 elements"]);
    assert_eq!(queue.download(&y)?, [2.0, 4.0, 6.0, 0.0]);
    Ok(())
}

#[test]
fn a_failed_condition_falls_back_to_checks_and_comes_back() -> Result<()> {
    let queue = queue();
    let mut cells = queue.zeros(5)?;
    let mut falls_back = |n, range: usize| {
        let launch = traced(|| stamp(n, &mut cells).run(&queue, range));
        launch.field("fallback") == "true"
    };
    assert_eq!(
        [falls_back(3, 5), falls_back(3, 9), falls_back(5, 4)],
        [false, true, false]
    );
    assert_eq!(queue.download(&cells)?, [3, 3, 3, 1, 0]);
    let outcome = stamp(2, &mut cells).run_timed(&queue, 6);
    refused(outcome, ErrorKind::Fault, &["cells[5]"]);
    Ok(())
}

#[test]
fn a_padded_range_runs_each_work_item_once_and_keeps_its_size() -> Result<()> {
    let queue = queue();
    for ([width, height], left) in [([67, 31], 0), ([1, 101], 7), ([257, 263], 3)] {
        let mut cells = queue.zeros(width * height)?;
        let range = NdRange::new([width, height]).offset([left, 2]);
        let launch = traced(|| place(&mut cells).run(&queue, range));
        assert_ne!(launch.field("global"), format!("{:?}", [width, height]));
        let expected = (0..width * height).map(|n| (n % width + left + 1000 * height) as u32);
        assert!(queue.download(&cells)?.into_iter().eq(expected));
    }
    Ok(())
}

#[test]
fn the_padding_stays_out_of_a_kernel_with_a_loop() -> Result<()> {
    let queue = queue();
    let (from, mut to) = (queue.upload(&[1; 256])?, queue.zeros(256)?);
    stir(3, &from, &mut to).run(&queue, 200)?;
    let mut expected = [0; 256];
    crate::stir_on_host(3, &[1; 200], &mut expected);
    assert_eq!(queue.download(&to)?, expected);
    Ok(())
}

#[test]
fn a_changing_length_keeps_its_work_group() -> Result<()> {
    let queue = queue();
    let (x, mut y) = (queue.zeros(5000)?, queue.zeros(5000)?);
    let groups = [1, 97, 1024, 4999].map(|len| {
        let launch = traced(|| saxpy(1.0, &x, &mut y).run(&queue, len));
        launch.field("local").to_owned()
    });
    assert!(
        groups
            .iter()
            .all(|group| *group == groups[0] && group != "None"),
        "{groups:?}"
    );
    Ok(())
}

#[test]
fn a_work_group_that_is_given_or_required_is_kept() -> Result<()> {
    let queue = queue();
    let mut x = queue.upload(&[1, 2, 3, 4, 5, 6])?;
    reverse(&mut x, Local::new(3)).run(&queue, NdRange::new(6).local(3))?;
    assert_eq!(queue.download(&x)?, [3, 2, 1, 6, 5, 4]);
    let outcome = reverse(&mut x, Local::new(2)).run_timed(&queue, NdRange::new(6).local(3));
    refused(outcome, ErrorKind::Fault, &["tile[2]", "2 elements"]);

    let mut x = queue.zeros(8)?;
    groups(&mut x).run(&queue, 8)?;
    assert_eq!(queue.download(&x)?, [0, 0, 0, 0, 1, 1, 1, 1]);
    invalid(
        groups(&mut x).run(&queue, 7),
        &["kernel `groups`", "does not divide"],
    );
    Ok(())
}

#[test]
fn arguments_that_overlap_are_not_restricted() -> Result<()> {
    let queue = queue();
    let (x, mut y) = (queue.upload(&[5])?, queue.zeros(1)?);
    twice(&x, &mut y).run(&queue, 1)?;
    // SAFETY: one work-item cannot race with itself.
    twice(&x, &mut unsafe { x.alias_mut() }).run(&queue, 1)?;
    assert_eq!([queue.download(&y)?, queue.download(&x)?], [[11], [12]]);
    Ok(())
}

#[test]
fn an_image_is_held_to_its_size() -> Result<()> {
    let queue = queue();
    let mut canvas: Image2d = queue.zeros_image(ImageFormat::RGBA8, [3, 2])?;
    paint(&mut canvas).run(&queue, [3, 2])?;
    assert_eq!(queue.download_image::<u8>(&canvas)?, [255; 24]);
    paint(&mut canvas).run(&queue, [2, 3])?;
    refused(
        queue.download_image::<u8>(&canvas),
        ErrorKind::Fault,
        &["`canvas` at y = 2"],
    );
    Ok(())
}

#[test]
fn a_contract_is_checked_and_an_empty_range_runs_nothing() -> Result<()> {
    fn timed(
        launch: clkernel::CheckedLaunch<'_, impl Runnable>,
        queue: &Queue,
        len: usize,
    ) -> Result<Duration> {
        launch.run_timed(queue, len)
    }
    let queue = queue();
    let (from, mut to) = (queue.upload(&[1, 2])?, queue.zeros(2)?);
    assert_eq!(timed(stir(0, &from, &mut to), &queue, 0)?, Duration::ZERO);
    timed(stir(0, &from, &mut to), &queue, 2)?;
    let outcome = stir(0, &from, &mut to).run(&queue, 3);
    refused(outcome, ErrorKind::Contract, &["global[0] <= from.len()"]);
    assert_eq!(queue.download(&to)?, [1, 2]);
    Ok(())
}

#[test]
fn private_memory_never_overflows_a_cpus_stack() -> Result<()> {
    if !Child::new().enter() {
        return Ok(());
    }
    let queue = queue();
    let len = match queue.device().platform() {
        // A simulator keeps private memory on the heap, and would take minutes.
        "Oclgrind" => 4,
        _ => queue.device().max_work_group_size().min(1024),
    };
    let mut x = queue.zeros(8 * len)?;
    hoard(&mut x).run(&queue, 8 * len)?;
    hoard(&mut x).launch(&queue, 8 * len)?;
    assert!(queue.download(&x)?.iter().all(|&element| element == 15));

    let one_group = NdRange::new(len).local(len);
    let launch = hoard(&mut x);
    for outcome in [
        launch.run(&queue, one_group),
        launch.launch(&queue, one_group),
    ] {
        if outcome.is_err() && queue.device().kind() == DeviceKind::Cpu {
            invalid(outcome, &["private memory", "a work-group of at most"]);
        }
    }
    assert_usable(&queue);
    Ok(())
}

#[test]
fn an_awkward_range_is_logged_once_with_its_remedy() -> Result<()> {
    if !Child::new().enter() {
        return Ok(());
    }
    let queue = queue();
    let (from, mut to) = (queue.zeros(10_010)?, queue.zeros(10_010)?);
    let warnings = [101, 10_000, 10_007, 10_009].map(|len| {
        let (outcome, trace) = capture(|| stir(0, &from, &mut to).launch(&queue, len));
        outcome.unwrap();
        let remedies = trace.warnings().into_iter();
        remedies
            .filter(|warning| warning.message().contains("Use `run`"))
            .count()
    });
    assert_eq!(warnings, [0, 0, 1, 0]);
    Ok(())
}

#[test]
fn the_variable_checks_a_program_that_was_not_changed_for_it() -> Result<()> {
    cl_kernel! {
        kernel void address(global ulong *x) { *x = *(global ulong *)((size_t)x) + 1; }
    }
    let Some(role) = role() else {
        for value in ["1", "yes"] {
            Child::new().role(value).env("CLKERNEL_CHECK", value).run();
        }
        return Ok(());
    };
    let queue = queue();
    let mut all = queue.zeros(256)?;
    let range = NdRange::new(100).local(64).round_up();
    // SAFETY: the work-items past the view stay within its buffer.
    let outcome = unsafe { stamp(0, &mut all.slice_mut(..100)?).time(&queue, range) };
    if role == "yes" {
        invalid(outcome, &["CLKERNEL_CHECK", "`1` or `0`"]);
        return Ok(());
    }
    refused(outcome, ErrorKind::Fault, &["`cells` has 100 elements"]);
    assert_eq!(queue.download(&all.slice(100..)?)?, [0; 156]);

    let mut x = queue.zeros(1)?;
    // SAFETY: one work-item, and one element.
    let launch = |_| unsafe { address(&mut x).launch(&queue, 1) };
    let (outcome, trace) = capture(|| (0..2).try_for_each(launch));
    outcome?;
    let [warning] = trace.warnings()[..] else {
        panic!("{trace:?}");
    };
    assert!(warning.message().contains("goes unchecked"), "{warning:?}");
    assert_eq!(queue.download(&x)?, [2]);
    Ok(())
}
