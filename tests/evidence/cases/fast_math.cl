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
