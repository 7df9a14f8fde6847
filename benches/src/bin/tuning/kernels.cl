// Ordinary kernels, written for clarity and not for any device.

kernel void axpby(int n, float a, global const float *x, float b, global float *y) {
    int i = get_global_id(0);
    if (i < n) y[i] = a * x[i] + b * y[i];
}

kernel void softplus(int n, global const float *in, global float *out) {
    int i = get_global_id(0);
    if (i >= n) return;
    out[i] = log(1.0f + exp(in[i])) / sqrt(2.0f + in[i]);
}

kernel void contrast(int n, int gain, int bias, global const uchar *in, global uchar *out) {
    int i = get_global_id(0);
    if (i < n) out[i] = clamp(((in[i] - 128) * gain) / 64 + bias, 0, 255);
}

kernel void to_gray(int width, int height, global const uchar *rgb, global uchar *gray) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    int pixel = y * width + x;
    gray[pixel] = (77 * rgb[3 * pixel] + 150 * rgb[3 * pixel + 1] + 29 * rgb[3 * pixel + 2]) >> 8;
}

kernel void filter(int width, int height, int radius, global const float *image,
                   global const float *taps, global float *out) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    int side = 2 * radius + 1;
    float sum = 0.0f;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            int u = clamp(x + dx, 0, width - 1), v = clamp(y + dy, 0, height - 1);
            sum += image[v * width + u] * taps[(dy + radius) * side + dx + radius];
        }
    }
    out[y * width + x] = sum;
}

kernel void fir(int n, int length, global const float *signal, global const float *taps,
                global float *out) {
    int i = get_global_id(0);
    if (i >= n) return;
    float sum = 0.0f;
    for (int k = 0; k < length; k++) sum += taps[k] * signal[i + k];
    out[i] = sum;
}

kernel void heat(int width, int height, float rate, global const float *now, global float *next) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    int i = y * width + x;
    next[i] = now[i] + rate * (now[i - 1] + now[i + 1] + now[i - width] + now[i + width] - 4.0f * now[i]);
}

kernel void relax(int nx, int ny, int nz, global const float *u, global float *out) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1 && z > 0 && z < nz - 1) {
        int i = (z * ny + y) * nx + x, layer = nx * ny;
        out[i] = (u[i - 1] + u[i + 1] + u[i - nx] + u[i + nx] + u[i - layer] + u[i + layer]) / 6.0f;
    }
}

kernel void transpose(int rows, int columns, global const float *in, global float *out) {
    int column = get_global_id(0), row = get_global_id(1);
    if (row < rows && column < columns) out[column * rows + row] = in[row * columns + column];
}

kernel void product(int n, global const float *a, global const float *b, global float *c) {
    int column = get_global_id(0), row = get_global_id(1);
    if (row >= n || column >= n) return;
    float sum = 0.0f;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

kernel void product_by_rows(int n, global const float *a, global const float *b, global float *c) {
    int i = get_global_id(0), j = get_global_id(1);
    if (i < n && j < n) {
        c[i * n + j] = 0.0f;
        for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

#define TILE 16

kernel void product_in_tiles(int n, global const float *a, global const float *b, global float *c) {
    local float left[TILE][TILE], right[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0.0f;
        right[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && column < n) c[row * n + column] = sum;
}

kernel void times_vector(int rows, int columns, global const float *matrix, global const float *x,
                         global float *y) {
    int row = get_global_id(0);
    if (row >= rows) return;
    float sum = 0.0f;
    for (int j = 0; j < columns; j++) sum += matrix[row * columns + j] * x[j];
    y[row] = sum;
}

kernel void sparse_product(int rows, global const int *starts, global const int *columns,
                           global const float *values, global const float *x, global float *y) {
    int row = get_global_id(0);
    if (row >= rows) return;
    float sum = 0.0f;
    for (int k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
    y[row] = sum;
}

kernel void max_pool(int n, int channels, int height, int width, global const float *in,
                     global float *out) {
    int i = get_global_id(0);
    if (i >= n) return;
    int x = i % width, y = i / width % height;
    int channel = i / (width * height) % channels, image = i / (width * height * channels);
    int corner = ((image * channels + channel) * 2 * height + 2 * y) * 2 * width + 2 * x;
    out[i] = fmax(fmax(in[corner], in[corner + 1]),
                  fmax(in[corner + 2 * width], in[corner + 2 * width + 1]));
}

kernel void nearest_center(int n, int centers, int features, global const float *points,
                           global const float *means, global int *labels) {
    int i = get_global_id(0);
    if (i >= n) return;
    int best = 0;
    float least = INFINITY;
    for (int c = 0; c < centers; c++) {
        float distance = 0.0f;
        for (int f = 0; f < features; f++) {
            float difference = points[i * features + f] - means[c * features + f];
            distance += difference * difference;
        }
        if (distance < least) {
            least = distance;
            best = c;
        }
    }
    labels[i] = best;
}

kernel void potential(int n, global const float *x, global const float *y, global const float *charge,
                      global float *out) {
    int i = get_global_id(0);
    if (i >= n) return;
    float sum = 0.0f;
    for (int j = 0; j < n; j++) {
        float dx = x[j] - x[i], dy = y[j] - y[i];
        sum += charge[j] * rsqrt(dx * dx + dy * dy + 0.01f);
    }
    out[i] = sum;
}

kernel void julia(int width, int height, int limit, global int *steps) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float re = 3.0f * x / width - 1.5f, im = 3.0f * y / height - 1.5f;
    int step = 0;
    while (step < limit && re * re + im * im < 4.0f) {
        float next = re * re - im * im - 0.8f;
        im = 2.0f * re * im + 0.156f;
        re = next;
        step++;
    }
    steps[y * width + x] = step;
}

kernel void partial_sums(int n, global const float *in, global float *sums) {
    local float partial[256];
    int i = get_global_id(0), lane = get_local_id(0);
    partial[lane] = i < n ? in[i] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        if (lane < stride) partial[lane] += partial[lane + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lane == 0) sums[get_group_id(0)] = partial[0];
}

kernel void histogram(int n, global const uchar *in, global int *counts) {
    int i = get_global_id(0);
    if (i < n) atomic_inc(&counts[in[i]]);
}
