//! Bad input, and a lack of memory.

use std::fmt::Debug;

use clkernel::{Device, ErrorKind, Queue, Result, algorithms};
use clkernel_testkit::under_layer;
use opencl_sys::CL_MEM_OBJECT_ALLOCATION_FAILURE;

use crate::queue;

#[track_caller]
fn assert_invalid(result: Result<impl Debug>, words: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn lengths_must_match() -> Result<()> {
    let queue = queue();
    let (three, mut two) = (queue.upload(&[[1u16; 3]; 3])?, queue.zeros(2)?);
    let (flags, mut keys) = (queue.upload(&[1u8; 3])?, queue.zeros::<u8>(2)?);
    let selected = algorithms::select_flagged(&queue, &mut two, &three, &flags);
    assert_invalid(
        selected,
        "3 elements were selected, but `to` has room for 2",
    );
    assert_invalid(
        algorithms::select_flagged(&queue, &mut two, &three, &keys),
        "`flags` has 2",
    );
    assert_invalid(
        algorithms::inclusive_sum(&queue, &mut keys, &flags),
        "`to` has 2",
    );
    assert_invalid(
        algorithms::sum_into(&queue, &mut keys, &flags),
        "must have 1",
    );
    assert_invalid(algorithms::dot(&queue, &flags, &keys), "`y` has 2");
    assert_invalid(
        algorithms::sort_by_key(&queue, &mut keys, &mut queue.zeros::<u8>(1)?),
        "`values` has 1",
    );
    assert_invalid(
        algorithms::max_into(&queue, &mut keys.slice_mut(..1)?, &flags.slice(..0)?),
        "is empty",
    );
    Ok(())
}

#[test]
fn memory_of_another_device_is_refused() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    layer.repeat_platforms(2);
    let devices = Device::all()?;
    let (here, there) = (
        Queue::new(&devices[0])?,
        Queue::new(devices.last().unwrap())?,
    );
    let mut foreign = there.upload(&[2u32])?;
    assert_invalid(
        algorithms::sum(&here, &foreign),
        "argument `x`: the memory belongs to another",
    );
    assert_invalid(algorithms::sort(&here, &mut foreign), "argument `keys`");
    Ok(())
}

#[test]
fn a_failed_allocation_leaves_the_input_whole_and_temporaries_are_reused() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    let queue = queue();
    let host_keys: Vec<_> = (0..100i8).rev().collect();
    let host_values: Vec<_> = (0..100u32).map(|n| [n; 5]).collect();
    let (mut keys, mut values) = (queue.upload(&host_keys)?, queue.upload(&host_values)?);

    let mut failures = 0;
    loop {
        layer.fail_after(
            "clCreateBuffer",
            failures,
            CL_MEM_OBJECT_ALLOCATION_FAILURE,
            2,
        );
        let Err(error) = algorithms::sort_by_key(&queue, &mut keys, &mut values) else {
            break;
        };
        assert_eq!(error.kind(), ErrorKind::OutOfMemory);
        assert_eq!(queue.download(&keys)?, host_keys);
        assert_eq!(queue.download(&values)?, host_values);
        // Running out empties the pool, so that the next sort starts as this one did.
        layer.fail("clCreateBuffer", CL_MEM_OBJECT_ALLOCATION_FAILURE, 2);
        assert!(queue.zeros::<u8>(1).is_err());
        failures += 1;
    }
    assert!(failures >= 4, "{failures}");
    assert_eq!(queue.download(&values)?[0], [99; 5]);

    layer.reset();
    algorithms::sort_by_key(
        &queue,
        &mut keys.slice_mut(1..)?,
        &mut values.slice_mut(1..)?,
    )?;
    assert_eq!(layer.count("clCreateBuffer"), 0);
    Ok(())
}
