//! The guard of a constant that the host relies on.

use super::Guard;
use crate::device::RUN_TIME_DEFINES;
use crate::lex::token::TokenId;
use crate::{Constant, Number, Scalar};

impl Guard<'_> {
    pub(super) fn constant(&mut self, token: TokenId, constant: &Constant) {
        let name = &constant.name.text;
        let phrase = format!("the value of `{name}`");
        self.plain(format!("#ifndef {RUN_TIME_DEFINES}"));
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
        self.plain("#endif");
    }
}
