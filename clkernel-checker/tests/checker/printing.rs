//! The safeguards that a device cannot be relied on to show the lack of.

use clkernel_checker::{ProvedKernel, Variant, Workarounds, allows_flag};

use crate::{check, read};

fn text(body: &str) -> String {
    let variant = crate::variant(|v| v.launch.disjoint = true);
    let source = format!(
        "void put(local int *p, int i, int n) {{ p[i] = n; }}
        void put_unless(local int *p, int i, int n) {{ if (n) return; p[i] = n; }}
        kernel void k(global int *a, global int *b, int n) {{ int i = get_global_id(0); {body} }}"
    );
    check(&source, variant).text
}

#[test]
fn a_proved_kernel_reads_as_it_was_written() {
    let source = "kernel void k(global float *c, global const float *a, int n) {
        int i = get_global_id(0);
        for (int j = 0; j < n; j++)
            c[i] += a[i * n + j];
    }";
    let expected = "\
#line 1 \"test.cl\"
kernel void k_checked(global float *c_1, global const float *a_1, int n_1) {
    int i_1 = (int)get_global_id(0);
    int j_1 = 0;
    for (;; j_1 = j_1 + 1) {
        if (!(j_1 < n_1)) break;
#line 4
        float a_2 = a_1[i_1 * n_1 + j_1];
        float c_2 = c_1[i_1];
#line 4
        c_1[i_1] = c_2 + a_2;
    }
}
";
    let checked = check(source, Variant::default());
    assert_eq!(
        &checked.text[checked.text.find("#line").unwrap()..],
        expected
    );

    for run in checked.lines {
        let directive = checked.text.lines().nth(run.start as usize - 2).unwrap();
        assert!(
            directive.starts_with(&format!("#line {}", run.line)),
            "{directive}"
        );
    }
}

#[test]
fn arithmetic_on_data_is_given_a_value() {
    assert!(text("a[i] = a[i] * b[i];").contains("(int)((uint)a_2 * (uint)b_2)"));
    assert!(text("a[i] = a[i] / b[i];").contains("ck_divide_int(a_2, b_2)"));
    assert!(text("a[i] = a[i] / 3;").contains("a_2 / 3"));
    assert!(text("a[i] = as_float(b[i]);").contains("ck_float_to_int("));
}

#[test]
fn only_an_index_that_others_may_change_is_volatile() {
    assert!(text("a[a[i]] = 1;").contains("volatile"));
    assert!(text("int j = i; if (j < a[0]) a[j] = 1;").contains("volatile"));
    assert!(!text("a[b[i]] = 1;").contains("volatile"));
    assert!(!text("a[i] = a[i] + 1;").contains("volatile"));
}

#[test]
fn restrict_is_left_off_where_work_items_talk() {
    assert!(text("a[i] = b[i];").contains("restrict"));
    for body in [
        "atomic_inc(a);",
        "barrier(CLK_GLOBAL_MEM_FENCE);",
        "mem_fence(CLK_GLOBAL_MEM_FENCE);",
        "*(volatile global int *)a = 1;",
    ] {
        assert!(!text(body).contains("restrict"), "{body}");
    }
    let own = "kernel void k(global int *restrict a, global int *restrict b) { *a = *b; }";
    assert!(!check(own, Variant::default()).text.contains("restrict"));
}

#[test]
fn a_group_votes_only_on_what_may_differ() {
    let cases = [
        ("if (n > 3) BARRIER;", false),
        (
            "for (int s = n; s > 0; s /= 2) { if (i < s) a[0] = 1; BARRIER; }",
            false,
        ),
        ("int s = i; s = n; while (s-- > 0) BARRIER;", false),
        ("BARRIER; if (i >= n) return; a[i] = 1;", false),
        ("if (get_group_id(0) >= n) return; BARRIER;", false),
        (
            "for (int s = 0; s < n; s++) { BARRIER; if (i) continue; a[0] = 1; }",
            false,
        ),
        ("if (i >= n) return; BARRIER;", true),
        ("if (a[0]) BARRIER;", true),
        ("int s = 0; if (i) s = 1; if (s) BARRIER;", true),
        (
            "for (int s = 0; s < n; s++) { BARRIER; if (i) break; }",
            true,
        ),
        (
            "for (int s = 0; s < n;) { BARRIER; if (i) continue; s++; }",
            true,
        ),
        (
            "int s = 0; for (int t = 0; t < n; t++) { if (s) BARRIER; s = i; }",
            true,
        ),
        ("switch (i) { case 0: BARRIER; }", true),
    ];
    for (body, votes) in cases {
        let text = text(&body.replace("BARRIER", "barrier(CLK_LOCAL_MEM_FENCE)"));
        assert_eq!(text.contains("ck_work_group_vote"), votes, "{body}");
    }
}

#[test]
fn a_loop_over_a_row_is_tested_once_before_it() {
    let text = text("int end = b[i + 1]; for (int j = b[i]; j < end; j++) a[j] = 1;");
    assert!(text.contains("a_1[j_1] = 1;"), "{text}");
    assert_eq!(text.matches("for (").count(), 2);
}

#[test]
fn text_of_the_users_stays_text() {
    let text = text(
        r#"printf("\"\\ ?\?/ \xff\n"); int $odd = 1, __attribute__x = 2; a[0] = $odd + __attribute__x;"#,
    );
    assert!(text.contains(r#"printf("\"\\ \?\?/ \377\n")"#), "{text}");
    assert!(text.contains("odd_1 + attribute__x_1"), "{text}");
}

#[test]
fn a_vector_in_a_format_becomes_a_conversion_for_each_lane() {
    let text = text(r#"printf("%%v2d %-4v3hhd%% %#v2lx %hd", (char3)(1), (ulong2)(2), 3);"#);
    assert!(
        text.contains(r#""%%v2d %-4d,%-4d,%-4d%% %#lx,%#lx %hd""#),
        "{text}"
    );
}

#[test]
fn no_call_of_printf_has_more_than_32_values() {
    for (count, expected) in [(32, &[32][..]), (33, &[32, 1]), (70, &[32, 32, 6])] {
        let (format, values) = ("%d ".repeat(count), ", 1".repeat(count));
        let text = text(&format!(r#"a[0] = printf("{format}"{values});"#));
        let calls = text.lines().filter(|line| line.contains("printf("));
        let found = Vec::from_iter(calls.map(|call| call.matches("%d").count()));
        assert_eq!(found, expected, "{text}");
    }
}

#[test]
fn on_a_gpu_up_to_eight_numbers_share_an_argument() {
    let buffers = String::from_iter((0..10).map(|n| format!(", global int *b{n}")));
    let stores = String::from_iter((0..10).map(|n| format!("b{n}[*at] = 0;")));
    let source = format!("kernel void k(global const int *at{buffers}) {{ {stores} }}");
    let text = check(&source, Variant::default()).text;
    let hidden = "ulong8 ck_numbers0, ulong4 ck_numbers1, global uint *ck_record)";
    assert!(text.contains(hidden), "{text}");
    assert!(text.contains("ulong ck_tag = ck_numbers1.s2;"), "{text}");
}

#[test]
fn a_pragma_stays_ahead_of_the_hidden_numbers() {
    let source = "#pragma OPENCL FP_CONTRACT OFF
        kernel void k(global int *a) { a[a[0]] = 0; }";
    let text = check(source, Variant::default()).text;
    let place = |what| text.rfind(what).expect(&text);
    assert!(place("FP_CONTRACT OFF") < place("ulong ck_tag ="), "{text}");
}

#[test]
fn only_the_loads_that_a_driver_would_move_are_volatile() {
    let is_volatile = |moved_loads, body: &str| {
        let source = format!(
            "#define MEET barrier(CLK_LOCAL_MEM_FENCE);
            #define ROUNDS for (int round = 0; round < n; round++)
            int pass(int value) {{ MEET return value; }}
            kernel void k(global int *a, int n) {{
                local int tile[64];
                tile[get_local_id(0)] = n;
                MEET
                {body}
            }}"
        );
        let variant = crate::variant(|v| v.driver.workarounds = moved_loads);
        check(&source, variant).text.contains("volatile local")
    };
    let cases = [
        ("ROUNDS MEET a[0] = tile[1];", true, false),
        ("ROUNDS MEET a[0] = tile[n & 63];", false, false),
        ("a[0] = tile[1];", false, false),
        ("int x = tile[1] + 1; MEET a[0] = x;", false, true),
        ("a[0] = pass(tile[1]);", false, true),
        (
            "int x = 0; ROUNDS x += tile[1]; MEET a[0] = x;",
            false,
            false,
        ),
    ];
    let none = Workarounds::default();
    for (body, earlier, later) in cases {
        assert!(!is_volatile(none, body), "{body}");
        assert_eq!(
            is_volatile(
                Workarounds {
                    reads_stale_locals: true,
                    ..none
                },
                body
            ),
            earlier,
            "{body}"
        );
        assert_eq!(
            is_volatile(
                Workarounds {
                    repeats_loads: true,
                    ..none
                },
                body
            ),
            later,
            "{body}"
        );
    }
}

#[test]
fn options_that_could_undo_a_safeguard_are_dropped() {
    assert!(allows_flag("-cl-fast-relaxed-math") && allows_flag("-cl-nv-maxrregcount=32"));
    for flag in [
        "-Werror",
        "-cl-strict-aliasing",
        "-mllvm",
        "-fpack-struct",
        "-funsigned-char",
        "-cl-std=CL1.1",
    ] {
        assert!(!allows_flag(flag), "{flag}");
    }
}

#[test]
fn a_limit_is_loaded_once_only_if_nothing_can_change_it() {
    let loops = |body| text(body).matches("for (").count();
    assert_eq!(loops("for (int j = b[i]; j < b[i + 1]; j++) a[j] = 1;"), 2);
    assert_eq!(loops("for (int j = b[i]; j < b[i + 1]; j++) b[j] = 1;"), 1);
    assert_eq!(loops("for (int j = b[i]; j < b[j]; j++) a[j] = 1;"), 1);
}

#[test]
fn local_memory_is_cleared_unless_the_group_fills_it_first() {
    let cases = [
        ("t[x] = 1; BARRIER; a[i] = t[0];", true),
        (
            "if (i < n) t[x] = b[i]; else t[x] = 0; BARRIER; a[i] = t[0];",
            true,
        ),
        (
            "while (n--) { t[y * 8 + x] = 1; BARRIER; a[i] = t[0]; }",
            true,
        ),
        (
            "while (n--) { t[x] = 1; BARRIER; a[0] = t[1]; } a[i] = t[0];",
            false,
        ),
        ("if (i < n) t[x] = 1; BARRIER; a[i] = t[0];", false),
        ("a[i] = t[0]; t[x] = 1; BARRIER; a[0] = t[1];", false),
        ("if (x) return; t[x] = 1; a[0] = t[1];", false),
        ("while (n-- > x) { t[x] = 1; a[0] = t[1]; }", false),
        ("put(t, x, 0); BARRIER; a[i] = t[0];", true),
        ("put(t + 1, x, 0); BARRIER; a[i] = t[0];", false),
        ("put(t, 0, 0); put(t, x, 0); BARRIER; a[i] = t[0];", false),
        ("put_unless(t, x, n); BARRIER; a[i] = t[0];", false),
        ("t[x] += 1; BARRIER; a[i] = t[0];", false),
        ("t[x + 1] = 1; BARRIER; a[i] = t[0];", false),
        ("t[2 * x] = 1; BARRIER; a[i] = t[0];", false),
        ("t[(uchar)x] = 1; BARRIER; a[i] = t[0];", false),
        ("if (n) x = 0; t[x] = 1; BARRIER; a[i] = t[0];", false),
        ("((local char *)t)[4 * x] = 1; BARRIER; a[i] = t[0];", false),
    ];
    for (body, is_filled) in cases {
        let start = "local int t[512]; int x = get_local_id(0), y = get_local_id(1);";
        let body = body.replace("BARRIER", "barrier(CLK_LOCAL_MEM_FENCE)");
        let text = text(&format!("{start} {body}"));
        assert!(text.contains("cleared"), "{body}");
        assert_eq!(text.contains(">= 2048UL"), is_filled, "{body}");
    }
}

#[test]
fn small_indices_into_rows_are_summed_in_an_int() {
    let rows = |index| text(&format!("int t[4][8] = {{1}}; a[0] = t[{index}][n & 7];"));
    assert!(!rows("i").contains("* 8UL"));
    assert!(rows("b[i]").contains("* 8UL"));
}

#[test]
fn only_what_is_written_is_restrict_and_only_if_no_pointer_is_chosen() {
    assert!(text("a[i] = b[i];").contains("*restrict a_1, global int *b_1"));
    assert!(!text("a[0] = 1; a[1] = (n ? a : b)[0];").contains("restrict"));
}

#[test]
fn only_a_cpu_prints_a_string_that_is_no_literal() {
    let (program, kernel) = read(r#"kernel void k(int n) { printf("%s", n ? "a" : "b"); }"#);
    let on = |cpu| {
        let variant = crate::variant(|v| v.driver.cpu = cpu);
        ProvedKernel::new(&program, kernel)
            .unwrap()
            .print(&variant)
            .map(drop)
    };
    assert_eq!(on(true), Ok(()));
    assert!(on(false).unwrap_err().what.contains("no literal"));
}

#[test]
fn without_restrict_a_disjoint_index_is_still_an_ordinary_load() {
    let source = "kernel void k(global int *a, global const int *b) { a[b[0]] = 1; }";
    let text = |disjoint| {
        let variant = crate::variant(|v| {
            v.launch.disjoint = disjoint;
            v.driver.avoids_restrict = true;
        });
        check(source, variant).text
    };
    assert!(text(false).contains("volatile"));
    assert!(!text(true).contains("volatile") && !text(true).contains("restrict"));
}

#[test]
fn a_required_work_group_that_fills_local_memory_needs_no_clearing() {
    let clears = |size: usize| {
        let source = format!(
            "__attribute__((reqd_work_group_size({size}, 1, 1))) kernel void k(global int *a) {{
                local int tile[8];
                tile[get_local_id(0)] = 1;
                barrier(CLK_LOCAL_MEM_FENCE);
                a[0] = tile[7];
            }}"
        );
        check(&source, Variant::default()).text.contains("cleared")
    };
    assert_eq!([clears(7), clears(8)], [true, false]);
}

#[test]
fn a_local_array_of_arrays_is_one_row() {
    assert!(text("local int t[4][8]; a[i] = t[n][i];").contains("local int t_1[32];"));
}

#[test]
fn checks_are_hinted_on_request_and_never_beside_a_barrier() {
    let hints = |hinted, body: &str| {
        let source = format!("kernel void k(global int *a, global const int *b) {{ {body} }}");
        let variant = crate::variant(|v| v.driver.gains_by_hints = hinted);
        let text = check(&source, variant).text;
        text.matches("__builtin_expect").count()
    };
    assert_eq!(hints(true, "a[b[0]] = 1;"), 1);
    assert_eq!(hints(false, "a[b[0]] = 1;"), 0);
    assert_eq!(hints(true, "if (b[0]) a[0] = 1;"), 0);
    assert_eq!(hints(true, "a[b[0]] = 1; barrier(0);"), 0);
    // One for the test before the loop, and one for the check in the copy that keeps it.
    assert_eq!(
        hints(true, "for (uint k = 0, n = b[0]; k < n; k++) a[k] = 1;"),
        2
    );
}

#[test]
fn edge_groups_are_set_apart_only_in_a_kernel_without_a_branch() {
    let is_apart = |body: &str| {
        let source = format!("kernel void k(global int *a) {{ {body} }}");
        let variant = crate::variant(|v| {
            v.launch.padded = true;
            v.driver.cpu = true;
            v.driver.masks_slowly = true;
        });
        check(&source, variant).text.contains("get_group_id")
    };
    assert!(is_apart("a[get_global_id(0)] = 1;"));
    assert!(!is_apart("a[a[get_global_id(0)]] = 1;"));
    assert!(!is_apart("if (a[0]) a[get_global_id(0)] = 1;"));
}

#[test]
fn a_pointer_to_a_struct_moves_before_it_is_cast_if_asked() {
    let source = "typedef struct { int key, values[3]; } Record;
        kernel void k(global Record *records, global int *a) { records[0].values[a[1]] = a[2]; }";
    let text = |steps_in_bytes| {
        let variant = crate::variant(|v| v.driver.workarounds.loses_strides = steps_in_bytes);
        check(source, variant).text
    };
    assert!(text(false).contains("((global int *)records_1)["));
    assert!(text(true).contains("(global ck_byte *)records_1 + "));
    assert!(text(true).contains("a_1[2]"));
}
