//! Every kind of parameter arrives.

use clkernel::vector::{Float4, Int16, Uchar3};
use clkernel::{Args, DeviceSlice, Launch, Local, NdRange, Queue, Vendor, cl_kernel, f16};
use clkernel_testkit::ignore;

use crate::queue;

cl_kernel! {
    kernel void integers(char a, uchar b, short c, ushort d, int e, unsigned f, long g, ulong h, global long *out) {
        out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; out[5] = f; out[6] = g; out[7] = h;
    }

    kernel void vectors(uchar3 a, float4 b, global const int16 *c, global float4 *out) {
        *out = b + (float4)(a.x, a.y, a.z, c->sf);
    }

    kernel void halves(global const half *from, global half *to) {
        size_t i = get_global_id(0);
        vstore_half(2.f * vload_half(i, from), i, to);
    }

    kernel void spaces(constant int *from, local int *scratch, global int *to) {
        size_t i = get_local_id(0);
        scratch[i] = from[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        to[i] = scratch[get_local_size(0) - 1 - i];
    }

    kernel void grids(global int (*grid)[2][3]) { grid[1][1][2] = grid[0][1][0]; }

    struct Hidden;
    kernel void untyped(global const void *from, global struct Hidden *to) {
        ((global uchar *)to)[0] = ((global const uchar *)from)[1];
    }

    kernel void mapped(global const bool *flags, global size_t *sizes) { sizes[1] = flags[1] ? sizes[0] + 1 : 0; }

    kernel void nothing(void) {}
}

fn has_32_address_bits(queue: &Queue) -> bool {
    let device = opencl3::device::Device::new(queue.device().as_raw());
    device.address_bits().unwrap() == 32
}

fn is_32_bit_pocl(queue: &Queue) -> bool {
    has_32_address_bits(queue) && queue.device().vendor() == Vendor::Pocl
}

#[test]
fn integers_of_every_width_arrive() {
    let queue = queue();
    let mut out = queue.zeros::<i64>(8).unwrap();
    let launch = integers(
        -1,
        255,
        -300,
        65535,
        -70_000,
        u32::MAX,
        i64::MIN,
        1 << 62,
        &mut out,
    );
    // SAFETY: one work-item writes eight elements.
    unsafe { launch.launch(&queue, 1).unwrap() };
    drop(launch);
    let expected = [
        -1,
        255,
        -300,
        65535,
        -70_000,
        u32::MAX.into(),
        i64::MIN,
        1 << 62,
    ];
    assert_eq!(queue.download(&out).unwrap(), expected);
}

#[test]
fn vectors_arrive() {
    let queue = queue();
    let wide = queue
        .upload(&[Int16::from(std::array::from_fn(|i| i as i32))])
        .unwrap();
    let mut out = queue.zeros::<Float4>(1).unwrap();
    // SAFETY: one work-item uses one element of each buffer.
    unsafe {
        vectors(
            Uchar3::from([1, 2, 3]),
            Float4::from([0.5; 4]),
            &wide,
            &mut out,
        )
        .launch(&queue, 1)
        .unwrap()
    };
    assert_eq!(*queue.download(&out).unwrap()[0], [1.5, 2.5, 3.5, 15.5]);
}

#[test]
fn half_is_f16() {
    let queue = queue();
    let from = queue.upload(&[1.5, -0.25].map(f16::from_f32)).unwrap();
    let mut to = queue.zeros::<f16>(2).unwrap();
    // SAFETY: there is one work-item for each element.
    unsafe { halves(&from, &mut to).launch(&queue, 2).unwrap() };
    assert_eq!(queue.download(&to).unwrap(), [3.0, -0.5].map(f16::from_f32));
}

#[test]
fn constant_and_local_memory_arrive() {
    let queue = queue();
    let from = queue.upload(&[1, 2, 3, 4]).unwrap();
    let mut to = queue.zeros::<i32>(4).unwrap();
    // SAFETY: there is one group, with one work-item for each element of all three.
    unsafe {
        spaces(&from, Local::new(4), &mut to)
            .launch(&queue, NdRange::new(4).local(4))
            .unwrap()
    };
    assert_eq!(queue.download(&to).unwrap(), [4, 3, 2, 1]);
}

#[test]
fn a_pointer_to_arrays_is_a_slice_of_arrays() {
    let queue = queue();
    let mut grid = queue
        .upload(&[[[1, 2, 3], [4, 5, 6]], [[0; 3]; 2]])
        .unwrap();
    // SAFETY: one work-item uses two grids.
    unsafe { grids(&mut grid).launch(&queue, 1).unwrap() };
    assert_eq!(queue.download(&grid).unwrap()[1], [[0, 0, 0], [0, 0, 4]]);
}

#[test]
fn void_and_incomplete_types_are_bytes() {
    let queue = queue();
    let from = queue.upload(&[7u8, 9]).unwrap();
    let mut to = queue.zeros::<u8>(1).unwrap();
    // SAFETY: one work-item reads the second byte and writes the first.
    unsafe { untyped(&from, &mut to).launch(&queue, 1).unwrap() };
    assert_eq!(queue.download(&to).unwrap(), [9]);
}

#[test]
fn bool_and_size_t_are_integers_behind_a_pointer() {
    let queue = queue();
    if has_32_address_bits(&queue) {
        return ignore("its `size_t` has 32 bits");
    }
    let flags = queue.upload(&[0u8, 1]).unwrap();
    let mut sizes = queue.upload(&[1u64 << 40, 0]).unwrap();
    // SAFETY: one work-item uses two elements of each buffer.
    unsafe { mapped(&flags, &mut sizes).launch(&queue, 1).unwrap() };
    assert_eq!(queue.download(&sizes).unwrap()[1], (1 << 40) + 1);
}

#[test]
fn atomics_are_integers_behind_a_pointer() {
    cl_kernel! {
        #![options = "-cl-std=CL3.0"]
        kernel void count(global atomic_uint *counter) {
            atomic_fetch_add_explicit(counter, 1, memory_order_relaxed, memory_scope_work_group);
        }
    }
    let queue = queue();
    if queue.device().version().contains("OpenCL 1.") {
        return ignore("it has only OpenCL 1");
    }
    if is_32_bit_pocl(&queue) {
        return ignore("its library lacks these atomics");
    }
    let mut counter = queue.zeros::<u32>(1).unwrap();
    // SAFETY: the one group adds atomically to one element.
    unsafe {
        count(&mut counter)
            .launch(&queue, NdRange::new(8).local(8))
            .unwrap()
    };
    assert_eq!(queue.download(&counter).unwrap(), [8]);
}

#[test]
fn a_kernel_may_have_no_parameters() {
    let queue = queue();
    // SAFETY: the kernel does nothing.
    unsafe { nothing().launch(&queue, 4).unwrap() };
    queue.finish().unwrap();
}

#[test]
fn a_struct_of_two_doubles_is_one_argument() {
    cl_kernel! {
        typedef struct { double re, im; } Complex;
        kernel void between(int before, Complex z, global double *after) {
            after[0] = before; after[1] = z.re; after[2] = z.im;
        }
    }
    let queue = queue();
    if !queue.device().supports_double() {
        return ignore("it has no `double`");
    }
    if is_32_bit_pocl(&queue) {
        return ignore("it loses such a struct, also in bare C");
    }
    let mut after = queue.zeros::<f64>(3).unwrap();
    // SAFETY: one work-item writes three elements.
    unsafe {
        between(7, Complex::new(0.1, -1e300), &mut after)
            .launch(&queue, 1)
            .unwrap()
    };
    assert_eq!(queue.download(&after).unwrap(), [7.0, 0.1, -1e300]);
}

#[test]
fn a_noinline_helper_knows_its_work_item() {
    cl_kernel! {
        __attribute__((noinline)) uint place(void);
        kernel void places(global uint *out) { out[get_global_id(0)] = place(); }
        __attribute__((noinline)) uint place(void) { return 100 * get_group_id(0) + get_local_id(0); }
    }
    let queue = queue();
    let mut out = queue.zeros::<u32>(12).unwrap();
    // SAFETY: there is one work-item for each element.
    unsafe {
        places(&mut out)
            .launch(&queue, NdRange::new(12).local(4))
            .unwrap()
    };
    let expected: Vec<u32> = (0..12).map(|i| 100 * (i / 4) + i % 4).collect();
    assert_eq!(queue.download(&out).unwrap(), expected);
}

#[test]
fn a_launch_can_be_returned_and_repeated() {
    cl_kernel! { kernel void add(int n, global int *sum) { *sum += n; } }
    fn add_two(sum: &mut DeviceSlice<i32>) -> Launch<'_, impl Args> {
        add(2, sum)
    }
    let queue = queue();
    let mut sum = queue.zeros::<i32>(1).unwrap();
    let launch = add_two(&mut sum);
    for _ in 0..3 {
        // SAFETY: one work-item uses one element.
        unsafe { launch.launch(&queue, 1).unwrap() };
    }
    drop(launch);
    assert_eq!(queue.download(&sum).unwrap(), [6]);
}

#[test]
fn a_kernel_that_the_host_cannot_call_leaves_the_others() {
    cl_kernel! {
        #![options = "-cl-std=CL2.0"]
        kernel void piped(read_only pipe int from) {}
        kernel void plain(int n) {}
    }
    let _: fn(i32) -> Launch<'static, _> = plain;
}

#[test]
fn hundreds_of_parameters_stay_under_the_recursion_limit() {
    cl_kernel! {
        r#"
        #define FOUR(p) char p##0, char p##1, char p##2, char p##3,
        #define SIXTEEN(p) FOUR(p##0) FOUR(p##1) FOUR(p##2) FOUR(p##3)
        #define MANY(p) SIXTEEN(p##0) SIXTEEN(p##1) SIXTEEN(p##2) SIXTEEN(p##3)
        kernel void many(MANY(a) MANY(b) MANY(c) MANY(d) global int *out) {}
        "#
    }
    assert_eq!(size_of_val(&many), 0);
}
