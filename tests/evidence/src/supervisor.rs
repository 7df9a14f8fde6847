//! Hands jobs to worker processes, so that a crash or a hang costs only the job that caused it.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use std::{env, thread};

use clkernel_evidence::{Bench, Job, Report, Settings, oclgrind_variables};
use tempfile::TempDir;

/// Comes before a worker's answer, since kernels print too.
const ANSWER: &str = "clkernel-evidence answers: ";

#[derive(Clone, Copy, clap::Args)]
pub struct Limits {
    /// How many processes work at once
    #[arg(long, global = true, default_value_t = 2)]
    pub workers: usize,
    /// The seconds after which a job counts as hung
    #[arg(long, global = true, default_value_t = 120)]
    pub patience: u64,
    /// The seconds after which no further job is started
    #[arg(long, global = true)]
    pub seconds: Option<u64>,
    /// Stop at the first failure
    #[arg(long, global = true)]
    pub fail_fast: bool,
}

/// What a worker does: a job for each line of its input.
pub fn work() -> io::Result<()> {
    let mut bench = None;
    for line in io::stdin().lines() {
        let (settings, job): (Settings, Job) = serde_json::from_str(&line?)?;
        let report = match bench.get_or_insert_with(|| Bench::new(settings)) {
            Ok(bench) => job.run(bench),
            Err(error) => Report::failed(error),
        };
        println!("\n{ANSWER}{}", serde_json::to_string(&report)?);
    }
    Ok(())
}

struct Worker {
    process: Child,
    answers: Receiver<String>,
    _scratch: TempDir,
}

impl Worker {
    fn start() -> io::Result<Self> {
        let scratch = TempDir::new()?;
        let mut process = Command::new(env::current_exe()?)
            .arg("work")
            .envs(oclgrind_variables(&scratch.path().join("oclgrind.log")))
            .env("CLKERNEL_CACHE", "off")
            .env("POCL_CACHE_DIR", scratch.path())
            .env("CUDA_CACHE_DISABLE", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;

        let output = BufReader::new(process.stdout.take().expect("a pipe"));
        let (sender, answers) = channel();
        thread::spawn(move || {
            for line in output.split(b'\n').map_while(Result::ok) {
                if let Some(answer) = String::from_utf8_lossy(&line).strip_prefix(ANSWER) {
                    let _ = sender.send(answer.to_owned());
                }
            }
        });
        Ok(Self {
            process,
            answers,
            _scratch: scratch,
        })
    }

    fn ask(&mut self, settings: Settings, job: &Job, patience: u64) -> io::Result<Report> {
        let request = serde_json::to_string(&(settings, job))?;
        writeln!(self.process.stdin.as_mut().expect("a pipe"), "{request}")?;
        let failure = match self.answers.recv_timeout(Duration::from_secs(patience)) {
            Ok(answer) => return Ok(serde_json::from_str(&answer)?),
            Err(RecvTimeoutError::Timeout) => format!("a hang: no answer in {patience} s"),
            Err(RecvTimeoutError::Disconnected) => format!("a crash: {}", self.process.wait()?),
        };
        Ok(Report::failed(failure))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Does the jobs, and prints each failure and note as it comes.
pub fn supervise(jobs: &[Job], settings: Settings, limits: Limits) -> io::Result<Report> {
    let start = Instant::now();
    let (waiting, total) = (Mutex::new(jobs.iter()), Mutex::new(Report::default()));
    let next = || {
        let is_late = limits
            .seconds
            .is_some_and(|limit| start.elapsed().as_secs() >= limit);
        let has_failed = limits.fail_fast && !total.lock().unwrap().failures.is_empty();
        waiting
            .lock()
            .unwrap()
            .next()
            .filter(|_| !is_late && !has_failed)
    };
    let serve = || -> io::Result<()> {
        let mut worker = Worker::start()?;
        while let Some(job) = next() {
            let report = worker.ask(settings, job, limits.patience)?;
            // Harm may outlast the job that did it.
            if !report.failures.is_empty() {
                worker = Worker::start()?;
            }
            report
                .notes
                .iter()
                .for_each(|note| println!("note: {job}: {note}"));
            report
                .failures
                .iter()
                .for_each(|text| println!("FAILED: {job}: {text}"));
            total.lock().unwrap().absorb(&job.to_string(), report);
        }
        Ok(())
    };
    thread::scope(|scope| {
        let threads = Vec::from_iter((0..limits.workers).map(|_| scope.spawn(serve)));
        threads
            .into_iter()
            .try_for_each(|each| each.join().unwrap())
    })?;
    Ok(total.into_inner().unwrap())
}
