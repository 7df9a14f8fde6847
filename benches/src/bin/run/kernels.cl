/* Nine common kernels, written with no thought of checks. */

#define TILE 16
#define GROUP 256

kernel void saxpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}

kernel void stencil(global float *out, global const float *in, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    int i = y * width + x;
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

kernel void product(global float *c, global const float *a, global const float *b, int n) {
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

kernel void tiled_product(global float *c, global const float *a, global const float *b, int n) {
    local float left[TILE][TILE], right[TILE][TILE];
    int column = get_global_id(0), row = get_global_id(1), x = get_local_id(0), y = get_local_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}

kernel void sparse_product(global float *y, global const int *starts, global const int *columns,
                           global const float *values, global const float *x, int rows) {
    int row = get_global_id(0);
    if (row >= rows) return;
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
    y[row] = sum;
}

kernel void gather(global float *to, global const int *indices, global const float *from, int n) {
    int i = get_global_id(0);
    if (i < n) to[i] = from[indices[i]];
}

kernel void histogram(global uint *bins, global const int *keys, int n) {
    int i = get_global_id(0);
    if (i < n) atomic_inc(&bins[keys[i]]);
}

kernel void reduction(global float *sums, global const float *x, int n) {
    local float partial[GROUP];
    int i = get_global_id(0), lane = get_local_id(0);
    partial[lane] = i < n ? x[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
        if (lane < step) partial[lane] += partial[lane + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lane == 0) sums[get_group_id(0)] = partial[0];
}

kernel void n_body(global float4 *pull, global const float4 *bodies, int n) {
    float4 self = bodies[get_global_id(0)], sum = 0;
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
        float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
        float force = other.w * inverse * inverse * inverse;
        sum.x += force * dx;
        sum.y += force * dy;
        sum.z += force * dz;
    }
    pull[get_global_id(0)] = sum;
}

kernel void hailstones(global const uint *seeds, global uint *steps) {
    uint value = 1 + seeds[get_global_id(0)] % 100000, count = 0;
    while (value != 1) {
        value = value % 2 ? 3 * value + 1 : value / 2;
        count++;
    }
    steps[get_global_id(0)] = count;
}

kernel void random_walk(global const uint *seeds, global uint *ends) {
    uint value = 1 + seeds[get_global_id(0)] % 100000;
    while (value >> 20 != 0xabc) value = value * 1664525 + 1013904223;
    ends[get_global_id(0)] = value;
}
