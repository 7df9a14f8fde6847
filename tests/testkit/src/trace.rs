//! Captures `tracing` spans and events.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use tracing::field::{Field, Visit};
use tracing::{Dispatch, Event, Level, Metadata, Subscriber, span};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::{LookupSpan, Registry};

/// Runs `work` and returns what the calling thread logged meanwhile.
pub fn capture<T>(work: impl FnOnce() -> T) -> (T, Trace) {
    // While only one dispatcher exists, `tracing` asks the thread that first reaches a call site
    // whether anybody listens, and remembers the answer for all. That may be another test's thread.
    static SECOND: OnceLock<Dispatch> = OnceLock::new();
    SECOND.get_or_init(|| Dispatch::new(Registry::default()));

    let trace = Arc::new(Mutex::new(Trace::default()));
    let subscriber = Registry::default().with(Recorder(Arc::clone(&trace)));
    let value = tracing::subscriber::with_default(subscriber, work);
    let trace = trace.lock().unwrap().clone();
    (value, trace)
}

/// Spans and events, each in the order of their start.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// The spans, with the last value of each field.
    pub spans: Vec<Record>,
    /// The events.
    pub events: Vec<Record>,
}

impl Trace {
    /// The events at warning or error level.
    pub fn warnings(&self) -> Vec<&Record> {
        let serious = |event: &&Record| event.level <= Level::WARN;
        self.events.iter().filter(serious).collect()
    }
}

/// A span or an event.
#[derive(Clone, Debug)]
pub struct Record {
    /// A span's name.
    pub name: &'static str,
    /// Its target.
    pub target: &'static str,
    /// Its level.
    pub level: Level,
    /// The name of the span that it lies in.
    pub parent: Option<&'static str>,
    /// Its fields as text.
    pub fields: BTreeMap<&'static str, String>,
}

impl Record {
    fn new(metadata: &'static Metadata<'static>, parent: Option<&'static str>) -> Self {
        Self {
            name: metadata.name(),
            target: metadata.target(),
            level: *metadata.level(),
            parent,
            fields: BTreeMap::new(),
        }
    }

    /// A field that must be there.
    #[track_caller]
    pub fn field(&self, name: &str) -> &str {
        match self.fields.get(name) {
            Some(value) => value,
            None => panic!("no field `{name}` in {self:?}"),
        }
    }

    /// An event's message.
    #[track_caller]
    pub fn message(&self) -> &str {
        self.field("message")
    }
}

impl Visit for Record {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.fields.insert(field.name(), value.into());
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.fields.insert(field.name(), format!("{value:?}"));
    }
}

struct Recorder(Arc<Mutex<Trace>>);

/// A span's index in [`Trace::spans`].
struct Index(usize);

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Recorder {
    fn on_new_span(&self, attributes: &span::Attributes, id: &span::Id, context: Context<S>) {
        let span = context.span(id).expect("a live span");
        let mut record = Record::new(span.metadata(), span.parent().map(|span| span.name()));
        attributes.record(&mut record);
        let spans = &mut self.0.lock().unwrap().spans;
        span.extensions_mut().insert(Index(spans.len()));
        spans.push(record);
    }

    fn on_record(&self, id: &span::Id, values: &span::Record, context: Context<S>) {
        let span = context.span(id).expect("a live span");
        let index = span.extensions().get::<Index>().expect("an index").0;
        values.record(&mut self.0.lock().unwrap().spans[index]);
    }

    fn on_event(&self, event: &Event, context: Context<S>) {
        let parent = context.event_span(event).map(|span| span.name());
        let mut record = Record::new(event.metadata(), parent);
        event.record(&mut record);
        self.0.lock().unwrap().events.push(record);
    }
}
