//! Devices that are listed, but that clkernel cannot work with.

use clkernel::{Device, ErrorKind, Queue, cl_kernel};
use clkernel_testkit::Persona;

use crate::{assert_says, device, for_each, queue};

const PERSONAS: [Persona; 3] = [
    Persona::Unavailable,
    Persona::WithoutCompiler,
    Persona::OpenCl11,
];
const REASONS: [&str; 3] = ["not available", "no compiler", "OpenCL 1.1"];

cl_kernel! {
    #![program(NOTHING)]
    kernel void nothing(void) {}
}

#[test]
fn such_a_gpu_is_passed_over_and_using_it_says_why() {
    for_each(&PERSONAS, |layer, index| {
        layer.add_decoy(PERSONAS[index]);
        let decoy = &Device::all().unwrap()[0];
        assert_eq!(decoy.name(), "Decoy");
        assert_ne!(&device(), decoy);
        queue().finish().unwrap();

        for error in [Queue::new(decoy).err(), NOTHING.build(decoy).err()] {
            let error = error.expect("a refusal");
            assert_eq!(error.kind(), ErrorKind::Unsupported);
            assert_says(&error, &["Decoy", REASONS[index]]);
        }
    });
}

#[test]
fn where_there_is_no_other_none_is_preferred() {
    for_each(&PERSONAS, |layer, index| {
        layer.pose_as(PERSONAS[index]);
        let error = Device::preferred().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NoDevice);
        assert_says(&error, &[REASONS[index]]);
    });
}
