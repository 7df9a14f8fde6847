kernel void k(global int *a) {
    a[0] = a[1] * 3 / a[2];
}
