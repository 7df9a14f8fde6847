//! Drivers that give wrong ids far out, or groups of unequal sizes.

use clkernel::{ErrorKind, NdRange, Queue, Result, cl_kernel};
use clkernel_testkit::{Persona, capture};

use crate::{assert_says, for_each, posing_as, queue};

cl_kernel! {
    #![unsafe(contract(idle: global[0] >= 0))]

    kernel void rebased(ulong base, global ulong *out) {
        out[get_global_id(0) - base] = get_global_id(0);
    }

    kernel void idle() {}

    kernel void meet(global uint *out) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[get_global_id(0)] = 1;
    }
}

fn ids(queue: &Queue, start: usize, len: usize) -> Result<Vec<u64>> {
    let mut out = queue.zeros(len)?;
    rebased(start as u64, &mut out).run(queue, NdRange::new(len).offset(start))?;
    queue.download(&out)
}

#[test]
fn an_offset_gives_true_ids_or_is_refused() {
    let personas = [Persona::Nvidia, Persona::IntelGpu];
    for_each(&personas, |layer, index| {
        layer.pose_as(personas[index]);
        let (queue, end) = (queue(), [1 << 31, 1 << 32][index]);
        // Padding these five would pass the end.
        let (found, trace) = capture(|| ids(&queue, end - 5, 5));
        assert_eq!(found.unwrap(), Vec::from_iter(end as u64 - 5..end as u64));
        assert!(format!("{trace:?}").contains("Some([5])"), "{trace:?}");

        for start in [end - 4, end, 2 * end] {
            let error = ids(&queue, start, 5).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidInput);
            assert_says(&error, &["offset", &(end - 1).to_string()]);
        }
    });
}

#[test]
fn a_range_that_the_driver_would_cut_short_is_refused() {
    let personas = [Persona::Amd, Persona::IntelGpu];
    for_each(&personas, |layer, index| {
        layer.pose_as(personas[index]);
        let (queue, len) = (queue(), (1usize << 32) + 256);
        for result in [idle().run(&queue, len), idle().launch(&queue, len)] {
            assert_says(&result.unwrap_err(), &["too long", "4294967295"]);
        }
        assert_eq!(layer.count("clEnqueueNDRangeKernel"), 0);
    });
}

#[test]
fn run_never_leaves_the_group_to_the_driver() -> Result<()> {
    let Some(_) = posing_as(Persona::Amd) else {
        return Ok(());
    };
    let queue = queue();
    let mut out = queue.zeros(1000)?;
    let (result, trace) = capture(|| meet(&mut out).run(&queue, 1000));
    result?;
    assert!(format!("{trace:?}").contains("Some([8])"), "{trace:?}");
    assert_eq!(queue.download(&out)?, [1; 1000]);
    Ok(())
}
