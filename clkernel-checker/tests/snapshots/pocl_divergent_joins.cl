kernel void k(global int *a, int n) {
    if (get_local_id(0) == 0) a[0] = 1;
    if (n) barrier(CLK_LOCAL_MEM_FENCE);
}
