//! `#![bind]`: the user's own types, and those of other invocations.

use clkernel::bytemuck::{Pod, Zeroable};
use clkernel::cl_kernel;
use clkernel::vector::Float2;

use crate::queue;

/// It has neither `Debug` nor `PartialEq`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Point {
    r#in: i8,
    _pad: [u8; 15],
    pos: [f32; 3],
    _unused: f32,
}

cl_kernel! {
    #![bind(Point = crate::bind::Point)]

    typedef struct { char in; float3 pos; } Point;
    typedef struct { Point ends[2]; } Segment;
    kernel void middle(global const Segment *segment, global Point *point) {
        point->pos = (segment->ends[0].pos + segment->ends[1].pos) / 2;
        point->in = 1;
    }
}

#[test]
fn a_handwritten_type_stands_for_the_c_type() {
    let queue = queue();
    let at = |pos| Point {
        pos,
        ..Point::zeroed()
    };
    let segment = queue
        .upload(&[Segment::new([at([0.0, 2.0, 4.0]), at([2.0; 3])])])
        .unwrap();
    let mut point = queue.zeros::<Point>(1).unwrap();
    // SAFETY: one work-item uses one element of each buffer.
    unsafe { middle(&segment, &mut point).launch(&queue, 1).unwrap() };
    let point = queue.download(&point).unwrap()[0];
    assert_eq!((point.r#in, point.pos), (1, [1.0, 2.0, 3.0]));
}

#[test]
fn a_type_of_a_function_body_can_be_bound() {
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C)]
    struct Span {
        low: u32,
        high: u32,
    }
    const N: u32 = 10;
    cl_kernel! {
        #![bind(range = Span)]
        #![program(SPANS)]
        struct range { uint low, high; };
        kernel void width(struct range r, uint N, global uint *out) { *out = N * (r.high - r.low); }
    }
    let queue = queue();
    let mut out = queue.zeros::<u32>(1).unwrap();
    // SAFETY: one work-item writes one element.
    unsafe {
        width(Span { low: 3, high: 7 }, N, &mut out)
            .launch(&queue, 1)
            .unwrap()
    };
    assert_eq!(queue.download(&out).unwrap(), [40]);
    assert!(SPANS.source().contains("kernel void width"));
}

cl_kernel! {
    #![export(Paint)]
    #include "tests/kernels/include/particle.h"
    kernel void weigh(global Body *body) { body->mass = body->weight == HEAVY ? 10 : 1; }
}

// In the same module, so that generating any of the header's types again would collide.
cl_kernel! {
    #![bind(Body = Body, Paint = Paint, Key = Key, Weight = Weight)]
    #include "tests/kernels/include/particle.h"
    kernel void score(Weight weight, global Body *body) { body->key.score = weight + body->mass * body->visits[1].at.y; }
}

cl_kernel! {
    #![bind(Body = crate::bind::Body)]
    #include "tests/kernels/include/particle.h"
    kernel void visit(global Body *body) { body->visits[1].seen = 1; }
}

#[test]
fn programs_share_the_types_of_a_header() {
    let queue = queue();
    let visits = [Visit::default(), Visit::new(Float2::from([0.0, 3.0]), 0)];
    let mut body = queue
        .upload(&[Body::new(Weight::HEAVY, Key::default(), visits, 0.0)])
        .unwrap();
    // SAFETY: in each, one work-item uses one element.
    unsafe {
        weigh(&mut body).launch(&queue, 1).unwrap();
        score(Weight::HEAVY, &mut body).launch(&queue, 1).unwrap();
        visit(&mut body).launch(&queue, 1).unwrap();
    }
    let body = queue.download(&body).unwrap()[0];
    assert_eq!((body.key.score(), body.visits[1].seen), (31.0, 1));
}
