kernel void k(global uint *a, int n) {
    a[0] = abs(n);
}
