//! Sizes at which drivers crash, hang or give a bare code.

use clkernel::vector::Uint4;
use clkernel::{Buffer, ErrorKind, Queue, Result, cl_kernel};
use clkernel_testkit::under_layer;
use opencl3::error_codes::CL_OUT_OF_RESOURCES;

use crate::{queue, refused};

cl_kernel! {
    #![unsafe(contract(mark: out.len() >= 1, global[1] >= 0))]
    #![unsafe(contract(look_up: global[0] <= 1, at < table.len(), out.len() >= 1))]

    kernel void mark(global uint *out) {
        if (get_global_id(0) + get_global_id(1) == 0) *out = 7;
    }

    kernel void look_up(uint at, constant int *table, global int *out) { *out = table[at]; }
}

#[cfg(target_pointer_width = "64")]
#[test]
fn more_work_groups_than_the_driver_can_count_are_refused() -> Result<()> {
    use std::time::Duration;

    use clkernel::NdRange;
    use clkernel_testkit::Child;

    use crate::{assert_usable, invalid};

    // A CPU driver that can count them runs twelve billion work-items.
    if !Child::new().limit(Duration::from_secs(900)).enter() {
        return Ok(());
    }
    let queue = queue();
    let counts_in_32_bits = ["Portable Computing Language", "rusticl", "Oclgrind"];
    let must_refuse = counts_in_32_bits.contains(&queue.device().platform());
    const PRIME: usize = (1 << 32) + 15;
    for range in [
        NdRange::new(1 << 32).local(1),
        NdRange::new([1 << 16, 1 << 16]).local([1, 1]),
        NdRange::new(PRIME),
    ] {
        let mut out = queue.zeros(1)?;
        match mark(&mut out).launch(&queue, range) {
            launched if must_refuse => invalid(launched, &["work-groups", "can count only"]),
            Ok(()) => assert_eq!(queue.download(&out)?, [7], "{range:?}"),
            Err(error) => println!("refused: {error}"),
        }
    }
    assert_usable(&queue);
    Ok(())
}

#[test]
fn a_constant_buffer_runs_or_is_named_with_its_limit() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    let queue = queue();
    let theirs = opencl3::device::Device::new(queue.device().as_raw());
    let limit = theirs.max_constant_buffer_size().unwrap() as usize;
    let len = (limit / 4 + 1).min(queue.device().max_buffer_size() / 4);
    let (mut table, mut out) = (queue.zeros(len)?, queue.zeros(1)?);
    queue.fill(&mut table.slice_mut(len - 1..)?, 9)?;
    let explanation = ["`table` has", &format!("at most {limit}"), "global const"];
    match look_up(len as u32 - 1, &table, &mut out).launch(&queue, 1) {
        Ok(()) => assert_eq!(queue.download(&out)?, [9]),
        launched => refused(launched, ErrorKind::Driver, &explanation),
    }

    layer.fail("clEnqueueNDRangeKernel", CL_OUT_OF_RESOURCES, usize::MAX);
    let error = look_up(0, &table, &mut out).launch(&queue, 1).unwrap_err();
    let is_blamed = error.to_string().contains("`table` has");
    assert_eq!(is_blamed, 4 * len > limit, "{error}");
    let error = look_up(0, &table.slice(..1)?, &mut out).launch(&queue, 1);
    assert!(!error.unwrap_err().to_string().contains("`table` has"));
    Ok(())
}

/// Requires `expected(position)` around each boundary of a gibibyte and at both ends.
fn check_samples(queue: &Queue, buffer: &Buffer<u8>, expected: impl Fn(usize) -> u8) -> Result<()> {
    let len = buffer.len();
    for middle in (0..len).step_by(1 << 30).chain([len / 3, len]) {
        let range = middle.saturating_sub(40)..len.min(middle + 40);
        let wanted: Vec<_> = range.clone().map(&expected).collect();
        assert_eq!(
            queue.download(&buffer.slice(range)?)?,
            wanted,
            "at {middle}"
        );
    }
    Ok(())
}

fn check_fills(queue: &Queue, buffer: &mut Buffer<u8>) -> Result<()> {
    let len = buffer.len();
    check_samples(queue, buffer, |_| 0)?;
    queue.fill(&mut buffer.slice_mut(1..)?, 7)?;
    check_samples(queue, buffer, |at| if at < 1 { 0 } else { 7 })?;

    // The driver cannot repeat three bytes, so this goes by copies.
    let end = len / 3 * 3;
    queue.fill(&mut buffer.slice_mut(..end)?.cast_mut()?, [1_u8, 2, 3])?;
    check_samples(
        queue,
        buffer,
        |at| if at < end { 1 + (at % 3) as u8 } else { 7 },
    )?;

    queue.fill(buffer, 5)?;
    let (wide, end) = (Uint4::from([1, 2, 3, 4]), len / 16 * 16);
    queue.fill(&mut buffer.slice_mut(16..end)?.cast_mut()?, wide)?;
    let bytes = clkernel::bytemuck::bytes_of(&wide);
    check_samples(queue, buffer, |at| {
        if (16..end).contains(&at) {
            bytes[at % 16]
        } else {
            5
        }
    })
}

fn check_transfers(queue: &Queue, buffer: &mut Buffer<u8>) -> Result<()> {
    let len = buffer.len();
    let mut data = Vec::from_iter(0..251_u8).repeat(len.div_ceil(251));
    data.truncate(len);
    queue.write(buffer, &data)?;
    assert!(queue.download(&buffer.slice(3..)?)? == data[3..]);
    assert!(pollster::block_on(queue.download_async(&buffer.slice(1..)?))? == data[1..]);

    let mut copy = queue.zeros::<u8>(len)?;
    queue.copy(&mut copy.slice_mut(..len - 1)?, &buffer.slice(1..)?)?;
    assert!(queue.map(&copy, |seen| seen[..len - 1] == data[1..]
        && seen[len - 1] == 0)?);

    let mut pinned = queue.pinned::<u8>(len - 1)?;
    queue.read(&buffer.slice(1..)?, &mut pinned)?;
    assert!(*pinned == data[1..]);
    queue.write(&mut copy.slice_mut(1..)?, &pinned)?;
    check_samples(queue, &copy, |at| data[at.max(1)])?;

    queue.write(&mut copy.slice_mut(len - 3..)?, &[1, 2, 3])?;
    queue.copy(
        &mut buffer.slice_mut(len - 2..)?,
        &copy.slice(len - 3..len - 1)?,
    )?;
    assert_eq!(
        queue.download(&buffer.slice(len - 3..)?)?,
        [data[len - 3], 1, 2]
    );
    Ok(())
}

fn check_size(len: usize) -> Result<()> {
    let queue = queue();
    let mut buffer = queue.zeros::<u8>(len)?;
    check_fills(&queue, &mut buffer)?;
    check_transfers(&queue, &mut buffer)
}

#[test]
fn fills_copies_and_transfers_of_an_odd_size() -> Result<()> {
    check_size((1 << 20) + 37)
}

#[cfg(target_pointer_width = "64")]
#[test]
#[ignore = "needs two buffers of 2 GiB, and 8 GiB on the host"]
fn fills_copies_and_transfers_above_2_gib() -> Result<()> {
    check_size((1 << 31) + 37)
}

#[cfg(target_pointer_width = "64")]
#[test]
#[ignore = "needs two buffers of 4 GiB, and 16 GiB on the host"]
fn fills_copies_and_transfers_above_4_gib() -> Result<()> {
    check_size((1 << 32) + 37)
}

cl_kernel! {
    uint sum_from(global const uint *x, uint n) {
        for (uint i = 0, sum = 0;; sum += x[i++])
            if (i == n) return sum;
    }

    kernel void long_sums(global const uint *x, uint n, uint repeats, global uint *out) {
        uint total = 0;
        for (uint round = 0; round < repeats; round++) total += sum_from(x + round, n);
        *out = total;
    }
}

/// llvmpipe ends a work-item's loops after 65,535 iterations in all.
#[test]
fn a_long_loop_runs_to_its_end_or_faults() -> Result<()> {
    let queue = queue();
    let is_limited = queue.device().name().starts_with("llvmpipe");
    let ones = queue.upload(&vec![1; 100_001])?;
    for (n, repeats) in [(1000, 10), (100_000, 1), (1000, 100)] {
        let mut out = queue.zeros(1)?;
        long_sums(&ones, n, repeats, &mut out).run(&queue, 1)?;
        match queue.read_one(&out, 0) {
            Ok(total) => assert_eq!(total, n * repeats),
            Err(error) => {
                assert!(is_limited && n * repeats > 65_535, "{error}");
                assert!(
                    error.to_string().contains("had a loop cut short"),
                    "{error}"
                );
            }
        }
    }
    Ok(())
}
