//! Follows the tuner's decisions.

use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

#[derive(Clone, Default)]
pub struct Decisions {
    /// The form that a kernel has last settled on.
    settled: Arc<Mutex<Option<String>>>,
    prints_all: bool,
}

impl Decisions {
    pub fn follow(prints_all: bool) -> Self {
        let decisions = Self {
            prints_all,
            ..Self::default()
        };
        let targets = Targets::new().with_target("clkernel::tune", Level::INFO);
        let subscriber = tracing_subscriber::registry().with(decisions.clone());
        tracing::subscriber::set_global_default(subscriber.with(targets)).unwrap();
        decisions
    }

    pub fn take_settled(&self) -> Option<String> {
        self.settled.lock().unwrap().take()
    }
}

impl<S: Subscriber> Layer<S> for Decisions {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let (mut decision, mut form, mut gain) = Default::default();
        event.record(&mut |field: &Field, value: &dyn Debug| match field.name() {
            "decision" => decision = format!("{value:?}").replace('"', ""),
            "form" => form = format!("{value:?}"),
            "gain" => gain = format!("{value:?}"),
            _ => {}
        });
        let (decision, form, gain): (String, String, String) = (decision, form, gain);
        if self.prints_all {
            println!("    {decision:<8} {gain:<5.5} {form}");
        }
        if decision == "settled" {
            *self.settled.lock().unwrap() = Some(form);
        }
    }
}
