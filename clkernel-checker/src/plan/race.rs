//! The report of a data race, whether the host or the device found it.

use super::report::{Action, SiteInfo, work_item_name};
use super::{FaultKind, Location, Plan, Report};

/// Two accesses to one byte by different work-items, with nothing to order them.
#[derive(Clone, Copy, Debug)]
pub struct Race {
    /// An index into the plan's objects.
    pub object: u32,
    /// In bytes.
    pub offset: i128,
    /// The same two for the second access, if it goes through another argument that overlaps.
    pub alias: Option<(u32, i128)>,
    /// The report's own location is that of the first.
    pub accesses: [RacingAccess; 2],
    /// Whether the work-items are of one group, so that a barrier could order them.
    pub within_group: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct RacingAccess {
    pub site: u32,
    /// Its global ids, if they are known.
    pub work_item: Option<[u64; 3]>,
}

/// What the report of a race has beyond that of another fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RaceNotes {
    /// Where the accesses stand, each place once, and what to write under it.
    pub accesses: Vec<(Location, String)>,
    /// What is likely to mend it.
    pub remedy: String,
}

impl Plan {
    /// `None` if this kernel has no such sites or objects.
    pub(crate) fn race(&self, race: &Race) -> Option<Report> {
        let [first, second] = (race.accesses).map(|access| self.sites.get(access.site as usize));
        let sites = [first?, second?];
        let object = self.objects.get(race.object as usize)?;
        let (name, element) = (&*object.name, object.element_name(race.offset, None));
        let index = race.offset.div_euclid(object.element_bytes.into());
        let alias = match race.alias {
            Some((object, offset)) => {
                let other = self.objects.get(object as usize)?;
                format!(", which is also {}", other.element_name(offset, None))
            }
            None => String::new(),
        };

        let [first, second] =
            [0, 1].map(|which| deed(race.accesses[which], race.accesses[1 - which], sites[which]));
        let both = format!("{first}, and {second}");
        let accesses = match sites.map(|site| self.location(site).clone()) {
            [one, other] if one == other => vec![(one, both.clone())],
            [one, other] => vec![(one, first), (other, second)],
        };
        let remedy = self.remedy(race, sites, name);
        Some(Report {
            kind: FaultKind::Race,
            message: format!(
                "kernel `{}` has a data race on {element}{alias}: {both}",
                self.kernel
            ),
            location: accesses[0].0.clone(),
            object: Some(name.to_owned()),
            index: i64::try_from(index).ok(),
            len: None,
            was_proved: false,
            race: Some(Box::new(RaceNotes {
                accesses,
                remedy: remedy + "; if the race is by design, call `allow_races()` on the launch",
            })),
        })
    }

    fn location(&self, site: &SiteInfo) -> &Location {
        &self.locations[site.location as usize]
    }

    fn remedy(&self, race: &Race, sites: [&SiteInfo; 2], name: &str) -> String {
        let is_local = self.objects[race.object as usize].is_local;
        let locations = sites.map(|site| self.location(site));
        let barrier = match is_local {
            true => "`barrier(CLK_LOCAL_MEM_FENCE)`",
            false => "`barrier(CLK_GLOBAL_MEM_FENCE)`",
        };
        let own_element = match differing_dimension(race) {
            Some(dimension @ 1..) => format!(
                "give each work-item its own element (check the row's length in the index, and \
                 that the kernel expects a range with a dimension {dimension})"
            ),
            _ if !self.paddable && !race.within_group => {
                "give each work-item its own element (a local id repeats in every work-group, but \
                 a global id does not)"
                    .to_owned()
            }
            _ => "give each work-item its own element".to_owned(),
        };

        if race.alias.is_some() {
            "the two arguments overlap, so write the result to a second buffer".to_owned()
        } else if race.within_group && sites.iter().any(|site| site.is_async) {
            "put a barrier between an earlier access and the copy, and `wait_group_events` between \
             the copy and a later one"
                .to_owned()
        } else if sites.iter().all(|site| site.is_async && writes(site)) {
            "let each work-group copy to a part of its own, as by adding a multiple of `get_group_id`"
                .to_owned()
        } else if is_same_text(locations) && sites.iter().any(|site| self.is_update(site)) {
            format!("update `{name}` with an atomic such as `atomic_add`, or {own_element}")
        } else if locations[0] == locations[1] {
            format!("{own_element}, or let only one of them write")
        } else if is_local {
            format!("put {barrier} between the two accesses")
        } else if sites.iter().all(|site| writes(site)) {
            format!("{own_element}; a barrier orders only the work-items of one group")
        } else if race.within_group {
            format!(
                "write to a second buffer, so that `{name}` is only read; or put {barrier} between \
                 the two accesses, which orders only the work-items of one group"
            )
        } else {
            format!(
                "write to a second buffer, so that `{name}` is only read, or split the kernel in \
                 two; no barrier orders different work-groups"
            )
        }
    }

    /// Whether its line both reads and writes this very expression, as `x[0] += 1` does.
    fn is_update(&self, site: &SiteInfo) -> bool {
        let counterpart = match site.action {
            Action::Write => Action::Read,
            _ => Action::Write,
        };
        let mut others = self.sites.iter().filter(|s| s.action == counterpart);
        others.any(|other| is_same_text([site, other].map(|site| self.location(site))))
    }
}

fn deed(access: RacingAccess, other: RacingAccess, site: &SiteInfo) -> String {
    let verb = if writes(site) { "writes" } else { "reads" };
    match access.work_item {
        _ if site.is_async => format!("an asynchronous copy {verb} it"),
        Some(ids) => format!(
            "work-item {} {verb} it",
            work_item_name(ids, other.work_item.unwrap_or_default())
        ),
        None => format!("another work-item {verb} it"),
    }
}

fn writes(site: &SiteInfo) -> bool {
    site.action == Action::Write
}

fn is_same_text(locations: [&Location; 2]) -> bool {
    let [first, second] = locations.map(|at| {
        let meant = at.text.get(at.start as usize..at.end as usize);
        (&at.file, at.line, meant)
    });
    first == second
}

/// The highest dimension in which the two work-items differ.
fn differing_dimension(race: &Race) -> Option<usize> {
    let [first, second] = race.accesses.map(|access| access.work_item);
    let (first, second) = (first?, second?);
    (0..3).rfind(|&dimension| first[dimension] != second[dimension])
}
