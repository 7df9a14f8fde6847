//! The builds of `run`: its cache, the device's macros, and defines that spoil a kernel.

use std::fs;

use clkernel::{BuildOptions, ErrorKind, Result, cl_kernel};
use clkernel_testkit::{Layer, Trace, capture, role, under_layer};

use crate::probe::*;

cl_kernel! {
    #![options = "-DELEMENT=int -DVALUE=1"]
    #ifndef FALLBACK
    #define FALLBACK 100
    #endif

    kernel void tuned(global ELEMENT *x) {
        x[0] = VALUE + FALLBACK;
    }
}

cl_kernel! {
    // Every driver's compiler is clang, but compile time does not know these of its macros.
    kernel void sensing(global int *x) {
        #if defined(__llvm__) && __SIZEOF_INT__ == 4
        x[1] = __SIZEOF_INT__;
        #else
        x[0] = -1;
        #endif
    }
}

const STATEMENT: &str = "x[0] = VALUE + FALLBACK;";

/// The line of `tuned`'s statement.
fn line() -> usize {
    let mut lines = include_str!("checked.rs").lines();
    lines.position(|line| line.contains(STATEMENT)).unwrap() + 1
}

fn tuned_with(options: &BuildOptions) -> Result<i32> {
    let queue = queue();
    let mut x = queue.zeros(1)?;
    tuned(&mut x).options(options).run(&queue, 1)?;
    Ok(queue.download(&x)?[0])
}

fn readings(trace: &Trace) -> usize {
    let events = trace.events.iter();
    events
        .filter(|event| event.target == "clkernel::check")
        .count()
}

#[test]
fn a_warm_start_reads_no_source_and_compiles_nothing() {
    if role().is_some() {
        let work = || assert_eq!(tuned_with(&BuildOptions::new()).unwrap(), 101);
        return println!("readings: {}", readings(&tell(Layer::install(), work)));
    }
    let child = child();
    let counts = || {
        let output = child.run();
        ["readings", "sources"].map(|key| output.value(key).to_owned())
    };
    assert_eq!([counts(), counts()], [["1", "1"], ["0", "0"]]);

    for entry in files(&child.cache_dir()) {
        let bytes = fs::read(&entry).unwrap();
        fs::write(&entry, &bytes[..bytes.len() - 1]).unwrap();
    }
    assert_eq!([counts(), counts()], [["1", "1"], ["0", "0"]]);
}

#[test]
fn the_device_is_asked_for_a_macro_that_was_guessed_wrongly() {
    if role().is_some() {
        let trace = tell(Layer::install(), || {
            let queue = queue();
            let mut x = queue.zeros(2).unwrap();
            // Under the guess this would run, so the fault shows which branch was checked.
            let outcome = sensing(&mut x.slice_mut(..1).unwrap()).run_timed(&queue, 1);
            assert_eq!(outcome.unwrap_err().fault().unwrap().index(), Some(1));
            sensing(&mut x).run(&queue, 1).unwrap();
            assert_eq!(queue.download(&x).unwrap(), [0, 4]);
        });
        return assert!(trace.warnings().is_empty(), "{:?}", trace.warnings());
    }
    let child = child();
    assert_ne!(child.run().value("sources"), "1");
    assert_eq!(child.run().value("sources"), "0");
}

#[test]
fn a_define_is_checked_like_any_other_text() {
    let with = |name: &str, value: &str| tuned_with(&BuildOptions::new().define(name, value));
    assert_eq!(with("VALUE", "x[0] + 5").unwrap(), 105);

    let cases = [
        ("VALUE", "x[1]", ErrorKind::Fault, "read x[1]"),
        ("VALUE", "missing", ErrorKind::Build, "missing"),
        (
            "VALUE",
            "*(global int *)(size_t)x[0]",
            ErrorKind::Uncheckable,
            "cannot be checked",
        ),
        (
            "ELEMENT",
            "long",
            ErrorKind::Build,
            "the signature of kernel `tuned`",
        ),
    ];
    for (name, value, kind, part) in cases {
        let error = with(name, value).unwrap_err();
        let text = error.to_string();
        assert_eq!(error.kind(), kind, "{text}");
        assert!(text.contains(part) && text.contains("`tuned`"), "{text}");
        if name == "VALUE" {
            assert!(
                text.contains(&format!("{} |         {STATEMENT}", line())),
                "{text}"
            );
        }
    }
}

#[test]
fn threads_and_queues_share_one_reading_and_one_build() {
    let Some(layer) = under_layer() else { return };
    let options = BuildOptions::new().flag("-Werror -cl-mad-enable");
    let readings: usize = std::thread::scope(|scope| {
        let work = || readings(&capture(|| tuned_with(&options).unwrap()).1);
        let threads = [(); 4].map(|()| scope.spawn(work));
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .sum()
    });
    assert_eq!(readings, 1);
    assert_eq!(flags_given(layer), ["-cl-std=CL1.2 -cl-mad-enable"]);
}

#[test]
fn the_printed_text_is_dumped_and_the_drivers_log_names_the_users_line() {
    if role().is_some() {
        let layer = Layer::install();
        // The driver then refuses the statement that the user's assignment became.
        layer.rewrite_source(|source| source.replace("4242", "spoilt"));
        let options = BuildOptions::new().define("VALUE", "(get_global_id(0) ^ 4242)");
        let error = tuned_with(&options).unwrap_err().to_string();
        assert!(
            error.contains(&format!("{}:{}: ", file!(), line())),
            "{error}"
        );
        let quoted = error.lines().filter_map(|line| line.split_once(" | "));
        let quoted: Vec<_> = quoted.map(|(_, text)| text.trim()).collect();
        assert!(
            !quoted.is_empty() && quoted.iter().all(|text| *text == STATEMENT),
            "{error}"
        );
        return assert!(error.contains("not your text"), "{error}");
    }
    let child = child();
    let folder = child.scratch().join("dump");
    child.clone().env("CLKERNEL_DUMP_DIR", &folder).run();
    let texts = files(&folder).into_iter().filter(|path| {
        let name = path.file_name().unwrap().to_str().unwrap();
        name.starts_with("checked_tuned") && name.ends_with(".cl")
    });
    let texts: Vec<_> = texts
        .map(|path| fs::read_to_string(path).unwrap())
        .collect();
    assert!(!texts.is_empty() && texts.iter().all(|text| text.contains("4242")));
}

#[test]
fn printed_text_that_the_driver_cannot_load_is_not_blamed_on_the_kernels_name() {
    let Some(layer) = under_layer() else { return };
    layer.fail("clCreateKernel", opencl_sys::CL_INVALID_KERNEL_NAME, 100);
    let error = tuned_with(&BuildOptions::new()).unwrap_err().to_string();
    assert!(
        error.contains("cannot load the code") && error.contains("not your text"),
        "{error}"
    );
    assert!(
        !error.contains("declares") && !error.contains("NAME"),
        "{error}"
    );
}
