kernel void k(global int *a, constant int *end) {
    for (int i = 0; i < end[0]; i++) a[i] = 1;
}
