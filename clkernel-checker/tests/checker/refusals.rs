//! What cannot be checked, and what looks like it but can.

use clkernel_checker::{Variant, admit, check_function, private_bytes};

use crate::{check, read, read_with};

#[track_caller]
fn refusal(source: &str) -> Option<(u32, String)> {
    let (program, kernel) = read_with(source, "-cl-std=CL2.0");
    let refusal = admit(&program, kernel).err()?;
    Some((program.place(refusal.extent).line, refusal.what))
}

#[test]
fn each_refusal_names_its_construct_and_its_line() {
    let cases = [
        (
            "int f(int n) {\nreturn n ? f(n - 1) : 0; }",
            "a[0] = f(3);",
            "recursion",
        ),
        (
            "",
            "\n*(global int *)a[0] = 1;",
            "an integer that is cast to a pointer",
        ),
        (
            "",
            "\n**(global int *global *)a = 1;",
            "a pointer that is loaded from",
        ),
        (
            "",
            "\nunion { global int *p; long n; } u; u.p = a;",
            "a union that holds a pointer",
        ),
        (
            "",
            "global int *p = a;\n*(private long *)&p = 1;",
            "a cast to or from a pointer",
        ),
        (
            "int *f(void) { int x;\nreturn &x; }",
            "*f() = 1;",
            "a pointer to a private variable",
        ),
        (
            "void f(int **p) { int x;\n*p = &x; }",
            "int *p; f(&p);",
            "a pointer to a private variable",
        ),
        (
            "void set(int **p, int *q) { *p = q; } void f(int **p) { int x;\nset(p, &x); }",
            "int *p; f(&p);",
            "a pointer to a private variable",
        ),
        (
            "",
            "int *p = a;\n*(global int *)p = 1;",
            "a cast out of the generic",
        ),
        (
            "\nglobal int count;",
            "a[0] = count++;",
            "a `global` variable",
        ),
        ("", "\nprintf(\"%d %d\", 1);", "a `printf` with too few"),
        (
            "",
            "\nprintf(\"%n\", a);",
            "a `printf` whose format is not valid",
        ),
        (
            "",
            "\nprintf(\"%s\", (global char *)a);",
            "a `printf` argument",
        ),
    ];
    for (before, body, start) in cases {
        let (line, what) = refusal(&format!(
            "{before} kernel void k(global int *a) {{ {body} }}"
        ))
        .expect(body);
        assert!(what.starts_with(start), "{body}: {what}");
        assert_eq!(line, 2, "{body}");
    }
}

#[test]
fn pointers_that_stay_within_their_frames_are_taken() {
    let source = "
        typedef struct { int *from; global int *to; } Job;
        void start(Job *job, int *from, global int *to) { job->from = from; job->to = to; }
        int *larger(int *a, int *b) { return *a > *b ? a : b; }
        void work(int *given, global int *to) {
            int own = 1;
            Job job;
            start(&job, larger(&own, given), to);
            *job.to = *job.from;
        }
        const int table[2] = {1, 2};
        kernel void k(global int *a) { int x = table[a[0] & 1]; work(&x, a); }";
    assert_eq!(refusal(source), None);
}

#[test]
fn a_function_for_others_to_call_takes_values_and_meets_nobody() {
    let source = "
        int pick(int a, int b) { int both[2] = {a, b}; return both[a]; }
        int first(global int *a) { return *a; }
        int waits(int a) { barrier(CLK_LOCAL_MEM_FENCE); return a; }
        kernel void k(void) {}";
    let (program, _) = read(source);
    let [pick, first, waits] = ["pick", "first", "waits"].map(|name| {
        let (id, _) = program
            .functions
            .iter()
            .find(|(_, function)| function.name == name)
            .unwrap();
        check_function(&program, id, "op_")
    });

    let pick = pick.unwrap();
    assert_eq!(
        (pick.entry.as_str(), pick.parameters.len()),
        ("op_ck_entry", 2)
    );
    assert!(pick.text.contains("< 2UL)"), "{}", pick.text);
    assert!(first.is_err() && waits.is_err());
}

#[test]
fn private_memory_counts_each_call_and_also_a_refused_kernel() {
    let helper = "int f(int i) { int notes[1024]; notes[i] = i; return notes[i / 2]; }";
    let bytes = |body: &str| {
        let (program, kernel) = read(&format!(
            "{helper} kernel void k(global int *a) {{ {body} }}"
        ));
        private_bytes(&program, kernel) / 4096
    };
    assert_eq!(bytes("a[0] = 1;"), 0);
    assert_eq!(bytes("a[0] = f(a[0]) + f(a[1]);"), 2);
    assert_eq!(bytes("*(global int *)(size_t)f(a[0]) = 1;"), 1);
}

#[test]
fn no_chain_of_pointers_exposes_a_stored_pointer() {
    let with = |cast: &str| {
        refusal(&format!(
            "typedef struct {{ global int *data; }} Span;
            typedef struct {{ Span *span; }} Holder;
            typedef struct {{ void *any; }} Other;
            kernel void k(global int *a) {{
                Span s = {{a}}, *p = &s, **pp = &p, *row[2] = {{p, p}};
                Holder holder = {{p}};
                global int **q = &a, ***qq = &q;
                long n, *number = &n;
                {cast};
            }}"
        ))
    };
    for cast in [
        "(void **)pp",
        "(uchar ***)&pp",
        "(void **)&pp",
        "(void **)row",
        "(void *(*)[2])&row",
        "(void **)&holder.span",
        "(Other *)&holder",
        "(Holder **)pp",
        "(long **)qq",
        "(Span **)&number",
        "void **implicit = pp",
        "Other other = {p}",
        "vload2(0, (long *)q)",
    ] {
        let (_, what) = with(cast).expect(cast);
        assert!(what.starts_with("a cast to or from"), "{cast}: {what}");
    }
    for cast in [
        "(const Span **)pp",
        "(Span **)&row",
        "(global void ***)qq",
        "(void **)&number",
    ] {
        assert_eq!(with(cast), None, "{cast}");
    }
}

#[test]
fn private_memory_counts_small_arrays_and_unnamed_copies() {
    let bytes = |body: &str, options: &str| {
        let source = format!(
            "typedef struct {{ int a[25000]; }} Big;
            int small(int i) {{ int t[50]; t[i] = i; return t[i / 2]; }}
            int waits(int i) {{ int16 v = i; barrier(CLK_LOCAL_MEM_FENCE); return v.s3; }}
            int scalar(global int *p) {{ return *p; }}
            int ignores(Big b) {{ return 1; }}
            kernel void k(global int *a, global Big *big) {{ {body} }}"
        );
        let (program, kernel) = read_with(&source, options);
        private_bytes(&program, kernel)
    };
    let ten = |call: &str| format!("a[0] = {call};").repeat(10);
    assert!(bytes(&ten("small(a[0])"), "") >= 10 * 200);
    assert!(bytes(&ten("waits(a[0])"), "") >= 10 * 64);
    assert!(bytes(&ten("scalar(a)"), "") < 100);
    assert!(bytes(&ten("scalar(a)"), "-cl-opt-disable") >= 10 * 40);

    let copies = |body| bytes(body, "-cl-opt-disable") / 100_000;
    assert_eq!(copies("Big b = {0}; a[0] = b.a[a[0]];"), 1);
    assert_eq!(copies("while (*a) { Big b = {0}; *a = b.a[*a]; }"), 2);
    assert_eq!(copies("big[0] = big[1];"), 2);
    assert_eq!(copies("Big b; a[0] = ignores(b) + ignores(b);"), 5);
}

#[test]
fn pragmas_on_floating_point_are_printed_or_refused() {
    let kernel = "kernel void k(global float *a) { a[0] = a[1] * a[2] + a[3]; }";
    let source = format!(
        "#pragma STDC FP_CONTRACT OFF\n#pragma clang fp reassociate(off) contract(fast)\n{kernel}"
    );
    let text = check(&source, Variant::default()).text;
    let pragmas = ["reassociate(off)", "contract(fast)", "FP_CONTRACT OFF"];
    assert_eq!(pragmas.map(|it| text.contains(it)), [true, true, false]);

    let (_, what) = refusal(&format!("#pragma float_control(precise, on)\n{kernel}")).unwrap();
    assert!(what.contains("float_control"), "{what}");
}

#[test]
fn a_pointer_escapes_only_where_a_callee_stores_or_returns_it() {
    let with = |body: &str| {
        refusal(&format!(
            "typedef struct {{ int *at; }} Cursor;
            typedef struct {{ Cursor *cursor; }} Parser;
            void next(Cursor *c, int *out) {{ *out = *c->at++; }}
            void aim(Cursor *c, int *at) {{ c->at = at; }}
            void aim_deep(Parser p, int *at) {{ aim(p.cursor, at); }}
            void copy(Cursor *to, Cursor *from) {{ *to = *from; }}
            int *first(int *a, int *b) {{ return a; }}
            int *swap_in(Cursor *a, Cursor *b, int *at) {{ a->at = at; return b->at; }}
            int *f(Cursor *given) {{ int x; Cursor own = {{&x}}, other; {body}; return 0; }}
            kernel void k(global int *a) {{ Cursor c; f(&c); }}"
        ))
    };
    for body in [
        "next(given, &x)",
        "aim(given, first(given->at, &x))",
        "copy(&other, given); copy(given, &other)",
        "copy(&own, given)",
        "return first(given->at, &x)",
    ] {
        assert_eq!(with(body), None, "{body}");
    }
    for body in [
        "aim(given, first(&x, 0))",
        "aim_deep((Parser){given}, &x)",
        "copy(given, &own)",
        "for (;;) { copy(given, &other); other = own; }",
        "aim_deep((Parser){&other}, &x); return other.at",
        "return swap_in(&other, &other, &x)",
        "int **member = &given->at; *member = &x",
    ] {
        let (_, what) = with(body).expect(body);
        assert!(what.contains("may outlive"), "{body}: {what}");
    }
}

#[test]
fn a_fence_between_copies_is_a_barrier() {
    let source = "kernel void k(void) { async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE); }";
    let text = check(source, Variant::default()).text;
    assert!(
        text.contains("barrier(") && !text.contains("copy_fence"),
        "{text}"
    );
}

#[test]
fn a_half_without_its_extension_points_to_vload_half() {
    let source = "kernel void k(global half *h, global float *f) { f[0] = h[0]; }";
    let mut input = clkernel_syntax::Input::new("test.cl", source, ".");
    input.device_macros = vec![("cl_khr_fp16".into(), None)];
    let program = clkernel_syntax::read(&input);
    let refused = admit(&program, program.kernel("k").unwrap()).unwrap_err();
    assert!(refused.what.contains("`vload_half`"), "{}", refused.what);
    assert_eq!(refusal(source), None);
}

#[test]
fn a_shuffle_may_diverge_unless_the_driver_gets_that_wrong() {
    let source = "
        int neighbour(int x) { return sub_group_shuffle(x, 1u); }
        kernel void k(global int *a) { if (get_sub_group_local_id() < 2) neighbour(1); }";
    let votes = |follows_first_item| {
        let mut variant = Variant::default();
        variant.driver.workarounds.follows_first_item = follows_first_item;
        check(source, variant).text.contains("vote")
    };
    assert_eq!([false, true].map(votes), [false, true]);
}

#[test]
fn a_global_variable_is_taken_only_if_nothing_can_write_it() {
    let with = |other: &str| {
        refusal(&format!(
            "global int table[2] = {{1, 2}};
            kernel void other(global int *a) {{ {other}; }}
            kernel void k(global int *a) {{ *a = table[*a]; }}"
        ))
    };
    for other in ["*a = *(table + 1)", "*a = vload2(0, table).x"] {
        assert_eq!(with(other), None, "{other}");
    }
    for other in [
        "table[1]++",
        "*table = 1",
        "(table + 1)[0] = 1",
        "atomic_inc(&table[0])",
        "global const int *p = table; *(global int *)p = 1",
    ] {
        assert!(with(other).is_some(), "{other}");
    }
}
