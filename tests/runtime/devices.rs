//! Finding and choosing devices.

use clkernel::{Device, DeviceKind, ErrorKind, Queue, Result, Vendor};
use clkernel_testkit::{Child, Layer, role, under_layer};

use crate::{assert_usable, refused};

#[test]
fn limits_are_those_that_another_library_reads() -> Result<()> {
    let device = Device::preferred()?;
    println!("device: {device} ({})", device.version());
    let theirs = opencl3::device::Device::new(device.as_raw());
    assert_eq!(device.name(), theirs.name().unwrap().trim());
    assert_eq!(
        device.compute_units(),
        theirs.max_compute_units().unwrap() as usize
    );
    assert_eq!(
        device.max_work_group_size(),
        theirs.max_work_group_size().unwrap()
    );
    assert_eq!(
        device.local_memory_size() as u64,
        theirs.local_mem_size().unwrap()
    );
    assert_eq!(
        device.view_alignment() * 8,
        theirs.mem_base_addr_align().unwrap() as usize
    );
    assert_eq!(
        device.supports_double(),
        device.supports_extension("cl_khr_fp64")
    );
    assert!(!device.supports_extension("cl_khr"));
    match device.platform() {
        "NVIDIA CUDA" => assert_eq!(
            (device.vendor(), device.warp_size()),
            (Vendor::Nvidia, Some(32))
        ),
        "Portable Computing Language" if device.kind() == DeviceKind::Cpu => {
            assert_eq!((device.vendor(), device.warp_size()), (Vendor::Pocl, None));
        }
        _ => assert_ne!(device.vendor(), Vendor::Pocl),
    }
    Ok(())
}

#[test]
fn the_variable_picks_by_index_or_name_and_a_miss_lists_the_choices() -> Result<()> {
    if role().is_some() {
        println!(
            "picked: {:?}",
            Device::preferred().map(|d| d.name().to_owned())
        );
        return Ok(());
    }
    let pick = |value: &str| {
        Child::new()
            .env("CLKERNEL_DEVICE", value)
            .run()
            .value("picked")
            .to_owned()
    };
    let devices = Device::all()?;
    let last = devices.last().unwrap().name();
    let found = format!("Ok({last:?})");
    assert_eq!(pick(&(devices.len() - 1).to_string()), found);
    assert_eq!(pick(&last[1..].to_uppercase()), found);
    for miss in ["no such device", &devices.len().to_string()] {
        assert!(pick(miss).starts_with(&format!("Err(CLKERNEL_DEVICE={miss:?} matches no device")));
    }
    Ok(())
}

#[test]
fn with_no_platform_the_error_says_what_to_install() {
    let Some(layer) = under_layer() else { return };
    layer.repeat_platforms(0);
    let hint = match std::env::consts::OS {
        "windows" => "Intel's CPU Runtime",
        "macos" => "brew install",
        _ => "pocl-opencl-icd",
    };
    refused(Device::preferred(), ErrorKind::NoDevice, &["Install", hint]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_loader_without_vendors_has_no_platform() {
    let child = Child::new();
    let nothing = child.scratch().join("no vendors");
    std::fs::create_dir(&nothing).unwrap();
    let child = child.env("OCL_ICD_VENDORS", nothing);
    if child.env_remove("OCL_ICD_FILENAMES").enter() {
        let parts = ["Install", "pocl-opencl-icd"];
        refused(Device::preferred(), ErrorKind::NoDevice, &parts);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_loader_the_error_says_what_to_install() {
    let child = Child::new();
    // The dynamic linker stops at the first file of the name, and cannot load this one.
    std::fs::write(child.scratch().join("libOpenCL.so.1"), "").unwrap();
    let folder = child.scratch().to_owned();
    if child.env("LD_LIBRARY_PATH", folder).enter() {
        let parts = ["cannot load the OpenCL library", "ocl-icd-libopencl1"];
        refused(Device::all(), ErrorKind::NoDevice, &parts);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_named_loader_is_used_or_else_refused() {
    if role().is_some() {
        return println!("devices: {:?}", Device::all());
    }
    let with = |paths: &str| {
        let output = Child::new().env("OPENCL_DYLIB_PATH", paths).run();
        output.value("devices").to_owned()
    };
    // These do not suit opencl3, so they also compare our own discovery with its.
    for sound in ["", "missing.so;libm.so.6;;libOpenCL.so.1"] {
        assert_eq!(with(sound), format!("{:?}", Device::all()));
    }
    for wrong in ["missing.so", "libm.so.6", ";"] {
        let refusal = format!("Err(OPENCL_DYLIB_PATH is {wrong:?}, which names no OpenCL library");
        assert_eq!(with(wrong), refusal);
    }
}

#[test]
fn a_broken_platform_does_not_hide_the_others() -> Result<()> {
    if role().is_none() {
        Child::new().layer().run();
        return Ok(());
    }
    let layer = Layer::install();
    layer.repeat_platforms(2);
    layer.fail("clGetDeviceIDs", -6, 1);
    let (devices, trace) = clkernel_testkit::capture(Device::all);
    assert!(
        trace.warnings()[0]
            .field("error")
            .contains("CL_OUT_OF_HOST_MEMORY")
    );
    assert_usable(&Queue::new(&devices?[0])?);
    Ok(())
}

#[test]
fn when_every_platform_is_broken_the_error_says_how() {
    let Some(layer) = under_layer() else { return };
    layer.fail("clGetDeviceIDs", -5, usize::MAX);
    refused(
        Device::all(),
        ErrorKind::NoDevice,
        &["is broken", "CL_OUT_OF_RESOURCES"],
    );
}

#[test]
fn a_device_gets_one_context_and_only_when_it_is_used() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    let device = Device::preferred()?;
    assert_eq!(layer.count("clCreateContext"), 0);
    let queues = [Queue::new(&device)?, Queue::new(&Device::preferred()?)?];
    assert_eq!(queues[0].device(), queues[1].device());
    assert_eq!(
        (
            layer.count("clCreateContext"),
            layer.count("clBuildProgram")
        ),
        (1, 0)
    );
    Ok(())
}

#[test]
fn handles_cross_threads() {
    fn shared<T: Send + Sync>() {}
    shared::<(
        Device,
        Queue,
        clkernel::Error,
        clkernel::Event,
        clkernel::Sampler,
        clkernel::Image2d,
    )>();
    shared::<(
        clkernel::Buffer<u8>,
        clkernel::ViewMut<u8>,
        clkernel::PinnedBuffer<u8>,
        clkernel::Download<u8>,
    )>();
    let error = Queue::new(&Device::preferred().unwrap())
        .unwrap()
        .zeros::<u64>(usize::MAX)
        .unwrap_err();
    assert_eq!(format!("{error:?}"), error.to_string());
}

#[test]
fn handles_cross_a_caught_panic() {
    use std::panic::{RefUnwindSafe, UnwindSafe};

    fn unwind_safe<T: UnwindSafe + RefUnwindSafe + Unpin + Send + Sync>() {}
    unwind_safe::<(
        Device,
        Queue,
        clkernel::Error,
        clkernel::Event,
        clkernel::Sampler,
    )>();
    unwind_safe::<(
        clkernel::Buffer<u8>,
        clkernel::PinnedBuffer<u8>,
        clkernel::Download<u8>,
    )>();
    unwind_safe::<(
        clkernel::Image2d,
        clkernel::Program,
        clkernel::BuildOptions,
        clkernel::Module,
    )>();

    let queue = crate::queue();
    let buffer = queue.upload(&[1]).unwrap();
    let downloaded = std::panic::catch_unwind(|| queue.download(&buffer).unwrap());
    assert_eq!(downloaded.unwrap(), [1]);
}

#[test]
fn each_vendors_way_to_tell_a_cards_place_is_understood() -> Result<()> {
    use opencl3::device as cl;

    let Some(extension) = role() else {
        for extension in [
            "cl_none",
            "cl_khr_pci_bus_info cl_khr_device_uuid",
            "cl_nv_device_attribute_query",
            "cl_amd_device_attribute_query",
        ] {
            Child::new().layer().role(extension).run();
        }
        return Ok(());
    };
    let layer = Layer::install();
    let claim = |query, words: &[u32]| {
        layer.claim(
            "clGetDeviceInfo",
            query,
            clkernel::bytemuck::cast_slice::<_, u8>(words),
        );
    };
    layer.claim(
        "clGetDeviceInfo",
        cl::CL_DEVICE_EXTENSIONS,
        format!("{extension}\0"),
    );
    claim(cl::CL_DEVICE_MAX_CLOCK_FREQUENCY, &[1980]);
    claim(cl::CL_DEVICE_PCI_BUS_INFO_KHR, &[0, 0x3b, 2, 1]);
    claim(cl::CL_DEVICE_UUID_KHR, &[0x0707_0707; 4]);
    claim(cl::CL_DEVICE_PCI_BUS_ID_NV, &[0x3b]);
    claim(cl::CL_DEVICE_PCI_SLOT_ID_NV, &[2 << 3 | 1]);
    claim(0x400a, &[0]);
    claim(cl::CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, &[9]);
    claim(cl::CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, &[0]);
    claim(
        cl::CL_DEVICE_TOPOLOGY_AMD,
        &[1, 0, 0, 0, 0, u32::from_ne_bytes([0, 0x3b, 2, 1])],
    );

    let device = Device::preferred()?;
    assert_eq!(device.clock_mhz(), Some(1980));
    assert_eq!(
        device.pci_address().as_deref(),
        (extension != "cl_none").then_some("0000:3b:02.1")
    );
    assert_eq!(device.uuid(), extension.contains("uuid").then_some([7; 16]));
    assert_eq!(
        device.compute_capability(),
        extension.contains("_nv_").then_some((9, 0))
    );
    Ok(())
}
