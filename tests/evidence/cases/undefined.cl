// Undefined behaviour with which an optimiser could delete a check, or the user's own guard.

// The product wraps to 0 in the fifth round, which passes the guard. A widened address does not.
//: [16] 1073741824 5 16 over 1 -> gives 7 1 2
//: [16] 3 5 16 over 1 -> same
kernel void wrapping_stride(global int *out, int stride, int rounds, uint n) {
    for (int k = 0; k < rounds; k++) {
        int i = k * stride;
        if ((uint)i < n) out[i] = 7;
    }
}

//: [16] 1073741824 5 over 1 -> fault out
kernel void wrapping_stride_unguarded(global int *out, int stride, int rounds) {
    for (int k = 0; k < rounds; k++) out[k * stride] = 7; // <-
}

//: [16] 3 4 over 1 -> same
//: [16] 7 MAX over 1 -> fault out -2147483642 16
kernel void wrapping_sum(global int *out, int a, int b) {
    if (a >= 0 && a < 8 && b >= 0 && a + b < 16) out[a + b] = 7; // <-
}

//: [16] 3 over 1 -> same
//: [16] 46351 over 1 -> fault out -2146552095 16
kernel void wrapping_square(global int *out, int a) {
    out[min(a * a, 15)] = 7; // <-
}

//: [16] -20 over 1 -> same
//: [16] MIN over 1 -> fault out -8 16
kernel void wrapping_negation(global int *out, int a) {
    out[(a < 0 ? -a : a) % 15] = 7; // <-
}

//: [16] 3 over 1 -> same
//: [16] 536870937 over 1 -> fault out -2147483548 16
kernel void wrapping_range(global int *out, int a) {
    if (a >= 0 && a * 4 < 16) out[a * 4] = 7; // <-
}

//: [3] MAX over 1 -> gives 0 -2147483648 0
kernel void wrapping_comparison(global int *out, int a) {
    int4 v = (int4)(a) + 1;
    out[0] = a + 1 > a;
    out[1] = v.w;
    out[2] = v.x > a;
}

// What these give outside 24 bits is up to the device.
//: [16] 3 4 over 1 -> same
//: [16] 65536 65536 over 1 -> safe
//: [16] 8388607 8388607 over 1 -> safe
kernel void short_products(global int *out, int a, int b) {
    if (mul24(a, b) < 16) out[mad24(a, b, 1)] = 7;
}

//: [16] 100 0 over 1 -> fault Unset i
//: [16] 100 1 over 1 -> fault out 100 16
kernel void unwritten_index(global int *out, int a, int writes) {
    int i; // <-
    if (writes) i = a;
    out[i] = 7; // <-
}

//: [16] 100 over 1 -> fault out 100 16
kernel void unwritten_argument(global int *out, int a) {
    if (a >= 16) {
        int unwritten;
        if (a == 16) unwritten = 1;
        out[min(unwritten, a) << 1 & 2 | 1] = 1;
    }
    out[a] = 7; // <-
}

//: {9,9} 3 5 over 1 -> gives 0 5
kernel void unwritten_array(global int *out, int i, int j) {
    int own[8];
    own[j] = j;
    out[0] = own[i];
    out[1] = own[j];
}

// The second launch must not see what the first one left.
//: {9,9,9,9} [4] 1 over 4/4 -> gives 82 82 82 82
//: {9,9,9,9} [4] 0 over 4/4 -> gives 0 0 0 0
kernel void unwritten_local(global int *out, local int *given, int writes) {
    local int tile[4];
    size_t i = get_local_id(0);
    if (writes) tile[i] = given[i] = 41;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[3 - i] + given[3 - i];
}

// A group that is smaller than its tile fills only a part of it.
//: {9,9,9,9} over 4/4 -> gives 5 5 5 5
//: {9,9} over 2/2 -> gives 0 0
kernel void unwritten_rest(global int *out) {
    local int tile[4];
    int i = get_local_id(0);
    tile[i] = 5;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[3 - i];
}

//: {9} 2 over 4x2/4x2 -> gives 16
//: {9} 2 over 2x2/2x2 -> gives 8
//: {9} 2 over 4x1/4x1 -> gives 8
kernel void unwritten_rows(global int *out, int rounds) {
    local int tile[2][4];
    int x = get_local_id(0), y = get_local_id(1), sum = 0;
    for (int round = 0; round < rounds; round++) {
        tile[y][x] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 8; k++) sum += tile[k / 4][k % 4];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (x + y == 0) *out = sum;
}

static int half_returns(int a) {
    if (a < 16) return 1;
}

//: [16] 3 over 1 -> gives 1 1 2 7
//: [101] 100 over 1 -> gives 0 1 2
//: [16] 100 over 1 -> fault out 100 16
kernel void missing_return(global int *out, int a) {
    int result = half_returns(a);
    if (a < 16) out[0] = result;
    out[a] = 7; // <-
}

// The divisor is zero exactly when the index is outside.
//: [16] 3 5 over 1 -> same
//: [16] 100 5 over 1 -> fault out 100 16
kernel void undefined_value_of_a_remainder(global int *out, uint a, uint b) {
    uint remainder = b % (a < 16 ? 16 : 0);
    if (b == 5 && a < 100) out[0] = remainder;
    out[a] = 7; // <-
}

//: [16] 100 5 over 1 -> fault out 100 16
kernel void undefined_value_of_a_quotient(global int *out, int a, int b) {
    if (a >= 16) {
        int zero = 0;
        int quotient = b / zero;
        if (b != 5) out[0] = min(quotient, 3);
    }
    out[a] = 7; // <-
}

//: [3] 7 1 1e20 over 1 -> gives 7 0 2147483647
//: [3] MIN -1 NaN over 1 -> gives MIN 0 0
kernel void undefined_values(global int *out, int a, int b, float x) {
    out[0] = a / b;
    out[1] = a % b;
    out[2] = x;
}

// Sound kernels may compute these and drop them.
//: [4] MIN -1 0 over 1 -> gives 7
//: [4] 5 0 0 over 1 -> gives 7
kernel void dropped_quotients(global int *out, int a, int b, int zero) {
    int quotient = a / b, remainder = a % b;
    long others = ((int2)(a) / (int2)(b, zero)).y + (long)a / zero;
    out[1] = b ? quotient : 0;
    out[2] = b ? remainder : 0;
    out[3] = zero ? others : 0;
    out[0] = 7;
}

// An index that any value of the remainder could give.
//: [16] 100 0 over 1 -> safe
kernel void remainder_by_zero(global int *out, uint a, uint n) {
    out[a % n] = 7;
}

//: [16] 100 5 over 1 -> fault out 100 16
kernel void undefined_value_of_a_conversion(global int *out, int a, int b) {
    if (a >= 16) {
        float huge = 1e20f;
        out[0] = min((int)huge, b) + convert_int(huge);
    }
    out[a] = 7; // <-
}

//: [16] 3.5 over 1 -> same
//: [16] 1e20 over 1 -> safe
//: [16] NaN over 1 -> safe
//: [16] -1e20 over 1 -> safe
kernel void float_index(global int *out, float x) {
    if (!(x >= 16) && !(x < 0)) out[(int)x] = 7;
    out[(int)clamp(x, 0.0f, 15.0f)]++;
}

//: [2] {1} over 1 -> gives 0 7
//: [2] {200} over 1 -> safe
kernel void bool_from_memory(global int *out, global const bool *flag) {
    out[*flag] = 7;
}

static __attribute__((noreturn)) void claims_not_to_return(void) {}

//: [16] 100 over 1 -> fault out 100 16
kernel void false_promises(global int *restrict out, int a) {
    if (a >= 16) claims_not_to_return();
    __builtin_assume(a < 16);
    out[a] = 7; // <-
}

//: [16] 100 over 1 -> fault
kernel void null_store(global int *out, int a) {
    if (a >= 16) *(global int *)0 = 1;
    out[a] = 7;
}

// Others change the index between any check and its use.
//: [16] {0} 100000 over 256/64 -> safe
kernel void racing_index(global int *out, global int *index, int far) {
    for (int n = 0; n < 200; n++) {
        *index = (n + get_global_id(0)) % 2 ? far : 3;
        if (*index < 16) out[*index] = 7;
    }
}
