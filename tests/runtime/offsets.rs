//! Views that start anywhere, under `run`.

use clkernel::{ErrorKind, Module, Result, args, cl_kernel};
use clkernel_testkit::under_layer;

use crate::faults::index_of;
use crate::{invalid, queue, refused};

cl_kernel! {
    typedef struct { uchar tag; short values[2]; } Cell;

    kernel void add(global const int *from, global int *to) {
        to[get_global_id(0)] += from[get_global_id(0)];
    }

    kernel void poke(int at, global int *to) { to[to[0] + at] = 9; }

    kernel void total(global const Cell *cells, global int *sum) {
        size_t i = get_global_id(0);
        sum[i] = *(global const uchar *)(cells + i) + cells[i].values[1];
    }

    kernel void look_up(constant int *table, constant int *more, global int *out) {
        out[get_global_id(0)] = table[get_global_id(0)] + more[0];
    }

    kernel void double_fours(int skip, int count, global float *x, global int *done) {
        global float4 *fours = (global float4 *)(x + skip);
        for (int i = 0; i < count; i++) fours[i] *= 2;
        *done = 1;
    }
}

#[test]
fn two_views_of_one_buffer_start_at_any_element() -> Result<()> {
    let queue = queue();
    let mut host = Vec::from_iter(0..50);
    let mut all = queue.upload(&host)?;
    for start in 0..9 {
        let (front, back) = all.split_at_mut(21)?;
        let (from, mut to) = (
            front.into_slice(start..start + 7)?,
            back.into_slice(2 * start..)?,
        );
        add(&from, &mut to).run(&queue, 7)?;
        (0..7).for_each(|i| host[21 + 2 * start + i] += host[start + i]);
    }
    assert_eq!(queue.download(&all)?, host);

    let cells = queue.upload(&[1, 2, 3].map(|n| Cell::new(n, [0, 10 * i16::from(n)])))?;
    total(&cells.slice(1..)?.clone(), &mut all.slice_mut(3..5)?).run(&queue, 2)?;
    assert_eq!(queue.download(&all.slice(2..6)?)?, [2, 22, 33, 5]);
    Ok(())
}

#[test]
fn a_views_bounds_are_exact_on_both_sides() -> Result<()> {
    let queue = queue();
    for at in [-1, 3] {
        let mut all = queue.zeros(7)?;
        poke(at, &mut all.slice_mut(1..4)?).run(&queue, 1)?;
        assert_eq!(index_of(queue.finish()), at.into());
        all.clear_poison();
        assert_eq!(queue.download(&all)?, [0; 7]);
    }
    let (from, mut to) = (queue.zeros(9)?, queue.zeros(9)?);
    assert_eq!(index_of(add(&from.slice(1..4)?, &mut to).run(&queue, 4)), 3);
    Ok(())
}

#[test]
fn a_sliding_view_makes_and_builds_nothing() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    let queue = queue();
    let (one, mut all) = (queue.upload(&[1; 3])?, queue.zeros(100)?);
    add(&one, &mut all.slice_mut(..3)?).run(&queue, 3)?;
    layer.reset();
    for start in 1..98 {
        add(&one, &mut all.slice_mut(start..start + 3)?).run(&queue, 3)?;
    }
    let expected = [("clEnqueueNDRangeKernel", 97), ("clSetKernelArg", 97)];
    assert_eq!(layer.counts(), expected.into());
    assert_eq!(queue.download(&all)?[..4], [1, 2, 3, 3]);
    Ok(())
}

#[test]
fn a_constant_pointer_takes_a_view_of_a_buffer_that_is_too_large_for_it() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    let query = opencl_sys::CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE;
    layer.claim("clGetDeviceInfo", query, 65_536u64.to_ne_bytes());
    let queue = queue();
    let (large, small) = (
        queue.upload(&Vec::from_iter(0..100_000))?,
        queue.upload(&[0, 5])?,
    );
    let mut out = queue.zeros(7)?;
    layer.reset();
    for (from, to) in [(99_001..99_003, 0..2), (3..6, 2..5), (7..9, 5..7)] {
        let (table, more) = (large.slice(from)?, small.slice(1..)?);
        look_up(&table, &more, &mut out.slice_mut(to)?).run(&queue, table.len())?;
    }
    assert_eq!(layer.count("clEnqueueCopyBuffer"), 3);
    assert_eq!(queue.download(&out)?, [99_006, 99_007, 8, 9, 10, 12, 13]);
    Ok(())
}

#[test]
fn a_cast_is_held_to_the_address_and_not_to_the_index() -> Result<()> {
    let queue = queue();
    for (start, skip) in (0..6).flat_map(|start| (0..4).map(move |skip| (start, skip))) {
        let (mut x, mut done) = (queue.upload(&[1.0; 40])?, queue.zeros(2)?);
        let (mut view, mut done) = (x.slice_mut(start..)?, done.slice_mut(1..)?);
        double_fours(skip as i32, 5, &mut view, &mut done).run(&queue, 1)?;

        let (found, first) = (queue.download(&x), start + skip);
        if first % 4 == 0 {
            let doubled = |i| {
                if (first..first + 20).contains(&i) {
                    2.0
                } else {
                    1.0
                }
            };
            assert_eq!(found?, Vec::from_iter((0..40).map(doubled)));
        } else {
            refused(found, ErrorKind::Fault, &["not a multiple of 16"]);
        }
    }
    Ok(())
}

#[test]
fn a_view_must_start_at_the_alignment_of_the_kernels_elements() -> Result<()> {
    let queue = queue();
    let source = "typedef struct { float4 v; } S; kernel void k(global S *s) { s->v += 1; }";
    let (module, mut x) = (Module::new(source, "")?, queue.zeros::<f32>(9)?);
    let mut run = |start: usize| {
        let mut view = x.slice_mut(start..start + 4)?.into_cast::<[f32; 4]>()?;
        module.call("k", args![&mut view])?.run(&queue, 1)
    };
    run(4)?;
    invalid(run(5), &["argument `s`", "byte 20", "alignment of 16"]);
    assert_eq!(queue.download(&x)?[3..], [0.0, 1.0, 1.0, 1.0, 1.0, 0.0]);
    Ok(())
}
