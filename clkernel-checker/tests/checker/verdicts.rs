//! What the host makes of a launch.

use clkernel_checker::{Hidden, Number, Plan, Variant, Verdict, review};

use crate::{Launch, check, launch, read_with};

const SAXPY: &str = "kernel void k(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}";

fn message(launch: Launch, plan: &Plan) -> String {
    match launch.judge(plan) {
        Verdict::Fault(report) => report.message,
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_first_work_item_out_of_bounds_is_named_at_once() {
    let plan = check(SAXPY, Variant::default()).plan;
    assert_eq!(
        message(launch(&[0, 12, 12], [9, 1]), &plan),
        "kernel `k` read x[3], but `x` has 3 elements (work-item 3)"
    );
    assert_eq!(
        message(launch(&[0, 12, 4], [9, 1]), &plan),
        "kernel `k` read y[1], but `y` has 1 element (work-item 1)"
    );
    let offset = Launch {
        offset: 7,
        ..launch(&[0, 12, 12], [2, 1])
    };
    assert_eq!(
        message(offset, &plan),
        "kernel `k` read x[7], but `x` has 3 elements (work-item 7)"
    );
}

#[test]
fn an_access_that_may_not_happen_is_left_to_the_device() {
    let source = "kernel void k(global int *a, global int *b) {
        size_t i = get_global_id(0);
        if (a[i]) b[i] = 1;
    }";
    let plan = check(source, Variant::default()).plan;
    let Verdict::Doubted(doubted) = launch(&[32, 16], [8, 1]).judge(&plan) else {
        panic!("only the data can tell");
    };

    let variant = crate::variant(|v| v.launch.doubted = doubted);
    let length = Number::Length {
        parameter: 1,
        unit: 4,
    };
    assert_eq!(
        check(source, variant).plan.hidden,
        [Hidden::Numbers(vec![length, Number::Tag]), Hidden::Record]
    );
}

#[test]
fn an_index_that_descends_by_wrapping_is_no_certain_fault() {
    let source = "kernel void k(global char *a) { a[7 + get_global_id(0) * -1] = 1; }";
    let plan = check(source, Variant::default()).plan;
    let verdict = launch(&[8], [8, 1]).judge(&plan);
    assert!(!matches!(verdict, Verdict::Fault(_)), "{verdict:?}");
}

#[test]
fn every_variant_has_the_same_plan_and_it_survives_the_cache() {
    let source = "kernel void k(global int *a, global const int *at, int n) {
        for (int round = 0; round < n; round++) {
            for (int i = at[0]; i < at[1]; i++) a[i] += a[at[i]];
            if (a[round]) barrier(CLK_GLOBAL_MEM_FENCE);
        }
    }";
    let plan = check(source, Variant::default()).plan;
    assert_eq!(Plan::from_bytes(&plan.to_bytes()).as_ref(), Some(&plan));

    let other = crate::variant(|v| {
        v.launch.doubted = u64::MAX;
        v.launch.disjoint = true;
        v.driver.cpu = true;
        v.switches.audit = true;
    });
    assert!(check(source, other).plan.matches(&plan));
    assert!(!check(SAXPY, other).plan.matches(&plan));
}

#[test]
fn only_a_kernel_that_cannot_see_its_work_group_may_be_padded() {
    let cases = [
        (
            "a[0] = get_global_size(0) + get_global_offset(1) + get_work_dim();",
            true,
        ),
        ("a[0] = get_local_id(0);", false),
        ("a[0] = get_num_groups(0);", false),
        ("barrier(CLK_GLOBAL_MEM_FENCE);", false),
        ("local int shared; shared = 1; a[0] = shared;", false),
    ];
    for (body, paddable) in cases {
        let source = format!("kernel void k(global int *a) {{ {body} }}");
        assert_eq!(
            check(&source, Variant::default()).plan.paddable,
            paddable,
            "{body}"
        );
    }
}

/// Asserts that a launch of one work-item, which leaves its buffer, meets a check.
#[track_caller]
fn assert_checked(source: &str, arguments: &[i128]) {
    let plan = check(source, Variant::default()).plan;
    let doubted = match launch(arguments, [1, 1]).judge(&plan) {
        Verdict::Holds => 0,
        Verdict::Doubted(doubted) => doubted,
        Verdict::Fault(_) => return,
    };
    let variant = crate::variant(|v| v.launch.doubted = doubted);
    let hidden = check(source, variant).plan.hidden;
    assert!(hidden.contains(&Hidden::Record), "{source}");
}

#[test]
fn the_limit_of_an_inner_loop_does_not_bound_the_outer_counter() {
    let inner_loops = [
        "for (int j = 0; start + j < n; j++) count++;",
        "for (int j = 0; start + 1 <= n; j++) if (++count > 3) break;",
        "while (start + count < n) count++;",
    ];
    for inner in inner_loops {
        let source = format!(
            "kernel void k(global char *a, int tiles, int n) {{
                for (int t = 0; t < tiles; t++) {{
                    int start = t * 16, count = 0;
                    {inner}
                    a[start] = count;
                }}
            }}"
        );
        assert_checked(&source, &[65, 8, 64]);
    }
}

#[test]
fn an_object_may_have_several_addresses() {
    let differences = [
        "own() - deeper()",
        "(long)(generic int *)shared - (long)shared",
    ];
    for difference in differences {
        let source = format!(
            "long own(void) {{ int t[4]; return (long)t; }}
            long deeper(void) {{ return own(); }}
            kernel void k(global char *a, local int *shared) {{ a[{difference}] = 1; }}"
        );
        let (program, kernel) = read_with(&source, "-cl-std=CL2.0");
        let checks = review(&program, kernel).unwrap().checks;
        assert_eq!(checks.len(), 1, "{difference}");
    }
}

#[test]
fn a_sum_that_wrapped_is_not_the_same_sum_in_a_wider_type() {
    for operation in ["% 7", "/ 7", "& -4", "^ 5", ">> 1"] {
        let source = format!(
            "kernel void k(global char *a, int n) {{
                int sum = a[0] + n;
                long wrapped = sum, whole = (long)(sum - n) + n;
                a[(wrapped {operation}) - (whole {operation})] = 1;
            }}"
        );
        assert_checked(&source, &[1, i32::MAX.into()]);
    }
}

/// The launch holds only if each index that C's own arithmetic gives is within the buffer.
#[test]
fn a_launch_that_holds_stays_within_its_buffer() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut held, mut doubted) = (0, 0);

    for _ in 0..400 {
        let (index, guard) = (Term::random(&mut rng, 3), Term::random(&mut rng, 2));
        let source = format!(
            "kernel void k(global char *a, int m, int n) {{
                int i = get_global_id(0);
                for (int j = m; j < n && j < 6; j++) if ({guard} < n) a[{index}] = 1;
            }}"
        );
        let plan = check(&source, Variant::default()).plan;
        if plan.hidden.contains(&Hidden::Record) {
            continue;
        }

        for _ in 0..60 {
            let n = rng
                .choice([i32::MIN, -1, 0, 1, 2, 5, 9, 40, 1 << 30, i32::MAX])
                .unwrap();
            let (m, items, bytes) = (rng.i32(-2..5), rng.i32(1..9), rng.i32(0..80));
            let arguments = [bytes, m, n].map(i128::from);
            if launch(&arguments, [items.into(), 1]).judge(&plan) != Verdict::Holds {
                doubted += 1;
                continue;
            }
            for values in (0..items).flat_map(|i| (m..n.min(6)).map(move |j| [i, j, m, n])) {
                if guard.value(values) < n {
                    assert!(
                        (0..bytes).contains(&index.value(values)),
                        "{values:?} {bytes}\n{source}"
                    );
                    held += 1;
                }
            }
        }
    }
    assert!(
        held > 5_000 && doubted > 500,
        "{held} accesses held, {doubted} launches did not"
    );
}

enum Term {
    Variable(usize),
    Constant(i32),
    Operation(&'static str, Box<[Term; 2]>),
}

impl Term {
    fn random(rng: &mut fastrand::Rng, depth: u32) -> Self {
        const OPERATORS: [&str; 14] = [
            "+", "+", "-", "*", "*", "/", "%", "&", "|", "^", "<<", ">>", "min", "max",
        ];
        match rng.u32(0..3 + 2 * depth) {
            0 | 1 => Self::Variable(rng.usize(0..4)),
            2 => Self::Constant(rng.i32(-1..9)),
            _ => {
                let operands = [(); 2].map(|()| Self::random(rng, depth - 1));
                Self::Operation(rng.choice(OPERATORS).unwrap(), operands.into())
            }
        }
    }

    fn value(&self, variables: [i32; 4]) -> i32 {
        let (operator, [a, b]) = match self {
            Self::Variable(index) => return variables[*index],
            Self::Constant(value) => return *value,
            Self::Operation(operator, operands) => {
                (*operator, operands.each_ref().map(|t| t.value(variables)))
            }
        };
        match operator {
            "+" => a.wrapping_add(b),
            "-" => a.wrapping_sub(b),
            "*" => a.wrapping_mul(b),
            "/" => a.checked_div(b).unwrap_or(a),
            "%" => a.checked_rem(b).unwrap_or(0),
            "&" => a & b,
            "|" => a | b,
            "^" => a ^ b,
            "<<" => a.wrapping_shl(b as u32),
            ">>" => a.wrapping_shr(b as u32),
            "min" => a.min(b),
            _ => a.max(b),
        }
    }
}

impl std::fmt::Display for Term {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Variable(index) => f.write_str(["i", "j", "m", "n"][*index]),
            Self::Constant(value) => write!(f, "({value})"),
            Self::Operation(name @ ("min" | "max"), both) => {
                write!(f, "{name}({}, {})", both[0], both[1])
            }
            Self::Operation(operator, both) => write!(f, "({} {operator} {})", both[0], both[1]),
        }
    }
}
