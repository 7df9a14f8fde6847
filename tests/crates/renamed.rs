//! `#![crate = path]`, in a crate that knows no `::clkernel`.

use crate::{Scratch, passes};

#[test]
fn the_dependency_may_be_renamed_or_exported_again() {
    let scratch = Scratch::new("renamed", 2024);
    let manifest = std::fs::read_to_string(scratch.path().join("Cargo.toml")).unwrap();
    let renamed = "gpu.package = \"clkernel\"\ngpu.path";
    scratch.write("Cargo.toml", manifest.replace("clkernel.path", renamed));
    scratch.write(
        "src/lib.rs",
        r#"#![forbid(unsafe_code)]
        #![deny(warnings)]
        pub mod deps { pub use gpu as clkernel; }

        gpu::cl_kernel! {
            #![crate = gpu]
            #![program(SHAPES)]
            #![generic(T: Real = half | float)]
            #![unsafe(contract(draw: shapes.len() > 0, scale > 0.0))]
            typedef enum { ROUND, SQUARE } Kind;
            typedef struct { Kind kind; float3 at; union { half h; int i; }; } Shape;
            kernel void draw(global Shape *shapes, T scale, local int *tile, read_only image2d_t from) {}
        }

        macro_rules! kernels {
            ($($source:tt)*) => {
                $crate::deps::clkernel::cl_kernel! { #![crate = $crate::deps::clkernel] $($source)* }
            };
        }

        pub fn inner() {
            kernels! {
                #![bind(Shape = crate::Shape)]
                #![unsafe(contract(clear: shapes.len() < crate::deps::clkernel::f16::DIGITS))]
                typedef enum { ROUND, SQUARE } Kind;
                typedef struct { Kind kind; float3 at; union { half h; int i; }; } Shape;
                kernel void clear(global Shape *shapes) {}
            }
        }"#,
    );
    passes(&mut scratch.cargo("check"));
}
