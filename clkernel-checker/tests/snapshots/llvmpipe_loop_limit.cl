kernel void k(global int *a, int n) {
    for (int i = 0; i < n; i++) a[0] += i;
}
