//! Faults on the device, and the calls that report them.

use std::collections::BTreeMap;

use clkernel::{Buffer, ErrorKind, Queue, Result, cl_kernel};
use clkernel_testkit::{Child, Layer, capture, role, under_layer};

use crate::{allocations, assert_usable, queue, stir};

cl_kernel! {
    kernel void gather(global const int *places, global const uint *table, global uint *out) {
        size_t i = get_global_id(0);
        out[i] = table[places[i]];
    }

    kernel void scatter(global const int *places, global uint *out) {
        out[places[get_global_id(0)]] = 7;
    }

    kernel void copy(global const uint *from, global uint *to) {
        to[get_global_id(0)] = from[get_global_id(0)];
    }
}

/// The result of a kernel whose second work-item reads `table[place]`, of three elements.
pub fn gathered(queue: &Queue, place: i32) -> Result<Buffer<u32>> {
    let (places, table) = (queue.upload(&[2, place])?, queue.upload(&[10, 20, 30])?);
    let mut out = queue.zeros(2)?;
    gather(&places, &table, &mut out).run(queue, 2)?;
    Ok(out)
}

/// The index of the fault that `result` must be.
#[track_caller]
pub fn index_of<T>(result: Result<T>) -> i64 {
    let Err(error) = result else {
        panic!("the fault was missed");
    };
    assert_eq!(error.kind(), ErrorKind::Fault, "{error}");
    error.fault().unwrap().index().unwrap()
}

type Wait = fn(&Queue, &mut Buffer<u32>) -> Result<()>;

const READS: [Wait; 5] = [
    |queue, out| queue.download(out).map(drop),
    |queue, out| queue.read(out, &mut [0; 2]),
    |queue, out| queue.map(out, |_| panic!("spoilt elements were lent")),
    |queue, out| queue.map_mut(out, |_| panic!("spoilt elements were lent")),
    |queue, out| pollster::block_on(queue.download_async(out)).map(drop),
];

const WAITS: [Wait; 5] = [
    |queue, _| queue.finish(),
    |queue, _| queue.event()?.wait(),
    |queue, _| pollster::block_on(queue.event()?),
    |queue, _| {
        let event = queue.event()?;
        while !event.is_complete()? {}
        Ok(())
    },
    |queue, out| copy(&queue.zeros(2)?, out).run_timed(queue, 2).map(drop),
];

#[test]
fn a_fault_says_what_happened_and_where() -> Result<()> {
    let queue = queue();
    let error = queue.download(&gathered(&queue, -4)?).unwrap_err();
    let fault = error.fault().unwrap();
    assert_eq!((fault.kernel(), fault.object()), ("gather", Some("table")));
    assert_eq!((fault.index(), fault.len()), (Some(-4), Some(3)));
    assert_eq!(fault.kind(), clkernel::FaultKind::OutOfBounds);
    assert_eq!((fault.file(), fault.line()), (file!(), 13));
    let expected = [
        "kernel `gather` read table[-4], but `table` has 3 elements (work-item 1)",
        &format!("  --> {}:13:18", file!()),
        "   |",
        "13 |         out[i] = table[places[i]];",
        "   |                  ^^^^^^^^^^^^^^^^",
        &format!("note: launched at {}:29:39", file!()),
    ];
    assert_eq!(
        (fault.caller().file(), fault.caller().line()),
        (file!(), 29)
    );
    assert_eq!(error.to_string(), expected.join("\n"));
    Ok(())
}

#[test]
fn waits_report_a_fault_once_and_reads_every_time() -> Result<()> {
    // A queue that is its device's only one takes a shorter way.
    if !Child::new().enter() {
        return Ok(());
    }
    let queue = queue();
    for _company in [false, true]
        .into_iter()
        .map(|with| with.then(crate::queue))
    {
        for (wait, place) in READS.iter().chain(&WAITS).zip(3..) {
            let mut out = gathered(&queue, place)?;
            assert_eq!(index_of(wait(&queue, &mut out)), place.into());
            queue.finish()?;
            let mut spoilt = gathered(&queue, -place)?;
            for read in READS {
                assert_eq!(index_of(read(&queue, &mut spoilt)), (-place).into());
            }
            assert_eq!(queue.download(&gathered(&queue, 0)?)?, [30, 10]);
        }
    }
    Ok(())
}

#[test]
fn of_several_faults_a_wait_gives_the_first_and_counts_the_rest() -> Result<()> {
    let queue = queue();
    // The last is more than a queue keeps.
    for (count, note) in [(2, "1 more launch had"), (1500, "1499 more launches had")] {
        let (table, mut out) = (queue.zeros(1)?, queue.zeros(1)?);
        for place in 1..=count {
            gather(&queue.upload(&[place])?, &table, &mut out).run(&queue, 1)?;
            drop(queue.event()?);
        }
        let error = queue.finish().unwrap_err();
        assert!(error.to_string().contains(note), "{error}");
        assert_eq!(index_of::<()>(Err(error)), 1);
        queue.finish()?;
        copy(&table, &mut out).run(&queue, 1)?;
        assert_eq!(queue.download(&out)?, [0]);
    }
    Ok(())
}

#[test]
fn a_fault_that_nobody_was_given_goes_to_standard_error() -> Result<()> {
    let Some(role) = role() else {
        for (role, occasion) in [
            ("drop", "a queue was dropped"),
            ("exit", "the process ends"),
        ] {
            let printed = Child::new().role(role).run().stderr;
            assert_eq!(printed.matches(occasion).count(), 1, "{printed}");
            assert!(printed.contains("table[8]") && !printed.contains("table[7]"));
        }
        return Ok(());
    };
    let queue = queue();
    index_of(queue.download(&gathered(&queue, 7)?));
    gathered(&queue, 8)?;
    if role == "exit" {
        std::mem::forget(queue);
    }
    Ok(())
}

#[test]
fn dropped_queues_with_faults_leave_nothing_behind() -> Result<()> {
    if !Child::new().enter() {
        return Ok(());
    }
    let home = queue();
    let (places, table) = (home.upload(&[7])?, home.upload(&[5])?);
    let request = |_| {
        let queue = queue();
        gather(&places, &table, &mut queue.zeros(1)?).run(&queue, 1)
    };
    let round = || {
        capture(|| (0..50).try_for_each(request)).0?;
        Result::<_>::Ok(allocations::live_bytes())
    };
    let before = round()?;
    assert!(round()? - before < 4096);
    Ok(())
}

/// Launches a kernel that keeps a check, and never waits.
fn check_launches_without_waits(count: u32) -> Result<()> {
    if !Child::new()
        .limit(std::time::Duration::from_secs(900))
        .enter()
    {
        return Ok(());
    }
    let queue = queue();
    let (places, mut a, mut b) = (queue.zeros(1)?, queue.upload(&[4])?, queue.zeros(1)?);
    gather(&places, &a, &mut b).run(&queue, 1)?;
    let before = allocations::live_bytes();
    for _ in 0..count / 2 {
        gather(&places, &b, &mut a).run(&queue, 1)?;
        gather(&places, &a, &mut b).run(&queue, 1)?;
        assert!(allocations::live_bytes() - before < 3 << 20);
    }
    assert_eq!(queue.download(&b)?, [4]);
    Ok(())
}

#[test]
fn launches_without_waits_leave_memory_flat() -> Result<()> {
    check_launches_without_waits(80_000)
}

#[test]
#[ignore = "takes a minute"]
fn a_million_launches_without_waits_leave_memory_flat() -> Result<()> {
    check_launches_without_waits(1_000_000)
}

#[test]
fn the_queue_that_reads_the_results_reports_their_fault() -> Result<()> {
    let (first, second, third) = (queue(), queue(), queue());
    for (read, place) in READS.iter().zip(3..) {
        let unrelated = second.upload(&[1])?;
        let mut out = gathered(&first, place)?;
        // Neither a wait of the library's own nor one for other work takes the fault away.
        first.upload(&[0])?;
        assert_eq!(second.download(&unrelated)?, [1]);
        assert_eq!(index_of(read(&second, &mut out)), place.into());

        let mut relayed = second.zeros(2)?;
        second.copy(&mut relayed, &gathered(&first, -place)?)?;
        assert_eq!(index_of(read(&third, &mut relayed)), (-place).into());
        [&first, &second, &third]
            .into_iter()
            .try_for_each(Queue::finish)?;
    }
    Ok(())
}

#[test]
fn a_pipeline_of_two_queues_reports_each_round_by_itself() -> Result<()> {
    let (computing, reading) = (queue(), queue());
    let (table, mut out) = (computing.upload(&[10, 20, 30])?, computing.zeros(1)?);
    for place in (0..200).map(|round| if round % 7 == 6 { round } else { round % 3 }) {
        gather(&computing.upload(&[place])?, &table, &mut out).run(&computing, 1)?;
        match place {
            0..3 => assert_eq!(reading.download(&out)?, [10 * (place as u32 + 1)]),
            _ => assert_eq!(index_of(reading.download(&out)), place.into()),
        }
    }
    computing.finish()
}

#[test]
fn an_event_reports_only_what_came_before_it() -> Result<()> {
    let queue = queue();
    let events = [0, 5, 1, 6].map(|place| gathered(&queue, place).and_then(|_| queue.event()));
    let [clean, five, clean_again, six] = events.map(Result::unwrap);
    clean.wait()?;
    assert_eq!(index_of(five.wait()), 5);
    clean_again.wait()?;
    drop(six);
    assert_eq!(index_of(queue.finish()), 6);
    queue.finish()
}

#[test]
fn a_dropped_queue_logs_its_fault_and_another_still_cannot_miss_it() -> Result<()> {
    if !Child::new().enter() {
        return Ok(());
    }
    let (dropped, other) = (queue(), queue());
    let out = gathered(&dropped, 9)?;
    let ((), trace) = capture(|| drop(dropped));
    let [logged] = trace.warnings()[..] else {
        panic!("{trace:?}");
    };
    assert!(logged.message().contains("read table[9]"), "{logged:?}");
    assert_eq!(index_of(other.download(&out)), 9);
    assert_usable(&other);
    Ok(())
}

#[test]
fn threads_that_share_a_queue_get_each_fault_once() -> Result<()> {
    let queue = queue();
    for place in 3..40 {
        gathered(&queue, place)?;
        let outcomes = std::thread::scope(|scope| {
            let threads = [(); 3].map(|()| scope.spawn(|| queue.finish()));
            threads.map(|thread| thread.join().unwrap())
        });
        let faults = outcomes.into_iter().filter(Result::is_err).map(index_of);
        assert_eq!(Vec::from_iter(faults), [place.into()]);
    }
    Ok(())
}

#[test]
fn a_fault_leaves_the_neighbouring_views_alone() -> Result<()> {
    let queue = queue();
    let step = queue.device().view_alignment();
    let mut all = queue.zeros::<u32>(3 * step)?;
    let places = queue.upload(&[-1, step as i32, i32::MIN, i32::MAX])?;
    scatter(&places, &mut all.slice_mut(step..2 * step)?).run(&queue, 4)?;
    index_of(queue.finish());
    all.clear_poison();
    assert!(queue.download(&all)?.iter().all(|&element| element == 0));
    Ok(())
}

fn calls_of(layer: Layer, work: impl FnOnce() -> Result<()>) -> BTreeMap<&'static str, usize> {
    layer.reset();
    work().unwrap();
    layer.counts()
}

#[test]
fn only_a_launch_that_keeps_a_check_costs_a_read() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    let queue = queue();
    let (places, table, mut out) = (queue.zeros(2)?, queue.zeros(2)?, queue.zeros(2)?);
    // The first round builds.
    let [_, (unchecked, proved, checked)] = [(); 2].map(|()| {
        let wait = |out: &Buffer<u32>| queue.download(out).and_then(|_| queue.finish());
        let unchecked = calls_of(layer, || {
            stir(0, &table, &mut out)
                .launch(&queue, 2)
                .and_then(|()| wait(&out))
        });
        let checked = calls_of(layer, || {
            gather(&places, &table, &mut out)
                .run(&queue, 2)
                .and_then(|()| wait(&out))
        });
        let proved = calls_of(layer, || {
            copy(&table, &mut out)
                .run(&queue, 2)
                .and_then(|()| wait(&out))
        });
        (unchecked, proved, checked)
    });
    assert_eq!(proved, unchecked);
    let mut with_one_more_read = unchecked;
    with_one_more_read.insert("clEnqueueReadBuffer", 2);
    assert_eq!(checked, with_one_more_read);
    Ok(())
}

#[test]
fn a_warm_run_and_its_wait_allocate_nothing() -> Result<()> {
    let queue = queue();
    let (places, table, mut out) = (queue.zeros(9)?, queue.zeros(9)?, queue.zeros(9)?);
    let mut round = |len: usize| {
        let before = allocations::calls();
        copy(&table, &mut out).run(&queue, len)?;
        gather(&places, &table, &mut out).run(&queue, len)?;
        queue.finish().map(|()| allocations::calls() - before)
    };
    assert!(round(1)? > 0);
    for len in 2..=9 {
        assert_eq!(round(len)?, 0);
    }
    Ok(())
}
