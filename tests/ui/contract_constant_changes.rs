clkernel::cl_kernel! {
    #![unsafe(contract(spread: global[0] * WIDTH <= out.len()))]

    #define WIDTH 1000
    kernel void spread(global int *out) { out[get_global_id(0) * WIDTH] = 1; }
    #undef WIDTH
    #define WIDTH 1
}

clkernel::cl_kernel! {
    #![unsafe(contract(scatter: global[0] * WIDTH <= out.len()))]

    #define WIDTH 1
    #ifdef __NV_CL_C_VERSION
    #undef WIDTH
    #define WIDTH 1000
    #endif
    kernel void scatter(global int *out) { out[get_global_id(0) * WIDTH] = 1; }
}

fn main() {}
