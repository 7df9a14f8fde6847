//! Timeouts, and kernels that never end.

use std::thread;
use std::time::Duration;

use clkernel::{ErrorKind, FaultKind, Module, NdRange, Queue, Result, args, cl_kernel};
use clkernel_testkit::{Child, capture, ignore, role};

use crate::{assert_usable, queue, refused};

const LONG: Duration = Duration::from_secs(120);
const SHORT: Duration = Duration::from_millis(50);

cl_kernel! {
    kernel void hailstones(global const int *start, global int *steps) {
        int value = start[get_global_id(0)], count = 0;
        while (value != 1) {
            value = value % 2 ? 3 * value + 1 : value / 2;
            count++;
        }
        steps[get_global_id(0)] = count;
    }
}

/// A queue on a driver that lets a loop run for ever. llvmpipe ends it by itself.
fn patient_queue() -> Option<Queue> {
    let queue = queue();
    if queue.device().name().starts_with("llvmpipe") {
        ignore("it ends every loop by itself");
        return None;
    }
    Some(queue)
}

/// Whether the driver runs kernels within the calls that enqueue or flush them.
fn runs_in_caller(queue: &Queue) -> bool {
    let (device, name) = (queue.device(), queue.device().name());
    device.platform() == "Oclgrind" || name.starts_with("basic") || name.starts_with("cpu-minimal")
}

/// Runs `work`, while another thread cancels the queue again and again.
fn while_cancelling<T: Send>(queue: &Queue, work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let worker = scope.spawn(work);
        while !worker.is_finished() {
            thread::sleep(SHORT);
            queue.cancel().unwrap();
        }
        worker.join().unwrap()
    })
}

#[test]
fn a_timeout_leaves_the_work_running_and_cancel_names_its_loop() -> Result<()> {
    let Some(queue) = patient_queue().filter(|queue| !runs_in_caller(queue)) else {
        return Ok(());
    };
    let (sound, endless) = (queue.upload(&[27])?, queue.upload(&[27, 0])?);
    let (mut spoilt, mut later) = (queue.zeros(2)?, queue.zeros(1)?);
    hailstones(&endless, &mut spoilt).run(&queue, 2)?;
    for limit in [Duration::ZERO, SHORT] {
        refused(
            queue.finish_timeout(limit),
            ErrorKind::Timeout,
            &["not finished"],
        );
    }

    queue.cancel()?;
    // It takes longer than a poll's interval, and comes after the cancellation.
    let module = Module::new(
        "kernel void k(global int *x) { for (float f = 0; f != 30000; f++) ++*x; }",
        "",
    )?;
    module.call("k", args![&mut later])?.run(&queue, 1)?;
    let error = queue.finish_timeout(LONG).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("cancelled in this loop (work-item 1)"),
        "{error}"
    );
    let fault = error.fault().unwrap();
    assert_eq!((fault.kind(), fault.line()), (FaultKind::Cancelled, 17));
    refused(queue.download(&spoilt), ErrorKind::Fault, &["cancelled"]);
    assert_eq!(queue.download(&later)?, [30_000]);

    hailstones(&sound, &mut later).run(&queue, 1)?;
    queue.finish_timeout(Duration::MAX)?;
    assert_eq!(queue.download(&later)?, [111]);
    Ok(())
}

/// Each body has `n`, which is zero, and `x`, which holds zeros.
fn module_with(body: &str) -> Result<Module> {
    let source = format!(
        "uint wander(uint at) {{ while (at != 1) at *= 3; return at; }}
        kernel void k(uint n, global uint *x) {{ uint id = get_global_id(0); {body} }}"
    );
    Module::new(&source, "")
}

#[test]
fn every_kind_of_endless_loop_is_stopped_from_another_thread() -> Result<()> {
    let Some(queue) = patient_queue() else {
        return Ok(());
    };
    for body in [
        "for (;;) {}",
        "x[id] = wander(n);",
        "for (uint i = 0; i < 9; i += n) x[id]++;",
        "for (uint i = 0; i <= n - 1; i++) x[id]++;",
        "for (ulong i = 0; i < n - 1ul; i++) x[id] = x[id] * 3 + 1;",
        "for (;;) for (uint i = 0; i < n + 5; i++) x[id] += wander(1);",
        "while (atomic_add(x, 0) == 0) continue;",
        "for (uint s = n; s < 4; s *= 2) barrier(CLK_GLOBAL_MEM_FENCE);",
        "do { barrier(CLK_GLOBAL_MEM_FENCE); } while (x[id] == 0); x[id] = 1;",
        "if (id == 3) x[id] = wander(n); barrier(CLK_GLOBAL_MEM_FENCE); x[id]++;",
    ] {
        let (module, mut x) = (module_with(body)?, queue.zeros::<u32>(8)?);
        let result = while_cancelling(&queue, || {
            let range = NdRange::new(8).local(4);
            module.call("k", args![0u32, &mut x])?.run(&queue, range)?;
            queue.finish()
        });
        let error = result.expect_err(body).to_string();
        assert!(error.contains("cancelled in this loop"), "{body}: {error}");
    }
    assert_usable(&queue);
    Ok(())
}

#[test]
fn a_loop_that_is_known_to_end_costs_nothing() -> Result<()> {
    let queue = queue();
    let module = module_with(
        "uint sum = 0, limit = x[id];
        for (uint i = 0; i < n; i++) sum++;
        for (size_t i = id; i < n; i += get_global_size(0)) sum++;
        for (uint i = id; i < limit; i++) sum++;
        for (int i = limit; i >= 0; i--) sum++;
        for (uint s = 1; s < n; s *= 2) sum++;
        for (uint s = 1; s < get_local_size(0); s <<= 1) sum++;
        for (uint bits = limit; bits; bits >>= 1) sum++;
        for (size_t s = get_local_size(0) / 2; s > 0; s /= 2) barrier(CLK_GLOBAL_MEM_FENCE);
        for (int s = get_local_size(0) / 2; s > 0; s >>= 1) barrier(CLK_GLOBAL_MEM_FENCE);
        x[id] = sum;",
    )?;
    let mut x = queue.upload(&[3u32])?;
    let (result, trace) = capture(|| module.call("k", args![4u32, &mut x])?.run(&queue, 1));
    result?;
    let launch = trace
        .events
        .iter()
        .find(|event| event.message() == "launch");
    assert_eq!(launch.unwrap().field("checks"), "false");
    assert_eq!(queue.download(&x)?, [19]);
    Ok(())
}

#[test]
fn giving_up_on_a_queue_cancels_it() -> Result<()> {
    let Some(queue) = patient_queue().filter(|queue| !runs_in_caller(queue)) else {
        return Ok(());
    };
    let Some(role) = role() else {
        for role in ["timeout", "panic", "exit"] {
            let printed = Child::new().role(role).run().stderr;
            assert!(
                printed.contains("cancelled in this loop"),
                "{role}: {printed}"
            );
        }
        return Ok(());
    };
    hailstones(&queue.zeros(1)?, &mut queue.zeros(1)?).run(&queue, 1)?;
    match &*role {
        "timeout" => refused(queue.finish_timeout(SHORT), ErrorKind::Timeout, &[]),
        "exit" => std::mem::forget(queue),
        _ => assert!(
            thread::spawn(move || panic!("giving up on {queue:?}"))
                .join()
                .is_err()
        ),
    }
    Ok(())
}

#[test]
fn any_other_drop_waits() -> Result<()> {
    let (queue, other) = (queue(), queue());
    let module = module_with("for (float f = 0; f != 30000; f++) x[id]++;")?;
    let mut x = queue.zeros::<u32>(64)?;
    module.call("k", args![0u32, &mut x])?.run(&queue, 64)?;
    // This most likely times out, which the next wait makes up for.
    let _ = queue.finish_timeout(Duration::ZERO);
    queue.finish()?;
    module.call("k", args![0u32, &mut x])?.run(&queue, 64)?;
    drop(queue);
    assert_eq!(other.download(&x)?, [60_000; 64]);
    Ok(())
}
