//! `#![spirv]`: a module that disagrees with the source is refused at compile time.

use crate::{Scratch, assert_has, fails};

const SAXPY: &[u8] = include_bytes!("../kernels/spirv/saxpy.spv");
const KINDS: &str = include_str!("../kernels/spirv/kinds.cl");

#[test]
fn every_difference_is_an_error_at_its_token() {
    let saxpy = |params| format!("kernel void saxpy({params}) {{}}");
    let kinds = |from, to| KINDS.replacen(from, to, 1);
    let cases = [
        (
            "saxpy",
            "kernel void axpy(void) {}".to_owned(),
            "`saxpy.spv` has no entry point `axpy`",
        ),
        (
            "saxpy",
            saxpy("float a, global float *y"),
            "of `saxpy` is 2 here, but 3 in `saxpy.spv`",
        ),
        (
            "saxpy",
            saxpy("int n, global float *x, global float *y"),
            "`n` of `saxpy` has another type in `saxpy.spv`: a float of 32 bits",
        ),
        (
            "saxpy",
            saxpy("float a, global double *wide, global float *y"),
            "`wide` of `saxpy` has another type in `saxpy.spv`: a global pointer to a float of 32 bits",
        ),
        (
            "saxpy",
            saxpy("float a, local float *near, global float *y"),
            "`near` of `saxpy`",
        ),
        (
            "kinds",
            kinds("char tag; int count;", "int count; char tag;"),
            "`tight` of `values` has another type in `kinds.spv`: a struct of 5 bytes",
        ),
        ("kinds", kinds("float3 v,", "float4 v,"), "`v` of `values`"),
        (
            "kinds",
            kinds("(*rows)[3]", "(*rows)[4]"),
            "`rows` of `pointers`",
        ),
        (
            "kinds",
            kinds("read_only image2d_t", "write_only image2d_t"),
            "`from` of `images`",
        ),
        (
            "kinds",
            kinds("image2d_array_t", "image2d_t"),
            "`to` of `images`",
        ),
        (
            "kinds",
            kinds("sampler_t sampler", "int sampler"),
            "`sampler` of `images`",
        ),
        (
            "cut",
            saxpy("void"),
            "`cut.spv` is not a usable SPIR-V module: it is cut short",
        ),
        (
            "text",
            saxpy("void"),
            "`text.spv` is not a usable SPIR-V module: it does not start with",
        ),
        ("absent", saxpy("void"), "cannot find the file `absent.spv`"),
    ];
    let scratch = Scratch::new("modules", 2024);
    scratch.write("saxpy.spv", SAXPY);
    scratch.write("kinds.spv", include_bytes!("../kernels/spirv/kinds.spv"));
    scratch.write("cut.spv", &SAXPY[..SAXPY.len() / 8 * 4]);
    scratch.write("text.spv", "; SPIR-V");
    let modules = cases.iter().enumerate().map(|(index, (module, source, _))| {
        format!("mod m{index} {{ clkernel::cl_kernel! {{\n#![spirv = \"{module}.spv\"]\n{source}\n}} }}\n")
    });
    scratch.write("src/lib.rs", modules.collect::<String>());
    let log = fails(&mut scratch.cargo("build"));
    assert_has(&log, &cases.each_ref().map(|case| case.2));
    assert_has(&log, &[&format!("due to {} previous errors", cases.len())]);
}
