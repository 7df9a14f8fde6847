//! Devices with 32 address bits.

use clkernel::cl_kernel;
use clkernel_testkit::Persona;

use crate::{posing_as, queue};

#[test]
fn no_64_bit_module_is_offered() {
    cl_kernel! {
        #![spirv = "tests/kernels/spirv/saxpy.spv"]
        #include "tests/kernels/spirv/saxpy.cl"
    }

    let Some(layer) = posing_as(Persona::ThirtyTwoBits) else {
        return;
    };
    let queue = queue();
    let (x, mut y) = (queue.upload(&[3f32]).unwrap(), queue.zeros(1).unwrap());
    // SAFETY: there is one work-item for each element.
    unsafe { saxpy(2.0, &x, &mut y).launch(&queue, 1).unwrap() };
    assert_eq!(queue.download(&y).unwrap(), [6.0]);
    assert_eq!(layer.count("clCreateProgramWithIL"), 0);
}
