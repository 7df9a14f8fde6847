//! The device's side of the search for races. The algorithm is in the `.cl` files beside this one,
//! in which `$NAME` stands for something that depends on the kernel.

use super::Printer;
use crate::ir::{Home, ObjectId, Shadow, ShadowStep};
use crate::plan::{self, Number, ShadowNumber, Shadowed, Space, word};

impl Printer<'_> {
    /// The field of the work-item's state, if the kernel has a shadow.
    pub(super) fn shadow_field(&mut self) -> String {
        let shadows = &self.module.harness.shadows;
        if shadows.is_empty() {
            return String::new();
        }
        let state = self.define_from("shadow", |_| {
            let fields = shadows.iter().map(|shadow| {
                let fields = "volatile $WHERE uint *$NAME_words;\n    \
                              $INDEX $NAME_cells, $NAME_starts[$OBJECTS];";
                filled_in(fields, shadow)
            });
            let fields = fields.collect::<Vec<_>>().join("\n    ");
            include_str!("state.cl").replace("$POINTERS", &fields)
        });
        format!("    {state} shadow;\n")
    }

    /// Hands the hidden parameters to the work-item's state.
    pub(super) fn open_shadows(&mut self) {
        let shadows = &self.module.harness.shadows;
        if !shadows.is_empty() {
            let open = self.names.own("open_shadow");
            self.text.line(format!("{open}(&ck->shadow);"));
        }
        for shadow in shadows {
            let mut lines = vec![
                "ck->shadow.$NAME_words = ck_$NAME_shadow;".to_owned(),
                "ck->shadow.$NAME_cells = ck_$NAME_cells;".to_owned(),
            ];
            let start = |at| format!("ck->shadow.$NAME_starts[{at}] = ck_$NAME_start{at};");
            lines.extend((0..shadow.objects.len()).map(start));
            if has_copies(shadow) {
                let group = "ck->shadow.first / ck->shadow.items";
                lines.push(format!(
                    "if ({group} >= ck_local_groups) ck->shadow.local_cells = 0;"
                ));
                lines.push(format!(
                    "else ck->shadow.local_words += {group} * 2 * ck_local_cells;"
                ));
            }
            for line in lines {
                self.text.line(filled_in(&line, shadow));
            }
        }
    }

    /// A work-item that has faulted goes on with made-up values, so its accesses tell nothing.
    pub(super) fn shadow_step(&mut self, step: ShadowStep, mut operands: Vec<String>) -> String {
        self.state_type();
        operands.insert(0, "&ck->shadow".into());
        let call = format!("{}({})", self.names.own(step.name()), operands.join(", "));
        match step {
            ShadowStep::NextPhase => call,
            ShadowStep::Clear => {
                self.define_from(step.name(), |_| include_str!("clear.cl").into());
                call
            }
            ShadowStep::Note(space) => {
                self.define_from(step.name(), |printer| {
                    printer.shadow_of(space).map(noting).unwrap_or_default()
                });
                format!("if (ck->site == 0) {call}")
            }
        }
    }

    /// Another fault comes first, since a race may be only its consequence. A use of an undefined
    /// value does not: a read that a missing barrier lets run too early finds its element unset.
    pub(super) fn report_race_at_end(&mut self) {
        if self.module.harness.shadows.is_empty() {
            return;
        }
        self.put();
        let report = self.define_from("report_race", Self::race_report);
        let (shift, axis) = (word::AXIS_SHIFT, word::USE_AXIS);
        self.text.line(format!(
            "if ((ck->site == 0 || ck->site >> {shift} == {axis}) && ck->shadow.site != 0) \
             {report}(&ck->shadow, ck->record, ck->tag);"
        ));
    }

    fn race_report(&self) -> String {
        let shadows = &self.module.harness.shadows;
        let decoding = |space| {
            let text = "site = ck_$NAME_sites[shadow->rival & $CODES];\n        \
                        ticket = shadow->rival >> $SHIFT;";
            (self.shadow_of(space)).map_or("return;".into(), |shadow| filled_in(text, shadow))
        };
        let named = self
            .shadow_of(Space::Global)
            .map_or(0, |shadow| 1u64 << (32 - shift(shadow)));
        let report = [
            ("$DECODE_LOCAL", decoding(Space::Local)),
            ("$DECODE_GLOBAL", decoding(Space::Global)),
            ("$NAMED_ITEMS", format!("{named}ul")),
            ("$RIVAL_IN_GROUP", format!("{}u", word::RIVAL_IN_GROUP)),
            ("$RIVAL_UNNAMED", format!("{}u", word::RIVAL_UNNAMED)),
            ("$RIVAL_SITE_WORD", word::RIVAL_SITE.to_string()),
            ("$DISTANCE_WORD", word::RIVAL_DISTANCE.to_string()),
            ("$AXIS_SHIFT", word::AXIS_SHIFT.to_string()),
            ("$USE_AXIS", word::USE_AXIS.to_string()),
            ("$TAG_WORD", word::TAG.to_string()),
            ("$SITE_WORD", word::SITE.to_string()),
            ("$OBJECT_WORD", word::OBJECT.to_string()),
            ("$INDEX_WORD", word::INDEX.to_string()),
            ("$WORK_ITEM_WORD", word::WORK_ITEM.to_string()),
        ];
        let tables: String = shadows.iter().map(site_table).collect();
        tables + &replaced(include_str!("report.cl"), &report)
    }

    /// Defines `ck_NAME` by a text whose `ck_` names are all at file scope, and so need the prefix.
    fn define_from(&mut self, name: &str, text: impl FnOnce(&Self) -> String) -> String {
        self.define(self.names.own(name), |printer, _| {
            text(printer).replace("ck_", &printer.names.own(""))
        })
    }

    fn shadow_of(&self, space: Space) -> Option<&Shadow> {
        (self.module.harness.shadows.iter()).find(|shadow| shadow.space == space)
    }

    /// What the host must give for each shadow.
    pub(super) fn planned_shadows(&self) -> impl Iterator<Item = plan::Shadow> {
        let shadowed = |&(object, cell_bytes): &(ObjectId, u64)| Shadowed {
            parameter: match self.pool.objects[object].home {
                Home::Argument(parameter) => Some(parameter),
                _ => None,
            },
            bytes: self.pool.fixed_bytes(object).unwrap_or(0),
            cell_bytes,
        };
        self.module
            .harness
            .shadows
            .iter()
            .map(move |shadow| plan::Shadow {
                space: shadow.space,
                is_local: shadow.is_in_local_memory(),
                cell_words: cell_words(shadow),
                objects: shadow.objects.iter().map(shadowed).collect(),
            })
    }
}

pub fn numbers(shadow: &Shadow) -> impl Iterator<Item = Number> {
    let starts = (0..shadow.objects.len() as u32).map(ShadowNumber::Start);
    let all = starts
        .chain([ShadowNumber::Cells])
        .chain(has_copies(shadow).then_some(ShadowNumber::Groups));
    all.map(|number| Number::Shadow(shadow.space, number))
}

pub fn number_name(space: Space, number: ShadowNumber) -> String {
    let space = space_name(space == Space::Local);
    match number {
        ShadowNumber::Cells => format!("ck_{space}_cells"),
        ShadowNumber::Groups => format!("ck_{space}_groups"),
        ShadowNumber::Start(index) => format!("ck_{space}_start{index}"),
    }
}

pub fn parameter(shadow: &plan::Shadow) -> String {
    let [place, space] = [shadow.is_local, shadow.space == Space::Local].map(space_name);
    format!("{place} uint *ck_{space}_shadow")
}

fn space_name(is_local: bool) -> &'static str {
    if is_local { "local" } else { "global" }
}

fn has_copies(shadow: &Shadow) -> bool {
    shadow.space == Space::Local && shadow.is_spilled
}

fn cell_words(shadow: &Shadow) -> u64 {
    if shadow.space == Space::Global && shadow.has_phases {
        4
    } else {
        2
    }
}

fn code_bits(shadow: &Shadow) -> u32 {
    shadow.sites.len().ilog2() + 1
}

/// Where a word's ticket starts. In local memory one more bit tells that a cell has several readers.
/// The bit for asynchronous copies comes last.
fn shift(shadow: &Shadow) -> u32 {
    code_bits(shadow) + u32::from(shadow.space == Space::Local) + u32::from(shadow.has_async)
}

fn site_table(shadow: &Shadow) -> String {
    let sites = shadow
        .sites
        .iter()
        .map(|site| format!(", {}", site.index() + 1));
    let table = format!(
        "constant uint ck_$NAME_sites[] = {{0{}}};\n\n",
        sites.collect::<String>()
    );
    filled_in(&table, shadow)
}

/// The functions that note an access in this shadow.
fn noting(shadow: &Shadow) -> String {
    let visit = match shadow.space {
        Space::Local => include_str!("local.cl"),
        Space::Global => include_str!("global.cl"),
    };
    let text = [include_str!("pair.cl"), visit, include_str!("note.cl")].join("\n");
    let tests = shadow
        .objects
        .iter()
        .map(|(object, _)| format!("object == {}", object.index() + 1));
    let tests: Vec<_> = tests.collect();
    let starts = (tests.iter().enumerate())
        .map(|(at, test)| format!("{test} ? shadow->$NAME_starts[{at}] : "));
    let choices = [
        ("$HAS_SHADOW", tests.join(" || ")),
        ("$START", starts.collect::<String>() + "0"),
    ];
    filled_in(&replaced(&text, &choices), shadow)
}

fn filled_in(text: &str, shadow: &Shadow) -> String {
    let is_local = shadow.space == Space::Local;
    let values = [
        ("$NAME", space_name(is_local).to_owned()),
        ("$WHERE", space_name(shadow.is_in_local_memory()).to_owned()),
        ("$INDEX", if is_local { "uint" } else { "ulong" }.to_owned()),
        ("$OBJECTS", shadow.objects.len().to_string()),
        ("$HAS_PHASES", u8::from(shadow.has_phases).to_string()),
        ("$CODES", format!("{}u", (1u32 << code_bits(shadow)) - 1)),
        (
            "$SHARED",
            format!("{}u", u32::from(is_local) << code_bits(shadow)),
        ),
        (
            "$ASYNC",
            format!("{}u", u32::from(shadow.has_async) << (shift(shadow) - 1)),
        ),
        ("$SHIFT", shift(shadow).to_string()),
        ("$LAST_WRITE", format!("{}u", shadow.last_write)),
    ];
    replaced(text, &values)
}

fn replaced(text: &str, values: &[(&str, String)]) -> String {
    (values.iter()).fold(text.to_owned(), |text, (name, value)| {
        text.replace(name, value)
    })
}
