kernel void k(global int *a) {
    int old = a[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    a[1] = old;
}
