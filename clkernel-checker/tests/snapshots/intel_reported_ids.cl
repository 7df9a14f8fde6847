kernel void k(global int *a) {
    a[a[0]] = 1;
}
