// Variables at program scope can be read if nothing in the program writes them.
//! options -cl-std=CL3.0
//! optional

#ifndef __opencl_c_program_scope_global_variables
#error the device has no variables at program scope
#endif

global int primes[4] = {2, 3, 5, 7};
global int scale = 10, unset;
global int counter = 1, lent[2] = {1, 2};

static int last(global const int *four) {
    return four[3];
}

//: [3] 2 over 1 -> gives 50 7 5
//: [3] 4 over 1 -> fault primes 4 4
kernel void reads(global int *out, int i) {
    out[0] = primes[i] * scale + unset; // <-
    out[1] = last(primes);
    out[2] = *(primes + i);
}

//: [1] over 1 -> refused written
kernel void writes(global int *out) {
    global int *p = &lent[1];
    *p = counter++;
}

//: [1] over 1 -> refused written
kernel void reads_what_another_writes(global int *out) {
    *out = counter;
}

//: [1] over 1 -> refused written
kernel void reads_what_another_points_to(global int *out) {
    *out = lent[0];
}
