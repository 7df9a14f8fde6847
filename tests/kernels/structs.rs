//! Generated structs, enums and constants.

use std::mem::offset_of;

use clkernel::vector::{Float3, Float4};
use clkernel::{bytemuck, cl_kernel};

use crate::queue;

cl_kernel! {
    #![export(TILE, SCALE, BIG, HUGE, DOWN, Unused, index_t)]

    #define TILE (4 * 4)
    #define SCALE 0.5f
    #define BIG 4294967296
    #define HUGE 0xffffffffu
    typedef ushort index_t;
    typedef struct { int a; } Unused;

    typedef struct { char tag; float3 pos; ushort n; } Particle;
    kernel void advance(Particle given, global Particle *all) {
        all[1].tag = all[0].tag + given.tag;
        all[1].pos = all[0].pos + given.pos;
        all[1].n = all[0].n + given.n;
    }

    typedef enum { DOWN = -1, STILL, UP } Direction;
    struct Inner { uchar bytes[3]; };
    struct Outer {
        struct Inner inner[2];
        struct { long flat; Direction direction; };
    };
    kernel void nested(Direction direction, global struct Outer *outer) {
        outer->flat = outer->inner[1].bytes[2];
        outer->direction = direction;
    }

    typedef struct __attribute__((packed)) { char tag; int count; float4 color; } Packed;
    #pragma pack(push, 2)
    typedef struct { char tag; long wide; } Even;
    #pragma pack(pop)
    typedef struct __attribute__((aligned(64))) { int a; } Line;
    kernel void unusual(global Packed *packed, global Even *even, global Line *lines) {
        packed[1].count = packed[0].count + even[1].wide + lines[1].a;
        packed[1].color = packed[0].color * 2;
    }
}

#[test]
fn a_struct_with_a_vector_survives_the_trip_both_ways() {
    assert_eq!(
        (
            size_of::<Particle>(),
            offset_of!(Particle, pos),
            align_of::<Particle>()
        ),
        (48, 16, 16)
    );
    let queue = queue();
    let first = Particle::new(-3, Float3::from([1.0, 2.0, 3.0]), 60_000);
    let given = Particle {
        tag: 1,
        pos: Float3::from([0.5; 3]),
        n: 5,
        ..Particle::default()
    };
    let mut all = queue.upload(&[first, Particle::default()]).unwrap();
    // SAFETY: one work-item uses two elements.
    unsafe { advance(given, &mut all).launch(&queue, 1).unwrap() };
    let sum = Particle::new(-2, Float3::from([1.5, 2.5, 3.5]), 60_005);
    assert_eq!(queue.download(&all).unwrap(), [first, sum]);
}

#[test]
fn padding_is_ignored_by_debug_and_equality() {
    let clean = Particle::new(1, Float3::default(), 2);
    let mut dirty = clean;
    bytemuck::bytes_of_mut(&mut dirty)[1..16].fill(0xff);
    assert_eq!(clean, dirty);
    assert_eq!(
        format!("{dirty:?}"),
        format!("Particle {{ tag: 1, pos: {:?}, n: 2 }}", clean.pos)
    );
    assert_ne!(clean, Particle { n: 3, ..clean });
}

#[test]
fn structs_nest_and_anonymous_ones_are_flattened() {
    const START: Outer = Outer::new(
        [Inner::new([0; 3]), Inner::new([1, 2, 3])],
        0,
        Direction::STILL,
    );
    let queue = queue();
    let mut outer = queue.upload(&[START]).unwrap();
    // SAFETY: one work-item uses one element.
    unsafe {
        nested(Direction::DOWN, &mut outer)
            .launch(&queue, 1)
            .unwrap()
    };
    let outer = queue.download(&outer).unwrap()[0];
    assert_eq!((outer.flat, outer.direction), (3, Direction::DOWN));
}

#[test]
fn an_enum_holds_any_value() {
    assert_eq!(Direction::DOWN.value, -1);
    assert!(matches!(Direction { value: 1 }, Direction::UP));
    assert_eq!(
        format!("{:?} {:?}", Direction::UP, Direction { value: 7 }),
        "UP Direction { value: 7 }"
    );
}

#[test]
fn packed_and_aligned_structs_match_the_device() {
    assert_eq!(
        [
            size_of::<Packed>(),
            size_of::<Even>(),
            size_of::<Line>(),
            align_of::<Line>()
        ],
        [21, 10, 64, 64]
    );
    let queue = queue();
    let first = Packed::new(0, 100, Float4::from([1.0, 2.0, 3.0, 4.0]));
    let mut packed = queue.upload(&[first, Packed::default()]).unwrap();
    let mut even = queue.upload(&[Even::default(), Even::new(0, 20)]).unwrap();
    let mut lines = queue.upload(&[Line::default(), Line::new(3)]).unwrap();
    // SAFETY: one work-item uses two elements of each buffer.
    unsafe {
        unusual(&mut packed, &mut even, &mut lines)
            .launch(&queue, 1)
            .unwrap()
    };
    let second = queue.download(&packed).unwrap()[1];
    assert_eq!(
        ({ second.count }, *second.color()),
        (123, [2.0, 4.0, 6.0, 8.0])
    );
    assert_ne!(second, Packed::new(0, 123, first.color()));
}

#[test]
fn exports_have_their_c_types() {
    let constants: (i32, f32, i64, u32, i32) = (TILE, SCALE, BIG, HUGE, DOWN);
    assert_eq!(constants, (16, 0.5, 1 << 32, u32::MAX, -1));
    let index: index_t = 3u16;
    assert_eq!(Unused::new(index.into()).a, 3);
}
