// Plain indexing, guards and loops, with buffers that are exact, one short, or empty.

//: 2 [3] [3] over 3 -> gives 0 3 6
//: 2 [3] [4] over 4 -> fault x 3 3
//: 2 [4] [3] over 4 -> fault y 3 3
//: 2 [0] [4] over 1 -> fault x 0 0
//: 2 [4] [0] over 1 -> fault y 0 0
//: 2 [5] [5] over 3+2 -> same
//: 2 [4] [5] over 3+2 -> fault x 4 4
kernel void saxpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i]; // <-
}

// A range that was rounded up, with no test in the body.
//: [128] over 128/64 -> same
//: [100] over 128/64 -> fault cells
kernel void stamp(global int *cells) {
    cells[get_global_id(0)] = 7; // <-
}

//: [5] 5 over 8/4 -> gives 1 2 3 4 5
//: [5] 6 over 8/4 -> fault x 5 5
//: [0] 0 over 8/4 -> same
//: [0] MIN over 8/4 -> same
//: [8] MAX over 8/4 -> same
kernel void guarded(global int *x, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    x[i]++; // <-
}

// The comparison is unsigned, so a negative length guards nothing.
//: [4] 4 over 8/4 -> same
//: [4] -1 over 8/4 -> fault x
kernel void unsigned_guard(global int *x, int n) {
    if (get_global_id(0) < n) x[get_global_id(0)] = 1; // <-
}

//: [20] [20] 5 4 1 over 5x4 -> same
//: [20] [20] 5 4 0 over 5x4 -> fault in
//: [20] [18] 5 4 1 over 5x4 -> fault in 18 18
kernel void stencil(global float *out, global const float *in, int w, int h, int edge) {
    int x = get_global_id(0), y = get_global_id(1), i = y * w + x;
    if (x < edge || y < edge || x >= w - edge || y >= h - edge) return;
    out[i] = in[i - 1] + in[i + 1] + in[i - w] + in[i + w]; // <-
}

//: [24] over 2x3x4 -> same
//: [23] over 2x3x4 -> fault out 23 23
kernel void volume(global uint *out) {
    size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
    out[row * get_global_size(0) + get_global_id(0)] = get_global_size(2) + get_work_dim(); // <-
}

// A dimension that the range lacks has id 0 and size 1.
//: [3] 0 over 3 -> gives 3 3 3
//: [1] 2 over 1 -> gives 1
kernel void any_dimension(global int *out, uint d) {
    out[get_global_id(d)] = get_global_size(d);
}

//: [3] {4,0,2} [5] over 3 -> gives 4 0 2
//: [3] {4,5,2} [5] over 3 -> fault from 5 5
//: [3] {4,-1,2} [5] over 3 -> fault from -1 5
//: [3] {4,MAX,2} [5] over 3 -> fault from 2147483647 5
//: [3] {4,MIN,2} [5] over 3 -> fault from -2147483648 5
//: [3] {0,0,0} [0] over 3 -> fault from 0 0
kernel void gather(global int *to, global const int *at, global const int *from) {
    to[get_global_id(0)] = from[at[get_global_id(0)]]; // <-
}

//: [4] 3 over 1 -> gives 0 1 2 9
//: [4] 4294967296 over 1 -> fault x 4294967296 4
//: [4] -4294967295 over 1 -> fault x -4294967295 4
//: [4] 4611686018427387904 over 1 -> safe
//: [4] MIN over 1 -> safe
kernel void wide_index(global int *x, long i) {
    x[i] = 9; // <-
}

//: [2] {0,2,3} {1,0,2} [3] over 2 -> same
//: [2] {0,2,4} {1,0,2} [3] over 2 -> fault columns 3 3
//: [2] {0,2,3} {1,3,2} [3] over 2 -> fault x 3 3
//: [2] {-1,2,3} {1,0,2} [3] over 2 -> fault columns -1 3
//: [2] {9,2,3} {1,0,2} [3] over 2 -> same
kernel void sparse(global int *y, global const int *rows, global const int *columns, global const int *x) {
    int i = get_global_id(0), sum = 0;
    for (int k = rows[i]; k < rows[i + 1]; k++) sum += x[columns[k]]; // <-
    y[i] = sum;
}

//: [2] {255,7} [256] over 2 -> gives 255 7
//: [2] {254,7} [255] over 2 -> gives 254 7
//: [2] {255,7} [255] over 2 -> fault table 255 255
kernel void look_up(global int *out, global const uchar *text, constant int *table) {
    out[get_global_id(0)] = table[text[get_global_id(0)]]; // <-
}

//: [1] {-1} [256] over 1 -> fault table -1 256
kernel void signed_bytes(global int *out, global const char *text, global const int *table) {
    *out = table[*text]; // <-
}

//: [10] 10 over 4 -> same
//: [10] 11 over 4 -> fault x 10 10
kernel void strided(global int *x, uint n) {
    for (uint i = get_global_id(0); i < n; i += get_global_size(0)) x[i] *= 2; // <-
}

// The access that the guard skips would be outside.
//: [4] [3] 3 over 4 -> gives 0 1 1 7
kernel void short_circuit(global int *out, global const int *in, int n) {
    int i = get_global_id(0);
    out[i] = (i < n && in[i] > 0) + (i >= n || in[i] < 0 ? 7 : 0);
}

//: [4] [4] over 1 -> gives 0 1 7 11
//: [3] [4] over 1 -> fault out 3 3
kernel void side_effects(global int *out, global const int *in) {
    int i = 2, j = 1;
    out[i++] += 5 * in[j++];
    out[i++] += 4 * in[j]; // <-
}

//: [4] 0 over 1 -> gives 5 6 2 3
//: [1] 0 over 1 -> fault x 1 1
//: [1] 7 over 1 -> gives 8
kernel void falls_through(global int *x, int which) {
    switch (which) {
    case 0:
        x[0] = 5;
    case 1:
        x[1] = 6; // <-
        break;
    default:
        x[0] = 8;
    }
}

// Without an end after the fault, the zeros of failed loads would keep this going.
//: {0,0,9,0} [1] over 1 -> gives 2
//: {0,0,0,0} [1] over 1 -> fault text 4 4
kernel void search(global const int *text, global int *found) {
    ulong i = 0;
    while (text[i] != 9) i++; // <-
    *found = i;
}

static ulong position_of(int wanted, global const int *text) {
    ulong i = 0;
    while (text[i] != wanted) i++;
    return i;
}

//: {0,0,9,0} [1] over 1 -> gives 2
//: {0,0,0,0} [1] over 1 -> fault text 4 4
kernel void search_in_a_helper(global const int *text, global int *found) {
    *found = position_of(9, text);
}

// The failed store would have ended the loop.
//: {0,0} 1 over 1 -> gives 0 1
//: {0,0} 2 over 1 -> fault flags 2 2
kernel void spins(volatile global int *flags, int which) {
    do flags[which] = 1; while (!flags[which]); // <-
}

// The limit is loaded in each round, and only in the second kernel may it change.
//: {0} {1,3} [3] over 1 -> gives 3
//: {0} {1,4} [3] over 1 -> fault x 3 3
//: {0} {-1,2} [3] over 1 -> fault x -1 3
//: {0} {1} [3] over 1 -> fault ends 1 1
kernel void loaded_limit(global int *sum, global const int *ends, global const int *x) {
    for (int k = ends[0]; k < ends[1]; k++) *sum += x[k]; // <-
}

//: {6,0} [3] over 1 -> gives 3 3
kernel void moving_limit(global int *state, global const int *x) {
    for (int k = 0; k < state[0]; k++) state[0]--, state[1] += x[k];
}

// Summed in an `int`, these indices would wrap into the array.
//: {9} 0 0 over 1 -> gives 7
//: {9} 1073741824 0 over 1 -> fault tile
//: {9} -536870912 2147483647 over 1 -> fault tile
kernel void far_rows(global int *out, int row, int column) {
    int tile[2][4] = {{7}};
    *out = tile[row][column]; // <-
}

// On a GPU, each thread does two work-items of so large a range, and the last does only one.
//: [1048577] over 1048577 -> same
//: [1049600] over 1024x1025 -> same
kernel void large_range(global uchar *x) {
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    x[i] += i / 3 + 1;
}
