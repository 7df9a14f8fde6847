//! Where a fault's poison goes, and what ends it.

use clkernel::{Image2d, ImageFormat, Module, Result, algorithms, args, cl_kernel};

use crate::faults::{gather, gathered, index_of};
use crate::{queue, stir};

cl_kernel! {
    kernel void set(global uint *out) { out[get_global_id(0)] = 1; }
    kernel void increment(global uint *out) { out[get_global_id(0)]++; }
    kernel void count(global uint *out) { atomic_inc(out); }

    kernel void paint(global const int *places, write_only image2d_t to) {
        write_imagef(to, (int2)(places[0], 0), 1.0f);
    }

    kernel void sample(read_only image2d_t from, global float *out) {
        *out = read_imagef(from, (int2)(0, 0)).x;
    }
}

#[test]
fn each_of_many_launches_has_its_own_fault() -> Result<()> {
    let queue = queue();
    let place = |n: i32| if n % 97 == 5 { n } else { 0 };
    let outs: Result<Vec<_>> = (0..1200).map(|n| gathered(&queue, place(n))).collect();
    for (n, out) in (0..).zip(&outs?) {
        match place(n) {
            0 => assert_eq!(queue.download(out)?, [30, 10]),
            place => assert_eq!(index_of(queue.download(out)), place.into()),
        }
    }
    queue.finish()
}

#[test]
fn what_is_computed_from_poison_has_the_original_fault() -> Result<()> {
    let (first, second) = (queue(), queue());
    let mut twice = gathered(&second, 0)?;
    let spoilt = gathered(&first, 9)?;
    gather(&second.upload(&[0, 5])?, &spoilt, &mut twice).run(&second, 2)?;

    let (mut unchecked, mut scanned) = (second.zeros(2)?, second.zeros(2)?);
    stir(0, &twice, &mut unchecked).launch(&second, 2)?;
    algorithms::inclusive_sum(&first, &mut scanned, &unchecked)?;
    let mut sorted = first.duplicate(&scanned)?;
    algorithms::sort(&first, &mut sorted)?;
    for derived in [&twice, &unchecked, &scanned, &sorted] {
        assert_eq!(index_of(second.download(derived)), 9);
    }
    assert_eq!(index_of(algorithms::sum(&first, &sorted)), 9);
    assert_eq!(algorithms::sum(&first, &gathered(&first, 0)?)?, 40);
    Ok(())
}

#[test]
fn an_algorithm_on_a_view_sees_only_that_views_poison() -> Result<()> {
    let queue = queue();
    let mut all = queue.upload(&[1; 6])?;
    queue.copy(&mut all.slice_mut(..2)?, &gathered(&queue, 9)?)?;
    assert_eq!(algorithms::sum(&queue, &all.slice(2..)?)?, 4);
    assert_eq!(index_of(algorithms::sum(&queue, &all.slice(1..)?)), 9);

    let (mut front, mut back) = all.split_at_mut(3)?;
    algorithms::inclusive_sum_in_place(&queue, &mut front)?;
    algorithms::inclusive_sum_in_place(&queue, &mut back)?;
    assert_eq!(index_of(queue.read_one(&front, 2)), 9);
    algorithms::inclusive_sum(&queue, &mut front, &back)?;
    assert_eq!(queue.download(&all)?, [1, 3, 6, 1, 2, 3]);
    Ok(())
}

#[test]
fn a_kernel_clears_what_it_only_writes_once_the_fault_has_been_returned() -> Result<()> {
    let queue = queue();
    let mut out = gathered(&queue, 9)?;
    set(&mut out).run(&queue, 2)?;
    assert_eq!(index_of(queue.download(&out)), 9);

    increment(&mut out).run(&queue, 2)?;
    count(&mut out).run(&queue, 2)?;
    assert_eq!(index_of(queue.download(&out)), 9);
    set(&mut out).run(&queue, 2)?;
    assert_eq!(queue.download(&out)?, [1, 1]);
    Ok(())
}

#[test]
fn a_reused_allocation_starts_clean() -> Result<()> {
    let queue = queue();
    drop(gathered(&queue, 9)?);
    assert_eq!(queue.download(&gathered(&queue, 0)?)?, [30, 10]);
    assert_eq!(index_of(queue.finish()), 9);
    Ok(())
}

#[test]
fn images_are_poisoned_and_cleared_pixel_by_pixel() -> Result<()> {
    let queue = queue();
    let new = || queue.zeros_image::<Image2d>(ImageFormat::RGBA32F, [2, 2]);
    let (mut image, mut other, mut out) = (new()?, new()?, queue.zeros(1)?);
    let read = |image: &Image2d, at| queue.read_image(image, at, [1, 1], &mut [0f32; 4]);
    paint(&queue.upload(&[9])?, &mut image).run(&queue, 1)?;
    sample(&image, &mut out).run(&queue, 1)?;
    assert_eq!(index_of(queue.download(&out)), 9);

    queue.copy_image(&mut other, [1, 1], &image, [0, 0], [1, 1])?;
    read(&other, [0, 1])?;
    assert_eq!(index_of(read(&other, [1, 1])), 9);
    queue.write_image(&mut image, [0, 0], [1, 2], &[0f32; 8])?;
    read(&image, [0, 1])?;
    assert_eq!(index_of(read(&image, [1, 0])), 9);

    let mut pixels = queue.zeros::<f32>(16)?;
    queue.copy_from_image(&mut pixels, &other)?;
    queue.fill_image(&mut other, 0f32)?;
    assert_eq!(queue.download_image::<f32>(&other)?, [0.0; 16]);
    queue.copy_to_image(&mut other, &pixels)?;
    assert_eq!(index_of(queue.download_image::<f32>(&other)), 9);
    other.clear_poison();
    queue.download_image::<f32>(&other).map(drop)
}

#[test]
fn poison_outlives_the_module_and_the_queue() -> Result<()> {
    let home = queue();
    let mut x = home.upload(&[5u32])?;
    let (module, queue) = (
        Module::new("kernel void jump(global uint *x) { x[*x] = 1; }", "")?,
        queue(),
    );
    let (launch, line) = (module.call("jump", args![&mut x])?, line!());
    launch.run(&queue, 1)?;
    drop(launch);
    clkernel_testkit::capture(|| drop((module, queue)));

    let error = home.download(&x).unwrap_err();
    assert_eq!(error.fault().unwrap().caller().line(), line + 1);
    Ok(())
}
