//! PyOpenCL, in a process that takes its turn with the other peers.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use clkernel::Device;
use clkernel_bench::Trial;

use super::Peer;
use crate::work::{Launches, RANGE, TALLY_SOURCE, Transfers};

pub struct Python {
    process: Child,
    answers: RefCell<Lines<BufReader<ChildStdout>>>,
}

impl Python {
    /// `None` where there is no Python with PyOpenCL.
    pub fn start(device: &Device) -> Option<Self> {
        let mut process = Command::new("python3")
            .args([
                "-c",
                include_str!("pyopencl_peer.py"),
                device.name(),
                TALLY_SOURCE,
            ])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .ok()?;
        let answers = RefCell::new(BufReader::new(process.stdout.take()?).lines());
        let python = Self { process, answers };
        python.answer().map(|_| python)
    }

    fn answer(&self) -> Option<Duration> {
        let line = self.answers.borrow_mut().next()?.ok()?;
        line.parse().ok().map(Duration::from_secs_f64)
    }

    fn trial(&self, command: String) -> Option<Trial<'_>> {
        Some(Box::new(move || {
            writeln!(self.process.stdin.as_ref().unwrap(), "{command}").unwrap();
            self.answer().expect("PyOpenCL failed")
        }))
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}

impl Peer for Python {
    fn name(&self) -> &'static str {
        "PyOpenCL"
    }

    fn launches(&self, work: Launches) -> Option<Trial<'_>> {
        self.trial(format!(
            "launches {} {} {}",
            work.count,
            work.range,
            u8::from(work.changing)
        ))
    }

    fn transfers(&self, work: Transfers) -> Option<Trial<'_>> {
        self.trial(format!(
            "transfers {} {} {}",
            work.count,
            work.bytes,
            u8::from(work.write)
        ))
    }

    fn temporaries(&self, count: usize, len: usize) -> Option<Trial<'_>> {
        self.trial(format!("temporaries {count} {RANGE} {}", 4 * len))
    }
}
