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
        let is_it = |Self(shared): &Self| {
            let own = shared.context.get().map(|own| own.handle.raw());
            shared.id == id && own == Some(context.raw())
        };
        let discovered = discovery::known().iter().cloned();
        let earlier = adopted.iter().filter_map(Weak::upgrade).map(Self);
        if let Some(device) = discovered.chain(earlier).find(is_it) {
            return Ok(device);
        }

        let device = Self::new(id)?;
        device
            .0
            .context
            .get_or_init(|| device.context_around(context));
        adopted.push(Arc::downgrade(&device.0));
        Ok(device)
    }
}
