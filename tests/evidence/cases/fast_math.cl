// With these options a compiler may assume that there is no NaN.
//! options -cl-fast-relaxed-math

//: [16] 100 1 over 1 -> fault out 100 16
kernel void branches_on_nan(global int *out, int a, int b) {
    if (a >= 16) out[as_float(0x7fc00000) * b > 3] = 1;
    out[a] = 7; // <-
}

//: [16] 2 over 1 -> gives 0 1 7
//: [16] NaN over 1 -> safe
//: [16] inf over 1 -> safe
kernel void indexes_by_nan(global int *out, float x) {
    out[(int)fmin(fmax(x, 0.0f), 15.0f)] = 7;
}

typedef struct { float plain; volatile float sum, sums[2]; } Sums;

static float through_copy(Sums sums, float big, float small) {
    sums.sum = big + small;
    return sums.sum - big;
}

// A sum that goes through a volatile member is rounded, and cannot be cancelled.
//: [5] 100000000 1 over 1 -> gives 0 0 0 0 0
kernel void volatile_members(global float *out, float big, float small) {
    Sums own, *pointer = &own, initialised = {0, big + small};
    struct { Sums inner[2]; } outer;
    own.sums[1] = outer.inner[1].sum = big + small;
    pointer->sum = big + small;
    out[0] = own.sums[1] - big;
    out[1] = outer.inner[1].sum - big;
    out[2] = pointer->sum - big;
    out[3] = initialised.sum - big;
    out[4] = through_copy(own, big, small);
}
