kernel void k(global int *a, int n) {
    local int sum[1];
    for (int i = 0; i < n; i++) barrier(CLK_LOCAL_MEM_FENCE);
    a[0] = sum[0];
}
