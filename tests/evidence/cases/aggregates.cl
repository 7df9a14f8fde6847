// Structs, unions, vectors, and private, local and constant arrays.

typedef struct {
    char tag;
    float3 position;
    short history[3];
} Particle;

typedef struct {
    int weights[4];
} Filter;

constant int primes[] = {2, 3, 5, 7, 11};

//: [3] [3] 2 over 3 -> same
//: [3] [2] 2 over 3 -> fault from 2 2
//: [2] [3] 2 over 3 -> fault to 2 2
//: [3] [3] 1000 over 3 -> fault to
kernel void structs(global Particle *to, global const Particle *from, int age) {
    size_t i = get_global_id(0);
    Particle p = from[i]; // <-
    to[i].position.zx = p.position.xy; // <-
    to[i].history[age] += p.tag; // <-
}

//: [1] {5,6,7,8} 3 over 1 -> gives 8
//: [1] {5,6,7,8} 4 over 1 -> fault filter
kernel void by_value(global int *out, Filter filter, int i) {
    *out = filter.weights[i]; // <-
}

//: [1] 3 over 1 -> gives 63
//: [1] 4 over 1 -> fault number
kernel void unions(global int *out, int i) {
    union { float real; uchar bytes[4]; } number = {1.0f};
    *out = number.bytes[i]; // <-
}

//: [1] 4 over 1 -> gives 11
//: [1] 5 over 1 -> fault primes 5 5
//: [1] -1 over 1 -> fault primes -1 5
kernel void constants(global int *out, int i) {
    *out = primes[i]; // <-
}

//: [1] 2 over 1 -> gives 99
//: [1] 3 over 1 -> gives 0
//: [1] 4 over 1 -> fault
kernel void string(global int *out, int i) {
    *out = "abc"[i]; // <-
}

//: [1] 7 over 1 -> gives 8
//: [1] 8 over 1 -> fault own 8 8
//: [1] 100000000 over 1 -> fault own 100000000 8
kernel void private_array(global int *out, int i) {
    int own[8] = {1, 2, 3, 4, 5, 6, 7, 7};
    own[i]++; // <-
    *out = own[7];
}

// The bound is the whole array, not the row.
//: [4] 4 over 4/4 -> gives 10 11 12 13
//: [4] 5 over 4/4 -> fault tile
kernel void across_rows(global int *out, int shift) {
    local int tile[2][4];
    int i = get_local_id(0);
    tile[0][i] = i;
    tile[1][i] = 10 + i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = (&tile[0][0])[i + shift]; // <-
}

//: [8] [4] over 8/4 -> gives 3 2 1 0 7 6 5 4
//: [8] [3] over 8/4 -> fault scratch 3 3
kernel void local_argument(global int *x, local int *scratch) {
    size_t i = get_local_id(0);
    scratch[i] = x[get_global_id(0)]; // <-
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = scratch[get_local_size(0) - 1 - i]; // <-
}

// The work-group is larger than the author assumed.
//: [4] over 4/4 -> same
//: [8] over 8/8 -> fault tile
kernel void small_tile(global int *x) {
    local int tile[4];
    tile[get_local_id(0)] = x[get_global_id(0)]; // <-
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = tile[3];
}

//: [2] 1 over 1 -> same
//: [2] 2 over 1 -> fault grids 2 2
kernel void pointer_to_arrays(global int (*grids)[2][3], int i) {
    grids[i][1][2] = grids[0][1][0]; // <-
}

//: [2] over 2 -> same
//: [1] over 2 -> fault v 1 1
kernel void swizzles(global int4 *v) {
    v[get_global_id(0)].wx += v[get_global_id(0)].lo; // <-
    v[get_global_id(0)].odd.y++; // <-
}

//: [1] 3 over 1 -> gives 4
//: [1] 4 over 1 -> fault
kernel void vector_as_array(global int *out, int i) {
    int4 v = (int4)(1, 2, 3, 4);
    *out = ((int *)&v)[i]; // <-
}
