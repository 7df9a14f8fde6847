//! Spans, events and the errors of failed builds.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs};

use clkernel::{BuildOptions, ErrorKind, NdRange, cl_kernel};
use clkernel_testkit::{Layer, capture, ignore, role, under_layer};
use opencl3::error_codes::{CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BINARY};
use opencl3::program::CL_PROGRAM_BUILD_LOG;
use tracing::Level;

use crate::probe::*;

cl_kernel! {
    #![program(NOISY)]
    #include "tests/builds/kernels/lossy.cl"

    kernel void noisy(global int *x) {
        /* naïve */ int two = 2.5f;
        #ifdef BROKEN
        x[0] = missing + 1;
        #endif
        x[0] = one() + two;
    }
}

/// The first place where this file holds `text`.
fn position_of(text: &str) -> String {
    let mut lines = include_str!("logs.rs").lines().zip(1..);
    let found = lines.find_map(|(line, number)| Some((number, line.split_once(text)?.0)));
    let (line, before) = found.unwrap();
    format!("tests/builds/logs.rs:{line}:{}", before.chars().count() + 1)
}

fn expected_warnings() -> [String; 2] {
    [
        "tests/builds/kernels/lossy.cl:3:13".into(),
        position_of("2.5f"),
    ]
}

fn rewrite_log(layer: Layer, rewrite: impl Fn(&str) -> String + Send + Sync + 'static) {
    layer.answer_text("clGetProgramBuildInfo", CL_PROGRAM_BUILD_LOG, rewrite);
}

/// rusticl 22 ends every successful build with an empty log.
fn never_warns() -> bool {
    let device = device();
    device.platform() == "rusticl" && device.driver_version().starts_with("22.")
}

/// Keeps the lines' count, as a driver that ignores the directives would.
fn without_line_directives(source: &str) -> String {
    let kept = source
        .lines()
        .map(|line| if line.starts_with("#line ") { "" } else { line });
    kept.map(|line| format!("{line}\n")).collect()
}

/// In a child: builds `NOISY`, checks its two warnings, and prints whether they were replayed.
fn check_warnings(layer: Layer, options: &BuildOptions) {
    let mut log = String::new();
    let trace = tell(layer, || {
        let report = NOISY.build_with(&device(), options).unwrap();
        println!("as written: {}", report.origin());
        log = report.log().into();
    });
    let warnings = trace.warnings();
    let positions = warnings.iter().map(|warning| {
        ["file", "line", "column"]
            .map(|name| warning.field(name))
            .join(":")
    });
    assert_eq!(positions.collect::<Vec<_>>(), expected_warnings(), "{log}");
    for (warning, position) in warnings.iter().zip(expected_warnings()) {
        assert_eq!(
            (warning.level, warning.parent),
            (Level::WARN, Some("build"))
        );
        assert!(
            warning.message().starts_with("implicit conversion"),
            "{warning:?}"
        );
        assert!(
            log.contains(&format!("{position}: warning: implicit conversion")),
            "{log}"
        );
        println!("cached: {}", warning.field("cached"));
    }
}

#[test]
fn a_clean_build_is_a_span_and_warns_nowhere() {
    if role().is_some() {
        let layer = Layer::install();
        let options = BuildOptions::new()
            .define("FACTOR", 2)
            .flag("-cl-mad-enable");
        let (report, trace) = capture(|| SMALL.build_with(&device(), &options).unwrap());
        let [span, _checked] = &trace.spans[..] else {
            panic!("{:?}", trace.spans)
        };
        assert_eq!((span.name, span.target), ("build", "clkernel::build"));
        assert!(span.field("program").contains("SMALL"), "{span:?}");
        assert_eq!(span.field("device"), device().name());
        assert!(
            span.field("options").starts_with("-DFACTOR=2 ")
                && span.field("options").ends_with(" -cl-mad-enable")
        );
        assert_eq!(span.field("origin"), report.origin().to_string());
        let elapsed: f64 = span.field("elapsed_ms").parse().unwrap();
        assert!(elapsed > 0.0 && (elapsed - report.elapsed().as_secs_f64() * 1e3).abs() < 1e-6);
        let above_debug: Vec<_> = trace
            .events
            .iter()
            .filter(|event| event.level < Level::DEBUG)
            .collect();
        assert!(
            above_debug.len() == 2
                && (above_debug.iter()).all(|event| event.message().starts_with("built `")),
            "{above_debug:?}"
        );
        assert_eq!(layer.count("clBuildProgram"), 2);
        return println!("origin: {}", report.origin());
    }
    let child = child();
    assert_eq!([&child, &child].map(origin), ["source", "cache"]);
}

#[test]
fn narration_stays_at_debug_level() {
    let Some(layer) = under_layer() else { return };
    const NARRATION: &str = "Compilation started\n\nremark: <unknown>:0:0: 9 instructions in function\n\
        (): Warning: Function scale is a kernel, so overriding noinline attribute. The function may be inlined when called.\n";
    rewrite_log(layer, |_| NARRATION.into());
    let trace = tell(layer, run_small);
    let from_log = trace
        .events
        .iter()
        .filter(|event| event.fields.contains_key("cached"));
    assert_eq!(
        from_log.map(|event| event.level).collect::<Vec<_>>(),
        [Level::DEBUG; 3]
    );
}

#[test]
fn warnings_have_the_users_positions_and_are_replayed() {
    if let Some(role) = role() {
        let layer = Layer::install();
        if role == "ignores #line" {
            layer.rewrite_source(without_line_directives);
        }
        return check_warnings(layer, &BuildOptions::new().define("UNUSED", 1));
    }
    if never_warns() {
        return ignore("its compiler never warns");
    }
    for role in ["as it is", "ignores #line"] {
        let child = child().role(role);
        for (origin, cached) in [("source", "false"), ("cache", "true"), ("cache", "true")] {
            let output = child.run();
            assert_eq!(
                (output.value("as written"), output.values("cached")),
                (origin, vec![cached; 2])
            );
        }
    }
}

#[test]
fn warnings_survive_a_driver_cache_that_swallows_them() {
    if let Some(role) = role() {
        let layer = Layer::install();
        pose_as(layer, NVIDIA);
        // Like NVIDIA's, this driver has only a newline to say of a source that it has seen.
        let seen = Arc::new(AtomicBool::new(false));
        let noted = Arc::clone(&seen);
        layer.rewrite_source(move |source| {
            let mut hasher = DefaultHasher::new();
            source.hash(&mut hasher);
            let cache = PathBuf::from(env::var_os("CLKERNEL_CACHE_DIR").unwrap());
            let mark = cache.with_file_name(hasher.finish().to_string());
            noted.store(fs::File::create_new(mark).is_err(), Ordering::Relaxed);
            source.into()
        });
        rewrite_log(layer, move |log| {
            if seen.load(Ordering::Relaxed) {
                "\n".into()
            } else {
                log.into()
            }
        });
        if role == "refuses" {
            layer.fail("clCreateProgramWithBinary", CL_INVALID_BINARY, 1);
        }
        return check_warnings(layer, &BuildOptions::new());
    }
    if never_warns() {
        return ignore("its compiler never warns");
    }
    let child = child();
    // The driver's cache is now warm and ours is cold.
    child.clone().env("CLKERNEL_CACHE", "off").run();
    assert_eq!(child.run().values("cached"), ["false"; 2]);
    assert_eq!(child.run().value("as written"), "cache");

    let rebuilt = child.clone().role("refuses").run();
    assert_eq!(
        (rebuilt.value("as written"), rebuilt.values("cached")),
        ("source", vec!["true"; 2])
    );
    for entry in files(&child.cache_dir()) {
        fs::write(entry, "damaged").unwrap();
    }
    assert_eq!(child.run().values("cached"), ["false"; 2]);
}

#[test]
fn a_failed_build_explains_itself_and_is_not_repeated() {
    let Some(role) = role() else {
        for role in ["as it is", "ignores #line"] {
            child().role(role).run();
        }
        return;
    };
    let layer = Layer::install();
    if role == "ignores #line" {
        layer.rewrite_source(without_line_directives);
    }
    let (queue, options) = (queue(), BuildOptions::new().define("BROKEN", 1));
    let mut x = queue.zeros::<i32>(1).unwrap();
    // SAFETY: the kernel writes only the one element.
    let mut launch = || unsafe {
        noisy(&mut x)
            .options(&options)
            .launch(&queue, 1)
            .unwrap_err()
    };
    let (error, trace) = capture(&mut launch);

    let position = position_of("missing");
    let message = format!("{position}: error: use of undeclared identifier 'missing'");
    assert_eq!(
        (error.kind(), error.code()),
        (ErrorKind::Build, Some(CL_BUILD_PROGRAM_FAILURE))
    );
    assert!(
        error.build_log().unwrap().contains(&message),
        "{:?}",
        error.build_log()
    );
    let quotation = "|         x[0] = missing + 1;\n      |                ^";
    for part in [
        device().name(),
        "-DBROKEN=1",
        "CL_BUILD_PROGRAM_FAILURE",
        &message,
        quotation,
    ] {
        assert!(
            format!("{error:?}").contains(part),
            "no {part:?} in: {error}"
        );
    }
    let event = trace
        .events
        .iter()
        .find(|event| event.level == Level::ERROR)
        .unwrap();
    assert_eq!(
        ["file", "line", "column"]
            .map(|name| event.field(name))
            .join(":"),
        position
    );

    assert_eq!(launch().to_string(), error.to_string());
    assert_eq!(
        NOISY.build_with(&device(), &options).unwrap_err().code(),
        error.code()
    );
    assert_eq!(layer.count("clBuildProgram"), 1);
}

mod simulated {
    clkernel::cl_kernel! {
        kernel void part(global int *x) {
            if (get_local_id(0) == 0) barrier(CLK_GLOBAL_MEM_FENCE); /* for one alone */
            x[get_local_id(0)] = 1;
        }
    }
}

#[test]
fn oclgrind_quotes_the_users_line() -> clkernel::Result<()> {
    if device().platform() != "Oclgrind" {
        ignore("only Oclgrind reports on a running kernel");
    } else if role().is_some() {
        let queue = queue();
        let mut x = queue.zeros(2)?;
        // SAFETY: a simulator only reports the divergent barrier.
        unsafe { simulated::part(&mut x).launch(&queue, NdRange::new(2).local(2))? };
        queue.finish()?;
    } else {
        let (report, quote) = (child().run().stderr, "if (get_local_id(0) == 0) barrier(");
        let position = position_of(quote);
        let line = position.split(':').nth(1).unwrap();
        assert!(report.contains(&format!("At line {line} ")), "{report}");
        assert!(report.contains(quote), "{report}");
    }
    Ok(())
}
