//! `CLKERNEL_RELOAD`: a program follows its included files on disk.
//!
//! An edit is a set of files for `BuildOptions::file`, so it is built like any other. Launches look
//! for edits themselves, now and then, so no thread is left running.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use once_cell::sync::Lazy;
use tracing::Level;

use crate::frontend::{self, Files};
use crate::lock::lock;
use crate::spec::{Original, ProgramSpec};
use crate::{BuildOptions, Error, ErrorKind, Result, variables};

const TARGET: &str = "clkernel::reload";

const POLL: Duration = Duration::from_millis(100);
/// A file that changed more recently than this may be half written.
const SETTLING: Duration = Duration::from_millis(100);
/// How many edits are kept to go back to, should a device refuse the later ones.
const HISTORY: usize = 8;

/// The folder that the variable names, and the name of the package in it.
static CRATE: Lazy<Result<Option<(PathBuf, String)>>> = Lazy::new(|| {
    let folder = variables::reload_folder();
    folder
        .map(|folder| Ok((folder.clone(), package_in(&folder)?)))
        .transpose()
});

pub(crate) struct Reloader {
    folder: &'static Path,
    state: Mutex<State>,
}

/// What each watched file holds, if it can be read.
type Contents = HashMap<String, Option<Vec<u8>>>;

struct State {
    next_poll: Instant,
    /// When a mistake is looked at again although no watched file has changed.
    next_retry: Instant,
    /// As they were when they were last analysed.
    analysed: Contents,
    /// As they were at the last poll, if they had not settled.
    unsettled: Option<Contents>,
    /// What was wrong with them.
    complaint: Option<String>,
    /// The edits that were sound, oldest first. The first is none at all.
    edits: Vec<Arc<Files>>,
}

impl Reloader {
    /// `None` unless the variable names this program's crate, and the program includes a file.
    pub(super) fn of(spec: &ProgramSpec) -> Result<Option<Self>> {
        let named = CRATE.as_ref().map_err(Error::clone)?;
        let (Some((folder, package)), Some(original)) = (named, &spec.original) else {
            return Ok(None);
        };
        if original.package != *package {
            return Ok(None);
        }
        let files = original
            .files
            .iter()
            .filter(|file| frontend::is_editable(&file.name));
        let contents = files.map(|file| (file.name.to_string(), Some(file.bytes.to_vec())));
        let state = Mutex::new(State {
            next_poll: Instant::now(),
            next_retry: Instant::now(),
            analysed: contents.collect(),
            unsettled: None,
            complaint: None,
            edits: vec![Arc::default()],
        });
        Ok(Some(Self { folder, state }))
    }

    /// Calls `attempt` with `options` and the latest edit, or with `None` if nothing is edited. If
    /// the device refuses the edit and takes an earlier one, the later ones are logged and dropped.
    pub(crate) fn with_latest<R>(
        &self,
        spec: &ProgramSpec,
        options: &BuildOptions,
        mut attempt: impl FnMut(Option<&BuildOptions>) -> Result<R>,
    ) -> Result<R> {
        let mut first_failure: Option<Error> = None;
        for edit in self.edits(spec).iter().rev() {
            let edited = (!edit.is_empty()).then(|| options.over(edit));
            match attempt(edited.as_ref()) {
                Err(error) if matches!(error.kind(), ErrorKind::Build | ErrorKind::Uncheckable) => {
                    first_failure.get_or_insert(error);
                }
                outcome => {
                    if let Some(failure) = first_failure {
                        self.go_back_to(edit, spec, &failure);
                    }
                    return outcome;
                }
            }
        }
        Err(first_failure.expect("the unedited program has been tried"))
    }

    fn edits(&self, spec: &ProgramSpec) -> Vec<Arc<Files>> {
        let mut state = lock(&self.state);
        if Instant::now() >= state.next_poll
            && let Some(original) = &spec.original
        {
            state.poll(spec, original, self.folder);
            state.next_poll = Instant::now() + POLL;
        }
        state.edits.clone()
    }

    fn go_back_to(&self, edit: &Arc<Files>, spec: &ProgramSpec, failure: &Error) {
        let mut state = lock(&self.state);
        let position = state.edits.iter().position(|kept| Arc::ptr_eq(kept, edit));
        if let Some(position) = position.filter(|position| position + 1 < state.edits.len()) {
            state.edits.truncate(position + 1);
            complain(&spec.name, failure);
        }
    }
}

impl State {
    fn poll(&mut self, spec: &ProgramSpec, original: &Original, folder: &Path) {
        let read = |name: &String| (name.clone(), fs::read(folder.join(name)).ok());
        let contents: Contents = self.analysed.keys().map(read).collect();
        let earlier = self.unsettled.take();
        // A mistake may be mended in a file that is not watched yet.
        let start = Instant::now();
        let retries = self.complaint.is_some() && start >= self.next_retry;
        if contents == self.analysed && !retries {
            return;
        }
        let is_settled = contents.keys().all(|name| is_old(&folder.join(name)));
        if !is_settled && earlier.as_ref() != Some(&contents) {
            self.unsettled = Some(contents);
            return;
        }

        let is_news = contents != self.analysed;
        self.analysed = contents;
        match frontend::read_from(spec, original, folder) {
            Ok(edit) => self.accept(&spec.name, edit),
            Err(error) => {
                let text = Some(error.to_string());
                if is_news || self.complaint != text {
                    complain(&spec.name, &error);
                }
                self.complaint = text;
                self.next_retry = Instant::now() + start.elapsed();
            }
        }
    }

    fn accept(&mut self, program: &str, edit: Files) {
        self.complaint = None;
        for (name, bytes) in &edit {
            let entry = self.analysed.entry(name.clone());
            entry.or_insert_with(|| Some(bytes.to_vec()));
        }
        if self.edits.last().is_some_and(|last| **last == edit) {
            return;
        }
        tracing::info!(target: TARGET, program, edited = ?edit.keys(), "reloading `{program}`");
        if self.edits.len() > HISTORY {
            self.edits.remove(1);
        }
        self.edits.push(Arc::new(edit));
    }
}

/// False for a file that is missing, as it is for a moment when an editor saves by renaming.
fn is_old(path: &Path) -> bool {
    let modified = fs::metadata(path).and_then(|file| file.modified());
    modified.is_ok_and(|time| time + SETTLING <= SystemTime::now())
}

/// Whoever saved the edit is waiting to see its effect, so this is shown even if nothing logs it.
fn complain(program: &str, error: &Error) {
    let message = format!("`{program}` goes on as it was, since its edit cannot be used: {error}");
    if tracing::event_enabled!(target: TARGET, Level::ERROR) {
        tracing::error!(target: TARGET, program, "{message}");
    } else {
        let _ = writeln!(io::stderr(), "clkernel: {message}");
    }
}

fn package_in(folder: &Path) -> Result<String> {
    let setting = format!("CLKERNEL_RELOAD is {folder:?}, which must be a crate's folder");
    let manifest = fs::read_to_string(folder.join("Cargo.toml"))
        .map_err(|cause| Error::io(format_args!("{setting}: cannot read its Cargo.toml"), cause))?;
    let name = package_name(&manifest).map(str::to_owned);
    name.ok_or_else(|| Error::invalid(format_args!("{setting}: its Cargo.toml names no package")))
}

/// One key is not worth every user's compiling a TOML parser.
fn package_name(manifest: &str) -> Option<&str> {
    let lines = manifest
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim);
    let table = lines
        .skip_while(|line| !line.starts_with("[package]"))
        .skip(1);
    let mut pairs = table
        .take_while(|line| !line.starts_with('['))
        .filter_map(|line| line.split_once('='));
    let (_, value) = pairs.find(|(key, _)| key.trim() == "name")?;
    value.split(['"', '\'']).nth(1)
}
