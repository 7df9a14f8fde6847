kernel void k(global float *a, float x, float y) {
    int i = get_global_id(0);
    x *= y;
    x += a[i];
    a[i] = x + exp(y);
}
