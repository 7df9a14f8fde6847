//! One build: from the cache if it can be, else by the compiler and into the cache.

use std::ffi::CString;
use std::hash::{BuildHasher, RandomState};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use tracing::field::Empty;

use super::dump::Dump;
use super::log::{Log, TARGET};
use super::recipe::Recipe;
use super::{BuildReport, Origin, failure, parameters, quotes};
use crate::cache::{Claim, Entry, Slot};
use crate::lock::lock;
use crate::variables::{CacheMode, Variables};
use crate::{Device, Error, Result, driver};

/// PoCL takes 40 to 170 ms to export each kernel. A first launch pays that for this many.
const FEW_KERNELS: usize = 5;
/// A build that a driver serves from its own cache is well under this.
const SLOW_BUILD: Duration = Duration::from_millis(250);
/// After this many slow builds, the binary is stored even where exporting it is slow.
const SLOW_BUILDS_TO_EXPORT: u8 = 3;

/// Why a program is being built.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Somebody is waiting for a first result.
    Launch,
    /// `Program::build` was called.
    AheadOfTime,
    /// As for a launch, but the text relies on guesses at the device's macros. A failure may only
    /// mean a wrong guess, so it is not logged.
    Guess,
    /// The tuner wants to time it. Nothing of it is logged, and a slow export waits until it has won.
    Candidate,
}

pub(super) struct Built {
    pub program: driver::Program,
    pub report: BuildReport,
    /// Whether its source was the checker's printed text.
    pub is_printed: bool,
    /// For each kernel, whether it has been compared with the driver's view of it.
    pub compared: Box<[AtomicBool]>,
    /// The entry that still lacks its binary.
    deferred: Mutex<Option<(Slot, Entry)>>,
}

impl Built {
    /// Stores the binary that a build for a launch left out.
    pub(super) fn finish_export(&self, device: &Device) {
        let mut deferred = lock(&self.deferred);
        if let Some((slot, entry)) = deferred.take() {
            slot.store(&Entry {
                binary: export(&self.program, device),
                ..entry
            });
        }
    }
}

pub(super) fn build(
    recipe: &Recipe,
    device: &Device,
    variables: &Variables,
    purpose: Purpose,
) -> Result<Built> {
    let (start, spec) = (Instant::now(), recipe.spec);
    let job = Job {
        device,
        context: &device.context()?.handle,
        flags: CString::new(parameters::flags_keeping_names(recipe)).map_err(Error::invalid)?,
        recipe,
        must_export: purpose == Purpose::AheadOfTime || variables.mode == CacheMode::Always,
        is_candidate: purpose == Purpose::Candidate,
    };
    let span = tracing::info_span!(
        target: TARGET,
        "build",
        program = &*spec.name,
        device = device.name(),
        options = recipe.shown_options,
        origin = Empty,
        elapsed_ms = Empty,
    )
    .entered();

    let dump = (variables.dump.as_deref()).and_then(|folder| Dump::begin(folder, recipe, device));
    let outcome = match Slot::open(variables, recipe.key(device)) {
        Some(slot) => job.through_cache(slot),
        None => job.compile(false),
    };

    let elapsed = start.elapsed();
    device.context()?.recorders.built(&spec.name, elapsed);
    let (origin, raw_log, replayed) = match &outcome {
        Ok(product) => (product.origin, &product.log, product.replayed),
        Err(failed) => (Origin::Source, &failed.log, false),
    };
    span.record("origin", tracing::field::display(origin));
    span.record("elapsed_ms", elapsed.as_secs_f64() * 1e3);
    let log = job.read(raw_log);
    if purpose != Purpose::Candidate && (outcome.is_ok() || purpose != Purpose::Guess) {
        log.emit(&spec.name, replayed);
    }
    if let Some(dump) = dump {
        let binary = outcome
            .as_ref()
            .map(|product| export(&product.program, device));
        dump.finish(&log.text(), &binary.unwrap_or_default());
    }
    let product = match outcome {
        Ok(product) => product,
        Err(failed) => return Err(failure::explain(recipe, device, failed.cause, &log)),
    };
    tracing::info!(target: TARGET, "built `{}` from {origin} in {elapsed:.1?}", spec.name);
    Ok(Built {
        program: product.program,
        report: BuildReport {
            log: log.text().into(),
            origin,
            elapsed,
        },
        is_printed: recipe.printed_from.is_some(),
        compared: spec
            .kernels
            .iter()
            .map(|_| AtomicBool::new(false))
            .collect(),
        deferred: Mutex::new(product.deferred),
    })
}

struct Job<'a> {
    device: &'a Device,
    context: &'a driver::Context,
    recipe: &'a Recipe<'a>,
    flags: CString,
    must_export: bool,
    is_candidate: bool,
}

struct Product {
    program: driver::Program,
    origin: Origin,
    log: String,
    /// Whether the log is that of an earlier build.
    replayed: bool,
    deferred: Option<(Slot, Entry)>,
}

struct FailedBuild {
    cause: Error,
    log: String,
}

impl<'a> Job<'a> {
    fn through_cache(&self, slot: Slot) -> Result<Product, FailedBuild> {
        let mut known = slot.load();
        if let Some(product) = self.load(known.as_ref()) {
            return Ok(product);
        }
        let mut claim = slot.claim(known.is_none());
        let may_store = claim.is_some();
        if let Some(newer) = slot.load().filter(|newer| Some(newer) != known.as_ref()) {
            if !newer.binary.is_empty() {
                // Everyone who waited can load it at the same time.
                claim = None;
            }
            if let Some(product) = self.load(Some(&newer)) {
                return Ok(product);
            }
            known = Some(newer);
        }

        let start = Instant::now();
        // A driver that answers from its own cache may give a blank log, which must not be stored.
        let afresh =
            may_store && known.is_none() && self.device.driver_profile().caches_without_log;
        let mut product = self.compile(afresh)?;
        let slow = start.elapsed() >= SLOW_BUILD;
        if let Some(known) = &known
            && self.read(&known.log).warnings() >= self.read(&product.log).warnings()
        {
            (product.log, product.replayed) = (known.log.clone(), true);
        }
        if !may_store {
            return Ok(product);
        }

        let mut entry = Entry {
            program: self.recipe.spec.name.to_string(),
            device: self.device.name().into(),
            log: product.log.clone(),
            slow_builds: known
                .as_ref()
                .map_or(0, |known| known.slow_builds)
                .saturating_add(slow.into()),
            binary: Vec::new(),
        };
        let exports = self.export_pays(&entry, known.as_ref(), claim.as_ref());
        if exports {
            entry.binary = export(&product.program, self.device);
        }
        if known.as_ref() != Some(&entry) {
            slot.store(&entry);
        }
        product.deferred = (!exports).then_some((slot, entry));
        Ok(product)
    }

    /// An export runs on the caller's thread, because a thread that is still in the driver's
    /// compiler when the process exits would crash it.
    fn export_pays(&self, entry: &Entry, known: Option<&Entry>, claim: Option<&Claim>) -> bool {
        let cheap = !self.device.driver_profile().exports_slowly
            || !self.is_candidate && self.recipe.spec.kernels.len() <= FEW_KERNELS;
        let replaces_binary = known.is_some_and(|known| !known.binary.is_empty());
        self.must_export
            || cheap
            || replaces_binary
            || entry.slow_builds >= SLOW_BUILDS_TO_EXPORT
            || claim.is_some_and(Claim::is_awaited)
    }

    fn load(&self, entry: Option<&Entry>) -> Option<Product> {
        let entry = entry.filter(|entry| !entry.binary.is_empty())?;
        let device = self.device.id();
        let loaded = driver::Program::from_binary(self.context, device, &entry.binary)
            .and_then(|program| program.build(device, &self.flags).map(|()| program));
        let refused = |error: &Error| {
            tracing::info!(target: TARGET, "the driver refused a cached binary: {error}");
        };
        Some(Product {
            program: loaded.inspect_err(refused).ok()?,
            origin: Origin::Cache,
            log: entry.log.clone(),
            replayed: true,
            deferred: None,
        })
    }

    /// With `afresh`, a comment makes the source new to the driver's own cache.
    fn compile(&self, afresh: bool) -> Result<Product, FailedBuild> {
        if let Some(module) = self.recipe.spirv {
            match self.run_compiler(
                driver::Program::from_spirv(self.context, module),
                Origin::Spirv,
            ) {
                Ok(product) => return Ok(product),
                Err(FailedBuild { cause, log }) => tracing::warn!(
                    target: TARGET,
                    program = &*self.recipe.spec.name,
                    log,
                    "the driver refused the SPIR-V module, so the source is used: {cause}"
                ),
            }
        }
        let mut source = self.recipe.source.clone();
        if self.device.driver_profile().log.quotes_by_number {
            source.to_mut().insert_str(0, &quotes::comment(self.recipe));
        }
        if afresh {
            *source.to_mut() += &format!("\n\n// {:016x}\n", RandomState::new().hash_one(()));
        }
        self.run_compiler(
            driver::Program::from_source(self.context, &source),
            Origin::Source,
        )
    }

    fn run_compiler(
        &self,
        program: Result<driver::Program>,
        origin: Origin,
    ) -> Result<Product, FailedBuild> {
        let program = program.map_err(|cause| FailedBuild {
            cause,
            log: String::new(),
        })?;
        let status = program.build(self.device.id(), &self.flags);
        let log = program.log(self.device.id());
        let log = log.unwrap_or_else(|error| format!("warning: the build log is lost: {error}"));
        let status = status.and_then(|()| match origin {
            Origin::Source => parameters::check_order(self.recipe, &program),
            _ => Ok(()),
        });
        match status {
            Ok(()) => Ok(Product {
                program,
                origin,
                log,
                replayed: false,
                deferred: None,
            }),
            Err(cause) => Err(FailedBuild { cause, log }),
        }
    }

    fn read(&self, log: &str) -> Log<'a> {
        Log::parse(log, self.recipe, self.device.driver_profile().log)
    }
}

fn export(program: &driver::Program, device: &Device) -> Vec<u8> {
    program.binary(device.id()).unwrap_or_else(|error| {
        tracing::info!(target: TARGET, "the driver exported no binary: {error}");
        Vec::new()
    })
}
