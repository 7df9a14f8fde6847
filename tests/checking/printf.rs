//! What a checked kernel prints.

use clkernel::{Device, Module, Queue, Result, args};
use clkernel_testkit::{Child, role};

const VECTORS: &str = r#"
kernel void vectors(int one) {
    ulong8 low = (ulong8)(0, 1, 2, 3, 4, 5, 6, 7) + ((ulong)one << 40);
    int calls = 0;
    printf("\nwide: %c %#v16lx %c\n", '<', (ulong16)(low, low + 8), '>');
    printf("narrow: %v3hhd %v2hhu %v2hd %v2hx\n",
           (char3)(-one, 2, -128), (uchar2)(255, one), (short2)(-300, one), (short2)(-one, 16));
    printf("laid out: %+03v2hld %5.1v4hlf\n", (int2)(one, -2), (float4)(one, 2.5f, -3, 4));
    printf("once: %v2hld\n", (int2)(++calls));
    int16 row = (int16)(convert_int8(low & 7), convert_int8(low & 7) + 8);
    printf("many: %v16hld,%v16hld,%v16hld,%v16hld %s\n", row, row + 16, row + 32, row + 48, "end");
}
"#;

const HELPERS: &str = r#"
__attribute__((noinline)) void say(int n) { printf("\nsaid: %d\n", n); }
static __attribute__((noinline)) void say_twice(int n) { say(n); say(n + 1); }
kernel void helpers(int one) { say_twice(one); say(7); }
"#;

fn run(source: &str, kernel: &str) -> Result<()> {
    let queue = Queue::new(&Device::preferred()?)?;
    let module = Module::new(source, "")?;
    module.call(kernel, args![1])?.run(&queue, 1)?;
    queue.finish()
}

#[test]
fn functions_that_are_not_inlined_print() -> Result<()> {
    if role().is_some() {
        return run(HELPERS, "helpers");
    }
    let output = Child::new().role("printer").run();
    assert_eq!(output.values("said"), ["1", "2", "7"]);
    Ok(())
}

#[test]
fn vectors_are_printed_lane_by_lane() -> Result<()> {
    if role().is_some() {
        return run(VECTORS, "vectors");
    }
    let output = Child::new().role("printer").run();

    let lanes = (0..16u64).map(|lane| format!("{:#x}", (1 << 40) + lane));
    let wide = format!("< {} >", lanes.collect::<Vec<_>>().join(","));
    assert_eq!(output.value("wide"), wide);
    assert_eq!(output.value("narrow"), "-1,2,-128 255,1 -300,1 ffff,10");
    assert_eq!(output.value("laid out"), "+01,-02   1.0,  2.5, -3.0,  4.0");
    assert_eq!(output.value("once"), "1,1");
    let many = Vec::from_iter((0..64).map(|lane| lane.to_string()));
    assert_eq!(output.value("many"), many.join(",") + " end");
    Ok(())
}
