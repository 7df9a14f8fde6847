//! Queues that record their commands.

use crate::profile::Recorder;
use crate::{Device, Error, Profile, Queue, Result};

impl Queue {
    /// A new queue on `device` that records every command, for [`profile`](Self::profile).
    ///
    /// Each command then costs the host an event, and the host waits if it gets 4,096 commands
    /// ahead of the device.
    ///
    /// ```
    /// let queue = clkernel::Queue::profiled(&clkernel::Device::preferred()?)?;
    /// let buffer = queue.upload(&[1u32; 1000])?;
    /// queue.download(&buffer)?;
    ///
    /// let profile = queue.profile()?;
    /// println!("{profile}");
    /// let mut json = Vec::new();
    /// profile.write_trace(&mut json)?;
    /// # Ok::<(), clkernel::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn profiled(device: &Device) -> Result<Self> {
        crate::profile::is_wanted_for_all()?;
        Self::recorded(device, true)
    }

    pub(super) fn recorded(device: &Device, keeps_profile: bool) -> Result<Self> {
        let context = device.context()?;
        let recorder = context.recorders.add(device.name(), keeps_profile);
        let observed = context.new_queue(true)?.observed_by(recorder.clone());
        Self::wrap(device, observed, Some(recorder))
    }

    /// Waits for all commands so far, and takes their records. The next profile starts empty.
    ///
    /// # Errors
    /// If the queue was not made by [`profiled`](Self::profiled), and as [`finish`](Self::finish).
    /// The records then stay for the next call.
    pub fn profile(&self) -> Result<Profile> {
        self.finish()?;
        let profile = self.lifetime.recorder.as_deref().and_then(Recorder::take);
        profile.ok_or_else(|| {
            Error::invalid("this queue keeps no profile; make it with `Queue::profiled`")
        })
    }
}
