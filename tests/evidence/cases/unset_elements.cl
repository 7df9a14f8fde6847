//! sanitized
// Elements that nothing has set, and indices that leave an array member.

//: {99} 8 over 8/8 -> gives 7
//: {99} 5 over 8/8 -> fault Unset part
kernel void minimum(global int *least, uint n) {
    local int part[8];
    uint lane = get_local_id(0);
    if (lane < n) part[lane] = 7 + lane;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint gap = 4; gap > 0; gap /= 2) {
        if (lane < gap) part[lane] = min(part[lane], part[lane + gap]); // <-
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lane == 0) atomic_min(least, part[0]);
}

// The lanes beyond `n` sum what nothing has set, and nobody looks at their sums.
//: [8] [8] 5 over 8/8 -> gives 1 2 3 4 5 5
kernel void scan_with_idle_lanes(global int *out, local int *sums, uint n) {
    uint lane = get_local_id(0);
    if (lane < n) sums[lane] = 1;
    for (uint gap = 1; gap < 8; gap *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int before = lane >= gap ? sums[lane - gap] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[lane] += before;
    }
    if (lane < n) out[lane] = sums[lane];
}

// A group that is smaller than its tile fills only a part of it.
//: [4] over 4/4 -> gives 5 5 5 5
//: [4] over 2/2 -> fault Unset tile
kernel void small_group(global int *out) {
    local int tile[4];
    int i = get_local_id(0);
    tile[i] = 5;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[3 - i]; // <-
}

// The element is unset only because a barrier is missing, and that is what is reported.
//: [4] {1,2,3,0} over 4/4 -> fault Race tile
kernel void read_too_early(global int *out, global const int *from) {
    local int tile[8];
    int i = get_local_id(0);
    tile[i] = 5;
    out[i] = tile[from[i]];
}

//: [1] 1 over 4/4 -> gives 4
//: [1] 0 over 4/4 -> fault Unset count 0
kernel void counter(global int *out, int clears) {
    local int count;
    if (clears && get_local_id(0) == 0) count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) *out = count; // <-
}

//: [1] 5 5 over 1 -> gives 1
//: [1] 5 2 over 1 -> gives 2
//: [1] 3 5 over 1 -> fault Unset own 5
kernel void private_array(global int *out, int i, int j) {
    int own[8];
    own[2] = 2;
    own[i] = 1;
    *out = own[j]; // <-
}

//: [1] 0 over 1 -> gives 1
//: [1] 1 over 1 -> fault Unset own
kernel void constant_indices(global int *out, int second) {
    int own[2]; // <-
    own[0] = 1;
    *out = second ? own[1] : own[0];
}

static void set_if(int *place, int sets) {
    if (sets) *place = 4;
}

//: [1] 1 1 over 1 -> gives 8
//: [1] 1 0 over 1 -> fault Unset b
kernel void through_pointers(global int *out, int first, int second) {
    int a, b; // <-
    set_if(&a, first);
    set_if(&b, second);
    *out = a + b;
}

//: [2] [8] over 2/2 -> gives 0 1
kernel void set_in_other_types(global float *out, global const float *in) {
    local float tile[8], copied[8];
    float own[4], whole;
    uchar bytes[4];
    uint i = get_local_id(0);
    ((local float4 *)tile)[i] = (float4)(i);
    event_t copy = async_work_group_copy(copied, in, 8, 0);
    wait_group_events(1, &copy);
    vstore4((float4)(0), 0, own);
    *(uint *)bytes = 0;
    fract(0.5f, &whole);
    out[i] = tile[4 * i + 3] + copied[0] + own[i + 2] + bytes[i + 2] + whole;
}

typedef struct { int first[2], second[2]; } Pair;

//: [1] [2] 1 over 1 -> gives 1
//: [1] [2] 2 over 1 -> fault OutOfBounds first 2 2
kernel void member(global int *out, global const Pair *pairs, int i) {
    *out = pairs->first[i]; // <-
}

//: [1] [2] 2 over 1 -> gives 1
kernel void end_of_a_member(global int *out, global const Pair *pairs, int i) {
    *out = (&pairs->first[i])[-1];
}

// An unset element reads as zero, on which this loop would never end.
//: {0} 4 over 1 -> gives 3
//: {0} 0 over 1 -> fault Unset flags
kernel void seeks_a_flag(global int *found, uint n) {
    int flags[4];
    for (uint k = 0; k < n % 5; k++) flags[k] = k == 3;
    uint at = 0;
    while (!flags[at % 4]) at++; // <-
    *found = at;
}
