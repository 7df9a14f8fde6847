kernel void k(int n) {
    if (n > 4) barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) > 4) return;
    barrier(CLK_LOCAL_MEM_FENCE);
}
