// Global ids where drivers get them wrong. Intel's CPU compiler crashes on this file as it is written,
// so no launch here can be compared with the original.

// After a test of an id for equality, Intel's CPU compiler takes what uses another call for the id
// out of its conditions.
//: [4] [4] 7 0 over 16 -> gives 0 1 2 3
//: [4] [4] 7 1 over 16 -> fault out 7 4
//: [4] [4] 2 1 over 16 -> gives 0 1 9 3
kernel void chosen_item(global int *out, global const int *flags, int chosen, int flag) {
    int i = get_global_id(0);
    if (i != chosen) return;
    if (flags[flag]) out[get_global_id(0)] = 9; // <-
}

int own_id(void) {
    return get_global_id(0);
}

//: [4] {0,2} 7 over 16 -> gives 0 1 2 3
//: [4] {1,2} 7 over 16 -> gives 0 1 7 3
//: [4] {1,4} 7 over 16 -> fault out 4 4
kernel void chosen_item_stores_its_id(global int *out, global const int *places, int chosen) {
    if (get_global_id(0) == chosen && places[0]) out[places[1]] = own_id(); // <-
}

//: [3] over 4x3x2 -> gives 3 2 1
kernel void last_item(global int *out) {
    #define LAST(d) (get_global_id(d) == get_global_offset(d) + get_global_size(d) - 1)
    if (LAST(0) && LAST(1) && LAST(2))
        vstore3((int3)(get_global_id(0), get_global_id(1), get_global_id(2)), 0, out);
}

// Where the next barrier is one of two, PoCL 7.1 runs a group's first work-item with the global id
// that follows the last one's.
//: [1] {0,1,2,3} {1,2,3,4} [4] over 4/4 -> gives 10
//: [1] {9,9,3,2,1,0} {1,2,3,4} [4] over 4/4+2 -> gives 10
//: [1] {0,1,2,4} {1,2,3,4} [4] over 4/4 -> fault in 4 4
kernel void id_between_barriers(global int *sum, global const int *places, global const int *in, local int *tile) {
    size_t i = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    int place = places[get_global_id(0)], value = in[place]; // <-
    tile[place] = value;
    for (size_t left = get_local_size(0); left > 1; left = (left + 1) / 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < left / 2) tile[i] += tile[i + (left + 1) / 2];
    }
    if (i == 0) *sum = tile[0];
}
