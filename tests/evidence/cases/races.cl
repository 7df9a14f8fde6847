// Races that the launch's numbers make certain, which the host refuses, beside sound launches.

//: [1] [4] over 1 -> same
//: [1] [4] over 4 -> fault total 0
kernel void counts_without_an_atomic(global int *total, global const int *in) {
    *total += in[get_global_id(0)]; // <-
}

//: [8] 1 over 8/4 -> gives 3 2 1 0 7 6 5 4
//: [8] 0 over 8/4 -> fault tile 0
kernel void may_skip_its_barrier(global int *x, int waits) {
    local int tile[4];
    tile[get_local_id(0)] = x[get_global_id(0)]; // <-
    if (waits) barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = tile[3 - get_local_id(0)];
}

//: [60] 10 over 10x6 -> same
//: [60] 6 over 10x6 -> fault out 6
kernel void takes_a_pitch(global int *out, int pitch) {
    out[get_global_id(1) * pitch + get_global_id(0)] = get_global_id(1); // <-
}

//: [64] 1 over 64/64 -> same
//: [64] 0 over 64/64 -> fault tile 0
kernel void copies_out_at_once(global int *out, int waits) {
    local int tile[64];
    tile[get_local_id(0)] = 3 * get_local_id(0); // <-
    if (waits) barrier(CLK_LOCAL_MEM_FENCE);
    event_t copy = async_work_group_copy(out, tile, 64, 0);
    wait_group_events(1, &copy);
}
