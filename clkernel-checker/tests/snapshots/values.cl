int ratio(int a, int b) {
    return a / b;
}

kernel void k(global int *a, int n) {
    int x;
    if (n) x = ratio(n, a[1]);
    a[0] = x;
}
