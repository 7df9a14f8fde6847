// Pointer arithmetic, casts, several origins and helpers.

static int sum(global const int *from, global const int *end) {
    int total = 0;
    while (from < end) total += *from++; // <-
    return total;
}

static global int *row(global int *matrix, int width, int y) {
    return matrix + y * width;
}

static void swap(int *a, int *b) {
    int kept = *a; // <-
    *a = *b; // <-
    *b = kept;
}

//: [1] [4] 1 4 over 1 -> gives 6
//: [1] [4] 1 5 over 1 -> fault in 4 4
//: [1] [4] -1 2 over 1 -> fault in -1 4
//: [1] [0] 0 0 over 1 -> gives 0
kernel void walks(global int *out, global const int *in, int start, int end) {
    *out = sum(in + start, in + end);
}

//: [6] 3 1 over 3 -> gives 0 1 2 -3 -4 -5
//: [6] 3 2 over 3 -> fault matrix
kernel void returned(global int *matrix, int width, int y) {
    row(matrix, width, y)[get_global_id(0)] *= -1; // <-
}

// A pointer may leave its object and come back.
//: [4] 1000000 over 1 -> gives 0 999999 2 3
kernel void detour(global int *x, int far) {
    global int *away = x + far;
    away[1 - far] = away - (x + 1);
}

//: [2] [5] 0 4 over 1 -> same
//: [2] [5] 1 1 over 1 -> same
//: [2] [5] 1 4 over 1 -> fault small 4 2
//: [2] [5] 0 5 over 1 -> fault large 5 5
kernel void either(global int *small, global int *large, int first, int i) {
    global int *p = first ? small : large;
    p[i] = 9; // <-
}

//: [4] [4] 3 over 1 -> same
//: [4] [3] 3 over 1 -> fault b 3 3
kernel void ping_pong(global int *a, global int *b, int rounds) {
    for (int n = 0; n < rounds; n++) {
        b[3] = a[n] + 1; // <-
        global int *kept = a;
        a = b;
        b = kept;
    }
}

//: [2] [3] 1 2 over 1 -> same
//: [2] [3] 0 2 over 1 -> fault a 2 2
//: [2] [3] 2 0 over 1 -> fault both 2 2
kernel void array_of_pointers(global int *a, global int *b, int which, int i) {
    global int *both[2] = {a, b};
    both[which][i] = 9; // <-
}

typedef struct {
    int skip[2];
    global int *data;
} Cursor;

// In a struct that holds a pointer, an array may not run into it.
//: [4] 1 3 over 1 -> gives 0 1 2 9
//: [4] 1 4 over 1 -> fault x 4 4
//: [4] 2 0 over 1 -> fault
kernel void pointer_in_struct(global int *x, int slot, int i) {
    Cursor cursor = {{0, 0}, x};
    cursor.skip[slot] = 9; // <-
    cursor.data[i] = cursor.skip[1]; // <-
}

//: [2] 1 over 1 -> gives 0 9
//: [2] 0 over 1 -> fault
kernel void maybe_null(global int *x, int present) {
    global int *p = present ? x : 0;
    p[1] = 9; // <-
}

//: [2] 0 over 1 -> gives 0 1
//: [2] 1 over 1 -> gives 9 1
kernel void tests_for_null(global int *x, int present) {
    global int *p = 0;
    if (present) p = x;
    if (p) *p = 9;
}

//: [1] 0 3 over 1 -> gives 40
//: [1] 0 4 over 1 -> fault own 4 4
kernel void private_pointers(global int *out, int i, int j) {
    int own[4] = {10, 20, 30, 40};
    swap(own + i, &own[j]);
    *out = own[0];
}

//: [1] 0 over 1 -> gives 5
//: [1] 1 over 1 -> fault scalar 1 1
kernel void past_a_scalar(global int *out, int i) {
    int scalar = 5;
    *out = (&scalar)[i]; // <-
}

//: [1] [2] 0 over 1 -> gives 1
//: [1] [2] 1 over 1 -> fault in
kernel void drops_const(global int *out, global const int *in, int writes) {
    global int *p = (global int *)in;
    if (writes) p[1] = 7; // <-
    *out = p[1];
}

//: [2] 7 over 1 -> gives 0 16777217
//: [2] 8 over 1 -> fault x 2 2
kernel void as_bytes(global int *x, int i) {
    ((global uchar *)x)[i] = 1; // <-
}

//: [12] 4 over 1 -> same
//: [11] 4 over 1 -> fault x 11 11
//: [16] 1 over 1 -> fault x
kernel void as_vectors(global float *x, int start) {
    global float4 *p = (global float4 *)(x + start); // <-
    p[0] = p[0] * p[1]; // <-
}

// Accesses of different types may alias.
//: {1} over 1 -> gives 1065353217
kernel void punned(global int *x) {
    int before = *x;
    *(global float *)x = 1.0f;
    *x += before;
}

//: [3] 2 over 1 -> gives 0 1 9
//: [3] 3 over 1 -> fault x 3 3
kernel void through_void(global int *x, int i) {
    global void *untyped = x;
    ((global int *)untyped)[i] = 9; // <-
}

//: [3] 2 over 1 -> gives 0 1 9
//: [3] 3 over 1 -> fault x 3 3
kernel void pointer_to_pointer(global int *x, int steps) {
    global int *p = x;
    global int **handle = &p;
    *handle += steps;
    *p = 9; // <-
}

// With `restrict` on both, NVIDIA reads what was there before the store.
//: {1,1} {2,2} 1 over 1 -> gives 7 8
//: {1,1} {2,2} 0 over 1 -> gives 7 3
kernel void chosen_after_a_store(global int *out, global int *other, int own) {
    size_t i = get_global_id(0);
    int before = (own ? out : other)[i];
    *(global char *)(out + i) = 6 + (before > 0);
    out[i + 1] = (own ? out : other)[i] + 1;
}

//: {1,1} {2,2} 1 over 1 -> gives 7 8
//: {1,1} {2,2} 0 over 1 -> gives 7 3
kernel void either_after_a_store(global int *out, global int *other, int own) {
    size_t i = get_global_id(0);
    int before = own ? out[i] : other[i];
    *(global char *)(out + i) = 6 + (before > 0);
    out[i + 1] = (own ? out[i] : other[i]) + 1;
}

static void exchange(global void **a, global void **b) {
    global void *kept = *a;
    *a = *b;
    *b = kept;
}

static void skip_bytes(global uchar **p, int bytes) {
    *p += bytes;
}

// A pointer keeps its place when it is read and written as a pointer of another stride.
//: [4] [4] 4 over 1 -> gives 0 1 9 3
//: [4] [4] 12 over 1 -> fault a 4 4
//: [4] [4] 2 over 1 -> fault a
kernel void through_other_strides(global int *a, global int *b, int bytes) {
    global int *p = a + 1, *q = b + 3;
    exchange((global void **)&p, (global void **)&q);
    skip_bytes((global uchar **)&q, bytes);
    *q = 9; // <-
    *p = 8;
}

typedef int __attribute__((aligned(1))) loose_int;
typedef int __attribute__((aligned(16))) strict_int;

static void second(global loose_int **out, global int *x) {
    *out = x + 1;
}

// A typedef changes the alignment without a cast.
//: [8] over 1 -> gives 0 9 8 7 6 5
kernel void through_other_alignments(global int *x) {
    global int *p;
    second(&p, x);
    global loose_int *loose[1] = {x + 2};
    struct { global int *at; } plain = {loose[0] + 1};
    global strict_int *strict[1] = {x + 4};
    *p = 9;
    *loose[0] = 8;
    *plain.at = 7;
    *strict[0] = 6;
}

typedef struct {
    char tag;
    global int *out;
    int x, y;
    int2 rest;
    global int *in;
    struct { int a, b; } inner;
} Scene;

static Scene scene_of(global int *out) {
    return (Scene){.out = out, .x = 10, 11, (int2)(12, 13), out, {14, 15}};
}

static int coordinate(const Scene *scene, int i) {
    return (&scene->y)[i]; // <-
}

// A pointer to a member may move to its neighbours, up to the next pointer.
//: [4] 2 over 1 -> gives 13 12 15 11
//: [4] -1 over 1 -> gives 10 12 15 11
//: [4] 3 over 1 -> fault
//: [4] -2 over 1 -> fault
kernel void neighbouring_members(global int *out, int i) {
    Scene scene = scene_of(out);
    scene.out[0] = coordinate(&scene, i);
    scene.in[1] = vload3(0, &scene.x).z;
    out[2] = (&scene.inner.a)[1];
    out[3] = scene_of(out).y;
}
