//! AMD's GPUs.

use clkernel::{NdRange, cl_kernel};
use clkernel_testkit::{Child, Layer, Persona, role};

use crate::{assert_says, device, posing_as, queue};

cl_kernel! {
    #![unsafe(contract(measure: global[0] >= 1, sizes.len() >= 1))]

    kernel void measure(global uint *sizes) {
        if (get_global_id(0) == 0) *sizes = get_local_size(0);
    }
}

#[test]
fn a_work_group_may_exceed_the_preferred_size() {
    let Some(_) = posing_as(Persona::Amd) else {
        return;
    };
    let queue = queue();
    assert_eq!(queue.device().max_work_group_size(), 256);
    assert_eq!(queue.device().warp_size(), Some(32));

    let mut sizes = queue.zeros(1).unwrap();
    let group = |size: usize| NdRange::new(size).local(size);
    measure(&mut sizes).launch(&queue, group(1024)).unwrap();
    assert_eq!(queue.download(&sizes).unwrap(), [1024]);
    let error = measure(&mut sizes).launch(&queue, group(2048)).unwrap_err();
    assert_says(&error, &["too large", "1024"]);
}

#[test]
fn work_items_pass_a_cancellation_on() -> clkernel::Result<()> {
    cl_kernel! {
        kernel void wander(global uint *at) {
            uint place = at[get_global_id(0)];
            while (place != 52428) place = (place * 5 + 1) & (at[get_global_id(0)] * 0xffff);
        }
    }

    let Some(_) = posing_as(Persona::Amd) else {
        return Ok(());
    };
    let queue = queue();
    if !queue.device().driver_version().starts_with("3.") {
        clkernel_testkit::ignore("the disguise hides what other drivers need to run it");
        return Ok(());
    }
    for items in [1, 300] {
        wander(&mut queue.zeros(items)?).run(&queue, items)?;
        queue.cancel()?;
        let error = queue.finish_timeout(std::time::Duration::from_secs(100));
        assert_says(&error.unwrap_err(), &["cancelled in this loop"]);
        // This walk takes many polls, and ends by itself.
        wander(&mut queue.upload(&vec![1; items])?).run(&queue, items)?;
        queue.finish()?;
    }
    Ok(())
}

#[test]
fn the_product_and_the_architecture_both_name_the_device() {
    if role().is_some() {
        Layer::install().pose_as(Persona::Amd);
        return assert_eq!(device().name(), "Radeon RX 7900 XTX (gfx1100)");
    }
    for wanted in ["7900 xtx", "gfx1100"] {
        Child::new().layer().env("CLKERNEL_DEVICE", wanted).run();
    }
}
