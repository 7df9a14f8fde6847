//! `#![spirv]`: modules that agree with their source are accepted and embedded.

use clkernel::{BuildOptions, cl_kernel};

use crate::queue;

cl_kernel! {
    #![spirv = "tests/kernels/spirv/saxpy.spv"]
    #include "tests/kernels/spirv/saxpy.cl"
}

cl_kernel! {
    #![spirv = "tests/kernels/spirv/kinds.spv"]
    #include "tests/kernels/spirv/kinds.cl"
}

#[test]
fn a_device_that_takes_spirv_runs_the_module() {
    let queue = queue();
    let x = queue.upload(&[3f32]).unwrap();
    let mut y = queue.zeros::<f32>(1).unwrap();
    // SAFETY: there is one work-item for each element.
    unsafe { saxpy(2.0, &x, &mut y).launch(&queue, 1).unwrap() };
    let takes_spirv = queue.device().supports_extension("cl_khr_il_program");
    assert_eq!(
        queue.download(&y).unwrap(),
        [if takes_spirv { 106.0 } else { 6.0 }]
    );
}

#[test]
fn a_run_time_define_uses_the_source() {
    let queue = queue();
    let x = queue.upload(&[3f32]).unwrap();
    let mut y = queue.zeros::<f32>(1).unwrap();
    let options = BuildOptions::new().define("MARK", 10);
    // SAFETY: there is one work-item for each element.
    unsafe {
        saxpy(2.0, &x, &mut y)
            .options(&options)
            .launch(&queue, 1)
            .unwrap()
    };
    assert_eq!(queue.download(&y).unwrap(), [16.0]);
}
