//! Races that the host refuses. The checker's own tests have the many shapes of them.

use clkernel::{ErrorKind, FaultKind, Module, NdRange, Result, args, cl_kernel};

use crate::{allocations, queue, refused};

cl_kernel! {
    #![unsafe(contract(total: global[0] <= values.len()))]

    kernel void total(global const int *values, global int *out) {
        out[0] += values[get_global_id(0)];
    }

    kernel void reverse(global int *x) {
        local int tile[8];
        tile[get_local_id(0)] = x[get_global_id(0)];
        x[get_global_id(0)] = tile[7 - get_local_id(0)];
    }

    kernel void number(global uint *out, uint pitch) {
        uint x = get_global_id(0), y = get_global_id(1);
        out[(y * pitch + x) ^ 1] = y;
    }

    kernel void rows(global uint *out, uint pitch) {
        out[get_global_id(1) * pitch + get_global_id(0)] = get_global_id(1);
    }

    kernel void shift(global const int *from, global int *to, uint by) {
        to[get_global_id(0)] = from[get_global_id(0) + by];
    }
}

const RACE: &[&str] = &["has a data race"];

#[test]
fn a_race_is_refused_with_both_accesses_and_a_remedy() -> Result<()> {
    let queue = queue();
    let mut x = queue.upload(&[5; 8])?;
    let range = NdRange::new(8).local(8);
    let error = reverse(&mut x).run(&queue, range).unwrap_err();

    let fault = error.fault().unwrap();
    assert_eq!(fault.kind(), FaultKind::Race);
    assert_eq!((fault.object(), fault.index()), (Some("tile"), Some(0)));
    let parts = [
        "kernel `reverse` has a data race on tile[0]",
        "tile[get_local_id(0)] = x[get_global_id(0)];",
        "^ work-item 0 writes it",
        "x[get_global_id(0)] = tile[7 - get_local_id(0)];",
        "^ work-item 7 reads it",
        "help: put `barrier(CLK_LOCAL_MEM_FENCE)` between",
        "`allow_races()`",
    ];
    refused(Err::<(), _>(error), ErrorKind::Fault, &parts);
    assert_eq!(queue.download(&x)?, [5; 8], "nothing was enqueued");
    Ok(())
}

#[test]
fn allow_races_holds_for_its_own_launch_alone() -> Result<()> {
    let queue = queue();
    let (ones, mut out) = (queue.upload(&[1; 4])?, queue.zeros(1)?);
    for _ in 0..2 {
        refused(
            total(&ones, &mut out).run(&queue, 4),
            ErrorKind::Fault,
            RACE,
        );
        total(&ones, &mut out).allow_races().run(&queue, 4)?;
    }
    assert!((2..=8).contains(&queue.download(&out)?[0]));

    let module = Module::new("kernel void k(global int *x) { *x -= 1; }", "")?;
    let launch = module.call("k", args![&mut out])?;
    refused(launch.run(&queue, 4), ErrorKind::Fault, RACE);
    launch.allow_races().run(&queue, 4)?;
    queue.finish()
}

#[test]
fn racy_numbers_are_refused_each_time_that_they_come() -> Result<()> {
    let queue = queue();
    let mut out = queue.zeros(4096)?;
    for round in 0..200 {
        number(&mut out, 30 + round).run(&queue, [30, 4])?;
        for _ in 0..2 {
            let racy = number(&mut out, 17).run(&queue, [30, 4]);
            refused(racy, ErrorKind::Fault, RACE);
        }
    }
    number(&mut out, 17).run(&queue, [17, 4])?;
    queue.finish()
}

#[test]
fn a_race_is_refused_after_any_number_of_proved_launches() -> Result<()> {
    let queue = queue();
    let mut out = queue.zeros(4096)?;
    for pitch in (30..330).rev() {
        rows(&mut out, pitch).run(&queue, [30, 4])?;
    }
    refused(
        rows(&mut out, 29).run(&queue, [30, 4]),
        ErrorKind::Fault,
        RACE,
    );
    queue.finish()
}

#[test]
fn changing_numbers_are_examined_without_allocating() -> Result<()> {
    let queue = queue();
    let mut out = queue.zeros(4096)?;
    let mut allocations_over = |pitches: &mut dyn Iterator<Item = u32>| {
        let before = allocations::calls();
        for pitch in pitches {
            number(&mut out, pitch).run(&queue, [30, 4])?;
        }
        let calls = allocations::calls() - before;
        queue.finish().map(|()| calls)
    };
    // A debug build sanitizes the first launches. These take only one of the first examinations.
    allocations_over(&mut [330; 300].into_iter())?;
    assert_eq!(allocations_over(&mut (30..330))?, 0);
    Ok(())
}

#[test]
fn arguments_that_overlap_race_where_their_elements_meet() -> Result<()> {
    let queue = queue();
    let x = queue.upload(&[1, 2, 3, 4, 5, 6, 7, 8])?;
    // SAFETY: only `run` uses the alias.
    let mut alias = unsafe { x.alias_mut() };

    shift(&x, &mut alias, 4).run(&queue, 4)?;
    let parts = ["to[1], which is also from[1]", "a second buffer"];
    let racy = shift(&x, &mut alias, 1).run(&queue, 4);
    refused(racy, ErrorKind::Fault, &parts);
    assert_eq!(queue.download(&x)?, [5, 6, 7, 8, 5, 6, 7, 8]);
    Ok(())
}
