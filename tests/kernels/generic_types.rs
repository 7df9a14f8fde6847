//! Several type parameters, vectors among their types, and shared structs that hold them.

use clkernel::vector::{Float3, Float4, Uchar4};
use clkernel::{Queue, cl_kernel};

use crate::{queue, refusal};

cl_kernel! {
    #![generic(K: Key = uchar | long | float3, V: Value = short | float4 | uchar)]
    #![program(PAIRS)]

    typedef struct { K key; V value; char tag; } Pair;
    typedef struct { char first; Pair pairs[2]; } Couple;
    typedef struct __attribute__((aligned(8))) { V re, im; } Complex;

    kernel void swap(global Couple *couple, global uint *size) {
        Pair kept = couple->pairs[0];
        couple->pairs[0] = couple->pairs[1];
        couple->pairs[1] = kept;
        *size = sizeof(Couple);
    }

    kernel void conjugate(Complex z, global Complex *out) {
        z.im = -z.im;
        *out = z;
    }
}

fn swaps<K: Key, V: Value>(queue: &Queue, key: K, value: V) {
    let (full, empty) = (Pair::new(key, value, 7), Pair::default());
    let mut couple = queue.upload(&[Couple::new(1, [full, empty])]).unwrap();
    let mut size = queue.zeros(1).unwrap();
    swap(&mut couple, &mut size).run(queue, 1).unwrap();
    assert_eq!(
        queue.download(&couple).unwrap(),
        [Couple::new(1, [empty, full])]
    );
    assert_eq!(
        queue.download(&size).unwrap(),
        [size_of::<Couple<K, V>>() as u32]
    );
}

#[test]
fn a_struct_has_the_layout_of_its_instance() {
    let queue = queue();
    swaps(&queue, 3u8, Float4::from([1.0, 2.0, 3.0, 4.0]));
    swaps(&queue, -5i64, 9u8);
    swaps(&queue, Float3::from([1.0, 2.0, 3.0]), -2i16);
    assert_eq!(
        [size_of::<Pair<u8, u8>>(), size_of::<Pair<u8, Float4>>()],
        [3, 48]
    );
    assert!(!std::ptr::eq(PAIRS::<u8, i16>(), PAIRS::<i64, i16>()));
}

#[test]
fn a_kernel_has_only_the_parameters_that_it_names() {
    let queue = queue();
    let mut out = queue.zeros(1).unwrap();
    conjugate::<i16>(Complex::new(1, 2), &mut out)
        .run(&queue, 1)
        .unwrap();
    let found = queue.download(&out).unwrap()[0];
    assert_eq!(format!("{found:?}"), "Complex { re: 1, im: -2 }");
    assert_eq!(align_of::<Complex<u8>>(), 8);
}

#[test]
fn a_contract_reads_a_field_at_the_offset_of_its_instance() {
    cl_kernel! {
        #![generic(T: Lanes = uchar4 | float4)]
        #![unsafe(contract(put: entry.at < out.len()))]
        typedef struct { T value; uint at; } Entry;
        kernel void put(Entry entry, global T *out) { out[entry.at] = entry.value; }
    }
    let queue = queue();
    let (small, wide) = (Uchar4::from([9; 4]), Float4::from([0.0; 4]));
    let mut out = queue.zeros(2).unwrap();
    put(Entry::new(small, 1), &mut out)
        .launch(&queue, 1)
        .unwrap();
    assert_eq!(queue.download(&out).unwrap()[1], small);
    let mut out = queue.zeros(2).unwrap();
    assert!(refusal(put(Entry::new(wide, 2), &mut out).launch(&queue, 1)).contains("entry.at"));
}

#[test]
fn many_instances_share_a_trait_and_each_runs() {
    cl_kernel! {
        #![generic(
            I: Number = char | short | int | long | float,
            O: Number = char | short | int | long | float,
        )]
        kernel void cast(I from, global O *to) { *to = (O)from; }
    }
    let queue = queue();
    let mut out = queue.zeros::<i16>(1).unwrap();
    cast(-2.5f32, &mut out).run(&queue, 1).unwrap();
    assert_eq!(queue.download(&out).unwrap(), [-2]);
}
