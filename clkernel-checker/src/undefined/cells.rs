//! Reads and writes the shadows of memory, in the tables of its cells.

use std::collections::BTreeMap;

use clkernel_syntax::typed::{AddressSpace, BinaryOp};

use super::elements::{Share, Table};
use super::shadow::{self, Causes, Shadow, Shadows};
use super::tracker::{Subject, Tracker};
use crate::ir::{
    Access, Block, Builtin, Effect, ExprId, ExprKind, Home, RegionPart, SiteId, StatementKind,
    Step, Type, VariableId,
};
use crate::plan::origin;

/// Parts of the names of the atomics that may replace a value without regard to it.
const REPLACING_ATOMICS: [&str; 6] = ["xchg", "exchange", "store", "init", "flag", "and"];

/// An offset and a size, in bytes.
type Span = (u64, u64);

/// Where an access starts in one table. The expressions are `ulong`s.
struct Start<'a> {
    table: &'a Table,
    /// Counted from the start of its object.
    cell: ExprId,
    /// The object's share, which is empty if it has none.
    first: ExprId,
    cells: ExprId,
    /// Those of the object's elements, if it is always the same one.
    element_bytes: Option<u64>,
    volatile: bool,
}

impl<'a> Tracker<'a> {
    pub fn may_have_cells(&self, access: &Access) -> bool {
        use AddressSpace::{Generic, Local, Private};

        matches!(self.subject, Subject::Elements(_))
            && matches!(self.pool.space_of(access.region), Private | Local | Generic)
    }

    pub fn read_cells(&mut self, access: &Access) -> Shadows {
        let (starts, (_, leaves)) = (self.starts(access), self.spans(access.ty, &access.path));
        self.read_spans(&starts, &leaves, access.site)
    }

    pub fn write_cells(&mut self, access: &Access, shadows: &Shadows) {
        let (starts, (whole, leaves)) = (self.starts(access), self.spans(access.ty, &access.path));
        self.write_spans(&starts, whole, &leaves, shadows);
    }

    /// The same for a variable that is named, although pointers reach it too.
    pub fn read_cells_of(&mut self, variable: VariableId, path: &[Step]) -> Shadows {
        let Some((start, site)) = self.start_of(variable) else {
            return Shadows::default();
        };
        let (_, leaves) = self.spans(self.pool.variables[variable].ty, path);
        self.read_spans(&[start], &leaves, site)
    }

    pub fn write_cells_of(&mut self, variable: VariableId, path: &[Step], shadows: &Shadows) {
        if let Some((start, _)) = self.start_of(variable) {
            let (whole, leaves) = self.spans(self.pool.variables[variable].ty, path);
            self.write_spans(&[start], whole, &leaves, shadows);
        }
    }

    /// An atomic that computes with an unset value leaves it unset.
    pub fn builtin_on_cells(&mut self, call: &Builtin, access: &Access) -> Shadows {
        let (starts, size) = (self.starts(access), self.pool.types.size(access.ty));
        let is_atomic = matches!(call.effect, Effect::Atomic(_));
        let replaces = REPLACING_ATOMICS.iter().any(|it| call.name.contains(it));
        if access.writes && (replaces || !is_atomic) {
            self.write_spans(&starts, Some((0, access.extent)), &[], &Shadows::default());
            return Shadows::default();
        }
        let lanes = call
            .result
            .map_or(0, |it| self.pool.variables[it].ty.lanes());
        let leaves: Vec<Span> = (0..lanes.into()).map(|lane| (lane * size, size)).collect();
        self.read_spans(&starts, &leaves, access.site)
    }

    /// The span of a part, unless that is only some lanes, and those of its leaves.
    fn spans(&mut self, ty: Type, path: &[Step]) -> (Option<Span>, Vec<Span>) {
        let to_vector = path.iter().take_while(|it| !matches!(it, Step::Lanes(_)));
        let (outer, lanes) = path.split_at(to_vector.count());
        let types = &self.pool.types;
        let (part, offset) = types.follow(ty, outer);
        let leaves = self.leaves.of(part, types);
        let picked = self.leaves.at(part, lanes, types).into_iter();
        let spans = picked.map(|leaf| (offset + leaves[leaf].offset, leaves[leaf].size));
        let whole = lanes.is_empty().then(|| (offset, types.size(part)));
        (whole, spans.collect())
    }

    fn tables(&self) -> &'a [Table] {
        match self.subject {
            Subject::Elements(cells) => &cells.tables,
            Subject::Values { .. } => &[],
        }
    }

    fn start_of(&mut self, variable: VariableId) -> Option<(Start<'a>, SiteId)> {
        let (site, home) = (
            self.pool.variables[variable].unset?,
            Home::Variable(variable, Vec::new()),
        );
        let (table, share) = self.tables().iter().find_map(|table| {
            let mut shares = table.shares.iter();
            Some((
                table,
                shares.find(|it| self.pool.objects[it.object].home == home)?,
            ))
        })?;
        let cell = self.pool.zero(Type::ULONG);
        Some((self.start_in(table, share, cell), site))
    }

    fn start_in(&mut self, table: &'a Table, share: &Share, cell: ExprId) -> Start<'a> {
        let pool = &mut *self.pool;
        let [first, mut cells, none] =
            [share.first, share.cells, 0].map(|number| pool.integer(number.into(), Type::ULONG));
        if let Some(is_filled) = share.is_filled {
            cells = pool.select(is_filled, none, cells);
        }
        let element = pool.types.innermost(pool.objects[share.object].ty);
        Start {
            table,
            cell,
            first,
            cells,
            element_bytes: Some(pool.types.size(element).max(1)),
            volatile: false,
        }
    }

    fn starts(&mut self, access: &Access) -> Vec<Start<'a>> {
        let Subject::Elements(cells) = self.subject else {
            return Vec::new();
        };
        let (origins, space) = (
            cells.origins.get(&access.site),
            self.pool.space_of(access.region),
        );
        let mut starts = Vec::new();
        for table in cells.tables.iter().filter(|it| space.encloses(it.space)) {
            let may_reach = |share: &&Share| origins.is_none_or(|it| it.contains(&share.object));
            let shares: Vec<&Share> = table.shares.iter().filter(may_reach).collect();
            if shares.is_empty() {
                continue;
            }
            let cell = self.first_cell(access, table);
            let start = match origins.map(Vec::len) {
                Some(1) => self.start_in(table, shares[0], cell),
                _ => self.start_among(table, &shares, cell, access.region),
            };
            starts.push(Start {
                volatile: access.volatile,
                ..start
            });
        }
        starts
    }

    fn first_cell(&mut self, access: &Access, table: &Table) -> ExprId {
        let cell = match access.offset.is_multiple_of(table.cell_bytes) {
            true => (self.pool).units(&access.offset, table.cell_bytes, Type::ULONG),
            false => {
                let bytes = self.pool.units(&access.offset, 1, Type::ULONG);
                let shift = table.cell_bytes.ilog2().into();
                self.pool.binary_with(BinaryOp::ShiftRight, bytes, shift)
            }
        };
        self.keep("cell", cell)
    }

    fn start_among(
        &mut self,
        table: &'a Table,
        shares: &[&Share],
        cell: ExprId,
        region: ExprId,
    ) -> Start<'a> {
        let id = (self.pool).add(ExprKind::RegionPart(RegionPart::Id, region), Type::UINT);
        let [mut first, mut cells] = [self.pool.zero(Type::ULONG); 2];
        for share in shares {
            let one = self.start_in(table, share, cell);
            let number = share.object.index() as i128 + 1;
            let is_it = self.pool.binary_with(BinaryOp::Equal, id, number);
            first = self.pool.select(is_it, one.first, first);
            cells = self.pool.select(is_it, one.cells, cells);
        }
        Start {
            table,
            cell,
            first: self.keep("first", first),
            cells: self.keep("cells", cells),
            element_bytes: None,
            volatile: false,
        }
    }

    fn keep(&mut self, name: &str, value: ExprId) -> ExprId {
        if self.pool.constant(value).is_some() {
            return value;
        }
        let kept = self.pool.temporary(name, self.pool.ty(value));
        self.emit(StatementKind::assign(kept, value));
        self.pool.read(kept)
    }

    /// Runs what `body` emits for the cell so many after the start, if that has an entry.
    fn with_entry(
        &mut self,
        start: &Start,
        after: u64,
        body: impl FnOnce(&mut Self, ExprId, Access),
    ) {
        let cell = match self.pool.constant(start.cell) {
            Some(cell) => self.pool.integer(cell + i128::from(after), Type::ULONG),
            None => (self.pool).binary_with(BinaryOp::Add, start.cell, after.into()),
        };
        let known = self
            .pool
            .constant(cell)
            .zip(self.pool.constant(start.cells));
        if known.is_some_and(|(cell, cells)| cell >= cells) {
            return;
        }
        let (function, index) = (
            self.function_id(),
            self.pool.binary(BinaryOp::Add, start.first, cell),
        );
        let entry = Access {
            volatile: start.volatile,
            ..(start.table.entries).access(function, index, self.extent, self.pool)
        };
        let (block, ()) = self.apart(|tracker| body(tracker, cell, entry));
        let has_entry = self.pool.binary(BinaryOp::Less, cell, start.cells);
        self.emit(StatementKind::If(has_entry, block, Block::new()));
    }

    /// A cell that was never set is blamed on `site`.
    fn read_spans(&mut self, starts: &[Start], leaves: &[Span], site: SiteId) -> Shadows {
        let Some(unset) = Shadow::of(site, 0, self.pool).filter(|_| !starts.is_empty()) else {
            return Shadows::default();
        };
        let shadows = leaves.iter().map(|&(offset, _)| {
            let (found, none) = (
                self.pool.variable("undefined", Type::UINT),
                self.pool.zero(Type::UINT),
            );
            self.emit(StatementKind::assign(found, none));
            for start in starts {
                let after = offset / start.table.cell_bytes;
                self.with_entry(start, after, |tracker, cell, entry| {
                    let word = tracker.load_entry(start, cell, entry, unset.word);
                    tracker.emit(StatementKind::assign(found, word));
                });
            }
            Some(Shadow {
                word: self.pool.read(found),
                causes: Causes::UNSET,
            })
        });
        shadows.collect()
    }

    fn load_entry(&mut self, start: &Start, cell: ExprId, entry: Access, unset: ExprId) -> ExprId {
        let (loaded, ty) = (self.pool.temporary("entry", entry.ty), entry.ty);
        self.emit(StatementKind::Load(loaded, entry));

        let pool = &mut *self.pool;
        let mut unset = unset;
        if let Some(element_bytes) = start.element_bytes {
            let cell = pool.convert(cell, Type::UINT);
            let bytes = pool.binary_with(BinaryOp::Multiply, cell, start.table.cell_bytes.into());
            let element = pool.binary_with(BinaryOp::Divide, bytes, element_bytes.into());
            let number = pool.binary_with(BinaryOp::Add, element, 1);
            let shift = origin::ELEMENT_SHIFT.into();
            let field = pool.binary_with(BinaryOp::ShiftLeft, number, shift);
            unset = pool.binary(BinaryOp::BitOr, unset, field);
        }
        let loaded = pool.read(loaded);
        let kept = match ty {
            Type::UINT => pool.binary_with(BinaryOp::BitXor, loaded, -1),
            _ => pool.zero(Type::UINT),
        };
        pool.select(loaded, kept, unset)
    }

    /// A cell that a leaf shares with others is set, whatever the leaf's shadow.
    fn write_spans(
        &mut self,
        starts: &[Start],
        whole: Option<Span>,
        leaves: &[Span],
        shadows: &Shadows,
    ) {
        for start in starts {
            let size = start.table.cell_bytes;
            let most = start.table.shares.iter().map(|share| share.cells).max();
            let cells = |(offset, bytes): Span| {
                offset / size..(offset + bytes).div_ceil(size).min(most.unwrap_or(0))
            };
            let mut entries: BTreeMap<u64, Option<Shadow>> = BTreeMap::new();
            entries.extend(whole.into_iter().flat_map(cells).map(|cell| (cell, None)));
            for (leaf, &span) in leaves.iter().enumerate() {
                let fills = span.0.is_multiple_of(size) && span.1 >= size;
                let shadow = self.pin(shadows.get(leaf).filter(|_| fills));
                entries.extend(cells(span).map(|cell| (cell, shadow)));
            }
            for (after, shadow) in entries {
                self.with_entry(start, after, |it, _, entry| it.store_entry(entry, shadow));
            }
        }
    }

    fn store_entry(&mut self, entry: Access, shadow: Option<Shadow>) {
        let word = shadow::word(shadow, self.pool);
        let value = match entry.ty {
            Type::UINT => self.pool.binary_with(BinaryOp::BitXor, word, -1),
            byte => {
                let is_set = self.pool.not(word);
                self.pool.convert(is_set, byte)
            }
        };
        let writes = true;
        self.emit(StatementKind::Store(Access { writes, ..entry }, value));
    }
}
