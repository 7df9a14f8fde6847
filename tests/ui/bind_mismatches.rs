use clkernel::bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Pod, Zeroable)]
#[bytemuck(crate = "clkernel::bytemuck")]
#[repr(C)]
struct Pair {
    a: i32,
    b: i32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[bytemuck(crate = "clkernel::bytemuck")]
#[repr(C)]
struct Pairs {
    all: [Pair; 2],
}

clkernel::cl_kernel! {
    #![bind(WrongType = Pair, Short = Pair, Missing = Pair, Swapped = Pairs)]

    typedef struct { int a; float b; } WrongType;
    typedef struct { int a; } Short;
    typedef struct { int a, c; } Missing;
    typedef struct { struct { int b, a; } all[2]; } Swapped;
    kernel void all(WrongType a, Short b, Missing c, Swapped d) {}
}

mod first {
    clkernel::cl_kernel! {
        typedef enum { OFF, ON } Mode;
        kernel void set(Mode mode) {}
    }
}

clkernel::cl_kernel! {
    #![bind(Mode = first::Mode)]

    typedef enum { ON, OFF } Mode;
    kernel void set(Mode mode) {}
}

fn main() {}
