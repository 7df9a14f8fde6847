//! `ocl` links to `libOpenCL.so`, a name that only development packages provide. This points the
//! linker at the loader itself, so that the workspace builds wherever OpenCL runs.

use std::path::Path;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        let folder = env::var("OUT_DIR").unwrap();
        fs::write(
            Path::new(&folder).join("libOpenCL.so"),
            "INPUT(-l:libOpenCL.so.1)\n",
        )
        .unwrap();
        println!("cargo::rustc-link-search={folder}");
    }
}
