// Functions of a sub-group.
//! options -cl-std=CL2.0
//! optional

#pragma OPENCL EXTENSION cl_khr_subgroups : enable

//: [64] [64] 64 over 64/64 -> same
//: [64] [63] 64 over 64/64 -> fault in 63 63
//: [64] [64] 61 over 64/64 -> fault
kernel void sums(global int *out, global const int *in, uint n) {
    size_t i = get_global_id(0);
    if (i < n) out[i] = sub_group_reduce_add(in[i]) >= in[i];
}

// Whole sub-groups may go different ways.
//: [64] over 64/64 -> safe
kernel void only_the_first(global int *x) {
    if (get_sub_group_id() == 0) x[get_global_id(0)] = sub_group_broadcast(x[get_global_id(0)], 0);
}
