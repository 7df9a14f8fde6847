//! Functions that have a value where C's own operators have none, and samplers.

use clkernel_syntax::builtins::Rounding;

use super::Printer;
use crate::ir::{Helper, Type};

impl Printer<'_> {
    /// The name of a helper whose arguments have this type.
    pub(super) fn helper(&mut self, helper: Helper, ty: Type) -> String {
        let (word, operator) = match helper {
            Helper::Magnitude => return self.magnitude(ty),
            Helper::Text => return self.terminated(ty),
            Helper::Divide => ("divide", '/'),
            Helper::Remainder => ("remainder", '%'),
        };
        let t = self.type_name(ty);

        self.define(self.names.own(&format!("{word}_{t}")), |printer, name| {
            let mut undefined = format!("b == ({t})(0)");
            if let Some(scalar) = ty.integer().filter(|_| ty.is_signed()) {
                let (least, _) = printer.integer(Type::limits(scalar).0, ty.with_lanes(1));
                undefined += &format!(" || (a == ({t})({least}) && b == ({t})(-1))");
            }
            format!(
                "static {t} {name}({t} a, {t} b) {{\n    \
                     return a {operator} ({undefined} ? ({t})(1) : b);\n\
                 }}"
            )
        })
    }

    fn terminated(&mut self, region: Type) -> String {
        let region = self.type_name(region);
        self.define(self.names.own("text"), |_, name| {
            format!(
                "static constant char *{name}({region} region, ulong offset) {{\n    \
                     for (ulong end = offset; end < region.readable; end++)\n        \
                         if (region.start[end] == 0) return (constant char *)region.start + offset;\n    \
                     return \"\";\n\
                 }}"
            )
        })
    }

    fn magnitude(&mut self, ty: Type) -> String {
        let (t, u) = (self.type_name(ty), self.type_name(ty.unsigned()));
        self.define(self.names.own(&format!("abs_{t}")), |_, name| {
            format!(
                "static {u} {name}({t} x) {{\n    \
                     return x < ({t})(0) ? ({u})(0) - as_{u}(x) : as_{u}(x);\n\
                 }}"
            )
        })
    }

    pub(super) fn float_to_integer(
        &mut self,
        rounding: Option<Rounding>,
        from: Type,
        to: Type,
    ) -> String {
        let suffix = match rounding {
            None | Some(Rounding::TowardZero) => "",
            Some(Rounding::NearestEven) => "_rte",
            Some(Rounding::Up) => "_rtp",
            Some(Rounding::Down) => "_rtn",
        };
        let (f, t) = (self.type_name(from), self.type_name(to));

        self.define(self.names.own(&format!("{f}_to_{t}{suffix}")), |_, name| {
            format!(
                "static {t} {name}({f} x) {{\n    \
                     return convert_{t}_sat{suffix}(x == x ? x : ({f})(0));\n\
                 }}"
            )
        })
    }

    pub(super) fn sampler(&mut self, bits: &str) -> String {
        let name = |printer: &mut Self| printer.names.fresh("sampler");
        self.define_as(bits.to_owned(), name, |_, name| {
            format!("constant sampler_t {name} = {bits};")
        })
    }
}
