//! The environment variables.

use std::fs;

use clkernel::{BuildOptions, ErrorKind};
use clkernel_testkit::{Child, Layer, role};

use crate::probe::*;

#[test]
fn a_bad_value_is_named_with_what_is_allowed() {
    if role().is_some() {
        let error = SMALL.build(&device()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        return println!("error: {error}");
    }
    for (name, value, allowed) in [
        ("CLKERNEL_CACHE", "never", "`off` or `always`"),
        ("CLKERNEL_CACHE_SIZE", "lots", "`2GiB`"),
        ("CLKERNEL_CACHE_SIZE", "-1", "`2GiB`"),
        ("CLKERNEL_CACHE_SIZE", "99999999999999999999999", "`2GiB`"),
        ("CLKERNEL_OPTIONS", "-w -DFACTOR=0", "-cl-opt-disable"),
        ("CLKERNEL_OPTIONS", "-cl-std=CL2.0", "-cl-opt-disable"),
        (
            "CLKERNEL_OPTIONS",
            "-cl-nv-opt-level=x",
            "-cl-nv-opt-level=N",
        ),
    ] {
        let output = Child::new().env(name, value).run();
        let error = output.value("error");
        assert!(
            [name, value, allowed]
                .iter()
                .all(|part| error.contains(part)),
            "{error}"
        );
    }
}

#[test]
fn off_neither_reads_nor_writes() {
    if role().is_some() {
        tell(Layer::install(), run_small);
        return;
    }
    let child = child();
    let off = child.clone().env("CLKERNEL_CACHE", "off");
    assert_eq!(origin(&off), "source");
    assert!(!child.cache_dir().exists());
    let blank = child
        .env("CLKERNEL_CACHE", "")
        .env("CLKERNEL_CACHE_SIZE", "1.5 GiB");
    assert_eq!(
        [&blank, &off, &blank].map(origin),
        ["source", "source", "cache"]
    );
}

#[test]
fn options_join_every_build_and_its_key() {
    if role().is_some() {
        let layer = Layer::install();
        tell(layer, run_small);
        return println!("flags: {}", flags_given(layer).join(", "));
    }
    let child = child();
    assert_eq!(child.run().value("flags"), "-cl-std=CL1.2");
    let child = child.env("CLKERNEL_OPTIONS", " -cl-fast-relaxed-math  -w");
    for origin in ["source", "cache"] {
        let output = child.run();
        assert_eq!(output.value("origin"), origin);
        assert_eq!(
            output.value("flags"),
            "-cl-std=CL1.2 -cl-fast-relaxed-math -w"
        );
    }
}

#[test]
fn a_dump_holds_the_source_options_log_and_binary() {
    if let Some(role) = role() {
        let options = BuildOptions::new().flag("-cl-mad-enable");
        tell(Layer::install(), || match &*role {
            "broken" => drop(scaled(&options.define("FACTOR", "nothing")).unwrap_err()),
            _ => assert_eq!(scaled(&options).unwrap(), [3, 6, 9]),
        });
        return;
    }
    let child = child();
    let dump = |name: &str| {
        let folder = child.scratch().join("my dumps").join(name);
        child
            .clone()
            .role(name)
            .env("CLKERNEL_DUMP_DIR", &folder)
            .run();
        files(&folder)
            .iter()
            .map(|file| fs::read(file).unwrap())
            .collect::<Vec<_>>()
    };
    for name in ["cold", "cached"] {
        let [binary, source, _log, options] = &dump(name)[..] else {
            panic!("not four files")
        };
        assert!(!binary.is_empty());
        assert_eq!(source, SMALL.source().as_bytes());
        assert!(options.ends_with(b"-cl-mad-enable\n"));
    }
    let [source, log, _options] = &dump("broken")[..] else {
        panic!("not three files")
    };
    assert!(String::from_utf8_lossy(source).contains("#define FACTOR nothing\n"));
    assert!(String::from_utf8_lossy(log).contains("undeclared identifier 'nothing'"));

    let unusable = child.clone().env("CLKERNEL_DUMP_DIR", only_entry(&child));
    assert!(unusable.run().value("WARN").contains("CLKERNEL_DUMP_DIR"));
}

#[test]
fn a_dump_has_the_source_before_the_driver_can_crash_on_it() {
    if role().is_some() {
        let folder = std::path::PathBuf::from(std::env::var_os("CLKERNEL_DUMP_DIR").unwrap());
        Layer::install().before("clBuildProgram", move || {
            println!(
                "dumped: {}",
                fs::read_dir(&folder).map_or(0, Iterator::count)
            );
        });
        scaled(&BuildOptions::new()).unwrap();
        return;
    }
    let child = child();
    let folder = child.scratch().join("dumps");
    let output = child.env("CLKERNEL_DUMP_DIR", folder).run();
    assert_eq!(output.value("dumped"), "2");
}
