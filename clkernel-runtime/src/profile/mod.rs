//! Where a queue's time goes.

mod file;
mod recorder;
mod table;
mod trace;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use once_cell::sync::Lazy;

pub(crate) use file::is_wanted_for_all;
pub(crate) use recorder::{Recorder, Recorders};

/// The most commands that a trace holds.
const MAX_SPANS: usize = 100_000;

/// What all times are counted from, so that the traces of one process line up.
static EPOCH: Lazy<Instant> = Lazy::new(Instant::now);

/// The commands that a [profiled queue](crate::Queue::profiled) has run, and the builds on its
/// device meanwhile.
///
/// It displays as a table by name, with the device's own times. The table counts every command,
/// and [the trace](Self::write_trace) holds the latest 100,000.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    totals: BTreeMap<Name, Total>,
    spans: VecDeque<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Category {
    Kernel,
    Transfer,
    Build,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Name {
    category: Category,
    text: Arc<str>,
}

/// A row of a trace: a queue, or what a thread does beside the queues.
#[derive(Clone, Debug)]
struct Track(Arc<str>);

/// One command or build.
#[derive(Clone, Debug)]
struct Span {
    name: Name,
    track: Track,
    /// Since `EPOCH`.
    start: Duration,
    duration: Duration,
    bytes: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Total {
    calls: u64,
    duration: Duration,
    bytes: u64,
}

impl Span {
    /// Work that the calling thread has just ended.
    fn on_host(name: Name, duration: Duration) -> Self {
        Self {
            name,
            track: Track(format!("host {:?}", thread::current().id()).into()),
            start: EPOCH.elapsed().saturating_sub(duration),
            duration,
            bytes: None,
        }
    }
}

impl Profile {
    fn add(&mut self, span: Span) {
        let total = self.totals.entry(span.name.clone()).or_default();
        total.calls += 1;
        total.duration += span.duration;
        total.bytes += span.bytes.unwrap_or(0) as u64;

        if self.spans.len() == MAX_SPANS {
            self.spans.pop_front();
        }
        self.spans.push_back(span);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span(category: Category, text: &str, micros: u64, bytes: Option<usize>) -> Span {
        let text = text.into();
        Span {
            name: Name { category, text },
            track: Track("queue 1".into()),
            start: Duration::ZERO,
            duration: Duration::from_micros(micros),
            bytes,
        }
    }

    #[test]
    fn the_table_puts_the_longest_first_and_gives_builds_no_share() {
        let mut profile = Profile::default();
        profile.add(span(Category::Build, "build main.rs", 2_500_000, None));
        profile.add(span(Category::Transfer, "write", 500, Some(4_000_000)));
        profile.add(span(Category::Kernel, "blur", 1_000, None));
        profile.add(span(Category::Kernel, "blur", 500, None));
        let expected = "\
name           calls     total      mean  share  GB/s
blur               2   1.50 ms  750.0 µs  75.0%
write              1  500.0 µs  500.0 µs  25.0%  8.00
build main.rs      1    2.50 s    2.50 s
";
        assert_eq!(profile.to_string(), expected);
    }

    #[test]
    fn only_the_latest_spans_are_kept_and_all_are_counted() {
        let mut profile = Profile::default();
        for micros in 0..=MAX_SPANS as u64 {
            profile.add(span(Category::Kernel, "step", micros, None));
        }
        assert_eq!(profile.spans.len(), MAX_SPANS);
        assert_eq!(profile.spans[0].duration, Duration::from_micros(1));
        assert!(profile.to_string().contains(" 100001 "));
    }
}
