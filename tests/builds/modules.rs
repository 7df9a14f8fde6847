//! Programs from text that is made at run time.

use std::fs;

use clkernel::vector::{Float2, Int2};
use clkernel::{
    Addressing, ArgList, Coordinates, ErrorKind, Filter, Image1d, Image2d, ImageFormat, Local,
    Module, NdRange, Result, Sampler, args,
};
use clkernel_testkit::{Handle, Layer, role, under_layer};

use crate::probe::*;

const EVERY_KIND: &str = "
    typedef struct { int a, b; } Pair;

    kernel void all(float scale, int2 shift, Pair pair, constant int *table, global float *out,
                    local float *tile, read_only image2d_t image, sampler_t sampler) {
        tile[0] = read_imagef(image, sampler, (int2)(5, 5)).y;
        out[0] = scale * (shift.y + pair.b + table[1]) + tile[0];
    }
";

#[track_caller]
fn assert_error<T>(result: Result<T>, kind: ErrorKind, parts: &[&str]) {
    let Err(error) = result else {
        panic!("succeeded, where an error with {parts:?} was due");
    };
    assert_eq!(error.kind(), kind, "{error}");
    for part in parts {
        assert!(error.to_string().contains(part), "no {part:?} in: {error}");
    }
}

#[test]
fn every_kind_of_argument_arrives() -> Result<()> {
    let (queue, module) = (queue(), Module::new(EVERY_KIND, "")?);
    let [kernel] = module.kernels() else {
        panic!("{module:?}");
    };
    assert_eq!(
        (kernel.name(), kernel.parameters().nth(3)),
        ("all", Some("table"))
    );

    let (table, mut out) = (queue.upload(&[0, 100])?, queue.zeros::<f32>(1)?);
    let image: Image2d =
        queue.upload_image(ImageFormat::RGBA32F, [1, 1], &[0.0, 0.5, 0.0, 0.0_f32])?;
    let sampler = Sampler::new(
        queue.device(),
        Coordinates::Pixels,
        Addressing::ClampToEdge,
        Filter::Nearest,
    )?;
    for scale in [2.0_f32, 4.0] {
        let (shift, tile) = (Int2::from([0, 1]), Local::<f32>::new(1));
        let list = args![
            scale,
            shift,
            [0, 10],
            &table,
            &mut out,
            tile,
            &image,
            &sampler
        ];
        let call = module.call("all", list)?;
        let range = NdRange::new(1).local(1);
        if scale == 2.0 {
            call.run(&queue, range)?;
        } else {
            // SAFETY: one work-item, which stays within its arguments.
            unsafe { call.launch(&queue, range)? };
        }
        assert_eq!(queue.download(&out)?, [scale * 111.0 + 0.5]);
    }
    Ok(())
}

#[test]
fn a_wrong_argument_is_named() -> Result<()> {
    let queue = queue();
    let (mut ints, floats) = (queue.zeros::<i32>(1)?, queue.zeros::<f32>(1)?);
    let line: Image1d = queue.zeros_image(ImageFormat::RGBA8, 1)?;
    let plane: Image2d = queue.zeros_image(ImageFormat::RGBA8, [1, 1])?;
    let refused = |parameter: &str, list: ArgList<'_>, parts: &[&str]| {
        let source =
            format!("typedef struct {{ int a, b; }} Pair; kernel void k({parameter} p) {{}}");
        let module = Module::new(&source, "").unwrap();
        let parts = [&["kernel `k`"], parts].concat();
        assert_error(module.call("k", list), ErrorKind::InvalidInput, &parts);
    };
    refused("float", args![2.0], &["parameter `p`", "`f32`", "`f64`"]);
    refused("uint", args![2_i32], &["`u32`", "`i32`"]);
    refused("int2", args![Float2::default()], &["`Int2`", "Float2"]);
    refused(
        "Pair",
        args![1_i32],
        &["8 bytes, as `Pair` has", "(4 bytes)"],
    );
    refused(
        "ulong",
        args![&ints],
        &["takes a value", "given a `&` buffer"],
    );
    refused(
        "global int *",
        args![0_u64],
        &["takes a `&mut` buffer", "given a value"],
    );
    refused(
        "global int *",
        args![&ints],
        &["takes a `&mut` buffer", "given a `&` buffer"],
    );
    refused("global const int *", args![&floats], &["`i32`", "`f32`"]);
    refused("local int *", args![&mut ints], &["takes a `Local`"]);
    refused(
        "global int *",
        args![Local::<i32>::new(1)],
        &["given a `Local`"],
    );
    refused(
        "read_only image2d_t",
        args![&line],
        &["`Image2d`", "`Image1d`"],
    );
    refused(
        "write_only image2d_t",
        args![&plane],
        &["takes a `&mut` `Image2d`"],
    );
    refused("int", args![], &["takes 1 argument", "`p` has none"]);
    refused("int", args![1, 2], &["was given 2"]);

    let module = Module::new("kernel void clear(global const void *p) {}", "")?;
    assert_error(
        module.call("claer", args![]),
        ErrorKind::InvalidInput,
        &["did you mean `clear`?"],
    );
    module.call("clear", args![&mut ints])?.run(&queue, 1)
}

#[test]
fn generated_code_takes_a_list_from_a_loop_and_is_checked() -> Result<()> {
    let queue = queue();
    let inputs = [1, 20, 300].map(|n| queue.upload(&[n, -n]).unwrap());
    let parameters: String = (0..3)
        .map(|n| format!(", global const int *in{n}"))
        .collect();
    let terms: String = (0..3).map(|n| format!(" + in{n}[i]")).collect();
    let source = format!(
        "\u{feff}kernel void sum(global int *out{parameters}) {{ // é\r\n size_t i = get_global_id(0);\n out[i] = START{terms};\n}}"
    );
    let module = Module::new(&source, "-DSTART=4000")?;

    let mut out = queue.zeros::<i32>(3)?;
    let mut list = args![&mut out];
    list.extend(&inputs);
    let call = module.call("sum", list)?;
    call.run(&queue, 2)?;
    assert_error(
        call.run_timed(&queue, 3),
        ErrorKind::Fault,
        &["read in0[2]", "<module>:3:"],
    );
    assert_eq!(queue.download(&out)?[..2], [4321, 3679]);
    Ok(())
}

#[test]
fn a_mistake_is_found_at_once_with_its_snippet() {
    let mistakes = [
        (
            "kernel void k(global int *x) {\n  x[0] = nothing;\n}",
            "",
            ["<module>:2:10", "x[0] = nothing;"],
        ),
        (
            "kernel int k(void) { return 1; }",
            "",
            ["<module>:1:", "kernel int k"],
        ),
        ("", "-cl-mad-enabel", ["did you mean", "-cl-mad-enable"]),
    ];
    for (source, options, parts) in mistakes {
        assert_error(Module::new(source, options), ErrorKind::Build, &parts);
    }
}

#[test]
fn files_are_read_only_with_an_include_folder() -> Result<()> {
    let scratch = tempfile::tempdir().unwrap();
    let header = scratch.path().join("value.h");
    fs::write(&header, "#define VALUE 7").unwrap();
    let source =
        |name: &str| format!("#include \"{name}\"\nkernel void k(global int *x) {{ *x = VALUE; }}");
    for name in [header.to_str().unwrap(), "Cargo.toml"] {
        assert_error(
            Module::new(&source(name), ""),
            ErrorKind::Build,
            &["cannot find", "-I"],
        );
    }

    let folder = scratch.path().to_str().unwrap().replace('\\', "/");
    let module = Module::new(&source("value.h"), &format!("-I '{folder}'"))?;
    drop(scratch);
    let queue = queue();
    let mut x = queue.zeros::<i32>(1)?;
    module.call("k", args![&mut x])?.run(&queue, 1)?;
    assert_eq!(queue.download(&x)?, [7]);
    Ok(())
}

/// Makes a module, uses it in both ways, and drops it.
fn use_once(queue: &clkernel::Queue, value: i32) -> Result<()> {
    let source = format!("kernel void set(global int *x) {{ x[x[1]] = {value}; }}");
    let module = Module::new(&source, "")?.clone();
    let mut x = queue.zeros::<i32>(2)?;
    module.call("set", args![&mut x])?.run(queue, 1)?;
    assert_eq!(queue.download(&x)?, [value, 0]);
    // SAFETY: `x[1]` is zero.
    unsafe { module.call("set", args![&mut x])?.launch(queue, 1) }
}

#[test]
fn a_dropped_module_leaves_nothing_behind() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    let queue = queue();
    for value in [3, 4] {
        use_once(&queue, value)?;
        assert_eq!(
            [Handle::Program, Handle::Kernel].map(|kind| layer.live(kind)),
            [0, 0]
        );
    }
    Ok(())
}

#[test]
fn a_fault_outlives_its_module() -> Result<()> {
    let queue = queue();
    let mut x = queue.upload(&[9])?;
    for name in ["first", "second"] {
        let module = Module::new(
            &format!("kernel void {name}(global int *x) {{ x[*x] = 0; }}"),
            "",
        )?;
        module.call(name, args![&mut x])?.run(&queue, 1)?;
    }
    assert_error(
        queue.finish(),
        ErrorKind::Fault,
        &["kernel `first` wrote x[9]"],
    );
    Ok(())
}

#[test]
fn a_module_is_served_from_the_cache() {
    if role().is_some() {
        tell(Layer::install(), || use_once(&queue(), 5).unwrap());
        return;
    }
    let child = child();
    assert_eq!(child.run().values("origin"), ["source"; 2]);
    assert_eq!(child.run().values("origin"), ["cache"; 2]);
}
