//! Finds the arguments whose earlier contents play no part in a launch.

use std::collections::BTreeSet;

use super::Origins;
use crate::ir::{Effect, Module, SiteId};

/// The parameters that the kernel writes and never reads.
pub fn outputs<'a>(module: &Module, origins: impl Fn(SiteId) -> &'a Origins) -> Vec<u32> {
    let (mut read, mut written) = (BTreeSet::new(), BTreeSet::new());
    module.visit(|statement| {
        let (reads, writes) = match (statement.effect(), statement.access()) {
            (Some(Effect::Pixel(pixel)), _) => (!pixel.writes, pixel.writes),
            (Some(Effect::Atomic(access)), _) => (true, access.writes),
            (_, Some(access)) => (!access.writes, access.writes),
            _ => return,
        };
        let Some(site) = statement.site() else { return };
        let parameters = origins(site).parameters(module, statement);
        if reads {
            read.extend(&parameters);
        }
        if writes {
            written.extend(&parameters);
        }
    });
    written.difference(&read).copied().collect()
}
