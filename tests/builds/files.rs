//! Other text for included files: given at run time, or saved on disk.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, thread};

use clkernel::{BuildOptions, ErrorKind, Result, cl_kernel};
use clkernel_testkit::{Child, capture, role};

use crate::probe::*;

cl_kernel! {
    #![unsafe(contract(focus: global[0] <= x.len()))]
    #include "tests/builds/kernels/lens/lens.cl"
}

const LENS: &str = "tests/builds/kernels/lens/lens.cl";
const POWER: &str = "tests/builds/kernels/lens/power.h";
const LENS_TEXT: &str = include_str!("kernels/lens/lens.cl");

/// What `focus` gives for a gain of 2, which must be the same from `run` and `launch`.
fn focused(options: &BuildOptions) -> Result<i32> {
    let queue = queue();
    let (mut checked, mut plain) = (queue.zeros(1)?, queue.zeros(1)?);
    let ran = focus(Lens::new(2), &mut checked)
        .options(options)
        .run(&queue, 1);
    // SAFETY: every text here that builds writes the one element.
    let launched = unsafe {
        focus(Lens::new(2), &mut plain)
            .options(options)
            .launch(&queue, 1)
    };
    let kinds = [&ran, &launched].map(|outcome| outcome.as_ref().err().map(|error| error.kind()));
    assert_eq!(kinds[0], kinds[1], "{ran:?}\n{launched:?}");
    ran?;
    assert_eq!(queue.download(&checked)?, queue.download(&plain)?);
    Ok(queue.download(&plain)?[0])
}

#[test]
fn a_file_is_replaced_with_all_that_it_includes() -> Result<()> {
    let none = BuildOptions::new;
    assert_eq!(
        focused(&none().file(POWER, "\u{feff}#define POWER 3 // é\r\n"))?,
        6
    );

    // A kernel before it does not move `focus`, and a define still reaches the new text.
    let lens = format!("kernel void first(int n) {{}}\n#include \"extra.h\"\n{LENS_TEXT}");
    let options = none()
        .file(
            format!("./{LENS}"),
            lens.replace("* POWER", "* POWER + extra(OFFSET)"),
        )
        .file(
            "tests/builds/kernels/lens/extra.h",
            "int extra(int n) { return -n; }",
        )
        .define("OFFSET", 1);
    assert_eq!(focused(&options)?, 19);
    assert_eq!(focused(&none())?, 20);
    Ok(())
}

#[test]
fn a_replacement_that_cannot_work_is_refused_by_name() {
    let edits = [
        (
            "global int *x",
            "global uint *x",
            "signature of kernel `focus`",
            ":5:",
        ),
        (
            "global int *x",
            "global const int *x",
            "signature of kernel `focus`",
            ":5:",
        ),
        (
            "Lens lens, global int *x",
            "Lens x, global int *lens",
            "signature of kernel `focus`",
            ":5:",
        ),
        ("int gain;", "float gain;", "type `Lens`", ":3:"),
        ("int gain;", "int gain, more;", "type `Lens`", ":3:"),
        ("void focus", "void blur", "kernel `focus` is gone", ":"),
        ("POWER;", "POWR;", "POWR", ":6:"),
        // The file is there, but the program does not hold it.
        ("power.h", "../offset.cl", "cannot find", ":1:"),
    ];
    for (old, new, part, line) in edits {
        let error =
            focused(&BuildOptions::new().file(LENS, LENS_TEXT.replace(old, new))).unwrap_err();
        let text = error.to_string();
        assert_eq!(error.kind(), ErrorKind::Build, "{text}");
        assert!(
            text.contains(part) && text.contains(&format!("{LENS}{line}")),
            "{text}"
        );
    }

    let error = focused(&BuildOptions::new().file("lens.cl", "")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
    assert!(
        error
            .to_string()
            .contains(&format!("never includes; did you mean `{LENS}`?")),
        "{error}"
    );
    let error = scaled(&BuildOptions::new().file(LENS, "")).unwrap_err();
    assert!(error.to_string().contains("it has no includes"), "{error}");
}

/// A child whose `CLKERNEL_RELOAD` names a copy of the lens's files, in a package of this name.
fn reloading(package: &str) -> Child {
    let child = Child::new();
    let folder = child.scratch().join("a crate");
    fs::create_dir_all(folder.join(LENS).parent().unwrap()).unwrap();
    let manifest = format!("[lib]\nname = \"clkernel\"\n\n[package]\r\nname = {package:?} # it\n");
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.join(LENS), LENS_TEXT).unwrap();
    fs::write(folder.join(POWER), include_str!("kernels/lens/power.h")).unwrap();
    child.env("CLKERNEL_RELOAD", folder)
}

fn in_folder(name: impl AsRef<Path>) -> PathBuf {
    Path::new(&env::var_os("CLKERNEL_RELOAD").unwrap()).join(name)
}

/// Saves as editors do, by renaming, and waits for half of the second that a reload may take.
fn save(name: &str, text: &str) {
    fs::write(in_folder("draft"), text).unwrap();
    fs::rename(in_folder("draft"), in_folder(name)).unwrap();
    thread::sleep(Duration::from_millis(500));
}

#[test]
fn a_running_program_follows_its_files_and_outlives_their_mistakes() {
    if !reloading("clkernel").enter() {
        return;
    }
    let queue = queue();
    let mut x = queue.zeros(1).unwrap();
    let mut step = || {
        let (outcome, trace) = capture(|| focus(Lens::new(2), &mut x).launch(&queue, 1));
        let value = outcome.and_then(|()| queue.download(&x)).map(|x| x[0]);
        let complaints = trace
            .warnings()
            .into_iter()
            .map(|warning| warning.message().to_owned());
        (
            value.map_err(|error| error.kind()),
            complaints.collect::<Vec<_>>(),
        )
    };
    assert_eq!(step(), (Ok(20), vec![]));
    save(POWER, "#define POWER 4\n");
    assert_eq!(step(), (Ok(8), vec![]));

    let spoilt = [
        (LENS_TEXT.replace("POWER;", "POWR;"), "lens.gain * POWR;"),
        (
            LENS_TEXT.replace("int gain", "long gain"),
            "type `Lens` has changed",
        ),
        (LENS_TEXT[..LENS_TEXT.len() / 2].into(), "lens.cl"),
        (
            LENS_TEXT.replace("POWER;", "*(global int *)(size_t)x[0];"),
            "cannot be checked",
        ),
        (
            LENS_TEXT.replace("power.h", "later.h"),
            "cannot find `later.h`",
        ),
    ];
    for (text, part) in spoilt {
        save(LENS, &text);
        let (value, complaints) = step();
        assert!(
            matches!(&complaints[..], [one] if one.contains(part)),
            "{complaints:?}"
        );
        assert_eq!((value, step()), (Ok(8), (Ok(8), vec![])));
    }
    for power in [5, 6] {
        save(
            "tests/builds/kernels/lens/later.h",
            &format!("#define POWER {power}"),
        );
        assert_eq!(step(), (Ok(2 * power), vec![]));
    }

    // The contract was a promise about other text.
    save(LENS, &LENS_TEXT.replace("(0)]", "(0) + 1]"));
    assert_eq!(step().0, Err(ErrorKind::Fault));
}

#[test]
fn a_broken_edit_is_printed_once_if_nothing_subscribes() {
    if role().is_none() {
        let printed = reloading("clkernel").run().stderr;
        assert_eq!(
            printed.matches("its edit cannot be used").count(),
            1,
            "{printed}"
        );
        return assert!(printed.contains("lens.gain * POWR;"), "{printed}");
    }
    save(LENS, &LENS_TEXT.replace("POWER;", "POWR;"));
    assert_eq!(focused(&BuildOptions::new()).unwrap(), 20);
}

#[test]
fn a_replacement_cannot_change_an_exported_constant() {
    cl_kernel! {
        #![export(POWER)]
        #include "tests/builds/kernels/lens/power.h"
        kernel void tell_power(global int *x) { *x = POWER; }
    }
    let (queue, path) = (queue(), self::POWER);
    let mut x = queue.zeros(1).unwrap();
    let mut with = |power: i32| {
        let options = BuildOptions::new().file(path, format!("#define POWER {power}"));
        tell_power(&mut x).options(&options).run(&queue, 1)
    };
    with(POWER).unwrap();
    let error = with(POWER + 1).unwrap_err().to_string();
    assert!(error.contains("constant `POWER` has changed"), "{error}");
}

#[test]
fn only_the_named_crate_is_reloaded() {
    let Some(role) = role() else {
        reloading("another").run();
        let child = Child::new().role("no crate");
        child.clone().env("CLKERNEL_RELOAD", child.scratch()).run();
        return;
    };
    if role == "no crate" {
        let error = focused(&BuildOptions::new()).unwrap_err().to_string();
        return assert!(
            error.contains("CLKERNEL_RELOAD") && error.contains("Cargo.toml"),
            "{error}"
        );
    }
    save(POWER, "#define POWER 4\n");
    assert_eq!(focused(&BuildOptions::new()).unwrap(), 20);
}

#[test]
fn each_instance_of_a_generic_program_takes_the_file() -> Result<()> {
    cl_kernel! {
        #![generic(T: Element = int | float)]
        #![options = "-Itests/builds/kernels/lens"]
        #include <power.h>
        kernel void halve(global T *x) { *x = (T)POWER / 2; }
    }
    let (queue, options) = (queue(), BuildOptions::new().file(POWER, "#define POWER 5"));
    let (mut whole, mut real) = (queue.zeros::<i32>(1)?, queue.zeros::<f32>(1)?);
    halve(&mut whole).options(&options).run(&queue, 1)?;
    halve(&mut real).options(&options).run(&queue, 1)?;
    assert_eq!(
        (queue.download(&whole)?, queue.download(&real)?),
        (vec![2], vec![2.5])
    );
    Ok(())
}
