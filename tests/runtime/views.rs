//! Parts of buffers.

use std::ops::Bound;

use clkernel::{Result, cl_kernel};
use clkernel_testkit::{Child, Layer, role};
use opencl_sys::CL_PLATFORM_NAME;

use crate::{assert_usable, invalid, queue, stir};

#[test]
fn views_nest_and_are_bounded() -> Result<()> {
    let queue = queue();
    let buffer = queue.upload(&[0, 1, 2, 3, 4, 5])?;
    let view = buffer.slice(1..=4)?;
    assert_eq!(
        queue.download(&view.slice((Bound::Excluded(0), Bound::Unbounded))?)?,
        [2, 3, 4]
    );
    assert!(view.slice(4..)?.is_empty());
    invalid(view.slice(..5), &["0..5", "4 elements"]);
    invalid(view.slice(5..), &["5..4"]);
    invalid(view.slice(..=usize::MAX), &["4 elements"]);
    Ok(())
}

#[test]
fn casts_keep_the_bytes_and_check_size_and_alignment() -> Result<()> {
    let queue = queue();
    let mut floats = queue.upload(&[1.0_f32, -2.0, 0.5])?;
    assert_eq!(
        queue.download(&floats.cast::<u32>()?)?[1],
        (-2.0_f32).to_bits()
    );
    queue.fill(&mut floats.slice_mut(1..2)?.cast_mut::<u8>()?, 0)?;
    assert_eq!(queue.download(&floats)?, [1.0, 0.0, 0.5]);
    invalid(floats.cast::<u64>(), &["12 bytes", "u64"]);
    invalid(floats.cast::<()>(), &["12 bytes"]);
    invalid(
        floats.slice(1..)?.cast::<clkernel::vector::Float2>(),
        &["byte 4", "alignment is 8"],
    );
    Ok(())
}

#[test]
fn halves_of_one_buffer_go_to_one_kernel() -> Result<()> {
    let queue = queue();
    let half = queue.device().view_alignment();
    let mut buffer = queue.upload(&[vec![1; half], vec![10; half]].concat())?;
    let (mut front, mut back) = buffer.split_at_mut(half)?;
    stir(0, &front, &mut back).launch(&queue, half)?;
    stir(0, &back, &mut front).launch(&queue, 1)?;
    let expected = [vec![12], vec![1; half - 1], vec![11; half]];
    assert_eq!(queue.download(&buffer)?, expected.concat());
    invalid(buffer.split_at_mut(2 * half + 1), &["not within"]);
    Ok(())
}

#[test]
fn a_sliding_window_keeps_few_sub_buffers_and_reuses_them() -> Result<()> {
    let Some(layer) = clkernel_testkit::under_layer() else {
        return Ok(());
    };
    let queue = queue();
    let stride = queue.device().view_alignment();
    let (one, mut buffer) = (queue.upload(&[1])?, queue.zeros(300 * stride)?);
    for n in 0..600 {
        stir(0, &one, &mut buffer.slice_mut(n / 2 * stride..)?).launch(&queue, 1)?;
    }
    // On PoCL 7 a view is a buffer of its own.
    let objects = layer.count("clCreateSubBuffer") + layer.count("clCreateBuffer");
    assert_eq!(objects, 2 + 299);
    assert!(layer.live(clkernel_testkit::Handle::Memory) <= 2 + 64);
    assert!(
        queue
            .download(&buffer)?
            .iter()
            .step_by(stride)
            .all(|&total| total == 2)
    );
    Ok(())
}

#[test]
fn views_that_outlive_the_next_ones_launch_keep_few_sub_buffers() -> Result<()> {
    let Some(layer) = clkernel_testkit::under_layer() else {
        return Ok(());
    };
    let queue = queue();
    let stride = queue.device().view_alignment();
    let (ones, mut total) = (queue.upload(&vec![1; 300 * stride])?, queue.zeros(1)?);
    let mut previous = None;
    for n in 0..300 {
        let view = ones.slice(n * stride..(n + 1) * stride)?;
        stir(0, &view, &mut total).launch(&queue, 1)?;
        previous.replace(view);
    }
    assert_eq!(queue.download(&total)?, [300]);
    assert!(layer.live(clkernel_testkit::Handle::Memory) <= 2 + 64 + 1);
    Ok(())
}

#[test]
fn sub_buffers_are_released_around_views_that_are_held() -> Result<()> {
    let queue = queue();
    let (stride, mut random) = (queue.device().view_alignment(), fastrand::Rng::with_seed(7));
    let mut total = queue.zeros(1)?;
    for _ in 0..4 {
        let ones = queue.upload(&vec![1; 1003 * stride])?;
        let mut previous = None;
        for n in 0..500 {
            // The window drifts, and overlaps its neighbours now and then.
            let start = 2 * n + random.usize(..2);
            let view = ones.slice(start * stride..(start + random.usize(1..=3)) * stride)?;
            stir(0, &view, &mut total).launch(&queue, 1)?;
            previous.replace(view);
        }
    }
    assert_eq!(queue.download(&total)?, [2000]);
    Ok(())
}

#[test]
fn views_that_overlap_come_and_go_in_any_order() -> Result<()> {
    let queue = queue();
    let (stride, mut random) = (queue.device().view_alignment(), fastrand::Rng::with_seed(7));
    let one = queue.upload(&[1])?;
    for views in [2, 3, 5, 200, 2, 3, 5, 200] {
        let (mut buffer, mut expected) = (queue.zeros(24 * stride)?, vec![0; 24 * stride]);
        for _ in 0..views {
            let start = random.usize(..24);
            let range = start * stride..random.usize(start + 1..=24) * stride;
            stir(0, &one, &mut buffer.slice_mut(range.clone())?).launch(&queue, 1)?;
            expected[range.start] += 1;
        }
        assert!(queue.download(&buffer)? == expected);
    }
    Ok(())
}

#[test]
fn a_misaligned_view_is_refused_with_the_alignment_it_needs() -> Result<()> {
    let queue = queue();
    let (from, mut to) = (queue.zeros(8)?, queue.zeros(8)?);
    let alignment = format!("alignment of {} bytes", queue.device().view_alignment());
    let launched = stir(0, &from, &mut to.slice_mut(1..)?).launch(&queue, 1);
    invalid(
        launched,
        &["kernel `stir`", "argument `to`", "byte 4", &alignment],
    );
    assert_usable(&queue);
    Ok(())
}

#[test]
fn an_alias_serves_as_output_and_for_a_missing_const() -> Result<()> {
    cl_kernel! {
        kernel void forgetful(global uint *in, global uint *out) { out[0] = in[1]; }
    }
    let queue = queue();
    let (shared, mut out) = (queue.upload(&[1, 2])?, queue.zeros(1)?);
    // SAFETY: `stir` reads and writes only a work-item's own element, and `forgetful` only reads.
    unsafe {
        stir(0, &shared, &mut shared.alias_mut()).launch(&queue, 2)?;
        forgetful(&mut shared.alias_mut(), &mut out).launch(&queue, 1)?;
    }
    assert_eq!(
        (queue.download(&shared)?, queue.download(&out)?),
        (vec![2, 4], vec![4])
    );
    Ok(())
}

#[test]
fn swapping_and_forgetting_views_harms_nothing() -> Result<()> {
    let queue = queue();
    let (mut first, mut second) = (queue.upload(&[1, 2])?, queue.upload(&[3])?);
    let (mut a, mut b) = (first.slice_mut(1..)?, second.slice_mut(..)?);
    std::mem::swap(&mut a, &mut b);
    queue.fill(&mut a, 7)?;
    std::mem::forget(b);
    drop(a);
    drop(first);
    assert_eq!(queue.download(&queue.zeros::<i32>(2)?)?, [0, 0]);
    assert_eq!(queue.download(&second)?, [7]);
    Ok(())
}

/// Each window overlaps the next, which NVIDIA's driver allows to be released only first.
#[test]
fn overlapping_windows_keep_few_sub_buffers_under_any_rule_of_release() -> Result<()> {
    let Some(role) = role() else {
        for role in ["as it is", "as NVIDIA"] {
            Child::new().layer().role(role).run();
        }
        return Ok(());
    };
    let layer = Layer::install();
    if role == "as NVIDIA" {
        layer.answer_text("clGetPlatformInfo", CL_PLATFORM_NAME, |name| {
            name.replace("Portable Computing Language", "NVIDIA CUDA")
        });
    }
    let queue = queue();
    let stride = queue.device().view_alignment();
    let mut buffer = queue.upload(&vec![1; 804 * stride])?;
    let (ones, mut totals) = buffer.split_at_mut(402 * stride)?;
    let mut previous = None;
    for n in 0..400 {
        let range = n * stride..(n + 2) * stride;
        let window = ones.slice(range.clone())?;
        stir(0, &window, &mut totals.slice_mut(range)?).launch(&queue, 1)?;
        previous.replace(window);
        queue.finish()?;
        assert!(layer.live(clkernel_testkit::Handle::Memory) <= 1 + 64 + 2);
    }
    let totals = queue.download(&totals.slice(..400 * stride)?)?;
    assert!(totals.iter().step_by(stride).all(|&total| total == 2));
    Ok(())
}
