//! What a warm launch does not do.

use std::collections::BTreeMap;
use std::time::Duration;

use clkernel::{BuildOptions, Device, Local, Module, NdRange, Queue, Result, args, cl_kernel};
use clkernel_testkit::{Child, Handle, Layer, role, under_layer};

use crate::{allocations, queue, stir};

cl_kernel! {
    typedef struct { float4 a, b; } Wide;

    kernel void mixed(Wide wide, int n, global float *out, local float *tile) {
        tile[0] = wide.b.w + n;
        out[0] += tile[0];
    }
}

#[test]
fn a_warm_launch_allocates_nothing() -> Result<()> {
    let queue = queue();
    let mut out = queue.zeros(1)?;
    let wide = Wide::new([0.0; 4].into(), [0.5; 4].into());
    let options = BuildOptions::new().define("UNUSED", 1);
    let mut round = |n| {
        let before = allocations::calls();
        // SAFETY: one work-item, and one element in `out` and `tile`.
        unsafe {
            mixed(wide, n, &mut out, Local::new(1)).launch(&queue, NdRange::new(1).local(1))?;
            mixed(wide, n, &mut out, Local::new(1))
                .options(&options)
                .launch(&queue, 1)?;
        }
        queue.finish().map(|()| allocations::calls() - before)
    };
    assert!(round(0)? > 0);
    for n in 1..=4 {
        assert_eq!(round(n)?, 0);
    }
    assert_eq!(queue.download(&out)?, [25.0]);
    Ok(())
}

#[test]
fn a_warm_launch_only_sets_changed_arguments_and_enqueues() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    let queue = queue();
    let (from, mut to) = (queue.upload(&[1])?, queue.zeros(1)?);
    stir(0, &from, &mut to).launch(&queue, 1)?;
    layer.reset();
    for rounds in [0, 0, 1, 1, 2] {
        stir(rounds, &from, &mut to).launch(&queue, 1)?;
    }
    let expected = [("clEnqueueNDRangeKernel", 5), ("clSetKernelArg", 2)];
    assert_eq!(layer.counts(), BTreeMap::from(expected));
    assert_eq!(layer.events_requested(), 0);
    Ok(())
}

#[test]
fn a_program_with_one_queue_has_no_events() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    let queue = queue();
    // On PoCL 7 the first launch takes one, to see whether its code could be generated.
    stir(0, &queue.zeros(64)?, &mut queue.zeros(64)?).launch(&queue, 64)?;
    assert!(layer.events_requested() <= 1);
    layer.reset();
    for _ in 0..3 {
        let (mut from, mut to) = (queue.upload(&[1; 64])?, queue.zeros(64)?);
        stir(0, &from, &mut to).launch(&queue, 64)?;
        queue.copy(&mut from, &to)?;
        queue.fill(&mut to, 2)?;
        queue.map_mut(&mut from, |from| from[0] = 3)?;
        stir(0, &from, &mut to).launch(&queue, 64)?;
        assert_eq!(queue.download(&to)?[..2], [5, 3]);
    }
    assert_eq!(layer.events_requested(), 0);
    Ok(())
}

#[test]
fn a_buffer_that_stops_changing_hands_stops_costing_events() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    let maker = queue();
    let queues = [Queue::new(maker.device())?, Queue::new(maker.device())?];
    let mut shared = maker.zeros(1)?;
    maker.fill(&mut shared, 1)?;
    let mut outputs = [maker.zeros(1)?, maker.zeros(1)?];
    let mut launches = |count| {
        layer.reset();
        for (queue, output) in queues.iter().zip(&mut outputs) {
            (0..count).try_for_each(|_| stir(0, &shared, output).launch(queue, 1))?;
        }
        Result::<_>::Ok(layer.events_requested())
    };
    assert!(launches(20)? > 0);
    assert_eq!(launches(20)?, 0);
    assert_eq!(maker.download(&outputs[1])?, [40]);
    Ok(())
}

#[test]
fn a_million_launches_and_many_buffers_leave_memory_and_handles_flat() -> Result<()> {
    // Simulators and software renderers take minutes.
    if !Child::new().layer().limit(Duration::from_secs(900)).enter() {
        return Ok(());
    }
    let layer = Layer::install();
    let queue = queue();
    let (ones, mut total) = (queue.upload(&[1])?, queue.zeros(1)?);
    let mut tenth = || {
        for n in 0..10_000 {
            // More sizes than the pool keeps, so that buffers are really made and released.
            let temporary = queue.zeros::<u32>(1 + n % 100)?;
            stir(0, &temporary, &mut total).launch(&queue, 1)?;
            (0..9).try_for_each(|_| stir(0, &ones, &mut total).launch(&queue, 1))?;
            if n % 100 == 99 {
                queue.finish()?;
            }
        }
        let handles = [
            Handle::Memory,
            Handle::Kernel,
            Handle::Event,
            Handle::Queue,
            Handle::Program,
        ];
        Result::<_>::Ok((
            handles.map(|kind| layer.live(kind)),
            allocations::live_bytes(),
        ))
    };
    let (handles, bytes) = tenth()?;
    for _ in 1..10 {
        let later = tenth()?;
        assert_eq!(later.0, handles);
        assert!(
            later.1 - bytes < 4096,
            "the heap grew from {bytes} to {}",
            later.1
        );
    }
    assert_eq!(queue.download(&total)?, [900_000]);
    assert!(layer.count("clCreateBuffer") > 100_000);
    Ok(())
}

/// Makes, runs and drops ten batches of modules, of which all but the first come from the cache.
fn check_modules(batch: u32) -> Result<()> {
    // The layer keeps the options of each build, so the heap is watched without it.
    let Some(role) = role() else {
        let child = Child::new().limit(Duration::from_secs(900));
        child.clone().role("heap").run();
        child.layer().role("handles").run();
        return Ok(());
    };
    let layer = (role == "handles").then(Layer::install);
    let queue = queue();
    let mut x = queue.zeros::<u32>(2)?;
    let mut tenth = || {
        for _ in 0..batch {
            let module = Module::new("kernel void count(global uint *x) { x[x[1]]++; }", "")?;
            module.call("count", args![&mut x])?.run(&queue, 1)?;
            queue.finish()?;
        }
        let kinds = [Handle::Memory, Handle::Kernel, Handle::Program];
        let handles = layer.map(|layer| kinds.map(|kind| layer.live(kind)));
        Result::<_>::Ok(handles.ok_or_else(allocations::live_bytes))
    };
    let held = tenth()?;
    for _ in 1..10 {
        assert_eq!(tenth()?, held);
    }
    assert_eq!(queue.download(&x)?, [10 * batch, 0]);
    Ok(())
}

#[test]
fn modules_that_come_and_go_leave_memory_and_handles_flat() -> Result<()> {
    check_modules(3)
}

#[test]
#[ignore = "takes minutes"]
fn ten_thousand_modules_leave_memory_and_handles_flat() -> Result<()> {
    check_modules(1000)
}

#[test]
#[ignore = "takes minutes"]
fn a_million_profiled_commands_leave_memory_and_handles_bounded() -> Result<()> {
    if !Child::new().layer().limit(Duration::from_secs(900)).enter() {
        return Ok(());
    }
    let layer = Layer::install();
    let queue = Queue::profiled(&Device::preferred()?)?;
    let (ones, mut total) = (queue.upload(&[1])?, queue.zeros(1)?);
    let before = allocations::live_bytes();
    for _ in 0..1000 {
        (0..1000).try_for_each(|_| stir(0, &ones, &mut total).launch(&queue, 1))?;
        assert!(layer.live(Handle::Event) <= 4096);
        assert!(allocations::live_bytes() - before < 16 << 20);
    }
    assert!(queue.profile()?.to_string().contains(" 1000000 "));
    assert_eq!(queue.download(&total)?, [1_000_000]);
    Ok(())
}
