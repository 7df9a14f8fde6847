//! What the cache serves, and what it must not.

use std::env::consts::ARCH;
use std::{fs, ptr};

use clkernel::{BuildOptions, Origin, Queue, cl_kernel};
use clkernel_testkit::{Child, Layer, role};
use opencl_sys::{
    CL_DEVICE_EXTENSIONS, CL_DEVICE_NAME, CL_DEVICE_TYPE, CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU,
    CL_DEVICE_TYPE_GPU, CL_DEVICE_VERSION, CL_DRIVER_VERSION, CL_PLATFORM_NAME,
    CL_PLATFORM_VERSION,
};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::platform::Platform;

use crate::probe::*;

cl_kernel! {
    #![program(FEW)]
    kernel void fill(global int *x) { x[get_global_id(0)] = 5; }
    kernel void square(global int *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }
    kernel void negate(global int *x) { x[get_global_id(0)] *= -1; }
}

#[test]
fn a_few_kernels_load_from_their_binary_on_the_second_run() {
    if let Some(role) = role() {
        tell(Layer::install(), || {
            let queue = queue();
            let mut x = queue.zeros::<i32>(2).unwrap();
            // SAFETY: there is one work-item for each element.
            unsafe {
                fill(&mut x).launch(&queue, 2).unwrap();
                square(&mut x).launch(&queue, 2).unwrap();
                negate(&mut x).launch(&queue, 2).unwrap();
            }
            assert_eq!(queue.download(&x).unwrap(), [-25, -25]);
        });
        if role == "second" {
            assert_eq!(FEW.build(&device()).unwrap().origin(), Origin::Cache);
        }
        return;
    }
    let child = child();
    assert_eq!(origin(&child), "source");
    let second = child.role("second").run();
    assert_eq!(
        (second.value("sources"), second.value("binaries")),
        ("0", "1")
    );
}

#[test]
fn a_bad_entry_never_reaches_the_driver_and_is_replaced() {
    if let Some(role) = role() {
        tell(Layer::install(), || match &*role {
            "other" => assert_eq!(
                scaled(&BuildOptions::new().define("FACTOR", 5)).unwrap(),
                [5, 10, 15]
            ),
            _ => run_small(),
        });
        return;
    }
    let child = child();
    child.clone().role("other").run();
    let foreign = fs::read(only_entry(&child)).unwrap();
    fs::remove_file(only_entry(&child)).unwrap();
    child.run();
    let entry = only_entry(&child);
    let sound = fs::read(&entry).unwrap();
    let mut flipped = sound.clone();
    flipped[sound.len() - 100] ^= 4;

    for (what, bytes) in [
        ("truncated", &sound[..sound.len() - 100]),
        ("bit-flipped", &flipped),
        ("empty", &[]),
        ("not an entry", b"\x7fELF and more"),
        ("another program's", &foreign),
    ] {
        fs::write(&entry, bytes).unwrap();
        let output = child.run();
        assert_eq!(
            (output.value("sources"), output.value("binaries")),
            ("1", "0"),
            "{what}"
        );
        assert_eq!(origin(&child), "cache", "{what}");
    }
}

#[cfg(unix)]
#[test]
fn a_named_pipe_in_an_entrys_place_blocks_nobody() {
    if role().is_some() {
        tell(Layer::install(), run_small);
        return;
    }
    let child = child();
    child.run();
    let entry = only_entry(&child);
    fs::remove_file(&entry).unwrap();
    assert!(
        std::process::Command::new("mkfifo")
            .arg(&entry)
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(origin(&child), "source");
    assert_eq!(origin(&child), "cache");
}

#[test]
fn the_key_covers_the_platform_the_device_and_the_driver() {
    const QUERIES: [(&str, u32); 6] = [
        ("clGetPlatformInfo", CL_PLATFORM_NAME),
        ("clGetPlatformInfo", CL_PLATFORM_VERSION),
        ("clGetDeviceInfo", CL_DEVICE_NAME),
        ("clGetDeviceInfo", CL_DEVICE_VERSION),
        ("clGetDeviceInfo", CL_DEVICE_EXTENSIONS),
        ("clGetDeviceInfo", CL_DRIVER_VERSION),
    ];
    if let Some(role) = role() {
        let layer = Layer::install();
        if let Ok(index) = role.parse::<usize>() {
            let (call, query) = QUERIES[index];
            layer.answer_text(call, query, |text| format!("{text} 2"));
        }
        tell(layer, run_small);
        return;
    }
    let child = child();
    assert_eq!(origin(&child), "source");
    for (index, query) in QUERIES.iter().enumerate() {
        assert_eq!(
            origin(&child.clone().role(&index.to_string())),
            "source",
            "{query:x?}"
        );
    }
    assert_eq!(
        origin(&child.clone().env("POCL_EXTRA_BUILD_FLAGS", "-w")),
        "source"
    );
    assert_eq!(origin(&child), "cache");
}

mod first {
    clkernel::cl_kernel! {
        #![options = "-Itests/builds/kernels/one"]
        #include "tests/builds/kernels/offset.cl"
    }
}

mod second {
    clkernel::cl_kernel! {
        #![options = "'-Itests/builds/kernels/with spaces'"]
        #include "tests/builds/kernels/offset.cl"
    }
}

#[test]
fn the_key_covers_headers_defines_and_flags() {
    if role().is_some() {
        tell(Layer::install(), || {
            let queue = queue();
            let mut x = queue.zeros::<i32>(1).unwrap();
            // SAFETY: there is one work-item for the one element.
            unsafe {
                first::offset(&mut x).launch(&queue, 1).unwrap();
                second::offset(&mut x).launch(&queue, 1).unwrap();
            }
            assert_eq!(queue.download(&x).unwrap(), [101]);
            run_small();
            assert_eq!(
                scaled(&BuildOptions::new().define("FACTOR", 4)).unwrap(),
                [4, 8, 12]
            );
            assert_eq!(
                scaled(&BuildOptions::new().flag("-cl-mad-enable")).unwrap(),
                [3, 6, 9]
            );
        });
        return;
    }
    let child = child();
    assert_eq!(child.run().values("origin"), ["source"; 5]);
    assert_eq!(child.run().values("origin"), ["cache"; 5]);
}

#[test]
fn a_failed_build_is_not_stored() {
    if role().is_some() {
        SMALL
            .build_with(&device(), &BuildOptions::new().define("FACTOR", "nothing"))
            .unwrap_err();
        return;
    }
    let child = Child::new();
    child.run();
    assert!(child.cache_dir().is_dir());
    assert_eq!(files(&child.cache_dir()).len(), 0);
}

#[test]
fn the_key_covers_the_architecture_and_for_a_cpu_device_the_processor() {
    if let Some(role) = role() {
        let layer = Layer::install();
        let kind = if role == "cpu" {
            CL_DEVICE_TYPE_CPU
        } else {
            CL_DEVICE_TYPE_GPU
        };
        layer.answer("clGetDeviceInfo", CL_DEVICE_TYPE, move |_| {
            kind.to_ne_bytes().into()
        });
        tell(layer, run_small);
        return;
    }
    let child = child();
    assert_eq!(origin(&child.clone().role("gpu")), "source");
    let entry = fs::read(only_entry(&child)).unwrap();
    // The key comes first in an entry, well before a binary that might name its target too.
    assert!(String::from_utf8_lossy(&entry[..128]).contains(ARCH));
    // The kind is not in the key, so only the processor can make this one differ.
    assert_eq!(origin(&child.role("cpu")), "source");
}

#[test]
fn each_device_of_an_adopted_context_gets_its_own_binary() {
    if role().is_some() {
        tell(Layer::install(), || {
            let ours = opencl3::device::Device::new(device().as_raw());
            let platform = Platform::new(ours.platform().unwrap());
            let ids = platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap();
            let context = Context::from_devices(&ids, &[], None, ptr::null_mut()).unwrap();
            for &id in ids.iter().rev() {
                // SAFETY: the device is the context's, and there is one work-item for each element.
                unsafe {
                    #[allow(deprecated, reason = "its successor needs OpenCL 2.0")]
                    let foreign = CommandQueue::create(&context, id, 0).unwrap();
                    let queue = Queue::from_raw(foreign.get()).unwrap();
                    let mut x = queue.upload(&[1, 2]).unwrap();
                    scale(&mut x).launch(&queue, 2).unwrap();
                    assert_eq!(queue.download(&x).unwrap(), [3, 6]);
                }
            }
        });
        return;
    }
    // PoCL then shows two different devices.
    let child = child().env("POCL_DEVICES", "basic pthread");
    assert_eq!(child.run().values("origin")[0], "source");
    assert_eq!(child.run().value("sources"), "0");
}
