//! Vector types against the device's own.

use clkernel::vector::*;
use clkernel::{Result, bytemuck, cl_kernel};

use crate::queue;

#[test]
fn sizes_and_alignments_are_the_devices() -> Result<()> {
    cl_kernel! {
        #define SHAPE(T) *out++ = sizeof(T); *out++ = __alignof__(T);
        kernel void shapes(global ulong *out) {
            SHAPE(char2) SHAPE(uchar3) SHAPE(short4) SHAPE(ushort8) SHAPE(int3)
            SHAPE(uint16) SHAPE(long2) SHAPE(ulong16) SHAPE(float3) SHAPE(float8)
        }
    }
    macro_rules! shapes {
        ($($type:ty),*) => { [$([size_of::<$type>() as u64, align_of::<$type>() as u64]),*] };
    }
    let ours = shapes![
        Char2, Uchar3, Short4, Ushort8, Int3, Uint16, Long2, Ulong16, Float3, Float8
    ];
    let queue = queue();
    let mut out = queue.zeros(2 * ours.len())?;
    // SAFETY: one work-item writes two elements for each type.
    unsafe { shapes(&mut out).launch(&queue, 1)? };
    assert_eq!(queue.download(&out)?, ours.as_flattened());
    Ok(())
}

#[test]
fn the_fourth_element_of_three_is_padding() {
    let padded: Int3 = bytemuck::cast([1, 2, 3, 99]);
    assert_eq!(padded, Int3::from([1, 2, 3]));
    assert_ne!(padded, Int3::from([1, 2, 4]));
    assert_eq!(format!("{padded:?}"), "[1, 2, 3]");
    assert_eq!(<[i32; 3]>::from(padded), [1, 2, 3]);
    assert_eq!(
        bytemuck::cast::<_, [i32; 4]>(Int3::from([1, 2, 3])),
        [1, 2, 3, 0]
    );
}

#[cfg(feature = "glam")]
#[test]
fn glam_vectors_convert_both_ways() {
    assert_eq!(*Float3::from(glam::vec3(1.0, 2.0, 3.0)), [1.0, 2.0, 3.0]);
    assert_eq!(
        glam::Vec3A::from(Float3::from([1.0, 2.0, 3.0])),
        glam::vec3a(1.0, 2.0, 3.0)
    );
    assert_eq!(
        glam::U8Vec4::from(Uchar4::from([1, 2, 3, 4])),
        glam::u8vec4(1, 2, 3, 4)
    );
}

#[test]
fn lanes_have_names_and_arithmetic_goes_by_lane() {
    use clkernel::bytemuck::cast;
    use clkernel::vector::{Float3, Half2, Uchar16};

    let mut v = (Float3::new(1.0, 2.0, 3.0) + Float3::splat(1.0)) * 3.0 - 1.0;
    v /= Float3::new(5.0, 2.0, -1.0);
    v.y += v.x;
    assert_eq!(cast::<_, [f32; 4]>(-v), [-1.0, -5.0, 11.0, 0.0]);

    let wide = Uchar16::from_array(std::array::from_fn(|lane| lane as u8)) * 2;
    assert_eq!((wide.s1, wide.sa, wide[15]), (2, 20, 30));
    let one = clkernel::f16::ONE;
    assert_eq!((Half2::splat(one) + one).y.to_f32(), 2.0);
}
