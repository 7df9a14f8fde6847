//! Which kernel, of which text. It owns its parts, so that a build can outlive the launch that
//! asked for it.

use std::sync::Arc;

use super::target::Target;
use super::variant::{self, TestSwitches};
use crate::program::options::BuildOptions;
use crate::spec::ProgramSpec;
use crate::{Device, Result};

pub(in crate::program) struct Source {
    /// The program's description, with the options' files in it.
    pub spec: Arc<ProgramSpec>,
    pub options: BuildOptions,
    pub switches: TestSwitches,
    pub index: usize,
}

impl Source {
    pub(super) fn target<'a>(&'a self, device: &'a Device) -> Result<Target<'a>> {
        let base = variant::for_device(device, &self.switches);
        Target::new(&self.spec, device, &self.options, base)
    }
}
