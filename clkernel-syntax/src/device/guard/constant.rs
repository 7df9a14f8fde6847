//! The guard of a constant that the host relies on.

use super::Guard;
use crate::device::{REPLACED, RUN_TIME_DEFINES};
use crate::interface::ExportedConstant;
use crate::lex::token::TokenId;
use crate::spelling::{FP16, FP64};
use crate::{Constant, Number, Scalar};

impl Guard<'_> {
    /// No contract covers a build with run-time defines, so any of them lifts this guard.
    pub(super) fn contract_constant(&mut self, token: TokenId, constant: &Constant) {
        self.constant(token, constant, &format!("!defined({RUN_TIME_DEFINES})"));
    }

    /// This guard is lifted only by a run-time define that the constant's value is made from.
    pub(super) fn exported_constant(&mut self, exported: &ExportedConstant) {
        let names = exported.ingredients.iter();
        let mut terms = Vec::from_iter(names.map(|name| format!("!defined({REPLACED}{name})")));
        // A device without the constant's type can still run the kernels that do not use it.
        match exported.constant.ty {
            Scalar::Double => terms.push(FP64.into()),
            Scalar::Half => terms.push(FP16.into()),
            _ => {}
        }
        // NVIDIA's compiler cannot evaluate such a variable at compile time.
        if exported.reads_float_variable {
            terms.push("!defined(__NV_CL_C_VERSION)".into());
        }
        self.constant(exported.token, &exported.constant, &terms.join(" && "));
    }

    fn constant(&mut self, token: TokenId, constant: &Constant, condition: &str) {
        let name = &constant.name.text;
        let phrase = format!("the value of `{name}`");
        self.plain(format!("#if {condition}"));
        // The comparison draws warnings, which `-Werror` would turn into a refusal.
        self.plain(
            "#pragma clang diagnostic push\n#pragma clang diagnostic ignored \"-Weverything\"",
        );
        let marker = self.markers_of([self.text.token(token).origin]);
        let read = self.all_defined(&marker).pop();
        if let Some(read) = &read {
            self.plain(format!("#if {read} || defined({name})"));
        }
        let suffix = if constant.ty == Scalar::Double {
            ""
        } else {
            "f"
        };
        let holds = match constant.value {
            Number::Int(value @ 0..) => format!(
                "(({name}) == {value}ul) & ((({name}) > 0) == {})",
                u8::from(value > 0)
            ),
            Number::Int(value) => format!("(({name}) < 0) & (({name}) == -{}l - 1)", -(value + 1)),
            Number::Float(value) if value.is_nan() => format!("({name}) != ({name})"),
            Number::Float(value) if value.is_infinite() => {
                format!("({name}) == {:?}f / 0.0f", value.signum())
            }
            Number::Float(value) => format!("({name}) == {value:?}{suffix}"),
        };
        // An enumerator may be any expression that folds, which an array's size may not.
        self.count += 1;
        let folded = format!("__clkernel_{}", self.count);
        self.guard(
            format!("enum {{ {folded} = {holds} }}; typedef char {folded}_[{folded} ? 1 : -1];"),
            &phrase,
        );
        if read.is_some() {
            self.plain("#else");
            self.guard(format!("typedef struct {folded}_ {name};"), &phrase);
            self.plain("#endif");
        }
        self.plain("#pragma clang diagnostic pop\n#endif");
    }
}
