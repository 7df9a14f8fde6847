// Barriers. A divergent one lets a compiler delete the checks after it.

static int total(local int *tile, int mine) {
    int i = get_local_id(0);
    tile[i] = mine; // <-
    for (int half_way = get_local_size(0) / 2; half_way > 0; half_way >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < half_way) tile[i] += tile[i + half_way]; // <-
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return tile[0];
}

// A work-item that has faulted still reaches every barrier.
//: [2] [16] [8] over 16/8 -> gives 28 92
//: [2] [13] [8] over 16/8 -> fault in
//: [2] [16] [7] over 16/8 -> fault tile 7 7
//: [1] [16] [8] over 16/8 -> fault sums 1 1
kernel void reduces(global int *sums, global const int *in, local int *tile) {
    int sum = total(tile, in[get_global_id(0)]); // <-
    if (get_local_id(0) == 0) sums[get_group_id(0)] = sum; // <-
}

//: [64] 64 over 64/64 -> same
//: [16] 16 over 64/64 -> fault
//: [64] 40 over 64/64 -> fault
//: [64] 64 over 128/64 -> same
//: [0] 0 over 64/64 -> same
kernel void returns_early(global int *out, int n) {
    local int seed;
    int i = get_global_id(0);
    if (i >= n) return; // <-
    if (get_local_id(0) == 0) seed = 5;
    barrier(CLK_LOCAL_MEM_FENCE); // <-
    out[i] = seed;
}

//: [64] 64 over 64/64 -> same
//: [16] 16 over 64/64 -> fault
kernel void inside_a_branch(global int *out, uint n) {
    uint i = get_global_id(0);
    if (i < n) { // <-
        barrier(CLK_LOCAL_MEM_FENCE); // <-
        out[i] = 7;
    }
}

//: [128] 128 over 64/64 -> same
//: [80] 80 over 64/64 -> fault
kernel void uneven_rounds(global int *out, uint n) {
    for (uint i = get_global_id(0); i < n; i += 64) { // <-
        barrier(CLK_LOCAL_MEM_FENCE); // <-
        out[i] = 7;
    }
}

// Every work-item reaches a barrier, but not the same one.
//: [8] 8 over 8/8 -> same
//: [8] 3 over 8/8 -> fault
kernel void two_barriers(global int *out, int n) {
    if ((int)get_local_id(0) < n) { // <-
        barrier(CLK_LOCAL_MEM_FENCE); // <-
        out[get_global_id(0)] = 1;
    } else {
        barrier(CLK_LOCAL_MEM_FENCE); // <-
        out[get_global_id(0)] = 2;
    }
}

//: [4] {2,2,2,2} over 4/4 -> gives 2 3 4 5
//: [4] {2,2,1,2} over 4/4 -> fault
//: [4] {2,2,2} over 4/4 -> fault
kernel void rounds_from_memory(global int *out, global const int *rounds) {
    for (int n = 0;; n++) {
        if (n == rounds[get_local_id(0)]) break;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)]++;
    }
}

//: [8] [8] 8 over 8/8 -> same
//: [8] [8] 5 over 8/8 -> fault
kernel void through_a_helper(global int *out, local int *tile, uint n) {
    size_t i = get_global_id(0);
    out[i] = i < n ? total(tile, 1) : 0;
}

// The condition is the same for all only at run time, through local memory.
//: {5,1,9,3} over 4/4 -> gives 0 0 0 0
kernel void until_all_are_done(global int *x) {
    local int busy;
    size_t i = get_global_id(0);
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0) busy = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (x[i] > 0) {
            x[i]--;
            atomic_or(&busy, 1);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (busy);
}

// Work-items differ on the way to a barrier that none of them reaches. The vote may count that.
//: [8] 5 0 over 8/8 -> safe
//: [8] 5 1 over 8/8 -> fault
kernel void never_reached(global int *out, int n, int rounds) {
    int i = get_global_id(0);
    if (i < n) {
        for (int round = 0; round < rounds; round++) barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = 7;
    }
}

// After a barrier that a group may skip, PoCL can lead all work-items the way of the first.
//: [5] 5 0 over 8/8 -> gives 7 7 7 7 7
//: [5] 8 0 over 8/8 -> fault out
//: [5] 5 1 over 8/8 -> gives 0 1 2 3 4
kernel void guard_after_a_return(global int *out, int n, int skips) {
    int i = get_global_id(0);
    if (skips) return;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n) out[i] = 7;
}

//: [5] 5 1 over 8/8 -> gives 8 8 8 8 8
//: [5] 8 1 over 8/8 -> fault out
//: [8] 5 0 over 8/8 -> gives 1 2 3 4 5 6 7 8
kernel void return_within_a_branch(global int *out, int n, int waits) {
    int i = get_global_id(0);
    if (waits) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i >= n) return;
        out[i] = 7;
    }
    out[i]++;
}

//: [5] 5 over 8/8 -> gives 5 5 5 5 5
//: [5] 8 over 8/8 -> fault out
kernel void guard_after_a_loop(global int *out, uint n) {
    uint i = get_global_id(0), rounds = 0;
    for (; rounds < n; rounds++) barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n) out[i] = rounds;
}

// PoCL 3.1 miscompiles a loop with barriers and two exits.
//: [1] [6] [6] over 6/6 -> gives 15
kernel void uneven_halves(global int *sum, global const int *in, local int *tile) {
    size_t i = get_local_id(0);
    tile[i] = in[get_global_id(0)];
    for (size_t left = get_local_size(0); left > 1; left = (left + 1) / 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < left / 2) tile[i] += tile[i + (left + 1) / 2];
    }
    if (i == 0) *sum = tile[0];
}

//: [64] [64] [64] 8 over 8x8/4x4 -> same
//: [64] [63] [64] 8 over 8x8/4x4 -> fault a 63 63
//: [64] [64] [63] 8 over 8x8/4x4 -> fault b 63 63
kernel void tiled(global int *c, global const int *a, global const int *b, int n) {
    local int left[4][4], right[4][4];
    int x = get_global_id(0), y = get_global_id(1), u = get_local_id(0), v = get_local_id(1), sum = 0;
    for (int start = 0; start < n; start += 4) {
        left[v][u] = a[y * n + start + u]; // <-
        right[v][u] = b[(start + v) * n + x]; // <-
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 4; k++) sum += left[v][k] * right[k][u];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[y * n + x] = sum;
}

// PoCL can take a place that a uniform branch leads to for one that the whole group reaches, though
// a divergent branch leads there too. It then runs a loop there for all work-items or none.
//: [5] [3] 5 1 3 over 8/8 -> gives 3 3 3 3 3
//: [8] [3] 5 1 3 over 8/8 -> gives 3 3 3 3 3 5 6 7
//: [8] [3] 5 0 3 over 8/8 -> gives 3 3 3 3 3 3 3 3
//: [5] [3] 5 0 3 over 8/8 -> fault out
kernel void optional_guard(global int *out, global const int *in, uint n, int guards, int rounds) {
    if (guards && get_global_id(0) >= n) return;
    int sum = 0;
    for (int k = 0; k < rounds; k++) sum += in[k];
    out[get_global_id(0)] = sum;
}

//: [8] [8] 1 3 over 8/8 -> gives 3 3 3 3 4 5 6 7
kernel void optional_guard_after_a_barrier(global int *out, global const int *in, int guards, int rounds) {
    int i = get_global_id(0), sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (guards && in[i] >= 3) return;
    for (int k = 0; k < rounds; k++) sum += in[k];
    out[i] = sum;
}

//: [8] [8] 0 3 over 8/8 -> gives 3 3 3 3 4 5 6 7
kernel void optional_guard_before_a_barrier(global int *out, global const int *in, int all, int rounds) {
    int i = get_global_id(0), sum = 0;
    if (all || in[i] < 3) {
        for (int k = 0; k < rounds; k++) sum += in[k];
        out[i] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

int sum_of(global const int *in, int rounds) {
    int sum = 0;
    for (int k = 0; k < rounds; k++) sum += in[k];
    return sum;
}

//: [8] [8] 1 3 over 8/8 -> gives 3 3 3 3 4 5 6 7
kernel void optional_guard_before_a_call(global int *out, global const int *in, int guards, int rounds) {
    int i = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (guards && in[i] >= 3) return;
    out[i] = sum_of(in, rounds);
}

// LLVM 15 moves the barriers that end two ways to the place where those join.
//: [7] [8] 1 over 8/8 -> fault out 7 7
//: [8] [8] 1 over 8/8 -> gives 0 2 4 6 8 10 12 14
kernel void two_ways_end_in_barriers(global int *out, global int *other, int first) {
    int i = get_global_id(0);
    if (first) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int value = other[other[i]];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] += other[value];
    } else {
        other[out[i]] += 1;
    }
}

//: [7] [8] 1 over 8/8 -> fault out 7 7
//: [8] [8] 1 over 8/8 -> gives 0 2 4 6 8 10 12 14
kernel void two_cases_end_in_barriers(global int *out, global int *other, int way) {
    int i = get_global_id(0), value;
    switch (way) {
    case 1:
        barrier(CLK_LOCAL_MEM_FENCE);
        value = other[other[i]];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] += other[value];
        break;
    default:
        other[out[i]] += 1;
    }
}

//: [7] [8] 1 over 8/8 -> fault out 7 7
//: [8] [8] 1 over 8/8 -> gives 0 2 4 6 8 10 12 14
kernel void certain_return_after_a_barrier(global int *out, global int *other, int first) {
    int i = get_global_id(0);
    if (first) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int value = other[other[i]];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] += other[value];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (first) return;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    other[out[i]] += 1;
    barrier(CLK_LOCAL_MEM_FENCE);
}

// As this is written, PoCL 7.1 loads `other` again when a work-item has already replaced it.
//: [8] over 8/8 -> gives 7 6 5 4 3 2 1 0
kernel void reverses_in_place(global int *data) {
    local int tile[8];
    int i = get_local_id(0);
    tile[i] = data[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    int other = tile[7 - i];
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[i] = other;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[i] = tile[i];
}

//: [16] over 8/8 -> gives 14 15 12 13 10 11 8 9 6 7 4 5 2 3 0 1
kernel void reverses_pairs_in_place(global int *data) {
    local int tile[16];
    int i = get_local_id(0);
    vstore2(vload2(i, data), i, tile);
    barrier(CLK_LOCAL_MEM_FENCE);
    int2 other = vload2(7 - i, tile);
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore2(other, i, tile);
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore2(vload2(i, tile), i, data);
}

//: [4] {5,6,7,8} 4 over 4/4 -> gives 5 6 7 8
//: [4] {5,6,7,8} 0 over 4/4 -> gives 0 0 0 0
//: [4] {5,6,7,8} 1 over 4/4 -> fault
kernel void lets_only_some_start_a_copy(global int *out, global const int *in, uint starting) {
    local int tile[4];
    tile[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copy = 0;
    if (get_local_id(0) < starting) copy = async_work_group_copy(tile, in, 4, 0); // <-
    wait_group_events(1, &copy);
    out[get_local_id(0)] = tile[get_local_id(0)];
}
