//! The typed program: its shape, its values, and what it rests on.

use clkernel_syntax::typed::{ExprId, ExprKind, Initializer, Program, StatementKind, Unroll};
use clkernel_syntax::{Bodies, GUARD_FILE, Guards, Input, Number, read};

use crate::{input, sound};

fn program(input: &Input) -> Program {
    let program = read(input);
    assert_eq!((&program.errors, &program.mistakes), (&vec![], &vec![]));
    program
}

fn statements(program: &Program) -> impl Iterator<Item = &StatementKind> {
    let kernel = &program.functions[program.kernel("k").unwrap()];
    kernel
        .body
        .iter()
        .flatten()
        .map(|statement| &statement.kind)
}

fn expressions(program: &Program) -> Vec<ExprId> {
    let expression = |kind: &StatementKind| match kind {
        StatementKind::Expression(expression) => Some(*expression),
        _ => None,
    };
    statements(program).filter_map(expression).collect()
}

/// Each step by its name, with the type of each conversion, and loads of variables left out.
fn sketch(program: &Program, id: ExprId) -> String {
    let (expression, children) = (program.expressions[id], program.children(id));
    let name = match expression.kind {
        ExprKind::Variable(id) => return program.variables[id].name.clone(),
        ExprKind::Integer | ExprKind::Float => return program.spelling(expression.extent).into(),
        ExprKind::Named(named) => return named.c_name().into(),
        ExprKind::Load(_) if program.children(children[0]).is_empty() => {
            return sketch(program, children[0]);
        }
        ExprKind::Convert(_) | ExprKind::Splat(_) => program.types.display(expression.ty),
        ExprKind::Binary(op, ..) => op.c_name().into(),
        ExprKind::Field(_, position) => format!(".{position}"),
        ExprKind::Swizzle(_, lanes) => format!("{:?}", lanes.as_slice()),
        ExprKind::Update { within, .. } => format!("Update as {}", program.types.display(within)),
        kind => format!("{kind:?}").split(['(', ' ']).next().unwrap().into(),
    };
    let children: Vec<_> = children.iter().map(|&it| sketch(program, it)).collect();
    format!("{name}({})", children.join(", "))
}

#[test]
fn every_implicit_step_is_written_out() {
    let cases = [
        ("c + 1u", "+(uint(c), 1u)"),
        ("v * c", "*(v, float4(float(c)))"),
        ("c << n", "<<(int(c), n)"),
        ("c *= 0.5f", "Update as float(c, 0.5f)"),
        ("n = a[c]", "Assign(n, long(Load(Index(Decay(a), c))))"),
        ("s->f", "Load(.1(.1(Deref(s))))"),
        ("c + s", "Offset(s, c)"),
        ("s ? s : 0", "Conditional(s, s, Null())"),
        ("v.hi.yx", "Load([1, 0]([2, 3](v)))"),
        ("(int2)(c, n).y", "[1](Vector(int(c), int(n)))"),
        ("fmax(v, 1)", "Builtin(v, float(1))"),
        (
            "barrier(CLK_LOCAL_MEM_FENCE)",
            "Builtin(uint(CLK_LOCAL_MEM_FENCE))",
        ),
    ];
    for (text, expected) in cases {
        let program = program(&input(
            &format!(
                "struct S {{ int a; union {{ int i; float f; }}; }};
                kernel void k(char c, long n, float4 v, global struct S *s) {{ int a[2]; {text}; }}"
            ),
            "",
        ));
        assert_eq!(sketch(&program, expressions(&program)[0]), expected);
    }
}

#[test]
fn only_what_is_the_same_on_every_driver_has_a_value() {
    let program = program(&input(
        "enum { FENCE = CLK_GLOBAL_MEM_FENCE };
        kernel void k(int n) {
            const int size = sizeof(float3);
            size / 3; (uchar)-1; 0 && n++; 1 / 4.0f; -1u >> 33;
            n; (n++, 1); 1 / 0; CLK_FILTER_LINEAR | 1; FENCE;
        }",
        "",
    ));
    let values = expressions(&program).into_iter();
    let values: Vec<_> = values.map(|id| program.value(id)).collect();
    let (int, quarter) = (Number::Int, Number::Float(0.25));
    let known = [int(5), int(255), int(0), quarter, int(i32::MAX.into())];
    assert_eq!(values, [known.map(Some), [None; 5]].concat());
}

#[test]
fn initialisers_are_flattened_to_offsets() {
    type Values = &'static [(u64, i128)];
    let cases: [(&str, u64, Values); 7] = [
        ("int x[][2] = {1, 2, 3}", 16, &[(0, 1), (4, 2), (8, 3)]),
        (
            "short x[] = {[2] = 1, 2, [0] = 3}",
            8,
            &[(4, 1), (6, 2), (0, 3)],
        ),
        (
            "char x[] = {[1 ... 2] = 7, 8}",
            4,
            &[(1, 7), (2, 7), (3, 8)],
        ),
        ("char x[] = \"\\xff\"", 2, &[(0, -1), (1, 0)]),
        ("S x = {1, 2, 3}", 12, &[(0, 1), (4, 2), (8, 3)]),
        ("S x = {.b[1] = 1, .c = 2, .i = 3}", 12, &[(8, 2), (4, 3)]),
        ("int x[1][2] = {1, 2, [0] = {3}}", 8, &[(0, 3)]),
    ];
    for (declaration, size, expected) in cases {
        let types = "typedef struct { char a; union { int i; char b[4]; }; int c; } S;";
        let program = program(&input(&format!("{types} constant {declaration};"), ""));
        let (_, variable) = program.variables.iter().last().unwrap();
        let Some(Initializer::Parts(parts)) = &variable.initializer else {
            panic!("{declaration}")
        };
        let found = parts.iter().map(|it| (it.offset, program.value(it.value)));
        let expected = expected.iter().map(|&(at, it)| (at, Some(Number::Int(it))));
        assert!(found.eq(expected), "{declaration}: {parts:?}");
        assert_eq!(program.types.layout(variable.ty).unwrap().size, size);
    }
}

#[test]
fn a_loop_keeps_its_hint() {
    let text = "#define N 2
        kernel void k() {
            #pragma unroll N * 2
            while (0) ;
            while (0) ;
            _Pragma(\"unroll\") while (0) ;
            __attribute__((opencl_unroll_hint(1))) while (0) ;
        }";
    let program = program(&input(text, ""));
    let hints = statements(&program).map(|kind| match kind {
        StatementKind::Loop(found) => found.unroll,
        _ => panic!(),
    });
    let (by, fully) = (|factor| Some(Unroll::By(factor)), Some(Unroll::Fully));
    assert!(hints.eq([by(4), None, fully, by(1)]));
}

#[test]
fn a_mistake_counts_against_the_kernels_that_reach_it() {
    let text = "typedef struct { flaot a; } S;
        int faulty(void) { return slip; }
        int through(void) { return faulty(); }
        void unused(void) { stray; }
        kernel void calls(void) { through(); }
        kernel void uses(void) { S s; }
        kernel void clean(void) { }";
    let mut input = input(text, "");
    let program = read(&input);
    let reached = |name| {
        let mistake = program.mistake_reached(program.kernel(name).unwrap());
        mistake.map(|found| program.sources.text(found.site.span))
    };
    assert_eq!(
        ["calls", "uses", "clean"].map(reached),
        [Some("slip"), Some("flaot"), None]
    );

    let choices = [
        (Bodies::All, 3),
        (Bodies::Reached, 2),
        (Bodies::Kernel("calls".into()), 2),
        (Bodies::Kernel("clean".into()), 1),
        (Bodies::None, 1),
    ];
    for (bodies, mistakes) in choices {
        input.bodies = bodies;
        assert_eq!(read(&input).mistakes.len(), mistakes, "{:?}", input.bodies);
    }
}

#[test]
fn a_place_follows_line_directives_and_leaves_macros() {
    let text = "#define AT(i) g[i]\n#line 40 \"lens.cl\"\nkernel void k(global int *g) {\n/* é */ g[1]; AT(2); }";
    let program = program(&input(text, ""));
    let places = expressions(&program).into_iter().map(|id| {
        let place = program.place(program.expressions[id].extent);
        let marked = &place.text[place.range];
        format!("{}:{}:{} {marked}", place.file, place.line, place.column)
    });
    assert!(places.eq(["lens.cl:41:9 g[1]", "lens.cl:41:15 AT"]));
}

#[test]
fn what_is_guessed_of_the_device_is_listed_and_can_be_overridden() {
    let text = "#define OWN 1
        #if OWN && defined(VENDOR) || __OPENCL_VERSION__ >= 200 && CL_VERSION_2_0
        #endif
        kernel void k() { 0.5; sizeof(size_t); }";
    let mut input = input(text, "");
    let seen = |input: &Input| {
        let program = program(input);
        let assumed = program.assumptions.iter();
        let assumed = assumed.map(|it| format!("{} {:?} {}", it.name, it.value, it.expanded));
        let types = expressions(&program).into_iter();
        let types = types.map(|id| program.types.display(program.expressions[id].ty));
        assumed.chain(types).collect::<Vec<_>>().join("; ")
    };
    assert_eq!(
        seen(&input),
        r#"VENDOR None false; __OPENCL_VERSION__ Some("120") true; cl_khr_fp64 Some("1") false; double; ulong"#
    );

    input.address_bits = 32;
    input.device_macros = vec![
        ("VENDOR".into(), Some("2".into())),
        ("__OPENCL_VERSION__".into(), Some("300".into())),
        ("cl_khr_fp64".into(), None),
    ];
    assert_eq!(
        seen(&input),
        r#"VENDOR Some("2") false; __OPENCL_VERSION__ Some("300") true; cl_khr_fp64 None false; float; uint"#
    );
}

#[test]
fn the_guards_hold_for_the_device_that_was_guessed_and_fail_for_another() {
    let text = "#ifdef WIDE\n#define real double\n#else\n#define real float\n#endif
        typedef struct { real mass; global int *next; enum { A, B } kind; } Body;
        kernel void k(global Body *bodies, real dt, struct { int a; } own) { }";
    let source = sound(text).device_source(Guards::With);
    let mut input = input(&source.text, "");
    program(&input);

    input.device_macros = vec![("WIDE".into(), Some("1".into()))];
    let program = read(&input);
    let failed = program.mistakes.iter().map(|mistake| {
        let place = program.sources.place(mistake.site);
        assert_eq!(place.file, GUARD_FILE);
        source.guards[place.line as usize - 1].as_str()
    });
    let failed: Vec<_> = failed.collect();
    assert!(
        failed.contains(&"the type of field `mass` of struct `Body`"),
        "{failed:?}"
    );
}
