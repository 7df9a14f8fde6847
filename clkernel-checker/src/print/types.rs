//! The spelling of types, and their definitions.

use clkernel_syntax::typed::AddressSpace;

use super::Printer;
use super::names::stem;
use crate::ir::{Record, RecordId, Type};

/// Some targets align wider vectors less than the language says.
const PORTABLE_ALIGN: u64 = 16;

/// The qualifier of a space, with a space after it. The generic one has none.
pub fn space_prefix(space: AddressSpace) -> String {
    match space {
        AddressSpace::Generic => String::new(),
        named => format!("{} ", named.c_name()),
    }
}

impl Printer<'_> {
    /// The name of a type that is no array.
    pub(super) fn type_name(&mut self, ty: Type) -> String {
        match ty {
            Type::Void => "void".into(),
            Type::Number(scalar, 1) => scalar.c_name().into(),
            Type::Number(scalar, lanes) => format!("{}{lanes}", scalar.c_name()),
            Type::Array(..) => unreachable!("an array is declared, and never named"),
            Type::Record(id) => self.record(id),
            Type::Region(space) => self.region_type(space),
            Type::Image(image, access) => format!("{} {}", access.c_name(), image.c_name()),
            Type::Sampler => "sampler_t".into(),
        }
    }

    pub(super) fn declaration(&mut self, mut ty: Type, name: &str) -> String {
        let mut lengths = String::new();
        while let Type::Array(element, length) = ty {
            lengths += &format!("[{length}]");
            ty = self.pool.types.element(element);
        }
        format!("{} {name}{lengths}", self.type_name(ty))
    }

    /// The type through which memory is reached at this alignment.
    pub(super) fn memory_type(&mut self, ty: Type, align: u64) -> String {
        let name = self.type_name(ty);
        let natural = self.pool.types.layout(ty).align.min(crate::ir::MAX_ALIGN);
        let aliases = self.pool.casts.break_aliasing && !self.pool.types.is_sealed(ty);
        if align >= natural && !aliases {
            return name;
        }

        let alias = if aliases { "may_alias, " } else { "" };
        self.define(self.names.own(&format!("{name}_at{align}")), |_, own| {
            format!("typedef {name} __attribute__(({alias}aligned({align}))) {own};")
        })
    }

    /// A declaration that compiles only if the device gives a type the size that the checks do.
    pub(super) fn guard(&mut self, name: &str, size: u64) -> String {
        let guard = self.names.own(&format!("{name}_has_{size}_bytes"));
        format!("typedef char {guard}[sizeof({name}) == {size} ? 1 : -1];")
    }

    fn region_type(&mut self, space: AddressSpace) -> String {
        let name = self.names.own(&format!("{}_region", space.c_name()));
        self.define(name, |printer, name| {
            let size = printer.pool.types.size(Type::Region(space));
            let (prefix, guard) = (space_prefix(space), printer.guard(name, size));
            format!(
                "typedef struct __attribute__((aligned(8))) {{\n    \
                     ulong readable;\n    ulong writable;\n    ulong id;\n    {prefix}uchar *start;\n\
                 }} {name};\n{guard}"
            )
        })
    }

    pub(super) fn field_name(record: &Record, index: usize) -> String {
        format!("{}_{index}", stem(&record.fields[index].name))
    }

    fn record(&mut self, id: RecordId) -> String {
        let record = &self.pool.types.records[id];
        let name = |printer: &mut Self| printer.names.fresh(&record.name);

        self.define_as(format!("record {}", id.index()), name, |printer, name| {
            let explicit = !printer.is_natural(record);
            let keyword = if record.union { "union" } else { "struct" };
            let attributes = match explicit {
                true => format!(" __attribute__((packed, aligned({})))", record.layout.align),
                false => String::new(),
            };
            let members: String = (printer.members(record, explicit).iter())
                .map(|member| format!("    {member};\n"))
                .collect();
            let guard = printer.guard(name, record.layout.size);
            format!("typedef {keyword}{attributes} {{\n{members}}} {name};\n{guard}")
        })
    }

    /// The fields, and if the layout is `explicit`, the gaps before them and at the end.
    fn members(&mut self, record: &Record, explicit: bool) -> Vec<String> {
        let size = record.layout.size;
        let gap =
            |from: u64, to: u64| (to > from).then(|| format!("uchar gap{from}[{}]", to - from));
        let mut members = Vec::new();
        let mut end = 0;

        // Only a union's first member is zeroed.
        if record.union {
            members.extend(gap(0, size));
        }
        for (index, field) in record.fields.iter().enumerate() {
            members.extend(gap(end, field.offset).filter(|_| explicit));
            members.push(self.declaration(field.ty, &Self::field_name(record, index)));
            end = field.offset + self.pool.types.size(field.ty);
        }
        members.extend(gap(end, size).filter(|_| explicit && !record.union));
        members
    }

    /// Whether every device gives it its layout without being told.
    fn is_natural(&self, record: &Record) -> bool {
        let (mut end, mut align) = (0u64, 1);
        for field in &record.fields {
            let layout = self.pool.types.layout(field.ty);
            if !record.union && field.offset != end.next_multiple_of(layout.align) {
                return false;
            }
            end = end.max(field.offset + layout.size);
            align = align.max(layout.align);
        }
        let layout = record.layout;
        align <= PORTABLE_ALIGN
            && (align, end.next_multiple_of(align)) == (layout.align, layout.size)
    }
}
