kernel void k(global int *a, int flag, int n) {
    if (flag && get_global_id(0) > 4) return;
    for (int i = 0; i < n; i++) a[0] = i;
}
