// Mistakes in bodies are warnings. They are denied here only so that the snapshot holds them.
#![deny(deprecated)]

clkernel::cl_kernel! {
    int pair_sum(const int *p) { return p[0] + p[1]; }

    kernel void fold(global int *x) { x[0] = pair_sum(x); }
    kernel void ids(global int *x) { x[get_gobal_id(0)] = WIDTH; }
    kernel void unchecked(global int *x) { __asm__("nop"); x[0] = amd_bfe(x[0], 1, 2); }
}

clkernel::cl_kernel! { r"
    kernel void quoted(global const float *x) { x[0] = 1; }
" }

clkernel::cl_kernel! {
    #![generic(T: Number = int | float)]
    kernel void odd(global T *x) { x[0] %= 2; }
}

fn main() {}
