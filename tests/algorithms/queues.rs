//! Profiles, threads and several queues.

use clkernel::{Device, Queue, Result, algorithms};

use crate::queue;

#[test]
fn a_profile_names_the_algorithms() -> Result<()> {
    let queue = Queue::profiled(&Device::preferred()?)?;
    let (mut x, mut to) = (queue.upload(&[3i64, 1, 2])?, queue.zeros(3)?);
    algorithms::sort(&queue, &mut x)?;
    algorithms::inclusive_sum(&queue, &mut to, &x)?;
    assert_eq!(algorithms::sum(&queue, &to)?, 10);

    let table = queue.profile()?.to_string();
    for name in ["sort_", "scan_accumulate", "sum_fold"] {
        assert!(table.contains(&format!("algorithms_{name}")), "{table}");
    }
    Ok(())
}

#[test]
fn threads_share_a_queue_and_queues_share_the_pool() {
    let (shared, len) = (queue(), 3000);
    let work = |queue: &Queue, factor: i64| -> Result<()> {
        let host: Vec<_> = (0..len).rev().map(|n| n * factor).collect();
        for _ in 0..3 {
            let mut x = queue.upload(&host)?;
            algorithms::sort(queue, &mut x)?;
            algorithms::exclusive_sum_in_place(queue, &mut x)?;
            let expected = (0..len).map(|n| factor * n * (n - 1) / 2);
            assert!(expected.eq(shared.download(&x)?));
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        for (factor, queue) in (1..).zip([shared.clone(), shared.clone(), queue()]) {
            scope.spawn(move || work(&queue, factor).unwrap());
        }
    });
}
