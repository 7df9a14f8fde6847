//! Exiting and forking.

use std::cell::OnceCell;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use clkernel::{Module, NdRange, Queue, Result, args};
use clkernel_testkit::{Child, role};

use crate::{queue, stir};

/// Launches in work-groups of new sizes, each of which makes PoCL compile on a thread of its own.
fn keep_the_compiler_busy(queue: &Queue, first_size: usize, launches: usize) -> Result<()> {
    let limit = queue.device().max_work_group_size().min(1024);
    let (from, mut to) = (queue.zeros(limit)?, queue.zeros(limit)?);
    for len in (first_size..).take(launches).map(|n| 1 + n % limit) {
        stir(100, &from, &mut to).launch(queue, NdRange::new(len).local(len))?;
    }
    drop(queue.download_async(&to));
    Ok(())
}

/// No binary is stored for so many kernels, so PoCL first generates code after a launch.
#[test]
fn a_thread_that_never_used_clkernel_can_exit_during_the_first_launches() {
    let Some(role) = role() else {
        for delay in ["20", "45", "70"] {
            let output = Child::new().role(delay).spawn().wait();
            assert_eq!(output.status.code(), Some(42), "{}", output.stderr);
        }
        return;
    };
    let (launched, has_launched) = mpsc::channel();
    thread::spawn(move || {
        let salt = fastrand::u32(..1 << 20);
        let kernel =
            |n| format!("kernel void k{n}(global float *x) {{ *x = sin(*x) + {salt} + {n}; }}\n");
        let module = Module::new(&String::from_iter((0..8).map(kernel)), "").unwrap();
        let queue = queue();
        let mut x = queue.zeros::<f32>(1).unwrap();
        for name in ["k0", "k1", "k2"] {
            module
                .call(name, args![&mut x])
                .unwrap()
                .run(&queue, 1)
                .unwrap();
        }
        launched.send(()).unwrap();
        loop {
            thread::park();
        }
    });
    has_launched.recv().unwrap();
    thread::sleep(Duration::from_millis(role.parse().unwrap()));
    std::process::exit(42)
}

/// `EXIT_RUNS=200` makes this a thorough check.
#[test]
fn exiting_with_work_in_flight_never_crashes() -> Result<()> {
    let Some(role) = role() else {
        let runs = std::env::var("EXIT_RUNS").map_or(10, |runs| runs.parse().unwrap());
        let child = Child::new();
        let crashes: Vec<_> = (0..runs)
            .map(|run| {
                // Programs from source and from binaries leave the compiler in different states.
                let cache = if run % 3 == 2 { "off" } else { "always" };
                (
                    run,
                    child
                        .clone()
                        .role(&run.to_string())
                        .env("CLKERNEL_CACHE", cache)
                        .spawn()
                        .wait(),
                )
            })
            .filter(|(_, output)| output.status.code() != Some(42))
            .map(|(run, output)| format!("run {run}: {}\n{}", output.status, output.stderr))
            .collect();
        assert!(crashes.is_empty(), "{}", crashes.concat());
        return Ok(());
    };
    let run: usize = role.parse().unwrap();
    let exit = move || {
        thread::sleep(Duration::from_millis(
            fastrand::Rng::with_seed(run as u64).u64(..120),
        ));
        std::process::exit(42)
    };
    let (queue, size) = (queue(), 4 * run);
    let for_ever = move |queue: Queue| {
        (size + 1..).try_for_each(|n| keep_the_compiler_busy(&queue, n, 1).and(queue.finish()))
    };
    match run % 5 {
        0 => keep_the_compiler_busy(&queue, size, 3).and_then(|()| exit()),
        // From a thread that has only launched a kernel that was already built.
        1 => {
            let (from, mut to) = (queue.zeros(1)?, queue.zeros(1)?);
            keep_the_compiler_busy(&queue, size, 3)?;
            let last = move || {
                stir(1, &from, &mut to)
                    .launch(&queue, 1)
                    .and_then(|()| exit())
            };
            thread::spawn(last).join().unwrap()
        }
        // While another thread builds, and then goes on launching.
        2 => {
            thread::spawn(move || for_ever(queue));
            exit()
        }
        // With the queue in a thread-local, whose destructor runs during the exit.
        3 => {
            thread_local!(static KEPT: OnceCell<Queue> = const { OnceCell::new() });
            KEPT.with(|kept| keep_the_compiler_busy(kept.get_or_init(|| queue), size, 3))?;
            exit()
        }
        // From a thread that has never used clkernel, once the queue has been dropped.
        _ => {
            keep_the_compiler_busy(&queue, size, 3)?;
            drop(queue);
            thread::spawn(exit).join().unwrap()
        }
    }
}

#[cfg(unix)]
#[test]
fn use_after_fork_is_an_error() -> Result<()> {
    use clkernel::{Device, ErrorKind};

    if !Child::new().enter() {
        return Ok(());
    }
    let queue = queue();
    let (from, mut to) = (queue.upload(&[1])?, queue.zeros(1)?);
    let (event, pinned) = (queue.event()?, queue.pinned::<u8>(1)?);
    // SAFETY: the child takes no lock but the allocator's, which `fork` resets, and never returns.
    let child = unsafe { libc::fork() };
    if child == 0 {
        let results = [
            Device::all().map(drop),
            Queue::new(queue.device()).map(drop),
            queue.zeros::<u8>(1).map(drop),
            queue.download(&from).map(drop),
            stir(0, &from, &mut to).launch(&queue, 1),
            queue.finish(),
            event.wait(),
        ];
        let right = results
            .iter()
            .filter(|r| r.as_ref().is_err_and(|e| e.kind() == ErrorKind::Forked));
        drop((from, to, event, pinned, queue));
        // SAFETY: this ends the child.
        unsafe { libc::_exit(right.count() as i32) };
    }
    let mut status = 0;
    // SAFETY: `status` is a place for an integer.
    assert_eq!(unsafe { libc::waitpid(child, &mut status, 0) }, child);
    assert_eq!(
        (libc::WIFEXITED(status), libc::WEXITSTATUS(status)),
        (true, 7)
    );
    crate::assert_usable(&queue);
    Ok(())
}
