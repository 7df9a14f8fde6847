//! Building ahead of `run`, and kernels that share a program.

use clkernel::{ErrorKind, Module, NdRange, Queue, args, cl_kernel};
use clkernel_testkit::{Layer, capture, role, under_layer};

use crate::probe::*;

const SOURCE_BUILDS: &str = "clCreateProgramWithSource";

/// Kernel `addN` adds `N`, from a table that has the same name in each one's text.
fn adders(count: usize) -> Module {
    let kernel = |n| {
        format!(
            "kernel void add{n}(global const int *at, global int *x) {{
                x[get_global_id(0)] += {n} * ONES[*at];
            }}\n"
        )
    };
    let kernels: String = (0..count).map(kernel).collect();
    Module::new(&format!("constant int ONES[] = {{1, 1}};\n{kernels}"), "").unwrap()
}

fn add(queue: &Queue, module: &Module, n: usize, at: i32) -> clkernel::Result<i32> {
    let (at, mut x) = (queue.upload(&[at])?, queue.upload(&[100])?);
    (module.call(&format!("add{n}"), args![&at, &mut x])?).run(queue, 1)?;
    queue.read_one(&x, 0)
}

#[test]
fn a_short_program_is_built_whole() {
    let Some(layer) = under_layer() else { return };
    let (queue, module) = (queue(), adders(6));
    for n in [3, 5, 0] {
        assert_eq!(add(&queue, &module, n, 1).unwrap(), 100 + n as i32);
    }
    assert_eq!(layer.count(SOURCE_BUILDS), 1);
}

#[test]
fn in_a_long_one_the_first_kernel_is_built_alone_and_later_ones_together() {
    let Some(layer) = under_layer() else { return };
    let (queue, module) = (queue(), adders(60));
    layer.rewrite_source(|source| {
        assert!(!source.contains("add3_") || !source.contains("add4_"));
        source.into()
    });
    let builds = [3, 4, 5, 0, 11, 1, 2].map(|n| {
        assert_eq!(add(&queue, &module, n, 1).unwrap(), 100 + n as i32);
        layer.count(SOURCE_BUILDS)
    });
    assert_eq!(builds, [1, 2, 2, 2, 2, 2, 2]);

    let error = add(&queue, &module, 5, 2).unwrap_err();
    let fault = error.fault().unwrap();
    assert_eq!((fault.kernel(), fault.line()), ("add5", 18));
}

#[test]
fn sanitized_kernels_can_share_a_program() {
    let Some(layer) = under_layer() else { return };
    let kernel = |n| {
        format!(
            "kernel void mix{n}(global const int *at, global int *to) {{
                local int tile[2][2];
                int i = get_global_id(0), place = at[i];
                tile[place][place] = i + {n};
                barrier(CLK_LOCAL_MEM_FENCE);
                to[place] = tile[i][i] / (place + 1);
            }}\n"
        )
    };
    let module = Module::new(&String::from_iter((0..4).map(kernel)), "").unwrap();
    let queue = queue();
    let (at, mut to) = (
        queue.upload(&[1, 0]).unwrap(),
        queue.zeros::<i32>(2).unwrap(),
    );
    for n in 0..3 {
        let call = module.call(&format!("mix{n}"), args![&at, &mut to]);
        call.unwrap().run(&queue, NdRange::new(2).local(2)).unwrap();
        assert_eq!(queue.download(&to).unwrap(), [n, (n + 1) / 2]);
    }
    assert_eq!(layer.count(SOURCE_BUILDS), 1);
}

#[test]
fn a_kernel_whose_sanitized_form_the_driver_refuses_runs_without_it() {
    let Some(layer) = under_layer() else { return };
    layer.rewrite_source(|source| source.replace("ck_open_shadow(&", "spoilt ck_open_shadow(&"));
    let source = "kernel void scatter(global const int *at, global int *to) {
        to[at[get_global_id(0)]] = get_global_id(0);
    }";
    let (queue, module) = (queue(), Module::new(source, "").unwrap());
    let (at, mut to) = (
        queue.upload(&[1, 0]).unwrap(),
        queue.zeros::<i32>(2).unwrap(),
    );
    let (result, trace) = capture(|| module.call("scatter", args![&at, &mut to])?.run(&queue, 2));
    result.unwrap();
    assert_eq!(queue.download(&to).unwrap(), [1, 0]);
    let mut messages = trace.events.iter().map(|event| event.message());
    assert!(messages.any(|message| message.contains("is not sanitized")));
}

#[test]
fn a_kernel_that_the_driver_refuses_does_not_spoil_the_others() {
    let Some(layer) = under_layer() else { return };
    layer.rewrite_source(|source| source.replace("add2_checked(", "add2_checked(spoilt "));
    let (queue, module) = (queue(), adders(4));
    for n in [0, 1, 3] {
        assert_eq!(add(&queue, &module, n, 0).unwrap(), 100 + n as i32);
    }
    let error = add(&queue, &module, 2, 0).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Build, "{error}");
}

cl_kernel! {
    #![program(MIXED)]
    #![unsafe(contract(double_up: global[0] <= x.len()))]

    kernel void double_up(global int *x) { x[get_global_id(0)] *= 2; }

    int descend(int n) { return n < 1 ? 0 : descend(n - 1); }
    kernel void uncheckable(global int *x) { *x = descend(0); }

    kernel void add_group(global const int *from, global int *to) {
        // No query gives this macro, so the first guess at it is wrong.
        #if __SIZEOF_INT__ == 4
        to[get_global_id(0)] = from[get_global_id(0)] + get_local_size(0);
        #endif
    }

    kernel void negate(global int *x) { x[get_global_id(0)] *= -1; }

    /// Only its data can tell whether it races, so a debug build sanitizes it.
    kernel void scatter(global const int *at, global int *to) {
        to[at[get_global_id(0)]] = get_global_id(0);
    }
}

fn run_mixed(queue: &Queue) {
    let (mut x, mut y) = (queue.upload(&[1, 2]).unwrap(), queue.zeros(2).unwrap());
    let places = queue.upload(&[1, 0]).unwrap();
    scatter(&places, &mut y).run(queue, 2).unwrap();
    negate(&mut x).run(queue, 2).unwrap();
    double_up(&mut x).run(queue, 2).unwrap();
    (add_group(&x, &mut y).run(queue, NdRange::new(2).local(2))).unwrap();
    assert_eq!(queue.download(&y).unwrap(), [0, -2]);
}

/// `ahead` builds in one process. Neither that one nor the next may compile for `work`.
fn assert_serves(ahead: impl Fn(&Queue, Layer), work: impl Fn(&Queue)) {
    let Some(role) = role() else {
        let child = child();
        child.clone().role("ahead").run();
        child.role("later").run();
        return;
    };
    let (layer, queue) = (Layer::install(), queue());
    if role == "ahead" {
        ahead(&queue, layer);
        layer.reset();
    }
    work(&queue);
    assert_eq!(layer.count(SOURCE_BUILDS), 0);
}

#[test]
fn building_a_program_serves_run() {
    assert_serves(|_, _| drop(MIXED.build(&device()).unwrap()), run_mixed);
}

#[test]
fn prepare_builds_what_run_would_and_runs_nothing() {
    let module = adders(8);
    let each = |queue: &Queue, runs: bool| {
        let (at, mut x) = (queue.upload(&[0]).unwrap(), queue.zeros::<i32>(9).unwrap());
        let range = NdRange::new(4).local(2);
        for name in ["add1", "add2", "add3"] {
            let mut view = x.slice_mut(5..).unwrap();
            let call = module.call(name, args![&at, &mut view]).unwrap();
            match runs {
                true => call.run(queue, range).unwrap(),
                false => call.prepare(queue, range).unwrap(),
            }
        }
        queue.read_one(&x, 8).unwrap()
    };
    let ahead = |queue: &Queue, layer: Layer| {
        assert_eq!(each(queue, false), 0);
        assert_eq!(layer.count("clEnqueueNDRangeKernel"), 0);
    };
    assert_serves(ahead, |queue| assert_eq!(each(queue, true), 6));
}

#[test]
fn prepare_refuses_what_run_would() {
    let queue = queue();
    let mut x = queue.upload(&[1, 2]).unwrap();
    let kind = |outcome: clkernel::Result<()>| outcome.unwrap_err().kind();
    assert_eq!(
        kind(double_up(&mut x).prepare(&queue, 3)),
        ErrorKind::Contract
    );
    assert_eq!(kind(negate(&mut x).prepare(&queue, 3)), ErrorKind::Fault);
    assert_eq!(queue.download(&x).unwrap(), [1, 2]);
}
