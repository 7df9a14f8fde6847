//! Folders that are missing, unusable, untrusted or full.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use clkernel::BuildOptions;
use clkernel_testkit::{Child, Layer, role};

use crate::probe::*;

/// Builds two programs, so that a warning for each would show.
fn run_two() {
    run_small();
    assert_eq!(
        scaled(&BuildOptions::new().define("FACTOR", 2)).unwrap(),
        [2, 4, 6]
    );
}

#[track_caller]
fn assert_one_warning(child: &Child, folder: &Path, cause: &str) {
    let output = child.run();
    assert_eq!(output.values("origin"), ["source"; 2]);
    let warning = output.value("WARN");
    assert!(
        warning.contains(folder.to_str().unwrap()) && warning.contains(cause),
        "{warning}"
    );
}

#[test]
fn a_folder_that_cannot_be_made_costs_one_warning() {
    if role().is_some() {
        tell(Layer::install(), run_two);
        return;
    }
    let child = child();
    let file = child.scratch().join("file");
    fs::write(&file, "").unwrap();
    assert_one_warning(
        &child.clone().env("CLKERNEL_CACHE_DIR", &file),
        &file,
        "cannot create",
    );
    if cfg!(unix) {
        let homeless = child
            .env_remove("CLKERNEL_CACHE_DIR")
            .env_remove("XDG_CACHE_HOME");
        assert_one_warning(&homeless.env("HOME", &file), &file, "cannot create");
    }
}

#[test]
fn the_least_recently_used_entries_go_and_other_files_stay() {
    if let Some(factor) = role() {
        let factor: i32 = factor.parse().unwrap();
        let options = BuildOptions::new().define("FACTOR", factor);
        tell(Layer::install(), || {
            assert_eq!(scaled(&options).unwrap()[0], factor)
        });
        return;
    }
    let child = child();
    let folder = child.cache_dir();
    child.clone().role("5").run();
    let size = fs::metadata(only_entry(&child)).unwrap().len();
    let child = child.env("CLKERNEL_CACHE_SIZE", (size * 5 / 2).to_string());
    let origin_of = |factor| origin(&child.clone().role(factor));

    let digest = "0123456789abcdef0123456789abcdef";
    let plant = |name: &str| {
        let file = File::create(folder.join(name)).unwrap();
        file.set_len(size * 3).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(86_400))
            .unwrap();
        folder.join(name)
    };
    let foreign = ["notes.txt", "mine.clkernel", &format!("{digest}.bin")].map(plant);
    let abandoned = [
        format!("{digest}.clkernel-lock"),
        format!("{digest}aB3xYz.clkernel-tmp"),
    ];
    let abandoned = abandoned.map(|name| plant(&name));

    assert_eq!(
        ["7", "5", "11"].map(origin_of),
        ["source", "cache", "source"]
    );
    assert_eq!(
        ["5", "11", "7"].map(origin_of),
        ["cache", "cache", "source"]
    );
    assert!(foreign.iter().all(|file| file.exists()));
    assert!(!abandoned.iter().any(|file| file.exists()));
    assert_eq!(files(&folder).len(), foreign.len() + 2);
}

#[test]
fn nothing_larger_than_the_cap_is_stored() {
    if role().is_some() {
        tell(Layer::install(), run_small);
        return;
    }
    let child = child();
    child.run();
    let entry = only_entry(&child);
    let cap = fs::metadata(&entry).unwrap().len() - 200;
    assert_eq!(
        origin(&child.clone().env("CLKERNEL_CACHE_SIZE", cap.to_string())),
        "source"
    );
    assert!(fs::metadata(&entry).unwrap().len() <= cap);

    fs::remove_file(entry).unwrap();
    assert_eq!(
        origin(&child.clone().env("CLKERNEL_CACHE_SIZE", "0")),
        "source"
    );
    assert_eq!(files(&child.cache_dir()).len(), 0);
}

#[cfg(target_os = "linux")]
pub mod linux {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

    use opencl3::program::CL_PROGRAM_BUILD_LOG;

    use super::*;

    fn chmod(path: &Path, mode: u32) {
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    }

    /// Makes permissions bind this thread even if it runs as root.
    fn drop_capabilities() {
        const VERSION_3: u32 = 0x2008_0522;
        let (header, none) = ([VERSION_3, 0], [0u32; 6]);
        // SAFETY: these are the layouts of `capset`'s two arguments.
        let status = unsafe { libc::syscall(libc::SYS_capset, &header, &none) };
        assert_eq!(status, 0);
    }

    /// Makes each write of an entry stop halfway. `SIGXFSZ` then kills the process, if not ignored.
    pub fn overfill(layer: Layer) {
        const ROOM: usize = 4 << 20;
        layer.answer_text("clGetProgramBuildInfo", CL_PROGRAM_BUILD_LOG, |_| {
            " ".repeat(ROOM)
        });
        for (resource, bytes) in [(libc::RLIMIT_FSIZE, ROOM), (libc::RLIMIT_CORE, 0)] {
            let limit = libc::rlimit {
                rlim_cur: bytes as _,
                rlim_max: bytes as _,
            };
            // SAFETY: `limit` is a valid `rlimit`.
            assert_eq!(unsafe { libc::setrlimit(resource, &limit) }, 0);
        }
    }

    #[test]
    fn the_default_folder_and_its_entries_are_private() {
        if role().is_some() {
            // SAFETY: `umask` has no preconditions.
            unsafe { libc::umask(0) };
            tell(Layer::install(), run_small);
            return;
        }
        let child = child().env_remove("CLKERNEL_CACHE_DIR");
        let home = child.scratch().join("new home é");
        assert_eq!(
            origin(&child.clone().env("XDG_CACHE_HOME", &home)),
            "source"
        );
        let folder = home.join("clkernel");
        let mode = |path: &Path| fs::metadata(path).unwrap().mode() & 0o777;
        assert_eq!(mode(&folder), 0o700);
        assert_eq!(
            files(&folder)
                .iter()
                .map(|file| mode(file))
                .collect::<Vec<_>>(),
            [0o600]
        );
    }

    #[test]
    fn what_other_users_can_write_is_not_trusted() {
        if role().is_some() {
            tell(Layer::install(), run_two);
            return;
        }
        let child = child();
        let folder = child.cache_dir();
        child.run();
        for mode in [0o770, 0o1707] {
            chmod(&folder, mode);
            assert_one_warning(&child, &folder, "other users can write");
        }
        chmod(&folder, 0o755);
        assert_eq!(child.run().values("origin"), ["cache"; 2]);
        files(&folder).iter().for_each(|entry| chmod(entry, 0o666));
        assert_eq!(child.run().value("binaries"), "0");

        // Only root can give a folder away, and everyone else can use one of root's.
        let theirs = chown(&folder, Some(54_321), None).map_or(Path::new("/usr"), |()| &folder);
        assert_one_warning(
            &child.clone().env("CLKERNEL_CACHE_DIR", theirs),
            theirs,
            "another user",
        );
    }

    #[test]
    fn a_read_only_folder_serves_what_it_has_and_costs_one_warning() {
        if role().is_some() {
            let layer = Layer::install();
            queue();
            drop_capabilities();
            tell(layer, run_two);
            return;
        }
        let child = child();
        let folder = child.cache_dir();
        fs::create_dir(&folder).unwrap();
        chmod(&folder, 0o500);
        assert_one_warning(&child, &folder, "cannot write");

        chmod(&folder, 0o700);
        child.run();
        files(&folder).iter().for_each(|entry| chmod(entry, 0o400));
        chmod(&folder, 0o500);
        let output = child.run();
        chmod(&folder, 0o700);
        assert_eq!(output.values("origin"), ["cache"; 2]);
        assert_eq!(output.values("WARN").len(), 0);
    }

    #[test]
    fn a_full_folder_costs_one_warning_and_keeps_no_scraps() {
        if role().is_some() {
            let layer = Layer::install();
            queue();
            overfill(layer);
            // LLVM installs a handler of its own when it first compiles.
            layer.before("clGetProgramInfo", || {
                // SAFETY: ignoring a signal runs no code.
                unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
            });
            tell(layer, run_two);
            return;
        }
        let child = child();
        assert_one_warning(&child, &child.cache_dir(), "cannot write");
        assert_eq!(files(&child.cache_dir()).len(), 0);
    }
}

#[test]
fn a_failure_of_the_system_is_the_source_of_the_error() {
    let child = Child::new();
    let file = child.scratch().join("a file");
    fs::write(&file, "").unwrap();
    if child.env("CLKERNEL_CACHE_DIR", file).enter() {
        let error = clkernel::__private::list_cache().unwrap_err();
        assert_eq!(error.kind(), clkernel::ErrorKind::Io);
        let source = std::error::Error::source(&error).unwrap();
        assert!(source.is::<std::io::Error>());
    }
}
