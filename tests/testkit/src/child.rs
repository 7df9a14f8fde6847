//! Runs the current test again in a process of its own.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{self, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use tempfile::{NamedTempFile, TempDir};

use crate::layer;

const ROLE: &str = "CLKERNEL_TEST_ROLE";
const POLL: Duration = Duration::from_millis(3);

/// Variables of the developer's shell that would change what a test sees.
const CLEARED: [&str; 8] = [
    "CLKERNEL_CACHE",
    "CLKERNEL_CACHE_SIZE",
    "CLKERNEL_CHECK",
    "CLKERNEL_DUMP_DIR",
    "CLKERNEL_OPTIONS",
    "CLKERNEL_PROFILE",
    "CLKERNEL_SANITIZE",
    "CLKERNEL_TUNE",
];

/// The role that [`Child::role`] gave this process, or `None` in the parent.
pub fn role() -> Option<String> {
    env::var(ROLE).ok()
}

/// How to run the current test in a child process.
///
/// A `Child` and its clones share one scratch folder, which holds clkernel's cache and the driver's
/// own: the first run finds both cold, and later runs find what earlier ones left.
#[derive(Clone, Debug)]
pub struct Child {
    executable: PathBuf,
    test: String,
    variables: Vec<(OsString, Option<OsString>)>,
    limit: Duration,
    scratch: Arc<TempDir>,
}

impl Child {
    /// Prepares to run the test that owns the calling thread, with a limit of two minutes.
    #[expect(
        clippy::new_without_default,
        reason = "it depends on the calling thread"
    )]
    pub fn new() -> Self {
        let scratch = Arc::new(TempDir::new().expect("a scratch folder"));
        let child = Self {
            executable: env::current_exe().expect("the test executable"),
            test: thread::current().name().expect("a test's thread").into(),
            variables: CLEARED.map(|name| (name.into(), None)).into(),
            limit: Duration::from_secs(120),
            scratch: Arc::clone(&scratch),
        };
        let cache = child.cache_dir();
        child
            .role("child")
            .env("CLKERNEL_CACHE_DIR", cache)
            .env("POCL_CACHE_DIR", scratch.path().join("pocl"))
            .env("CUDA_CACHE_PATH", scratch.path().join("cuda"))
    }

    /// Sets what [`role`] returns in the child; `"child"` by default.
    #[must_use]
    pub fn role(self, role: &str) -> Self {
        self.env(ROLE, role)
    }

    /// Sets a variable.
    #[must_use]
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.variables
            .push((name.into(), Some(value.as_ref().into())));
        self
    }

    /// Removes a variable.
    #[must_use]
    pub fn env_remove(mut self, name: &str) -> Self {
        self.variables.push((name.into(), None));
        self
    }

    /// Puts the layer in the loader's place, so that the child can call [`crate::Layer::install`].
    #[must_use]
    pub fn layer(self) -> Self {
        self.env(layer::REAL_LOADER, layer::loader())
            .env(layer::LOADER, layer::library())
    }

    /// Runs a new copy of the executable, which clkernel takes for a rebuilt one.
    #[cfg(unix)]
    #[must_use]
    pub fn rebuilt(mut self) -> Self {
        let copy = self.scratch().join("rebuilt");
        // A file that this process had open for writing could not be run if another test forked meanwhile.
        let copied = Command::new("cp").args([&self.executable, &copy]).status();
        assert!(copied.is_ok_and(|status| status.success()), "`cp` failed");
        let layer = layer::library();
        let link = copy.with_file_name(layer.file_name().expect("the layer's name"));
        std::os::unix::fs::symlink(layer, link).expect("a link to the layer");
        self.executable = copy;
        self
    }

    /// Sets the time after which the child is killed and the test fails.
    #[must_use]
    pub fn limit(mut self, limit: Duration) -> Self {
        self.limit = limit;
        self
    }

    /// A folder that lives as long as this value, its clones and its processes.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// The child's `CLKERNEL_CACHE_DIR`, which does not exist at first.
    pub fn cache_dir(&self) -> PathBuf {
        self.scratch().join("cache")
    }

    /// True in the child. In the parent, runs the child, requires it to pass, and gives false.
    #[must_use]
    #[track_caller]
    pub fn enter(&self) -> bool {
        let inside = role().is_some();
        if !inside {
            self.run();
        }
        inside
    }

    /// Runs the child to its end and requires it to pass.
    #[track_caller]
    pub fn run(&self) -> Output {
        self.spawn().wait().passed()
    }

    /// Starts the child.
    #[track_caller]
    pub fn spawn(&self) -> Running {
        assert!(role().is_none(), "a child must not start children");
        // Files, unlike pipes, never fill up and can be read while the child runs.
        let [stdout, stderr] =
            [(); 2].map(|()| NamedTempFile::new_in(self.scratch()).expect("an output file"));
        let mut command = Command::new(&self.executable);
        command
            .args([&self.test, "--exact", "--nocapture", "--include-ignored"])
            // Keeps the harness from starting a line that the test's first output would join.
            .arg("--quiet")
            .stdin(Stdio::null())
            .stdout(stdout.reopen().expect("an output file"))
            .stderr(stderr.reopen().expect("an output file"));
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        Running {
            process: command.spawn().expect("a child process"),
            deadline: Instant::now() + self.limit,
            stdout,
            stderr,
            _scratch: Arc::clone(&self.scratch),
        }
    }
}

/// A child that has been started. Dropping it kills the process.
#[derive(Debug)]
pub struct Running {
    process: process::Child,
    deadline: Instant,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
    _scratch: Arc<TempDir>,
}

impl Running {
    /// The process id.
    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// Waits until the child has printed `text` on its standard output.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        loop {
            let ended = self.poll().is_some();
            if read(&self.stdout).contains(text) {
                return;
            }
            assert!(!ended, "no {text:?} from the child\n{}", self.transcript());
            thread::sleep(POLL);
        }
    }

    /// Waits for the end, however it comes.
    #[track_caller]
    pub fn wait(mut self) -> Output {
        loop {
            if let Some(status) = self.poll() {
                return Output {
                    status,
                    stdout: read(&self.stdout),
                    stderr: read(&self.stderr),
                };
            }
            thread::sleep(POLL);
        }
    }

    #[track_caller]
    fn poll(&mut self) -> Option<ExitStatus> {
        let status = self.process.try_wait().expect("the child's status");
        assert!(
            status.is_some() || Instant::now() < self.deadline,
            "the child ran past its time limit\n{}",
            self.transcript()
        );
        status
    }

    fn transcript(&self) -> String {
        read(&self.stdout) + &read(&self.stderr)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
        // A driver such as Oclgrind reports on standard error, where scripts/test-drivers looks.
        eprint!("{}", read(&self.stderr));
    }
}

fn read(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&fs::read(file).expect("the child's output")).into_owned()
}

/// What a child left behind.
#[derive(Debug)]
pub struct Output {
    /// How it ended.
    pub status: ExitStatus,
    /// Its standard output, with the test harness's lines.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Output {
    /// Requires that the child ran its test and exited with success.
    #[track_caller]
    pub fn passed(self) -> Self {
        assert!(
            self.status.success() && self.stdout.contains("running 1 test"),
            "the child failed ({})\n{}{}",
            self.status,
            self.stdout,
            self.stderr
        );
        self
    }

    /// The rest of each line that the child printed as `KEY: rest`.
    pub fn values(&self, key: &str) -> Vec<&str> {
        self.stdout
            .lines()
            .filter_map(|line| line.strip_prefix(key)?.strip_prefix(": "))
            .collect()
    }

    /// The rest of the only line that the child printed as `KEY: rest`.
    #[track_caller]
    pub fn value(&self, key: &str) -> &str {
        match self.values(key)[..] {
            [value] => value,
            _ => panic!("expected one `{key}: ` line in\n{}", self.stdout),
        }
    }
}
