// Built-in functions that touch memory.

//: [8] [8] 1 over 1 -> same
//: [8] [7] 1 over 1 -> fault from 7 7
//: [7] [8] 1 over 1 -> fault to 7 7
//: [8] [8] 1073741824 over 1 -> fault
kernel void fours(global float *to, global const float *from, uint i) {
    vstore4(vload4(i, from) + 1, i, to); // <-
}

// Three elements, not the four of a `float3`.
//: [6] over 2 -> same
//: [5] over 2 -> fault x 5 5
kernel void threes(global float *x) {
    vstore3(vload3(get_global_id(0), x).zxy, get_global_id(0), x); // <-
}

//: [17] over 1 -> same
//: [16] over 1 -> fault x 16 16
kernel void unaligned_sixteen(global uchar *x) {
    vstore16(vload16(0, x + 1), 0, x); // <-
}

//: [4] [8] 7 over 1 -> same
//: [4] [8] 8 over 1 -> fault from 8 8
//: [3] [8] 7 over 1 -> fault to 3 3
kernel void halves(global half *to, global const half *from, int i) {
    vstore_half4_rte((float4)(vload_half(i, from)), 0, to); // <-
}

// The aligned form of three steps by four.
//: [1] [8] over 1 -> gives 6
//: [1] [6] over 1 -> fault from
kernel void aligned_halves(global float *to, global const half *from) {
    *to = vloada_half3(1, from).z; // <-
}

//: {0,0,0} {2,0,2,2} over 4 -> gives 1 0 3
//: {0,0,0} {2,0,3,2} over 4 -> fault bins 3 3
kernel void histogram(global uint *bins, global const uint *keys) {
    atomic_inc(bins + keys[get_global_id(0)]); // <-
}

//: [2] [4] 1 over 4/4 -> same
//: [2] [4] 2 over 4/4 -> fault best 2 2
kernel void local_atomics(global int *out, global const int *in, int slot) {
    local int best[2];
    if (get_local_id(0) < 2) best[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_max(&best[slot], in[get_global_id(0)]); // <-
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < 2) out[get_local_id(0)] = best[get_local_id(0)];
}

// A failed exchange must not be retried for ever.
//: {0,0} 1 over 8 -> gives 0 8
//: {0,0} 2 over 8 -> fault sums 2 2
kernel void adds_floats(global float *sums, int slot) {
    volatile global uint *word = (volatile global uint *)sums + slot;
    uint seen;
    do seen = *word; // <-
    while (atomic_cmpxchg(word, seen, as_uint(as_float(seen) + 1)) != seen); // <-
}

// The lock is never seen to be free.
//: {1,1} 1 over 1 -> gives 1 0
//: {1,1} 2 over 1 -> fault locks 2 2
kernel void takes_a_lock(global int *locks, int slot) {
    while (atomic_xchg(locks + slot, 0) == 0) {} // <-
}

// The slots come from a counter, which no proof can bound.
//: [4] {0} over 4 -> gives 9 9 9 9
//: [3] {0} over 4 -> fault list 3 3
kernel void appends(global int *list, global int *count) {
    list[atomic_inc(count)] = 9; // <-
}

//: [3] [2] 1 over 1 -> same
//: [3] [2] 2 over 1 -> fault whole 2 2
//: [3] [1] 0 over 1 -> fault whole 1 1
kernel void out_parameters(global float *x, global float *whole, int i) {
    int exponent;
    x[0] = fract(x[1] + 0.25f, whole + i) + frexp(x[2], &exponent); // <-
    x[1] = modf(exponent + 0.5f, &whole[1]); // <-
}

//: [4] [4] 4 over 4/4 -> gives 3 2 1 0
//: [4] [3] 4 over 4/4 -> fault from 3 3
//: [4] [8] 5 over 4/4 -> fault tile 4 4
//: [4] [8] MAX over 4/4 -> fault
kernel void copies_in(global int *to, global const int *from, uint count) {
    local int tile[4];
    event_t copy = async_work_group_copy(tile, from, count, 0); // <-
    wait_group_events(1, &copy);
    to[get_global_id(0)] = tile[3 - get_local_id(0)];
}

//: [10] 3 over 4/4 -> gives 10 1 2 11 4 5 12 7 8 13
//: [9] 3 over 4/4 -> fault to 9 9
//: [10] 1431655766 over 4/4 -> fault to
kernel void copies_out(global int *to, uint stride) {
    local int tile[4];
    tile[get_local_id(0)] = 10 + get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copy = async_work_group_strided_copy(to, tile, 4, stride, 0); // <-
    wait_group_events(1, &copy);
}

// It is only a hint.
//: [2] 100000000 over 1 -> gives 1 1
kernel void prefetches(global int *x, int far) {
    prefetch(x + far, far);
    x[0] = 1;
}

//: [2] 1 over 1 -> gives 1 1
//: [2] 2 over 1 -> fault x 2 2
kernel void prints(global int *x, int i) {
    printf("%s %d %v2f\n", "printed", x[i], (float2)(1, 2)); // <-
    x[0] = 1;
}

// The device's compiler is asked what it has.
//: [6] over 1 -> same
kernel void asks_the_compiler(global int *out) {
    out[0] = __has_builtin(__builtin_trap);
    out[1] = __has_builtin(__builtin_no_such_thing);
    out[2] = __has_attribute(cold);
    out[3] = __has_extension(c_generic_selections);
    out[4] = __has_feature(enumerator_attributes);
#if __has_warning("-Wunused")
    out[5] = 9;
#endif
}

//: [10] 4660 over 1 -> gives 5 501 1951 203 1073742115 1073742115 4660 4660 115 5
//: [10] -2 over 1 -> gives 31 6301 0 102 -268435457 -268435457 2 2 0 127
kernel void clangs_own(global int *out, int n) {
    out[0] = __builtin_popcount(n);
    out[1] = 100 * __builtin_popcountl(n) + __builtin_parity(n);
    out[2] = 100 * __builtin_clz(n) + __builtin_clzl(n);
    out[3] = 100 * __builtin_ctz(n) + __builtin_ffs(n);
#if __has_builtin(__builtin_rotateright32)
    out[4] = __builtin_rotateright32(n, 4);
    out[5] = __builtin_rotateleft32(n, 28);
#else
    // NVIDIA's compiler is older than these two.
    out[4] = out[5] = rotate(n, 28);
#endif
    out[6] = __builtin_abs(n);
    out[7] = __builtin_fabsf(n);
    // Only for constants, since rusticl cannot build 128-bit arithmetic as it is written.
    out[8] = n < 0 ? __builtin_clzll(-2) : __builtin_clzll(4660);
    out[9] = n < 0 ? __builtin_popcountll(-2) : __builtin_popcountll(4660);
}

//: [4] 0 over 1 -> gives 32 32 64 0
kernel void counts_in_zero(global int *out, uint n) {
    vstore4((int4)(__builtin_clz(n), __builtin_ctz(n), __builtin_ctzl(n), __builtin_ffs(n)), 0, out);
}

//: [4] -3 over 1 -> same
kernel void magnitudes(global uint *x, int n) {
    vstore2(abs((int2)(n, 5 * n)), 0, x);
    x[2] = abs(n) + abs((char)n);
    x[3] = abs((long)n);
}
