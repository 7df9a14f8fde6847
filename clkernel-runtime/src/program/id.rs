//! A program's number, which is the key for its builds and kernel objects in contexts and queues.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use crate::driver;
use crate::lock::lock;

/// Something that keeps objects under the numbers of programs.
pub(crate) trait Keeper: Send + Sync {
    /// Releases all that is kept under this number.
    fn forget(&self, program: usize);
}

/// A small number, for indexing, that no other live program has.
pub(crate) struct ProgramId {
    pub number: usize,
    keepers: Mutex<Vec<Weak<dyn Keeper>>>,
}

struct Numbers {
    next: usize,
    returned: Vec<usize>,
}

static NUMBERS: Mutex<Numbers> = Mutex::new(Numbers {
    next: 0,
    returned: Vec::new(),
});

impl ProgramId {
    pub(super) fn new() -> Self {
        let mut numbers = lock(&NUMBERS);
        let number = numbers.returned.pop().unwrap_or_else(|| {
            numbers.next += 1;
            numbers.next - 1
        });
        Self {
            number,
            keepers: Mutex::default(),
        }
    }

    /// Has `keeper` told when the program is dropped.
    pub(crate) fn kept_by(&self, keeper: &Arc<impl Keeper + 'static>) {
        let keeper = Arc::downgrade(keeper) as Weak<dyn Keeper>;
        let mut keepers = lock(&self.keepers);
        keepers.retain(|known| known.strong_count() > 0 && !known.ptr_eq(&keeper));
        keepers.push(keeper);
    }
}

impl Drop for ProgramId {
    fn drop(&mut self) {
        if driver::gone() {
            return;
        }
        let keepers = self.keepers.get_mut();
        let keepers = keepers.unwrap_or_else(PoisonError::into_inner);
        for keeper in keepers.iter().filter_map(Weak::upgrade) {
            keeper.forget(self.number);
        }
        lock(&NUMBERS).returned.push(self.number);
    }
}
