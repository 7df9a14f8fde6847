kernel void k(global float *a, float divisor) {
    *a /= divisor;
}
