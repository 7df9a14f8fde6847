//! The proof of freedom from races. Each sound kernel stands beside a racy one that is nearly the same.

use clkernel_checker::{Variant, review};

use crate::{Launch, check, launch, read};

/// A kernel with this body. `i` and `l` are its global and local ids, and `t` is local memory.
fn kernel(body: &str) -> String {
    format!(
        "kernel void k(global int *a, int n, int m, local int *t) {{
            int i = get_global_id(0), l = get_local_id(0), size = get_local_size(0);
            {body}
        }}"
    )
}

fn may_race(source: &str) -> Vec<String> {
    let (program, kernel) = read(source);
    let races = review(&program, kernel).unwrap().may_race;
    races.into_iter().map(|race| race.object).collect()
}

/// The body is free of races, but has one on `object` once `from` is replaced by `to`.
#[track_caller]
fn sound_until(body: &str, [from, to]: [&str; 2], object: &str) {
    assert_eq!(may_race(&kernel(body)), [""; 0]);
    assert!(body.contains(from));
    assert_eq!(may_race(&kernel(&body.replacen(from, to, 1))), [object]);
}

fn is_free(body: &str, launch: Launch) -> bool {
    let plan = check(&kernel(body), Variant::default()).plan;
    let mut scratch = launch.values(plan.race_inputs());
    scratch.resize(plan.race_scratch_len(), 0);
    assert!(!plan.racy_objects(&mut scratch, true).is_empty());
    plan.racy_objects(&mut scratch, false).is_empty()
}

#[test]
fn indices_that_tell_work_items_apart() {
    sound_until("a[i] += 1;", ["[i]", "[0]"], "a");
    sound_until("a[i] += 1;", ["[i]", "[l]"], "a");
    sound_until("a[2 * i] = a[2 * i + 1];", ["+ 1", "+ 2"], "a");
    sound_until("vstore4((int4)(i), 0, a + 4 * i);", ["4 *", "3 *"], "a");
    sound_until("a[i / n * m + i % n] = i;", [" + i % n", ""], "a");
    let strided = "for (int j = i; j < n; j += get_global_size(0)) a[j] += 1;";
    sound_until(strided, ["get_global_size(0)", "size"], "a");
    let rows = "for (int j = 0; j < n; j++) a[i * n + j] += 1;";
    sound_until(rows, ["j < n", "j <= n"], "a");
}

#[test]
fn guards_that_leave_one_work_item() {
    sound_until("if (i == 0) a[n] += 1;", ["==", ">="], "a");
    sound_until("if (!l) a[get_group_id(0)] = i;", ["!l", "l < 2"], "a");
    sound_until("if (i % 8 == 0) a[i / 8] = i;", ["% 8", "% 4"], "a");
    sound_until(
        "if (n < 3) a[i] = i; else a[i - 1] = i;",
        ["n <", "i <"],
        "a",
    );
}

#[test]
fn atomics_and_stores_of_one_value_are_no_race() {
    sound_until(
        "atomic_inc(a); atomic_dec(a);",
        ["atomic_dec(a)", "t[l] = *a"],
        "a",
    );
    sound_until("if (i > m) *a = n;", ["= n", "= i"], "a");
    sound_until("if (i > m) *a = 1; else *a = 1;", ["= 1", "= 2"], "a");
    sound_until("vstore2((int2)(1, 2), i, a);", ["i, a", "0, a + i"], "a");
}

#[test]
fn a_barrier_orders_only_its_own_group() {
    let barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
    sound_until(
        &format!("t[l] = i; {barrier} a[i] = t[0];"),
        [barrier, ""],
        "t",
    );
    let start = "get_group_id(0) * size";
    let reversed = format!("a[{start} + l] = i; {barrier} t[l] = a[{start} + size - 1 - l];");
    sound_until(&reversed, ["size - 1", "size"], "a");
    sound_until(&reversed, [barrier, ""], "a");
}

#[test]
fn barriers_in_loops() {
    let tiles = "for (int j = 0; j < n; j++) {
        t[l] = j + i; barrier(1);
        a[i] += t[size - 1 - l]; barrier(2);
    }";
    sound_until(tiles, ["barrier(1);", ""], "t");
    sound_until(tiles, ["barrier(2);", ""], "t");

    let reduction = "t[l] = i; barrier(1);
    for (int s = size / 2; s > 0; s >>= 1) { if (l < s) t[l] += t[l + s]; barrier(2); }
    a[i] = t[0];";
    let interleaved = "for (int s = 1; s < size; s *= 2) {
        if (l % (2 * s) == 0) t[l] += t[l + s];
        barrier(1);
    }";
    sound_until(interleaved, ["(2 * s)", "s"], "t");
    sound_until(reduction, ["barrier(2);", ""], "t");
    sound_until(reduction, ["l < s", "l <= s"], "t");
    sound_until(reduction, ["s >>= 1", "s >>= 1 + l % 2"], "t");
}

#[test]
fn a_launch_must_meet_the_conditions() {
    let pitched = "a[get_global_id(1) * n + i] = i;";
    assert!(is_free(pitched, launch(&[0, 16, 0, 0], [16, 4])));
    assert!(!is_free(pitched, launch(&[0, 15, 0, 0], [16, 4])));

    let flat = "a[i] = i;";
    assert!(is_free(flat, launch(&[0; 4], [64, 1])));
    assert!(!is_free(flat, launch(&[0; 4], [64, 2])));
    assert!(!is_free(flat, launch(&[0; 4], [(1 << 32) + 1, 1])));

    let either_order = "a[i * n + get_global_id(1) * m] = i;";
    assert!(is_free(either_order, launch(&[0, 1, 16, 0], [16, 32])));
    assert!(is_free(either_order, launch(&[0, 32, 1, 0], [16, 32])));
    assert!(!is_free(either_order, launch(&[0, 31, 1, 0], [16, 32])));
}

#[test]
fn a_pointer_that_is_not_followed_may_reach_anything_of_its_space() {
    let source = "kernel void k(global int *a, global int *b, global const int *c, local int *t) {
        global int *both[2] = {a, b};
        both[c[0]][get_global_id(0)] = t[get_local_id(0)]++;
    }";
    assert_eq!(may_race(source), ["a", "b"]);
}

#[test]
fn pixels() {
    let source = "kernel void k(write_only image2d_t o) {
        write_imagei(o, (int2)(get_global_id(0), get_global_id(1)), 1);
    }";
    assert_eq!(may_race(source), [""; 0]);
    assert_eq!(may_race(&source.replace("id(1)", "id(1) / 2")), ["o"]);
}
