//! The races that the host finds by running a few work-items, and the code that it must let pass.

use clkernel_checker::{Grid, Input, Placement, RaceFinder, Report, Variant};

use crate::check;

/// What every kernel here starts with. `n` is 37, and each buffer has `BYTES`.
const HEAD: &str = "
    kernel void k(global int *a, global int *b, global const int *in, int n) {
        int i = get_global_id(0), j = get_global_id(1), lane = get_local_id(0);
        local int tile[1024];
";
const N: i128 = 37;
const BYTES: i128 = 1 << 24;

const ROW: Grid = grid([1024, 1, 1], [64, 1, 1]);
const ONE_GROUP: Grid = grid([64, 1, 1], [64, 1, 1]);
const PLANE: Grid = grid([96, 80, 1], [16, 8, 1]);

const fn grid(global: [u64; 3], local: [u64; 3]) -> Grid {
    Grid {
        dimensions: 1 + (global[1] > 1) as u8 + (global[2] > 1) as u8,
        global,
        offset: [0; 3],
        local,
        warp: None,
    }
}

/// What comes before a `|` in `body` stands outside the kernel.
fn find_placed(body: &str, grid: Grid, placements: &[Placement]) -> Option<Report> {
    let (helpers, body) = body.split_once(" | ").unwrap_or(("", body));
    let source = format!("{helpers}{HEAD}{}\n}}", body.replace("SYNC", SYNC));
    let plan = check(&source, Variant::default()).plan;
    let argument = |input| match input {
        Input::Bytes(_) => BYTES,
        _ => N,
    };
    let mut finder = RaceFinder::new(&plan, !placements.is_empty())?;
    let report = finder.find(&plan, &grid, argument, placements)?;
    assert!(!finder.is_proved(&plan, &grid, argument), "{source}");
    Some(report)
}

const SYNC: &str = "barrier(CLK_LOCAL_MEM_FENCE);";

fn find(body: &str, grid: Grid) -> Option<Report> {
    find_placed(body, grid, &[])
}

/// Each body holds `«racy→sound»`, and has a race with the first text but not with the second.
fn assert_mended(grid: Grid, object: &str, bodies: &[&str]) {
    for body in bodies {
        let (before, rest) = body.split_once('«').unwrap();
        let (choices, after) = rest.split_once('»').unwrap();
        let (racy, sound) = choices.split_once('→').unwrap();

        let report = find(&[before, racy, after].concat(), grid).expect(body);
        assert_eq!(report.object.as_deref(), Some(object), "{body}");
        assert_eq!(find(&[before, sound, after].concat(), grid), None, "{body}");
    }
}

fn assert_sound(grid: Grid, bodies: &[&str]) {
    for body in bodies {
        assert_eq!(find(body, grid), None, "{body}");
    }
}

#[test]
fn races_in_a_buffer_are_found() {
    let bodies = [
        "«a[0] += in[i]→atomic_add(a, in[i])»;",
        "if (i > 0 && i < n) «a→b»[i] = a[i - 1] + a[i + 1];",
        "if (i >= 8 && i < 1016) for (int d = -8; d <= 8; d++) «a→b»[i] += a[i + d];",
        "b[i] = «a[0]; atomic_inc(a)→atomic_inc(a)»;",
        "a[«lane→i»] = in[i];",
        "a[i «/ 2→* 2»] = i;",
        "a[i] = «a→b»[i + 5 * n];",
        "a[i] = «a→b»[1023 - i];",
        "if («lane→i» == 0) a[0] += 1;",
        "a[i] = i; SYNC b[i] = a[i «+ 64→^ 1»];",
        "for (int c = 0; c < 900; c++) a[i * «700→900» + c] = in[c];",
        "for (int at = i; at < 5000; at += «get_local_size→get_global_size»(0)) a[at] += 1;",
        "switch (i) { case 0: a[0] = 1; case 1: a[«1→i + 1»] += 2; break; default: b[i] = 0; }",
        "int sum = 0; for (int c = 0; c < 1000000; c++) sum += b[c]; a[«0→i»] = sum + i;",
        "if (in[i]) b[i] = 1; else b[i] = 2; a[«0→i»] = i;",
        "if (i == 5) a[0] = i; if (i == n - 1) a[«0→1»] = i;",
        "a[0] = «i→n + 1»;",
        "int flag = 0; if («i→n» > 0) flag = 1; a[0] = flag;",
        "int sum = 0; for (int c = 0; c < 9; c++) { if (c == «i→n») break; sum += in[c]; } a[0] = sum;",
        "int sign_of(int x) { if (x > 0) return 1; return 0; } | a[0] = sign_of(«i→n»);",
        "for (int c = 0; c < 2; c++) a[i + c] = «c→5»;",
        "if (in[i]) «b→a»[i + 1] = i; a[0] = b[1];",
        "if (i & 1) a[0] = 1; else a[0] = «2→1»;",
    ];
    assert_mended(ROW, "a", &bodies);
}

#[test]
fn wrong_pitches_and_ranges_are_found() {
    let bodies = [
        "a[j * «n→96» + i] = in[i];",
        "a[j * «get_global_size(1)→get_global_size(0)» + i] = in[i];",
        "a[i * «79→80» + j] = in[i];",
        "if (i < 90 && j < 70) a[j * «70→90» + i] = in[i];",
        "a[i «→+ 96 * j»] += in[i];",
        "«a→b»[j * 96 + i] = a[i * 96 + j];",
    ];
    assert_mended(PLANE, "a", &bodies);

    let volume = ["a[(get_global_id(2) * «9→12» + j) * 20 + i] = in[i];"];
    assert_mended(grid([20, 12, 6], [4, 4, 2]), "a", &volume);
}

#[test]
fn missing_barriers_are_found() {
    let bodies = [
        "tile[lane] = in[i]; «→SYNC» a[i] = tile[63 - lane];",
        "tile[lane] = in[i]; «→SYNC» a[i] = tile[(lane + n) % 64];",
        "tile[lane] = in[i]; SYNC
         for (int gap = 32; gap > 0; gap /= 2) { if (lane < gap) tile[lane] += tile[lane + gap]; «→SYNC» }",
        "for (int t = 0; t < 5000; t++) {
             tile[lane] = in[t]; SYNC for (int c = 0; c < 64; c++) a[i] += tile[c]; «→SYNC»
         }",
        "for (int t = 0; t < 5000; t++) { SYNC } tile[lane] = i; «→SYNC» a[i] = tile[0];",
        "tile[lane] = 0; «→SYNC» atomic_inc(&tile[3]);",
        "atomic_inc(&tile[3]); «→SYNC» a[i] = tile[lane];",
        "event_t copy = async_work_group_copy(tile, in, 64, 0);
         «→wait_group_events(1, &copy);» a[i] = tile[63 - lane];",
    ];
    assert_mended(ROW, "tile", &bodies);
}

#[test]
fn addresses_are_followed_through_helpers_pointers_vectors_and_structs() {
    let bodies = [
        "void put(global int *p, int v) { *p = v; } | put(a + «lane→i», i);",
        "int half_of(int x) { if (x < 0) return 0; return x >> «1→0»; } | a[half_of(i)] = i;",
        "global int *p = n > 5 ? a : b; p += i; p[0] = p[«1→0»];",
        "vstore4((int4)(i), 0, a + «3→4» * i);",
        "global int4 *p = (global int4 *)a; p[i].xw = p[i + 1].«zw→zy»;",
        "int2 at = (int2)(«0→i», 3); at = at.yx + 1; a[at.y] = i;",
        "((global char *)a)[i «→+ 4096»] = 1; b[i] = a[i];",
        "typedef struct { global int *cells; int step; } View;
         void put(View *v, int at) { v->cells[at * v->step] = at; }
         | View view = { a, «0→1» }; put(&view, i);",
        "void find(int *at) { *at = «get_local_id→get_global_id»(0); } | int at = 0; find(&at); a[at] = i;",
        "constant int steps[5] = { 0, 0, «1→0», 0, 0 }; | for (int s = 0; s < 5; s++) a[i + steps[s]] += 1;",
    ];
    assert_mended(ROW, "a", &bodies);
}

#[test]
fn parts_of_one_element_do_not_race() {
    let bodies = [
        "global int2 *p = (global int2 *)a; if (i & 1) p[i / 2].x = i; else p[i / 2].y = i;",
        "typedef struct { int x, y; } P; | global P *p = (global P *)a; p[i].x = p[i + 1].y;",
        "((global char *)a)[i] = i;",
        "vstore3((int3)(i), i, a);",
    ];
    assert_sound(ROW, &bodies);
}

#[test]
fn what_depends_on_data_is_skipped() {
    let bodies = [
        "a[in[i]] = i;",
        "if (in[i] == 5) a[0] = i;",
        "if (in[i] != 5) return; a[0] = i;",
        "int at = 0; if (in[i]) at = i; a[at] = i;",
        "int at = 0; for (int c = 0; c < in[0]; c++) at += i; a[at] = i;",
        "int at = 0; for (int c = 0; c < 9; c++) { if (c == 2) at = i; if (in[c]) break; } a[at] = i;",
        "int at = 0; for (int c = 0; c < 99999; c++) if (c == 99998) at = i; a[at] = i;",
        "for (int c = 0; c < 9; c++) { if (in[i] != c) continue; a[c] = i; }",
        "switch (in[i]) { case 1: return; case 2: break; default: return; } a[0] = i;",
        "int at[2] = { 0, 0 }; at[in[i]] = i; a[at[0]] = i;",
        "void set(int *p, int v) { *p = v; } | int at = 0; if (in[0]) set(&at, i); a[at] = i;",
        "union { int whole; float real; } u; u.whole = 0; u.real = i; a[u.whole & 0xffff] = i;",
        "int at = 0; *(float *)&at = as_float(i); a[at] = i;",
        "int at = 0; ((short *)&at)[0] = i; a[at] = i;",
        "int next(int i) { int c[2] = { 0 }; int old = c[0]; c[0] = -i; return i + old; }
         | for (int r = 0; r < 2; r++) a[next(i)] = i;",
        "a[(int)(i * 1.0f)] = i;",
        "tile[lane] = i; if (in[0]) { SYNC } a[i] = tile[0];",
        "if (lane == 0 || in[0]) { SYNC SYNC } tile[lane] = i; SYNC a[i] = tile[0];",
    ];
    assert_sound(ROW, &bodies);
}

#[test]
fn atomics_and_stores_of_one_value_are_no_race() {
    let bodies = [
        "atomic_inc(a); atomic_max(a, i);",
        "b[i] = i < a[0]; atomic_min(a, i);",
        "a[0] = 1;",
        "int flag; flag = n * 2; a[0] = flag;",
        "void set(global int *p, int v) { *p = v; } | set(a, 1); set(a + 1, 1);",
        "a[0] = in[3] + get_global_size(0);",
        "tile[0] = n; a[i] = tile[0];",
        "int old = a[0], seen; while ((seen = atomic_cmpxchg(a, old, old + i)) != old) old = seen;",
    ];
    assert_sound(ROW, &bodies);
}

#[test]
fn nothing_is_said_of_what_a_wait_may_order() {
    let bodies = [
        "while (atomic_cmpxchg(b, 0, 1)) {} a[0] += 1; atomic_xchg(b, 0);",
        "volatile global int *flag = b;
         if (i == 0) { a[0] = 7; *flag = 1; } else if (i == 64) { while (!*flag) {} a[1] = a[0]; }",
        "if (i == 0) { a[0] = 7; atomic_inc(b); }
         if (i == 64 + 41) while (!atomic_add(b, 0)) {}
         SYNC if (i == 64) a[1] = a[0];",
        "if (lane == 0) { a[i] = i; tile[0] = atomic_inc(b); } SYNC if (tile[0] == 15) a[1] += a[64];",
    ];
    assert_sound(ROW, &bodies);
}

#[test]
fn volatile_accesses_within_a_warp_are_no_race_on_a_device_with_warps() {
    let sum = |first: u32| {
        format!(
            "volatile local int *part = tile; part[lane] = in[i]; SYNC
             for (int gap = {first}; gap > 0; gap /= 2) if (lane < gap) part[lane] += part[lane + gap];"
        )
    };
    let without = grid([128, 1, 1], [128, 1, 1]);
    let with_warps = Grid {
        warp: Some(32),
        ..without
    };
    assert!(find(&sum(32), without).is_some());
    assert!(find(&sum(32), with_warps).is_none());
    assert!(find(&sum(64), with_warps).is_some());
}

#[test]
fn one_work_item_or_one_group_may_be_sound_where_more_are_not() {
    assert_sound(grid([1; 3], [1; 3]), &["a[0] += 1;"]);
    assert_sound(ONE_GROUP, &["a[lane] = i; SYNC b[i] = a[63 - lane];"]);
}

#[test]
fn overlapping_buffers_race_by_their_offsets() {
    let placed = |offset| {
        [(0, 0), (1, 0), (0, offset), (3, 0)]
            .map(|(allocation, offset)| Placement { allocation, offset })
    };
    assert_eq!(find_placed("a[i] = in[i];", ROW, &placed(0)), None);
    assert_eq!(find_placed("a[i] = in[i];", ROW, &placed(4096)), None);
    assert_eq!(find_placed("b[i] = in[i];", ROW, &placed(4)), None);
    assert_eq!(
        find_placed("a[i] = in[i];", ROW, &placed(400))
            .unwrap()
            .message,
        "kernel `k` has a data race on a[100], which is also in[0]: work-item 100 writes it, and \
         work-item 0 reads it"
    );
}

#[test]
fn the_remedy_suits_the_race() {
    let cases = [
        ("a[0] = a[0] + in[i];", ROW, "an atomic"),
        ("a[i + 1] = a[i];", ROW, "a second buffer"),
        ("a[lane] = in[i];", ROW, "a local id repeats"),
        ("a[i] = in[i];", PLANE, "a dimension 1"),
        ("tile[lane] = i; a[i] = tile[0];", ROW, "put `barrier("),
    ];
    for (body, grid, advice) in cases {
        let remedy = find(body, grid).unwrap().race.unwrap().remedy;
        assert!(remedy.contains(advice), "{body}: {remedy}");
    }
}
