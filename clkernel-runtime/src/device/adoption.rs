//! The devices of contexts that another library made.

use std::sync::{Arc, Mutex, Weak};

use super::{Device, Shared, discovery};
use crate::Result;
use crate::driver::{Context, DeviceId};
use crate::lock::lock;

static ADOPTED: Mutex<Vec<Weak<Shared>>> = Mutex::new(Vec::new());

impl Device {
    /// The one `Device` for this device in this context.
    ///
    /// A `Device` holds a reference to its context, so while it lives no other context can have
    /// that address; its programs die with it, so a later context at the address starts afresh.
    pub(crate) fn adopt(context: Context, id: DeviceId) -> Result<Self> {
        let mut adopted = lock(&ADOPTED);
        adopted.retain(|device| device.strong_count() > 0);
        let existing = (discovery::known().iter().cloned())
            .chain(adopted.iter().filter_map(Weak::upgrade).map(Self))
            .find(|Self(shared)| {
                shared.id == id && shared.context.get().map(Context::raw) == Some(context.raw())
            });
        if let Some(device) = existing {
            return Ok(device);
        }
        let device = Self::new(id, Some(context))?;
        adopted.push(Arc::downgrade(&device.0));
        Ok(device)
    }
}
