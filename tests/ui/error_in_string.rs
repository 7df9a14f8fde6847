clkernel::cl_kernel! {
    r#"
    #define PARAM(type, name) \
        global type *name
    kernel void clear(PARAM(flaot, x), size_t n) {}
    "#
}

fn main() {}
