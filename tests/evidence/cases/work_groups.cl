// OpenCL C 2.0: generic pointers, its atomics, and functions of the whole work-group.
//! options -cl-std=CL2.0
//! optional

static void bump(int *p, int i) {
    p[i]++; // <-
}

//: [4] 3 1 over 1 -> gives 1 1 2 4
//: [4] 4 1 over 1 -> fault x 4 4
//: [4] 3 2 over 1 -> fault own 2 2
kernel void generic_pointers(global int *x, int i, int j) {
    int own[2] = {0, 0};
    bump(x, i);
    bump(own, j);
    x[0] = own[1];
}

//: {0,0} 1 over 4 -> gives 0 4
//: {0,0} 2 over 4 -> fault counters 2 2
kernel void counts(global atomic_int *counters, int i) {
    atomic_fetch_add(&counters[i], 1); // <-
}

//: [8] [8] 8 over 8/8 -> gives 0 1 3 6 10 15 21 28
//: [8] [7] 8 over 8/8 -> fault in 7 7
//: [8] [8] 5 over 8/8 -> fault
kernel void scans(global int *out, global const int *in, uint n) {
    size_t i = get_global_id(0);
    if (i < n) out[i] = work_group_scan_inclusive_add(in[i]);
}

//: [8] 7 over 8/8 -> gives 7 7 7 7 7 7 7 7
//: [8] 100000000 over 8/8 -> safe
kernel void broadcasts(global int *x, uint from) {
    x[get_global_id(0)] = work_group_broadcast(x[get_global_id(0)], from);
}
