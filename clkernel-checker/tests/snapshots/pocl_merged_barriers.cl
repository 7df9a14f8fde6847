kernel void k(global int *a, int n) {
    if (n) barrier(CLK_LOCAL_MEM_FENCE);
    else a[0] = 1;
}
