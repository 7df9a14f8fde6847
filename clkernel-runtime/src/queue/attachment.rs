//! A value that a module above the queue keeps with it, and that the queue need not know.

use std::any::Any;
use std::panic::{AssertUnwindSafe, RefUnwindSafe};

use once_cell::sync::OnceCell;

/// It is made at first use, and is always asked for as the same type.
#[derive(Default)]
pub(crate) struct Attachment(AssertUnwindSafe<OnceCell<Box<dyn Any + Send + Sync>>>);

impl Attachment {
    #[inline(always)]
    pub(crate) fn get<T: Any + Default + Send + Sync + RefUnwindSafe>(&self) -> &T {
        let value = self.0.get_or_init(|| Box::new(T::default()));
        (value.downcast_ref()).expect("an attachment has one type")
    }
}
