int twice(int n) { return 2 * n; }

kernel void k(int n, global float *a) {
    if (n > 4) return;
    a[twice(n)] /= n;
}
