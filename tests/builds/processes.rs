//! Processes that share a cache: racing, killed and stopped.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, thread};

use clkernel_testkit::{Child, Layer, Running, role};

use crate::probe::*;

const TAKEOVER: &str = "taking over a build";

/// A file beside the cache, whose appearance lets children go on.
fn gate(cache: &Path) -> PathBuf {
    cache.with_file_name("gate")
}

fn wait_at_gate() {
    println!("at the gate");
    let gate = gate(Path::new(&env::var_os("CLKERNEL_CACHE_DIR").unwrap()));
    while !gate.exists() {
        thread::sleep(Duration::from_millis(10));
    }
}

fn spawn_until_gate(child: &Child) -> Running {
    let mut running = child.spawn();
    running.wait_for("at the gate");
    running
}

/// Drivers' own caches are not proof against races and kills, and are not under test here.
fn with_own_driver_cache(child: &Child, name: &str) -> Child {
    let folder = child.scratch().join(name);
    child
        .clone()
        .env("POCL_CACHE_DIR", &folder)
        .env("CUDA_CACHE_PATH", &folder)
}

#[test]
fn of_sixteen_cold_processes_one_compiles() {
    if role().is_some() {
        let layer = Layer::install();
        queue();
        wait_at_gate();
        tell(layer, run_small);
        return;
    }
    let child = child();
    let spawn = |n| with_own_driver_cache(&child, &format!("driver {n}")).spawn();
    let mut all: Vec<_> = (0..16).map(spawn).collect();
    all.iter_mut()
        .for_each(|running| running.wait_for("at the gate"));
    fs::write(gate(&child.cache_dir()), "").unwrap();

    let outputs: Vec<_> = all
        .into_iter()
        .map(|running| running.wait().passed())
        .collect();
    let from = |origin| {
        outputs
            .iter()
            .filter(|output| output.value("origin") == origin)
            .count()
    };
    assert_eq!((from("source"), from("cache")), (1, 15));
    assert!(
        outputs
            .iter()
            .all(|output| output.values("WARN").is_empty())
    );
    only_entry(&child);
}

#[test]
fn a_slow_build_is_waited_for_and_exported_for_those_who_wait() {
    if let Some(role) = role() {
        let layer = Layer::install();
        pose_as(layer, POCL);
        if role == "slow" {
            layer.before("clBuildProgram", wait_at_gate);
        }
        tell(layer, run_large);
        return;
    }
    let child = child();
    let slow = spawn_until_gate(&child.clone().role("slow"));
    let waiter = with_own_driver_cache(&child, "waiter").spawn();
    // The waiter's mark appears beside the lock.
    let marked = (0..6000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        files(&child.cache_dir()).len() == 2
    });
    assert!(marked);
    // This is longer than a stopped process is given.
    thread::sleep(Duration::from_millis(5500));
    fs::write(gate(&child.cache_dir()), "").unwrap();
    assert_eq!(slow.wait().passed().value("origin"), "source");
    assert_eq!(waiter.wait().passed().value("origin"), "cache");
}

#[test]
fn a_killed_process_leaves_nothing_in_the_way() {
    if let Some(role) = role() {
        let layer = Layer::install();
        if role.starts_with("cl") {
            layer.before(&role, wait_at_gate);
        }
        tell(layer, run_small);
        return;
    }
    let child = child();
    for (call, expected) in [
        ("clBuildProgram", "source"),
        ("clGetProgramInfo", "source"),
        ("clCreateKernel", "cache"),
    ] {
        drop(spawn_until_gate(&child.clone().role(call)));
        let next = child.run();
        assert_eq!(next.value("origin"), expected, "killed before {call}");
        assert!(!mentions(&next, TAKEOVER) && next.values("WARN").is_empty());
        assert_eq!(origin(&child), "cache");
        fs::remove_file(only_entry(&child)).unwrap();
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_process_killed_while_it_writes_leaves_no_entry() {
    use std::os::unix::process::ExitStatusExt;

    if let Some(role) = role() {
        let layer = Layer::install();
        if role == "doomed" {
            queue();
            crate::folder::linux::overfill(layer);
            // LLVM installs a handler of its own when it first compiles.
            layer.before("clGetProgramInfo", || {
                // SAFETY: restoring the default action runs no code.
                unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_DFL) };
            });
        }
        tell(layer, run_small);
        return;
    }
    let child = child();
    let doomed = child.clone().role("doomed").spawn().wait();
    assert_eq!(doomed.status.signal(), Some(libc::SIGXFSZ), "{doomed:?}");
    let left = files(&child.cache_dir());
    assert!(
        left.iter()
            .any(|file| fs::metadata(file).unwrap().len() > 1 << 20),
        "{left:?}"
    );

    let next = child.run();
    assert_eq!((next.value("sources"), next.value("binaries")), ("1", "0"));
    assert!(!mentions(&next, TAKEOVER) && !mentions(&next, "ignoring"));
    assert_eq!(origin(&child), "cache");
}

#[cfg(unix)]
#[test]
fn a_stopped_process_is_passed_over() {
    if let Some(role) = role() {
        let layer = Layer::install();
        if role == "stopped" {
            layer.before("clBuildProgram", wait_at_gate);
        }
        tell(layer, run_small);
        return;
    }
    let child = child();
    let stopped = spawn_until_gate(&child.clone().role("stopped"));
    // SAFETY: the process is our own child, and has not been waited for.
    let signal = |signal| assert_eq!(unsafe { libc::kill(stopped.id() as _, signal) }, 0);
    signal(libc::SIGSTOP);
    let next = child.run();
    assert!(mentions(&next, TAKEOVER) && next.values("WARN").is_empty());
    assert_eq!(origin(&child), "cache");

    fs::write(gate(&child.cache_dir()), "").unwrap();
    signal(libc::SIGCONT);
    assert_eq!(stopped.wait().passed().values("WARN").len(), 0);
    assert_eq!(origin(&child), "cache");
    only_entry(&child);
}
