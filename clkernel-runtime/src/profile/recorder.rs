//! Turns the events of a queue into spans.

use std::collections::{HashSet, VecDeque};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use super::{Category, EPOCH, Name, Profile, Span, Track, file};
use crate::driver::{Event, Observer, Times, Work};
use crate::lock::lock;

/// Once this many events are pending, those that have ended are released.
const BATCH: usize = 64;
/// With this many pending events, the host waits for the oldest, which bounds their memory.
const MAX_PENDING: usize = 4096;

#[derive(Debug)]
pub(crate) struct Recorder {
    track: Track,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    pending: VecDeque<Pending>,
    names: HashSet<Arc<str>>,
    /// What to add to the device's clock for the time since `EPOCH`, in nanoseconds.
    offset: Option<i128>,
    last_end: Duration,
    /// `None` if the queue is recorded only for `CLKERNEL_PROFILE`.
    profile: Option<Profile>,
}

#[derive(Debug)]
struct Pending {
    name: Name,
    bytes: Option<usize>,
    began: Instant,
    event: Event,
}

impl Recorder {
    /// The records so far, unless it keeps none of its own.
    pub(crate) fn take(&self) -> Option<Profile> {
        lock(&self.state).profile.as_mut().map(std::mem::take)
    }

    /// Notes an upload that has just ended beside the queue, by the host's clock.
    pub(crate) fn uploaded(&self, bytes: usize, duration: Duration) {
        let name = Name {
            category: Category::Transfer,
            text: "write".into(),
        };
        let span = Span {
            bytes: Some(bytes),
            ..Span::on_host(name, duration)
        };
        file::add(&span);
        self.keep(span);
    }

    fn keep(&self, span: Span) {
        if let Some(profile) = &mut lock(&self.state).profile {
            profile.add(span);
        }
    }

    /// Comes after the queue's last wait.
    pub(crate) fn close(&self) {
        // Only Unix has the handler that writes it at exit.
        if cfg!(not(unix)) {
            file::write();
        }
    }
}

impl Observer for Recorder {
    fn enqueued(&self, work: Work<'_>, began: Instant, event: Event) {
        let (category, text, bytes) = match work {
            Work::Kernel(name) => (Category::Kernel, name, None),
            Work::Transfer(name, bytes) => (Category::Transfer, name, bytes),
        };
        let state = &mut *lock(&self.state);
        let text = state.intern(text);
        state.pending.push_back(Pending {
            name: Name { category, text },
            bytes,
            began,
            event,
        });

        if state.pending.len() >= MAX_PENDING {
            // A command's failure is reported by the user's own next wait.
            let _ = state.pending[BATCH].event.wait();
        }
        if state.pending.len().is_multiple_of(BATCH) {
            state.collect(&self.track);
        }
    }

    fn waited(&self) {
        lock(&self.state).collect(&self.track);
    }

    fn finished(&self, began: Instant) {
        let state = &mut *lock(&self.state);
        let last = state
            .pending
            .iter()
            .rposition(|pending| pending.began <= began);
        for _ in 0..last.map_or(0, |last| last + 1) {
            state.record_oldest(&self.track);
        }
    }
}

impl State {
    fn intern(&mut self, text: &str) -> Arc<str> {
        self.names.get(text).cloned().unwrap_or_else(|| {
            let text: Arc<str> = text.into();
            self.names.insert(text.clone());
            text
        })
    }

    /// Makes spans of the commands that say that they have ended.
    fn collect(&mut self, track: &Track) {
        let has_ended = |pending: &Pending| !matches!(pending.event.outcome(), Ok(None));
        while self.pending.front().is_some_and(has_ended) {
            self.record_oldest(track);
        }
    }

    /// Waits for an event that has no times yet, since on NVIDIA and rusticl it can lag behind a wait
    /// for its queue. A command that failed never has any, and is left out.
    fn record_oldest(&mut self, track: &Track) {
        let times =
            |event: &Event| (event.times()).or_else(|_| event.wait().and_then(|()| event.times()));
        if let Some(pending) = self.pending.pop_front()
            && let Ok(times) = times(&pending.event)
        {
            let span = self.span(pending, times, track);
            file::add(&span);
            if let Some(profile) = &mut self.profile {
                profile.add(span);
            }
        }
    }

    fn span(&mut self, pending: Pending, times: Times, track: &Track) -> Span {
        // A command is queued after its call began, which bounds the clocks' offset from below.
        let nanos = |time: Duration| time.as_nanos() as i128;
        let bound = nanos(pending.began.duration_since(*EPOCH)) - nanos(times.queued);
        let offset = *self.offset.insert(self.offset.unwrap_or(bound).max(bound));

        let start = Duration::from_nanos((nanos(times.start) + offset).max(0) as u64);
        // Viewers drop a slice that overlaps the one before.
        let start = start.max(self.last_end);
        let duration = times.end.saturating_sub(times.start);
        self.last_end = start + duration;
        Span {
            name: pending.name,
            track: track.clone(),
            start,
            duration,
            bytes: pending.bytes,
        }
    }
}

/// The recorders of one device's queues.
#[derive(Default)]
pub(crate) struct Recorders(Mutex<Vec<Weak<Recorder>>>);

impl Recorders {
    /// A recorder for a new queue, which with `keeps_profile` has records of its own to give.
    pub(crate) fn add(&self, device: &str, keeps_profile: bool) -> Arc<Recorder> {
        static QUEUES: AtomicU32 = AtomicU32::new(1);
        once_cell::sync::Lazy::force(&EPOCH);
        let number = QUEUES.fetch_add(1, Ordering::Relaxed);
        let recorder = Arc::new(Recorder {
            track: Track(format!("queue {number} on {device}").into()),
            state: Mutex::new(State {
                profile: keeps_profile.then(Profile::default),
                ..State::default()
            }),
        });

        let mut all = lock(&self.0);
        all.retain(|recorder| recorder.strong_count() > 0);
        all.push(Arc::downgrade(&recorder));
        recorder
    }

    /// Notes a build that has just ended.
    pub(crate) fn built(&self, program: &str, duration: Duration) {
        let recorders: Vec<_> = lock(&self.0).iter().filter_map(Weak::upgrade).collect();
        if recorders.is_empty() {
            return;
        }
        let name = Name {
            category: Category::Build,
            text: format!("build {program}").into(),
        };
        let span = Span::on_host(name, duration);
        file::add(&span);
        for recorder in recorders {
            recorder.keep(span.clone());
        }
    }
}
