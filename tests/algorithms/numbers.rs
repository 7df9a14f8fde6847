//! The built-in operators.

use clkernel::{Result, algorithms, f16};

use crate::checks::{assert_same, dots, extremes, flagged, sums};
use crate::{FEW_PARTS, on_both_paths, queue, under};

#[test]
fn sums_wrap_and_halves_are_rounded_once() {
    on_both_paths(sums::<i32>);
    under(FEW_PARTS, sums::<f16>);
    under(FEW_PARTS, dots::<f32>);
}

#[test]
fn extremes_of_unsigned_integers() {
    under(FEW_PARTS, extremes::<u32>);
}

#[test]
fn extremes_pass_over_nans() -> Result<()> {
    under(FEW_PARTS, extremes::<f32>);
    let queue = queue();
    let nans = queue.upload(&[f32::NAN, -f32::NAN])?;
    assert!(algorithms::min(&queue, &nans)?.unwrap().is_nan());
    assert!(algorithms::max(&queue, &nans)?.unwrap().is_nan());
    let mut to = queue.zeros(1)?;
    algorithms::min_into(&queue, &mut to, &queue.upload(&[0.0, f32::NAN, -0.0])?)?;
    assert_same(&queue.download(&to)?, &[-0.0]);
    Ok(())
}

#[test]
fn flags_select_in_order() {
    on_both_paths(flagged::<[u16; 3]>);
}

#[test]
fn each_form_gives_its_result() -> Result<()> {
    let queue = queue();
    let (mut x, mut to) = (queue.upload(&[1.0f32, 4.0, 2.0])?, queue.zeros(3)?);
    assert_eq!(algorithms::dot(&queue, &x, &x)?, 21.0);
    algorithms::sum_into(&queue, &mut to.slice_mut(..1)?, &x)?;
    algorithms::max_into(&queue, &mut to.slice_mut(2..)?, &x)?;
    assert_eq!(queue.download(&to)?, [7.0, 0.0, 4.0]);
    algorithms::exclusive_sum(&queue, &mut to, &x)?;
    assert_eq!(queue.download(&to)?, [0.0, 1.0, 5.0]);
    algorithms::inclusive_sum_in_place(&queue, &mut x)?;
    assert_eq!(queue.download(&x)?, [1.0, 5.0, 7.0]);
    Ok(())
}

/// A CPU writes so large an output past its caches, if it is aligned.
#[test]
fn long_sums_are_right_at_any_alignment() -> Result<()> {
    let queue = queue();
    if queue.device().platform() == "Oclgrind" {
        clkernel_testkit::ignore("it would take hours");
        return Ok(());
    }
    let len = 9_000_001;
    let (x, mut to) = (queue.upload(&vec![3; len])?, queue.zeros(len + 1)?);
    algorithms::inclusive_sum(&queue, &mut to.slice_mut(1..)?, &x)?;
    let sums = queue.download(&to)?;
    assert!(
        (0..)
            .step_by(3)
            .zip(&sums)
            .all(|(sum, found)| sum == *found)
    );
    queue.fill(&mut to, -1)?;
    algorithms::exclusive_sum(&queue, &mut to.slice_mut(..len)?, &x)?;
    assert!(queue.download(&to)? == [&sums[..len], &[-1]].concat());
    Ok(())
}

#[test]
fn float_sums_repeat_their_bits() -> Result<()> {
    let queue = queue();
    let len = if queue.device().platform() == "NVIDIA CUDA" {
        1 << 24
    } else {
        300_000
    };
    if queue.device().platform() == "Oclgrind" {
        clkernel_testkit::ignore("it would take minutes");
        return Ok(());
    }
    let mut random = fastrand::Rng::with_seed(3);
    let host: Vec<_> = (0..len).map(|_| random.f32()).collect();
    let (x, mut to) = (queue.upload(&host)?, queue.zeros(len)?);
    let mut run = || -> Result<_> {
        algorithms::inclusive_sum(&queue, &mut to, &x)?;
        Ok((algorithms::sum(&queue, &x)?, queue.download(&to)?))
    };
    let first = run()?;
    for _ in 0..4 {
        assert!(run()? == first);
    }
    let exact: f64 = host.iter().map(|&term| f64::from(term)).sum();
    for total in [first.0, first.1[len - 1]] {
        assert!((f64::from(total) / exact - 1.0).abs() < 1e-5, "{total}");
    }
    Ok(())
}
