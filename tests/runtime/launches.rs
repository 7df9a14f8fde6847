//! Ranges, local memory, threads and timing.

use std::time::{Duration, Instant};

use clkernel::{Local, NdRange, Queue, Result, cl_kernel};
use clkernel_testkit::capture;

use crate::{assert_usable, invalid, queue, stir, stir_on_host};

cl_kernel! {
    /// Finds the highest ids, and the size of a work-group.
    kernel void geometry(global uint *out) {
        for (int d = 0; d < 3; d++) {
            atomic_max(out + d, (uint)get_global_id(d));
            atomic_max(out + 3 + d, (uint)get_local_size(d));
        }
    }

    __attribute__((reqd_work_group_size(4, 2, 1)))
    kernel void in_fours(global ulong *out) {
        if (get_global_id(0) + get_global_id(1) > 0) return;
        out[0] = get_global_size(0);
        out[1] = get_global_size(1);
        out[2] = get_local_size(0) * 10 + get_local_size(1);
    }

    kernel void scratch(global int *out, local int *first, local int *second) {
        volatile local int own[256];
        own[out[0] & 255] = first[0] = second[0] = 2;
        out[0] = own[out[0] & 255] + first[0] + second[0];
    }

    kernel void is_null(global const int *pointer, global int *out) {
        out[0] = pointer == 0;
    }
}

fn geometry_of(queue: &Queue, range: impl Into<NdRange>) -> Result<Vec<u32>> {
    let mut out = queue.zeros(6)?;
    // SAFETY: the six elements are written atomically.
    unsafe { geometry(&mut out).launch(queue, range)? };
    queue.download(&out)
}

fn fours_of(queue: &Queue, range: impl Into<NdRange>) -> Result<Vec<u64>> {
    let mut out = queue.zeros(3)?;
    // SAFETY: one work-item writes the three elements.
    unsafe { in_fours(&mut out).launch(queue, range)? };
    queue.download(&out)
}

#[test]
fn ranges_reach_the_kernel() -> Result<()> {
    let queue = queue();
    assert_eq!(geometry_of(&queue, 5)?[..3], [4, 0, 0]);
    assert_eq!(
        geometry_of(&queue, NdRange::new(5).round_up())?[..3],
        [4, 0, 0]
    );
    let range = NdRange::new([5, 6, 4])
        .local([4, 3, 2])
        .offset([10, 20, 30])
        .round_up();
    assert_eq!(geometry_of(&queue, range)?, [17, 25, 33, 4, 3, 2]);
    Ok(())
}

#[test]
fn the_required_work_group_is_the_default() -> Result<()> {
    let queue = queue();
    assert_eq!(fours_of(&queue, [8, 4])?, [8, 4, 42]);
    assert_eq!(
        fours_of(&queue, NdRange::new([8, 4]).local([4, 2]))?,
        [8, 4, 42]
    );
    assert_eq!(
        fours_of(&queue, NdRange::new([5, 3]).round_up())?,
        [8, 4, 42]
    );
    Ok(())
}

#[test]
fn bad_ranges_are_named_and_leave_the_queue_usable() {
    let queue = queue();
    let limit = queue.device().max_work_group_size();
    let range = NdRange::new(limit * 4);
    let too_large = ["kernel `geometry`", "too large", &limit.to_string()];
    invalid(geometry_of(&queue, range.local(limit * 2)), &too_large);
    invalid(
        geometry_of(&queue, NdRange::new([limit, 2]).local([limit, 2])),
        &too_large,
    );
    invalid(
        geometry_of(&queue, NdRange::new(10).local(4)),
        &["[4] does not divide the range [10]"],
    );
    invalid(geometry_of(&queue, range.local(0)), &["[0] is empty"]);
    invalid(
        geometry_of(&queue, range.local([2, 2])),
        &["work-group [2, 2]", "dimensions"],
    );
    invalid(
        geometry_of(&queue, range.offset([0, 0])),
        &["offset [0, 0]", "dimensions"],
    );
    invalid(geometry_of(&queue, [usize::MAX, 2]), &["overflows"]);
    invalid(
        geometry_of(&queue, range.offset(usize::MAX)),
        &["overflows"],
    );
    invalid(
        geometry_of(&queue, NdRange::new(usize::MAX).local(2).round_up()),
        &["overflows"],
    );
    let contradiction = ["[2, 4] contradicts", "reqd_work_group_size of [4, 2, 1]"];
    invalid(
        fours_of(&queue, NdRange::new([8, 4]).local([2, 4])),
        &contradiction,
    );
    invalid(fours_of(&queue, [6, 2]), &["[4, 2] does not divide"]);
    invalid(
        fours_of(&queue, 8),
        &["[4, 2] does not divide the range [8]"],
    );
    assert_usable(&queue);
}

#[test]
fn local_memory_is_counted_with_the_kernels_own() -> Result<()> {
    let queue = queue();
    let with = |first, second| {
        let mut out = queue.zeros(1)?;
        // SAFETY: one work-item, and the runtime gives even an empty `Local` one element.
        unsafe { scratch(&mut out, Local::new(first), Local::new(second)).launch(&queue, 1)? };
        queue.download(&out)
    };
    let available = queue.device().local_memory_size();
    let (ints, too_much) = (available / 4, ["local memory", &format!("has {available}")]);
    invalid(
        with(ints + 1, 1),
        &["argument `first`", too_much[0], too_much[1]],
    );
    invalid(
        with(ints / 2, ints / 2 + 1),
        &["argument `second`", too_much[0]],
    );
    invalid(with(ints - 100, 1), &too_much);
    invalid(with(usize::MAX / 2, 1), &["overflows"]);
    assert_eq!(with(ints / 2, 1)?, [6]);
    assert_eq!(with(0, 0)?, [6]);
    Ok(())
}

#[test]
fn empty_ranges_and_buffers_just_work() -> Result<()> {
    let queue = queue();
    assert_eq!(geometry_of(&queue, 0)?, [0; 6]);
    assert_eq!(fours_of(&queue, [4, 0])?, [0; 3]);
    let (empty, full, mut out) = (queue.zeros(0)?, queue.zeros(2)?, queue.zeros(1)?);
    for (pointer, expected) in [(&*empty, 1), (&*full, 0), (&*full.slice(1..1)?, 1)] {
        // SAFETY: one work-item, which does not follow the pointer.
        unsafe { is_null(pointer, &mut out).launch(&queue, 1)? };
        assert_eq!(queue.download(&out)?, [expected]);
    }
    Ok(())
}

#[test]
fn a_struct_that_ends_in_padding_arrives_by_value() -> Result<()> {
    cl_kernel! {
        typedef struct { long wide; char narrow; } Tailed;
        kernel void add_fields(Tailed value, global long *out) { out[0] = value.wide + value.narrow; }
    }
    let queue = queue();
    let mut out = queue.zeros(1)?;
    // SAFETY: one work-item writes the one element.
    unsafe { add_fields(Tailed::new(1 << 40, 3), &mut out).launch(&queue, 1)? };
    assert_eq!(queue.download(&out)?, [(1 << 40) + 3]);
    Ok(())
}

#[test]
fn a_new_buffer_at_an_old_address_is_passed_again() -> Result<()> {
    let queue = queue();
    let mut total = queue.zeros(1)?;
    for n in 1..=20 {
        let from = queue.upload(&[n])?;
        // This keeps it out of the pool, so that the driver gets its address back.
        from.as_raw()?;
        stir(0, &from, &mut total).launch(&queue, 1)?;
        queue.finish()?;
    }
    assert_eq!(queue.download(&total)?, [210]);
    Ok(())
}

#[test]
fn threads_keep_their_arguments_on_one_queue_and_on_their_own() {
    let shared = queue();
    let work = |queue: &Queue, thread: u32| {
        let (from, mut to) = (queue.upload(&[thread; 4])?, queue.zeros(4)?);
        let mut expected = [0; 4];
        for n in 0..200 {
            stir((thread + n) % 5, &from, &mut to).launch(queue, 4)?;
            stir_on_host((thread + n) % 5, &[thread; 4], &mut expected);
        }
        queue.download(&to).map(|found| assert_eq!(found, expected))
    };
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let (shared, work) = (&shared, &work);
            scope.spawn(move || {
                work(shared, thread)
                    .and_then(|()| work(&queue(), thread))
                    .unwrap()
            });
        }
    });
}

#[test]
fn time_runs_the_kernel_in_its_place_and_measures_it() -> Result<()> {
    let queue = queue();
    let (from, mut to) = (queue.upload(&[3; 8])?, queue.zeros(8)?);
    let mut expected = [0; 8];
    let start = Instant::now();
    stir(5000, &from, &mut to).launch(&queue, 8)?;
    let measured = stir(7, &from, &mut to).time(&queue, 8)?;
    assert!(measured > Duration::ZERO && measured < start.elapsed());
    stir(1, &from, &mut to).launch(&queue, 8)?;
    assert_eq!(stir(1, &from, &mut to).time(&queue, 0)?, Duration::ZERO);
    for rounds in [5000, 7, 1] {
        stir_on_host(rounds, &[3; 8], &mut expected);
    }
    assert_eq!(queue.download(&to)?, expected);
    Ok(())
}

#[test]
fn each_launch_is_a_tracing_event() -> Result<()> {
    // A subscriber turns the event on for every thread, and this one allocates.
    if !clkernel_testkit::Child::new().enter() {
        return Ok(());
    }
    let queue = queue();
    let (result, trace) = capture(|| fours_of(&queue, NdRange::new([5, 2]).round_up()));
    result?;
    let launches: Vec<_> = trace
        .events
        .iter()
        .filter(|e| e.target == "clkernel::launch")
        .collect();
    let fields = ["kernel", "device", "global", "local"].map(|name| launches[0].field(name));
    assert_eq!(
        fields,
        ["in_fours", queue.device().name(), "[8, 2]", "Some([4, 2])"]
    );
    assert_eq!(launches.len(), 1);
    Ok(())
}

#[test]
fn a_launch_borrows_only_until_its_last_use() -> Result<()> {
    let queue = queue();
    let (from, mut to) = (queue.upload(&[1])?, queue.zeros(1)?);
    let call = crate::stir(0, &from, &mut to);
    call.launch(&queue, 1)?;
    assert_eq!(queue.download(&to)?, [1]);
    match crate::stir(0, &from, &mut to).launch(&queue, 1) {
        Ok(()) => assert_eq!(queue.download(&to)?, [2]),
        Err(error) => return Err(error),
    }
    Ok(())
}

#[test]
fn a_kernel_tells_its_limits() -> Result<()> {
    cl_kernel! {
        kernel void tiled(global int *x) {
            local int tile[500];
            tile[get_local_id(0)] = x[0];
            barrier(CLK_LOCAL_MEM_FENCE);
            x[1] = tile[x[2]];
        }
    }
    let queue = queue();
    let limits = tiled(&mut queue.zeros(0)?).limits(queue.device())?;
    // rusticl 22 counts local memory twice.
    let is_doubled = queue.device().platform() == "rusticl" && limits.local_memory_size() == 4000;
    assert!(
        is_doubled || (2000..2200).contains(&limits.local_memory_size()),
        "{limits:?}"
    );
    assert!((1..=limits.max_work_group_size()).contains(&limits.preferred_multiple()));
    assert!(limits.max_work_group_size() <= queue.device().max_work_item_sizes()[0]);
    Ok(())
}
