// Each kernel is sound, or has one race if RACY is 1. A work-group has 256 work-items, `in` is a
// permutation of 0 to n - 1, and `out` has n elements. twins.cu compiles this text as CUDA.

// The race: the last steps trust a warp to run in step.
kernel void reduction(global uint *out, global const uint *in, uint n) {
    local uint sums[256];
    uint me = get_local_id(0);
    sums[me] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint reach = 128; reach > 0; reach >>= 1) {
        if (me < reach) sums[me] += sums[me + reach];
        if (!RACY || reach > 32) barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0) out[get_group_id(0)] = sums[0];
}

// Squares a matrix of order n. The race: a tile is replaced while others still read it.
kernel void tiled_product(global uint *out, global const uint *in, uint n) {
    local uint left[16][16], right[16][16];
    uint x = get_local_id(0), y = get_local_id(1);
    uint column = get_global_id(0), row = get_global_id(1), sum = 0;
    for (uint start = 0; start < n; start += 16) {
        left[y][x] = in[row * n + start + x];
        right[y][x] = in[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
        if (!RACY) barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[row * n + column] = sum;
}

// The race: a group adds its counts to the totals without an atomic.
kernel void histogram(global uint *out, global const uint *in, uint n) {
    local uint counts[256];
    uint me = get_local_id(0);
    counts[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_global_id(0); i < n; i += get_global_size(0)) {
        atomic_add(&counts[in[i] % 256], 1u);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (RACY) out[me] += counts[me];
    else atomic_add(&out[me], counts[me]);
}

// Smooths each group's part in place. The race: the last work-item looks into the next part.
kernel void stencil(global uint *out, global const uint *in, uint n) {
    uint i = get_global_id(0), me = get_local_id(0);
    uint before = me == 0 ? i : i - 1;
    uint after = (RACY ? i == n - 1 : me == 255) ? i : i + 1;
    for (uint step = 0; step < 4; step++) {
        uint mean = (out[before] + out[i] + out[after] + in[i]) / 4;
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[i] = mean;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

// Inverts the permutation. The race: two work-items at opposite ends get one place.
kernel void scatter(global uint *out, global const uint *in, uint n) {
    uint i = get_global_id(0);
    out[in[RACY ? i % (n - 1) : i]] = i;
}

// The race: a sum is stored while another work-item may still need the old one.
kernel void scan(global uint *out, global const uint *in, uint n) {
    local uint sums[256];
    uint me = get_local_id(0);
    sums[me] = in[get_global_id(0)];
    for (uint reach = 1; reach < 256; reach <<= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint earlier = me < reach ? 0 : sums[me - reach];
        if (!RACY) barrier(CLK_LOCAL_MEM_FENCE);
        sums[me] += earlier;
    }
    out[get_global_id(0)] = sums[me];
}

// Packs bytes, and raises a flag behind them. The race: one store also covers the next byte.
kernel void bytes(global uint *out, global const uint *in, uint n) {
    uint i = get_global_id(0), value = in[i];
    ((global uchar *)out)[i] = value;
    if (RACY && value == n / 2) ((global ushort *)out)[i / 2] = 0;
    if (value % 100 == 0) out[n / 4] = 1;
}
