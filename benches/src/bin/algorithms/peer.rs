//! A peer, in a process that takes its turn with the others.
//!
//! It reads lines of `ALGORITHM BITS LENGTH RUNS`, and answers each with `SECONDS SAMPLE`: the
//! median of the runs, and what `Ours::sample` gives.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use crate::case::Case;

pub struct Peer {
    pub name: String,
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Peer {
    /// The command gets the name of the device as its argument.
    pub fn start(name: &str, command: &str, device: &str) -> Self {
        let mut process = Command::new(command)
            .arg(device)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {command}: {error}"));
        Self {
            name: name.into(),
            answers: BufReader::new(process.stdout.take().unwrap()),
            process,
        }
    }

    pub fn time(&mut self, case: Case, runs: usize, sample: u64) -> Duration {
        let (name, requests) = (&self.name, self.process.stdin.as_mut().unwrap());
        writeln!(
            requests,
            "{} {} {} {runs}",
            case.algorithm,
            case.bits,
            case.len()
        )
        .unwrap();
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        let Some((seconds, theirs)) = line.trim().split_once(' ') else {
            panic!("{name} failed at {case}");
        };
        assert_eq!(theirs.parse(), Ok(sample), "{name} differs at {case}");
        Duration::from_secs_f64(seconds.parse().unwrap())
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}
