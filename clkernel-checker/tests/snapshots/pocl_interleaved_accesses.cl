kernel void k(global int *a, int odd) {
    size_t i = get_global_id(0);
    a[2 * i + 1] = 1;
    a[2 * i + (odd & 1)] = 2;
}
