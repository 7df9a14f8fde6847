//! Unions, named and anonymous.

use clkernel::vector::Float2;
use clkernel::{bytemuck, cl_kernel};

use crate::queue;

cl_kernel! {
    typedef union { float real; uint bits; uchar bytes[5]; } Word;
    typedef struct {
        char kind;
        union { float2 point; struct { float x, y; }; int type; };
        short last;
    } Shape;

    kernel void swap(Word given, global Word *word, global Shape *shape) {
        word->bits = given.bits + 1;
        shape->point = (float2)(shape->y, shape->x);
    }
}

#[test]
fn members_share_their_bytes_with_the_device() {
    let queue = queue();
    let mut start = Shape::new(1, 2);
    start.set_x(3.0);
    start.set_y(4.0);
    let mut word = queue.zeros::<Word>(1).unwrap();
    let mut shape = queue.upload(&[start]).unwrap();
    // SAFETY: one work-item uses one element of each buffer.
    unsafe {
        swap(Word::from_real(1.0), &mut word, &mut shape)
            .launch(&queue, 1)
            .unwrap()
    };
    assert_eq!(queue.download(&word).unwrap()[0].bits(), 1f32.to_bits() + 1);
    let shape = queue.download(&shape).unwrap()[0];
    assert_eq!(
        (shape.kind, shape.point(), shape.last),
        (1, Float2::from([4.0, 3.0]), 2)
    );
    assert_eq!(shape.r#type(), 4f32.to_bits().cast_signed());
}

#[test]
fn a_union_has_the_layout_of_c() {
    assert_eq!((size_of::<Word>(), align_of::<Word>()), (8, 4));
    assert_eq!((size_of::<Shape>(), align_of::<Shape>()), (24, 8));
}

#[test]
fn equality_covers_the_members_and_not_the_padding() {
    let mut word = Word::from_bytes([1, 2, 3, 4, 5]);
    bytemuck::bytes_of_mut(&mut word)[5..].fill(9);
    assert_eq!(word, Word::from_bytes([1, 2, 3, 4, 5]));
    assert_ne!(word, Word::from_bytes([1, 2, 3, 4, 6]));
    assert_ne!(
        Shape::from_y(1.0),
        Shape {
            kind: 0,
            ..Shape::default()
        }
    );
    assert_eq!(
        format!("{:?}", Word::default()),
        "Word { real: 0.0, bits: 0, bytes: [0, 0, 0, 0, 0] }"
    );
}
