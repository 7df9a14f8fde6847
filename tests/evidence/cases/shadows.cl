// Races that depend on data, so that only the sanitizer can find them, beside their sound twins.
//! sanitized

typedef struct { int key; short parts[2]; } Pair;

//: [4] {3,1,0,2} over 4 -> gives 2 1 3 0
//: [4] {3,1,0,3} over 4 -> fault out 3
//: [4] {3,1,0,3} over 4/1 -> fault out 3
//: [4] {3,1,0,4} over 4 -> fault out 4 4
kernel void scatters(global int *out, global const int *to) {
    out[to[get_global_id(0)]] = get_global_id(0); // <-
}

//: [8] {0,1,2,3,4,5,6,7} over 8/4 -> same
//: [8] {0,1,2,3,4,5,6,6} over 8/4 -> fault out 6
//: [8] {0,1,2,3,4,5,6,0} over 8/4 -> fault out 0
kernel void reads_in_place(global int *out, global const int *from) {
    int seen = out[from[get_global_id(0)]]; // <-
    out[get_global_id(0)] = seen + 1; // <-
}

// A barrier orders a group's accesses to global memory, whatever it fences, and no other group's.
//: [8] {3,2,1,0,5,4,7,6} over 8/4 -> gives 3 2 1 0 5 4 7 6
//: [8] {3,2,1,0,5,4,7,2} over 8/4 -> fault out 2
kernel void permutes_in_groups(global int *out, global const int *from) {
    int seen = out[from[get_global_id(0)]]; // <-
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = seen; // <-
}

//: [8] {0,1,2,3,4,5,6,7} over 8/4 -> same
//: [8] {0,1,2,3,4,5,6,4} over 8/4 -> fault out 4
kernel void races_after_a_barrier(global int *out, global const int *to) {
    out[get_global_id(0)] = get_local_id(0);
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[to[get_global_id(0)]] += 1; // <-
}

static int swapped(local int *tile, int mine, int other, int waits) {
    tile[get_local_id(0)] = mine; // <-
    if (waits) barrier(CLK_LOCAL_MEM_FENCE);
    return tile[other]; // <-
}

//: [8] {1,0,3,2} [4] 1 over 8/4 -> gives 1 0 3 2 5 4 7 6
//: [8] {0,1,2,3} [4] 0 over 8/4 -> gives 0 1 2 3 4 5 6 7
//: [8] {0,1,2,2} [4] 0 over 8/4 -> fault tile 2
kernel void exchanges_in_a_helper(global int *out, global const int *from, local int *tile, int waits) {
    int i = get_global_id(0);
    out[i] = swapped(tile, i, from[get_local_id(0)], waits); // <-
}

// Many have read the cell before one of them writes it.
//: [4] {9} over 4/4 -> same
//: [4] {0} over 4/4 -> fault seed 0
//: [4] {1} over 4/4 -> fault seed 0
//: [4] {3} over 4/4 -> fault seed 0
kernel void overwrites_a_broadcast(global int *out, global const int *writer) {
    local int seed;
    int i = get_local_id(0);
    if (i == 0) seed = 7;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = seed; // <-
    if (i == writer[0]) seed = i; // <-
}

//: [2] [2] {0,1,2,3} over 4 -> same
//: [2] [2] {0,1,2,2} over 4 -> fault second 0
kernel void picks_its_buffer(global int *first, global int *second, global const int *to) {
    int place = to[get_global_id(0)];
    global int *chosen = place < 2 ? first : second;
    chosen[place % 2] = get_global_id(0); // <-
}

//: [2] {0,1,2,3} {2} over 4 -> same
//: [2] {0,1,2,3} {1} over 4 -> fault words 0
kernel void shares_a_word(global int *words, global const int *to, global const int *wide) {
    int i = get_global_id(0);
    ((global uchar *)words)[to[i]] = i; // <-
    if (i == 0) ((global short *)words)[wide[0]] = i; // <-
}

//: [8] {0,4} over 2 -> same
//: [8] {0,3} over 2 -> fault out 3
kernel void stores_vectors(global int *out, global const int *to) {
    int i = get_global_id(0);
    vstore4((int4)(i), 0, out + to[i]); // <-
}

//: [2] {0,0,1} over 3 -> same
//: [2] {0,1,1} over 3 -> fault pairs 1
kernel void copies_a_struct(global Pair *pairs, global const int *to) {
    int i = get_global_id(0);
    Pair whole = {i, {1, 2}};
    if (i == 0) pairs[to[i]].key = i;
    if (i == 1) pairs[to[i]].parts[1] = i; // <-
    if (i == 2) pairs[to[i]] = whole; // <-
}

//: [2] {0,0,1,1} {-1} over 4 -> gives 2 3
//: [2] {0,0,1,1} {0} over 4 -> fault counts 1
kernel void resets_a_count(global int *counts, global const int *bins, global const int *resetter) {
    int i = get_global_id(0);
    if (i == resetter[0]) counts[1] = 0; // <-
    atomic_inc(counts + bins[i]); // <-
}

//: [2] {0,0,1,1} 1 over 4/4 -> gives 2 2
//: [2] {0,0,1,1} 0 over 4/4 -> fault counts
kernel void reads_counts_early(global int *out, global const int *bins, int waits) {
    local int counts[2];
    int i = get_local_id(0);
    if (i < 2) counts[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(counts + bins[i]); // <-
    if (waits) barrier(CLK_LOCAL_MEM_FENCE);
    if (i < 2) out[i] = counts[i]; // <-
}

//: [4] {3,2,1,0} 1 over 4/4 -> gives 0 1 2 3
//: [4] {3,2,1,0} 0 over 4/4 -> fault tile
//: [4] {0,1,2,3} 0 over 4/4 -> fault tile
kernel void reads_a_copy_early(global int *out, global const int *in, int waits) {
    local int tile[4];
    int i = get_local_id(0), seen = 0;
    event_t copy = async_work_group_copy(tile, in, 4, 0); // <-
    if (!waits) seen = tile[in[i]]; // <-
    wait_group_events(1, &copy);
    out[i] = seen + tile[in[i]];
}

//: [4] {0,1,2,3} 1 over 4/4 -> gives 0 1 2 3
//: [4] {0,1,2,3} 0 over 4/4 -> fault tile
kernel void copies_before_its_own_store_is_seen(global int *out, global const int *in, int waits) {
    local int tile[4];
    tile[in[get_local_id(0)]] = get_local_id(0); // <-
    if (waits) barrier(CLK_LOCAL_MEM_FENCE);
    event_t copy = async_work_group_copy(out, tile, 4, 0); // <-
    wait_group_events(1, &copy);
}

//: [4] {0,1,2,3} 1 over 4/4 -> gives 0 2 4 6
//: [4] {0,1,2,3} 0 over 4/4 -> fault out
kernel void overwrites_its_own_share_of_a_copy(global int *out, global const int *in, int waits) {
    local int tile[4];
    int i = get_local_id(0), seen = out[in[i]];
    event_t copy = async_work_group_copy(tile, out, 4, 0); // <-
    if (!waits) out[in[i]] = seen + 1; // <-
    wait_group_events(1, &copy);
    out[i] = tile[i] + i;
}

//: [12] {0,1,2,3,4,5,6,7,8,9,10,11} over 2x3x2 -> same
//: [12] {0,1,2,3,4,5,6,7,8,9,10,5} over 2x3x2 -> fault out 5
kernel void scatters_in_three_dimensions(global int *out, global const int *to) {
    int i = (get_global_id(2) * 3 + get_global_id(1)) * 2 + get_global_id(0);
    out[to[i]] = i; // <-
}

//: [4] {-1} 10000 over 4/4 -> same
//: [4] {9999} 10000 over 4/4 -> fault out
kernel void races_after_many_barriers(global int *out, global const int *when, int rounds) {
    int i = get_local_id(0);
    for (int round = 0; round < rounds; round++) {
        out[(i + round + (i == 0 && round == when[0])) % 4] += i; // <-
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

//: {0} [2] {0,1} over 2 -> fault count 0
kernel void reads_before_it_counts(global int *count, global int *slots, global const int *in) {
    if (in[get_global_id(0)] < 0) return;
    slots[get_global_id(0)] = *count; // <-
    atomic_inc(count); // <-
}

//: [4] {1,1,1,1} 5 over 4/4 -> fault shared 0
kernel void reads_what_another_set(global int *out, global const int *in, int value) {
    local int shared;
    int i = get_local_id(0);
    if (in[i] == i) shared = value; // <-
    out[i] = shared; // <-
}

// The rest are no races.

//: [4] {1,1,0,1} 5 over 4/4 -> gives 5 5 2 5
kernel void reads_what_all_set(global int *out, global const int *in, int value) {
    local int shared;
    shared = value;
    if (in[get_local_id(0)]) out[get_local_id(0)] = shared;
}

//: [1] {1,1,0,1} 5 over 4 -> gives 5
kernel void raises_a_flag(global int *flag, global const int *in, int value) {
    if (in[get_global_id(0)]) *flag = value;
}

//: {9} {4,2,7,3} over 4 -> gives 2
kernel void peeks_at_a_minimum(global int *least, global const int *in) {
    int mine = in[get_global_id(0)];
    if (mine < *least) atomic_min(least, mine);
}

//: {0} {1,2,3,4} over 4 -> gives 10
kernel void adds_by_exchange(global int *sum, global const int *in) {
    int expected, seen = *sum;
    do {
        expected = seen;
        seen = atomic_cmpxchg(sum, expected, expected + in[get_global_id(0)]);
    } while (seen != expected);
}

//: {0} [4] {0} {1,2,3,4} over 4/1 -> gives 10
kernel void lets_the_last_add_up(global int *total, volatile global int *parts, global int *done, global const int *in) {
    parts[get_global_id(0)] = in[get_global_id(0)];
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (atomic_inc(done) == 3) {
        *total = parts[0] + parts[1] + parts[2] + parts[3];
        *done = 0;
    }
}
