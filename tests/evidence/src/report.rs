//! What jobs found.

use std::collections::BTreeMap;
use std::fmt;

/// The findings of one job, or of many.
#[derive(Clone, Debug, Default, serde::Deserialize, serde::Serialize)]
pub struct Report {
    /// How often each kind of thing was done or seen.
    pub counts: BTreeMap<String, usize>,
    /// Each time that `run` broke its promise.
    pub failures: Vec<String>,
    /// What is no failure, but deserves a look.
    pub notes: Vec<String>,
}

impl Report {
    /// A report of one failure.
    pub fn failed(failure: impl ToString) -> Self {
        let mut report = Self::default();
        report.fail(failure);
        report
    }

    pub(crate) fn fail(&mut self, failure: impl ToString) {
        self.failures.push(failure.to_string());
    }

    pub(crate) fn count(&mut self, what: &str) {
        *self.counts.entry(what.into()).or_default() += 1;
    }

    /// How often `what` was counted.
    pub fn count_of(&self, what: &str) -> usize {
        self.counts.get(what).copied().unwrap_or(0)
    }

    /// Adds the report of the job with this name.
    pub fn absorb(&mut self, job: &str, other: Self) {
        for (what, count) in other.counts {
            *self.counts.entry(what).or_default() += count;
        }
        let named = |text| format!("{job}: {text}");
        self.failures.extend(other.failures.into_iter().map(named));
        self.notes.extend(other.notes.into_iter().map(named));
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (what, count) in &self.counts {
            writeln!(f, "{count:>8} {what}")?;
        }
        write!(f, "{:>8} failures", self.failures.len())
    }
}
