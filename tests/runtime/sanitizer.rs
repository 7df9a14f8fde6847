//! Races that depend on data: which launches look for them, and what their reports say.
//! `tests/evidence/cases/shadows.cl` has each kind of access.

use clkernel::{Error, FaultKind, Local, NdRange, Queue, Result, cl_kernel};
use clkernel_testkit::{Child, capture, ignore, role};

use crate::{invalid, queue};

cl_kernel! {
    kernel void scatter(global int *out, global const int *to) {
        size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
        size_t i = row * get_global_size(0) + get_global_id(0) - get_global_offset(0);
        out[to[i]] = i;
    }

    kernel void gather(global int *out, global const int *in, global const int *from) {
        int seen = in[from[get_global_id(0)]];
        out[get_global_id(0)] = seen;
    }

    kernel void stage(global int *out, global const int *to, local int *tile) {
        tile[to[get_global_id(0)]] = get_global_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = tile[to[get_global_id(0)]];
    }

    kernel void double_each(global int *numbers) { numbers[get_global_id(0)] *= 2; }
}

fn is_sanitized_child() -> bool {
    Child::new().env("CLKERNEL_SANITIZE", "on").enter()
}

/// Scatters to distinct places, but for work-item `second`, which takes the place of `first`.
fn collide(queue: &Queue, len: usize, [first, second]: [usize; 2], range: NdRange) -> Result<()> {
    let mut to = Vec::from_iter(0..len as i32);
    to[second] = first as i32;
    let mut out = queue.zeros(len)?;
    scatter(&mut out, &queue.upload(&to)?).run(queue, range)?;
    queue.download(&out).map(drop)
}

#[track_caller]
fn assert_race(error: &Error, object: &str, index: i64, work_items: [&str; 2]) {
    let fault = error.fault().unwrap_or_else(|| panic!("{error}"));
    let found = (fault.kind(), fault.object(), fault.index());
    assert_eq!(
        found,
        (FaultKind::Race, Some(object), Some(index)),
        "{error}"
    );
    for name in work_items {
        assert!(
            error.to_string().contains(&format!("work-item {name} ")),
            "{error}"
        );
    }
}

#[test]
fn a_debug_build_sanitizes_the_first_hundred_launches() -> Result<()> {
    if !Child::new().enter() {
        return Ok(());
    }
    let queue = queue();
    let found = (0..102).filter(|_| collide(&queue, 2, [0, 1], 2.into()).is_err());
    assert_eq!(found.count(), if cfg!(debug_assertions) { 100 } else { 0 });
    Ok(())
}

#[test]
fn the_variable_switches_it_on_and_off() {
    if let Some(setting) = role() {
        let outcome = collide(&queue(), 2, [0, 1], 2.into());
        return match setting.as_str() {
            "off" => outcome.unwrap(),
            "yes" => invalid(outcome, &["CLKERNEL_SANITIZE is \"yes\": set it to `on`"]),
            _ => assert_race(&outcome.unwrap_err(), "out", 0, ["0", "1"]),
        };
    }
    for setting in ["off", "yes", "nan, overflow"] {
        Child::new()
            .role(setting)
            .env("CLKERNEL_SANITIZE", setting)
            .run();
    }
}

#[test]
fn a_report_names_both_work_items_in_any_range() {
    if !is_sanitized_child() {
        return;
    }
    let queue = queue();
    let cube = NdRange::new([4, 6, 4]).local([2, 3, 2]);
    let error = collide(&queue, 96, [5, 91], cube).unwrap_err();
    assert_race(&error, "out", 5, ["[1, 1, 0]", "[3, 4, 3]"]);

    let error = collide(&queue, 7, [2, 6], NdRange::new(7).offset(100)).unwrap_err();
    assert_race(&error, "out", 2, ["102", "106"]);
}

#[test]
fn allow_races_lets_it_through() -> Result<()> {
    if is_sanitized_child() {
        let queue = queue();
        let (mut out, to) = (queue.zeros(1)?, queue.upload(&[0, 0])?);
        scatter(&mut out, &to).allow_races().run(&queue, 2)?;
        assert!(queue.download(&out)?[0] < 2);
    }
    Ok(())
}

#[test]
fn arguments_that_overlap_share_a_shadow() -> Result<()> {
    if !is_sanitized_child() {
        return Ok(());
    }
    let queue = queue();
    let gather_from = |from: &[i32]| {
        let all = queue.upload(&[0, 1, 2, 3, 4, 5])?;
        let back = all.slice(2..)?;
        // SAFETY: `run` keeps a race from doing harm, and no other thread has the elements.
        let mut out = unsafe { back.alias_mut() };
        gather(&mut out, &all, &queue.upload(from)?).run(&queue, 4)?;
        queue.download(&out)
    };
    assert_eq!(gather_from(&[0, 1, 4, 0])?, [0, 1, 4, 0]);
    let error = gather_from(&[0, 1, 4, 3]).unwrap_err();
    assert_eq!(
        error.fault().map(|fault| fault.kind()),
        Some(FaultKind::Race)
    );
    Ok(())
}

#[test]
fn local_memory_that_leaves_no_room_is_shadowed_in_global_memory() -> Result<()> {
    if !is_sanitized_child() {
        return Ok(());
    }
    let queue = queue();
    if queue.device().platform() == "rusticl" {
        ignore("it counts local memory twice");
        return Ok(());
    }
    let len = queue.device().local_memory_size() / size_of::<i32>() * 3 / 4;
    let last = len as i32 - 1;
    let stage_at = |to: &[i32]| {
        let mut out = queue.zeros(4)?;
        let launch = stage(&mut out, &queue.upload(to)?, Local::new(len))
            .run(&queue, NdRange::new(4).local(2));
        launch.and_then(|()| queue.download(&out))
    };
    assert_eq!(stage_at(&[0, last, last, 0])?, [0, 1, 2, 3]);
    let error = stage_at(&[0, 1, last, last]).unwrap_err();
    assert_race(&error, "tile", last.into(), ["2", "3"]);
    Ok(())
}

#[test]
fn a_kernel_that_is_proved_makes_no_check() -> Result<()> {
    if is_sanitized_child() {
        let queue = queue();
        let mut numbers = queue.upload(&[1, 2])?;
        let (result, trace) = capture(|| double_each(&mut numbers).run(&queue, 2));
        result?;
        let launch = trace
            .events
            .iter()
            .rfind(|event| event.fields.contains_key("checks"));
        assert_eq!(launch.unwrap().field("checks"), "false");
    }
    Ok(())
}
