kernel void k(global int *out, global const int *at) {
    local int tile[4];
    tile[at[0] & 3] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[at[1]] = tile[0];
}
