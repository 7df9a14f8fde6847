//! The device's side of faults: what a work-item keeps, how a group votes, and the record.
//!
//! A work-item only keeps its first fault, and writes the record as it ends. That keeps atomics
//! out of its loops.

use clkernel_syntax::builtins::Group;

use super::Printer;
use crate::ir::{ExprId, Fault, Flag, SiteId};
use crate::plan::word;

impl Printer<'_> {
    pub(super) fn state_type(&mut self) -> String {
        let polling = match self.module.harness.poll_interval {
            Some(_) if self.module.harness.relays_cancellation => {
                "    volatile global const uint *cancels;\n    uint iterations;\n    \
                 volatile global uint *relay;\n    uint ticket;\n"
            }
            Some(_) => "    volatile global const uint *cancels;\n    uint iterations;\n",
            None => "",
        };
        self.define(self.names.own("state"), |printer, name| {
            let shadow = printer.shadow_field();
            format!(
                "\
typedef struct {{
    uint site;
    uint object;
    ulong index;
    uint tag;
    global uint *record;
    local uint *ballot;
    int work_group_leaves;
    int sub_group_leaves;
    ulong size[3];
    size_t id[3];
{shadow}{polling}}} {name};"
            )
        })
    }

    pub(super) fn flag(&mut self, flag: Flag) -> String {
        match flag {
            Flag::Faulted => "ck->site != 0".into(),
            Flag::Stopped => format!("{}(ck)", self.stopped()),
            Flag::Cancelled(site, weight) => {
                format!("{}(ck, {}u, {weight}u)", self.cancelled(), site_word(site))
            }
            Flag::Leaving(Group::WorkGroup) => "ck->work_group_leaves".into(),
            Flag::Leaving(Group::SubGroup) => "ck->sub_group_leaves".into(),
        }
    }

    pub(super) fn fault(&mut self, fault: &Fault) -> String {
        let site = site_word(fault.site) | fault.flags;
        format!(
            "{}(ck, {site}u, {})",
            self.note(),
            self.list(&[fault.object, fault.index])
        )
    }

    pub(super) fn vote(&mut self, site: SiteId, group: Group, ballot: ExprId) -> String {
        let vote = match group {
            Group::WorkGroup => self.work_group_vote(),
            Group::SubGroup => self.sub_group_vote(),
        };
        format!(
            "{vote}(ck, {}u, {})",
            site_word(site),
            self.expression(ballot)
        )
    }

    fn note(&mut self) -> String {
        self.define(self.names.own("fault"), |printer, name| {
            let mut more = String::new();
            if printer.module.harness.audits {
                more += &format!("    ck->site |= site & {}u;\n", word::WAS_PROVED);
            }
            if printer.module.harness.broadcasts_faults {
                more += &format!("    atomic_xchg(ck->record + {}, ck->tag);\n", word::STOP);
            }
            let state = printer.state_type();
            format!(
                "\
static void {name}(private {state} *ck, uint site, uint object, ulong index) {{
    if (ck->site == 0) {{
        ck->site = site;
        ck->object = object;
        ck->index = index;
    }}
{more}}}"
            )
        })
    }

    fn stopped(&mut self) -> String {
        self.define(self.names.own("stopped"), |printer, name| {
            let (state, stop, stopped) = (printer.state_type(), word::STOP, word::STOPPED);
            format!(
                "\
static int {name}(private {state} *ck) {{
    if (ck->site == 0 && ((volatile global uint *)ck->record)[{stop}] == ck->tag) ck->site = {stopped}u;
    return ck->site != 0;
}}"
            )
        })
    }

    /// Each poll takes a ticket, so the gap between a work-item's tickets is the number that are
    /// polling. About one ticket in such a gap reads the host's flag, and tells the others.
    fn relayed(&mut self) -> String {
        self.define(self.names.own("relayed"), |printer, name| {
            let state = printer.state_type();
            format!(
                "\
static int {name}(private {state} *ck) {{
    uint count = ck->tag >> 8, ticket = atomic_inc(ck->relay);
    uint mask = 0xffffffffu >> clz((ticket - ck->ticket) | 1u);
    ck->ticket = ticket;
    if ((ticket & mask) == 0 && *ck->cancels != count) atomic_xchg(ck->relay + 1, count + 1);
    return ck->relay[1] == count + 1;
}}"
            )
        })
    }

    /// After a cancellation the count stays full, so that each enclosing loop ends at once too.
    fn cancelled(&mut self) -> String {
        self.define(self.names.own("cancelled"), |printer, name| {
            let (state, note) = (printer.state_type(), printer.note());
            let goes_on = match printer.module.harness.relays_cancellation {
                true => format!("!{}(ck)", printer.relayed()),
                false => "*ck->cancels == ck->tag >> 8".into(),
            };
            let interval = printer.module.harness.poll_interval.unwrap_or(0);
            format!(
                "\
static int {name}(private {state} *ck, uint site, uint weight) {{
    ck->iterations += weight;
    if (ck->iterations < {interval}u) return 0;
    ck->iterations = 0;
    if ({goes_on}) return 0;
    ck->iterations = {interval}u;
    {note}(ck, site, 0, 0);
    return 1;
}}"
            )
        })
    }

    fn has_failed(&mut self) -> String {
        self.flag(if self.module.harness.broadcasts_faults {
            Flag::Stopped
        } else {
            Flag::Faulted
        })
    }

    pub(super) fn is_first(&mut self) -> String {
        self.define(self.names.own("is_first"), |_, name| {
            format!(
                "\
static int {name}(void) {{
    return (get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0;
}}"
            )
        })
    }

    /// The second word of the ballot is never cleared, since nobody votes again once it is set.
    /// The ballot is `volatile`, or PoCL 7.1 would read it again after the next vote has changed it.
    fn work_group_vote(&mut self) -> String {
        self.define(self.names.own("work_group_vote"), |printer, name| {
            let (state, note) = (printer.state_type(), printer.note());
            let (is_first, has_failed) = (printer.is_first(), printer.has_failed());
            format!(
                "\
static void {name}(private {state} *ck, uint site, uint choice) {{
    volatile local uint *ballot = ck->ballot;
    if ({is_first}()) ballot[0] = choice;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (choice != ballot[0]) {note}(ck, site, 0, 0);
    if ({has_failed}) atomic_or(ballot + 1, 1u);
    barrier(CLK_LOCAL_MEM_FENCE);
    ck->work_group_leaves = ballot[1];
}}"
            )
        })
    }

    fn sub_group_vote(&mut self) -> String {
        self.define(self.names.own("sub_group_vote"), |printer, name| {
            let (state, note, has_failed) =
                (printer.state_type(), printer.note(), printer.has_failed());
            format!(
                "\
static void {name}(private {state} *ck, uint site, uint choice) {{
    if (choice != sub_group_broadcast(choice, 0u)) {note}(ck, site, 0, 0);
    ck->sub_group_leaves = sub_group_any({has_failed});
}}"
            )
        })
    }

    /// PoCL 3.1 lacks `vstore2` in OpenCL C 2.0.
    pub(super) fn put(&mut self) -> String {
        self.define(self.names.own("put"), |_, name| {
            format!(
                "\
static void {name}(global uint *words, ulong value) {{
    words[0] = (uint)value;
    words[1] = (uint)(value >> 32);
}}"
            )
        })
    }

    /// The call that writes the record. `bytes` are those of the object that was overrun.
    pub(super) fn report(&mut self, bytes: &str, ids: [ExprId; 3]) -> String {
        format!("{}(ck, {bytes}, {})", self.reporter(), self.list(&ids))
    }

    fn reporter(&mut self) -> String {
        self.define(self.names.own("report"), |printer, name| {
            use word::{BYTES, INDEX, OBJECT, SITE, STOPPED, TAG, WAS_PROVED, WORK_ITEM};
            let mut audit = String::new();
            if printer.module.harness.audits {
                audit = format!("    atomic_or(record + {SITE}, ck->site & {WAS_PROVED}u);\n");
            }
            // A race may take over the record once the site is there.
            let fence = match printer.module.harness.shadows[..] {
                [] => "",
                _ => "    mem_fence(CLK_GLOBAL_MEM_FENCE);\n",
            };
            let (state, put) = (printer.state_type(), printer.put());
            format!(
                "\
static void {name}(private {state} *ck, ulong bytes, ulong x, ulong y, ulong z) {{
    global uint *record = ck->record;
{audit}    if (ck->site >= {STOPPED}u || atomic_cmpxchg(record + {TAG}, 0u, ck->tag) != 0) return;
    record[{OBJECT}] = ck->object;
    {put}(record + {INDEX}, ck->index);
    {put}(record + {BYTES}, bytes);
    {put}(record + {WORK_ITEM}, x);
    {put}(record + {WORK_ITEM} + 2, y);
    {put}(record + {WORK_ITEM} + 4, z);
{fence}    atomic_or(record + {SITE}, ck->site);
}}"
            )
        })
    }
}

fn site_word(site: SiteId) -> u32 {
    site.index() as u32 + 1
}
