//! Indices and pointers that reach their access through private memory, or that may be null.

use clkernel_checker::{Variant, Verdict, review};

use crate::{check, launch, read, read_with};

/// A kernel with this body, after the helpers that it may call.
fn kernel(body: &str) -> String {
    format!(
        "typedef struct {{ int size[3]; }} Grid;
        constant int steps[] = {{-9, 1, 2}};
        void put(int *to, int value) {{ *to = value; }}
        void point(global int **to, global int *value) {{ *to = value; }}
        kernel void k(global int *a, int n, global const int *data, Grid grid) {{
            int i = get_global_id(0);
            {body}
        }}"
    )
}

fn checks_of_a(body: &str) -> usize {
    let (program, kernel) = read(&kernel(body));
    let checks = review(&program, kernel).unwrap().checks.into_iter();
    let of_a = checks.filter(|check| check.object.as_deref().is_none_or(|name| name == "a"));
    of_a.count()
}

/// The access to `a` is proved, but keeps its check once `from` is replaced by `to`.
#[track_caller]
fn proved_until(body: &str, [from, to]: [&str; 2]) {
    assert_eq!(checks_of_a(body), 0);
    assert!(body.contains(from));
    assert_eq!(checks_of_a(&body.replacen(from, to, 1)), 1);
}

#[test]
fn out_parameters() {
    proved_until("int j; put(&j, i % n); a[j] = 1;", ["i % n", "*data"]);
    let either = "int j = i, u, v; put(n ? &u : &v, *data); a[j] = 1;";
    proved_until(either, ["&v", "&j"]);
    let later = "int j = i, u; for (int r = 0; r < n; r++) { a[j] = 1; put(&u, *data); }";
    proved_until(later, ["&u", "&j"]);
    proved_until(
        "global int *p; point(&p, a + n); p[i] = 1;",
        ["+ n", "+ *data"],
    );
}

#[test]
fn tables_and_fields() {
    let field = "int axis = 1; a[i + grid.size[axis]] = 1;";
    proved_until(field, ["a[", "grid.size[n] = *data; a["]);
    let table = "int d[2] = {1, n}; for (int r = 0; r < 2; r++) a[i + d[r]] = 1;";
    proved_until(table, ["1, n", "*data, n"]);
    let long = "int d[] = {-9, 1, 2, 3, 4, 5}, r = 5; a[i + d[r]] = 1;";
    proved_until(long, ["r = 5", "r = 0"]);
    proved_until("a[i + steps[1]] = 1;", ["[1]", "[0]"]);
    let overwritten = "int d[2] = {0, 0}, e[2]; vstore2((int2)(*data), 0, e); a[d[1]] = 1;";
    proved_until(overwritten, ["0, e", "0, d"]);
}

#[test]
fn pointers_that_start_null() {
    let tested = "global int *p = 0; if (n) p = a; if (p) p[i] = 1;";
    proved_until(tested, ["if (p)", ""]);
    let moved = "global int *p = n ? a + n : 0; if (!p) return; p[i] = 1;";
    proved_until(moved, ["if (!p)", "p += 4; if (!p)"]);
}

#[test]
fn a_far_plane() {
    let source = "kernel void k(global int *a) { a[get_global_id(0) + (1ul << 30)] = 1; }";
    let (plan, bytes) = (check(source, Variant::default()).plan, (4 << 30) + 4 * 8);
    assert_eq!(launch(&[bytes], [8, 1]).judge(&plan), Verdict::Holds);
    assert_ne!(launch(&[bytes - 1], [8, 1]).judge(&plan), Verdict::Holds);
}

#[test]
fn a_sub_group_is_no_larger_than_its_group() {
    let source = "kernel void k(global int *a, global int *b) {
        a[get_sub_group_local_id()] = b[get_sub_group_id()];
    }";
    let (program, kernel) = read_with(source, "-cl-std=CL2.0");
    assert_eq!(review(&program, kernel).unwrap().checks, []);
}
