use clkernel::bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Pod, Zeroable)]
#[bytemuck(crate = "clkernel::bytemuck")]
#[repr(C)]
struct Particle {
    tag: i8,
    _after_tag: [u8; 3],
    pos: [f32; 3],
    n: u16,
    _after_n: [u8; 2],
}

clkernel::cl_kernel! {
    #![bind(Particle = crate::Particle)]

    typedef struct { char tag; float3 pos; ushort n; } Particle;
    kernel void advance(global Particle *all) {}
}

fn main() {}
