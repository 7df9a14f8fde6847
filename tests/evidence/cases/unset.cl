// Zero divisors, unset variables and missing results: a fault if they are used, and else none.

//: [3] {5,3,4} over 3 -> gives 2 2 1
//: [3] {5,0,4} over 3 -> fault ZeroDivisor
kernel void stored_remainder(global int *out, global const int *period) {
    size_t i = get_global_id(0);
    out[i] = 17 % period[i]; // <-
}

//: [16] 3 over 4 -> gives 7 7 7 3
//: [16] 0 over 4 -> fault ZeroDivisor
kernel void remainder_as_an_index(global int *out, uint n) {
    uint i = get_global_id(0);
    if (i < 3) out[i % n] = 7; // <-
}

//: [1] 6 -3 over 1 -> gives 0
//: [1] 6 0 over 1 -> fault ZeroDivisor
kernel void quotient_as_a_limit(global int *out, int a, int b) {
    a /= b; // <-
    for (int k = 0; k < a; k++) *out += 1;
}

//: [3] 7 0 over 1 -> gives 7 7 1
//: [3] 7 2 over 1 -> gives 3 3 1
kernel void quotients_that_are_dropped(global int *out, int a, int b) {
    int q = a / b;
    out[0] = b ? q : a;
    out[1] = select(q, a, b == 0);
    if (b != 0 && q > 100) return;
    q = 1;
    out[2] = q;
}

//: [1] [2] 1 0 over 1 -> gives 12
//: [1] [2] 0 1 over 1 -> fault ZeroDivisor
//: [1] [2] 2 0 over 1 -> gives 6
kernel void one_lane(global int *out, global int2 *both, int a, int b) {
    int2 q = (int2)(12) / (int2)(a, b); // <-
    if (b != 0) both[0] = q;
    else *out = q.x;
}

static int ratio(int a, int b) {
    return a / b;
}

static int either(int takes_first, int first, int second) {
    if (takes_first) return first;
    return second;
}

//: [1] 0 0 over 1 -> gives 9
//: [1] 1 2 over 1 -> gives 4
//: [1] 1 0 over 1 -> fault ZeroDivisor
kernel void through_helpers(global int *out, int takes_first, int b) {
    *out = either(takes_first, ratio(8, b), 9);
}

// The value reaches the store only in the third iteration.
//: [1] 2 0 over 1 -> gives 1
//: [1] 3 0 over 1 -> fault ZeroDivisor
kernel void carried_around_a_loop(global int *out, int rounds, int divisor) {
    int a = 1, b = 1, c = 1;
    for (int k = 0; k < rounds; k++) {
        a = b;
        b = c;
        c = 5 / divisor; // <-
    }
    *out = a;
}

//: [1] 0 over 1 -> gives 0
//: [1] 3 over 1 -> fault Unset sum
kernel void accumulator(global float *out, int n) {
    float sum; // <-
    for (int k = 0; k < n; k++) sum += k + 1;
    if (n > 0) *out = sum;
}

//: [1] 3 over 1 -> fault Unset sum
kernel void vector_accumulator(global float4 *out, int n) {
    float4 sum; // <-
    for (int k = 0; k < n; k++) sum += (float4)(k);
    *out = sum;
}

//: [4] 4 over 4/4 -> gives 1 2 3 4
//: [4] 2 over 4/4 -> gives 1 2 2 3
kernel void set_and_used_under_one_condition(global int *out, uint n) {
    int value;
    uint i = get_global_id(0);
    if (i < n) value = out[i] + 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (i < n) out[i] = value;
}

// It is declared anew in each iteration.
//: [2] 1 over 1 -> gives 5 1
//: [2] 2 over 1 -> fault Unset value
kernel void declared_in_a_loop(global int *out, int n) {
    for (int k = 0; k < n; k++) {
        int value; // <-
        if (k == 0) value = 5;
        out[k] = value;
    }
}

//: [1] 1 over 1 -> gives 4
//: [1] 2 over 1 -> fault Unset step
kernel void case_that_is_missing(global int *out, int mode) {
    int step; // <-
    switch (mode) {
    case 0: step = 1; break;
    case 1: step = 2; break;
    }
    for (int k = 0; k < 8; k += step) *out += 1;
}

typedef struct { int key, spare; } Entry;

//: [1] [1] [1] 0 over 1 -> gives 6
//: [1] [1] [1] 1 over 1 -> fault Unset entry
kernel void unset_parts(global int *out, global Entry *entries, global float4 *pixels, int uses) {
    Entry entry; // <-
    entry.key = 3;
    float4 pixel;
    pixel.xyz = (float3)(1, 2, 3);
    *entries = entry;
    *pixels = 2 * pixel;
    *out = (uses ? entry.spare : entry.key) + (pixel.zyxw * 1.0f).x;
}

//: [3] 0 over 1 -> gives 16909060 7 5
kernel void unset_bits_that_are_dropped(global uint *out, uint weight) {
    uint packed, low, other;
    for (uint k = 1; k <= 4; k++) packed = packed << 8 | k;
    low &= ~0xffu;
    low |= 7;
    if (weight) other = 1;
    out[0] = packed;
    out[1] = low & 0xff;
    out[2] = 5 + weight * other;
}

static int sign_of(int a) {
    if (a < 0) return -1;
    if (a > 0) return 1;
}

//: [1] -4 over 1 -> gives -1
//: [1] 0 over 1 -> fault Unset
kernel void missing_return(global int *out, int a) {
    sign_of(0);
    *out = sign_of(a);
}

static Entry entry_of(int a) {
    if (a) return (Entry){a, 2};
}

//: [2] 5 over 1 -> gives 5 2
//: [2] 0 over 1 -> fault Unset
kernel void missing_struct(global int *out, int a) {
    *(global Entry *)out = entry_of(a);
}

//: [2] -4 over 1 -> gives -1 3
//: [2] 0 over 1 -> fault Unset
kernel void missing_lane(global int *out, int a) {
    vstore2((int2)(sign_of(a), 3), 0, out);
}

//: [1] 0 0 over 1 -> gives 5
//: [1] 0 1 over 1 -> fault Unset point
//: [1] 1 0 over 1 -> fault Unset point
kernel void geometry_of_an_unset_lane(global int *out, int measures, int weight) {
    float4 point; // <-
    point.xyz = (float3)(0, 3, 2);
    if (measures) *out = length(point);
    else *out = dot(point, (float4)(1, 1, 1, weight));
}

//: [1] 0 1 over 1 -> gives 7
//: [1] 0 2 over 1 -> fault Unset depth
//: [1] 3 0 over 1 -> gives 7
kernel void tests_joined_without_a_branch(global int *out, int hit, int settles) {
    int depth; // <-
    if (hit) depth = hit;
    if (settles | (depth > 2)) *out = 7;
}

//: [1] 2 over 1 -> gives 2
//: [1] 0 over 1 -> fault Unset bin
kernel void unset_operand_of_an_atomic(global int *out, int a) {
    int bin; // <-
    if (a) bin = a;
    atomic_add(out, bin);
}
