clkernel::cl_kernel! {
    #![option = "-DN=1"]
    #![progam(ALL)]
    #![frobnicate]
    #[export(N)]
    #![bind(Particle)]
    kernel void a(int x) {}
}

clkernel::cl_kernel! {
    #![options = "-cl-mad-enabel -cl-std=CL9"]
    #![options = "-w"]
    #![program]
    #![crate = super::clkernel]
    kernel void b(int x) {}
}

clkernel::cl_kernel! {
    #![export(TILES, WORDS)]
    #![bind(Partical = u32, real = u32)]
    #define TILE 16
    #define WORDS "text"
    typedef float real;
    typedef struct { int id; } Particle;
    kernel void c(Particle p) {}
}

clkernel::cl_kernel! { include_str!("kernels/blur.cl") }

clkernel::cl_kernel! { "kernel void d() {}" "kernel void e() {}" }

fn main() {
    let _ = (&ALL, N, a(1), b(1), d());
}
