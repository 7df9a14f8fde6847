//! Printouts in the cache. Each is an entry of its own, beside that of its binary.

use std::{env, fs};

use nanoserde::{DeBin, SerBin};
use once_cell::sync::Lazy;

use crate::Device;
use crate::cache::{Entry, Slot};

/// Stands for the checker that printed an entry. Its version alone would let a mended checker serve
/// what a faulty one of the same number wrote, so the executable's size and time count too.
///
/// It is not part of the key: a new executable replaces the entry, and if it prints the same text
/// it finds the same binary.
static AUTHOR: Lazy<String> = Lazy::new(|| {
    let executable = env::current_exe().and_then(fs::metadata).ok();
    let stamp = executable.map(|file| (file.len(), file.modified().ok()));
    format!("{} {stamp:?}", env!("CARGO_PKG_VERSION"))
});

pub(super) fn load<T: DeBin>(slot: &Slot) -> Option<T> {
    let entry = slot.load().filter(|entry| entry.log == *AUTHOR)?;
    DeBin::deserialize_bin(&entry.binary).ok()
}

pub(super) fn save(slot: &Slot, name: String, device: &Device, printed: &impl SerBin) {
    slot.store(&Entry {
        program: name,
        device: device.name().into(),
        log: AUTHOR.clone(),
        slow_builds: 0,
        binary: printed.serialize_bin(),
    });
}
