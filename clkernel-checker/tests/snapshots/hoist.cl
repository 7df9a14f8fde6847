kernel void k(global int *a, constant uint *length) {
    for (uint i = 0, n = length[0]; i < n; i++) a[i] = 1;
}
