//! Which functions can be exported.

use clkernel_syntax::{Export, Input, analyze};

const TEXT: &str = "
    typedef struct { float x; } Point;
    Point nearer(Point a, Point b) { return a.x < b.x ? a : b; }
    int first(global const int *x) { return x[0]; }
    void nothing(int x) {}
    int declared(int x);
    kernel void own(int x) {}
";

fn export(name: &str) -> Result<Export, String> {
    let mut input = Input::new("functions.cl", TEXT, "");
    input.exports = vec![name.into()];
    analyze(&input).exports.remove(0)
}

#[test]
fn only_functions_of_values_are_exported() {
    assert!(matches!(export("nearer"), Ok(Export::Function(_, taken, _)) if taken.len() == 2));
    for (name, why) in [
        ("first", "by value"),
        ("nothing", "returns nothing"),
        ("declared", "never defined"),
        ("own", "is a kernel"),
    ] {
        let error = export(name).unwrap_err();
        assert!(error.contains(why), "{error}");
    }
}
