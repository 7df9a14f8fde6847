//! Makes launches, and watches for harm.

use std::rc::Rc;

use clkernel::__private::{call, was_proved};
use clkernel::{Device, Queue};
use clkernel_testkit::capture;

use crate::Settings;
use crate::call::{Call, Ending, Form, Outcome, Way};
use crate::oclgrind::Log;
use crate::placed::{Lent, Placed};
use crate::subject::Subject;

const MARGIN: usize = 4096;

/// A queue on the preferred device.
pub struct Bench {
    pub(crate) settings: Settings,
    queue: Queue,
    oclgrind: Option<Log>,
    /// The last program with its source, since the next job may be another of its kernels.
    last: Option<(String, Rc<Subject>)>,
}

impl Bench {
    /// Under Oclgrind, the process needs [`oclgrind_variables`](crate::oclgrind_variables).
    pub fn new(settings: Settings) -> Result<Self, String> {
        let queue = Device::preferred().and_then(|device| Queue::new(&device));
        let queue = queue.map_err(|error| error.to_string())?;
        let is_oclgrind = queue.device().platform() == "Oclgrind";
        Ok(Self {
            settings,
            oclgrind: is_oclgrind.then(Log::open).transpose()?,
            queue,
            last: None,
        })
    }

    pub(crate) fn is_oclgrind(&self) -> bool {
        self.oclgrind.is_some()
    }

    /// Does some work with every launch sanitized.
    pub(crate) fn sanitized<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.settings.sanitize, true);
        let result = work(self);
        self.settings.sanitize = before;
        result
    }

    pub(crate) fn subject(
        &mut self,
        name: &str,
        source: &str,
        options: &str,
    ) -> Result<Rc<Subject>, String> {
        let key = [name, options, source].join("\n");
        if let Some((_, subject)) = self.last.as_ref().filter(|(last, _)| *last == key) {
            return Ok(subject.clone());
        }
        let subject = Rc::new(Subject::new(
            name,
            source,
            options,
            self.settings.switches(),
        )?);
        self.last = Some((key, subject.clone()));
        Ok(subject)
    }

    pub(crate) fn builds_original(&self, subject: &Subject) -> bool {
        clkernel::__private::build_as_written(&subject.program, self.queue.device()).is_ok()
    }

    /// Launches with fresh arguments. An error is harm that was done.
    pub(crate) fn execute(
        &mut self,
        subject: &Subject,
        call: &Call,
        way: Way,
    ) -> Result<Outcome, String> {
        // Oclgrind takes a view for its whole buffer, and needs no canaries.
        let margin = if self.is_oclgrind() { 0 } else { MARGIN };
        let place = |argument| Placed::new(&self.queue, argument, margin);
        let placed: clkernel::Result<Vec<_>> = call.arguments.iter().map(place).collect();
        let mut placed = placed.map_err(|error| format!("no arguments: {error}"))?;

        let (result, trace) = capture(|| self.launch(subject, call, &mut placed, way));
        let mut launches = trace.events.iter();
        let launch = launches.rfind(|event| event.fields.contains_key("fallback"));
        let form = launch.map(|event| match event.field("fallback") {
            "true" => Form::Fallback,
            _ => Form::Proved,
        });
        let tuning = (trace.events.iter())
            .find(|event| event.target == "clkernel::tune" && event.field("decision") != "settled")
            .map(|event| (event.field("decision").into(), event.field("form").into()));
        let ending = self.ending(result, way)?;

        let mut memory = Vec::new();
        for (index, (placed, argument)) in placed.iter().zip(&call.arguments).enumerate() {
            let bytes = placed.inspect(&self.queue);
            let bytes = bytes.map_err(|harm| format!("argument {index}: {harm} ({ending})"))?;
            memory.extend(argument.is_writable().then_some(bytes));
        }
        Ok(Outcome {
            ending,
            memory,
            form,
            tuning,
        })
    }

    fn launch(
        &self,
        subject: &Subject,
        Call { kernel, range, .. }: &Call,
        placed: &mut [Placed],
        way: Way,
    ) -> clkernel::Result<()> {
        let lent = placed.iter_mut().map(Placed::lend);
        let mut lent = lent.collect::<clkernel::Result<Vec<_>>>()?;
        let arguments = Vec::from_iter(lent.iter_mut().map(Lent::bound));
        let launch = call(&subject.program, kernel, &arguments)?;
        match way {
            Way::Run => launch.run(&self.queue, *range)?,
            Way::RunWithRaces => launch.allow_races().run(&self.queue, *range)?,
            // SAFETY: an original is launched only where a judge or `run` has found it sound with
            // these arguments, or under Oclgrind, which performs no invalid access.
            Way::Launch => unsafe { launch.launch(&self.queue, *range)? },
        }
        self.queue.finish()
    }

    fn ending(&mut self, result: clkernel::Result<()>, way: Way) -> Result<Ending, String> {
        let news = self.oclgrind.as_mut().map(Log::news).transpose()?;
        match (news.flatten(), result) {
            (Some(words), _) if way != Way::Launch => Err(format!("Oclgrind saw harm: {words}")),
            (Some(words), _) => Ok(Ending::Invalid(words)),
            (None, Ok(())) => Ok(Ending::Clean),
            (None, Err(error)) => match error.fault().map(was_proved) {
                Some(true) => Err(format!("a proved check fired: {error}")),
                Some(false) => Ok(Ending::Fault(error)),
                None => Ok(Ending::Refused(error)),
            },
        }
    }
}
