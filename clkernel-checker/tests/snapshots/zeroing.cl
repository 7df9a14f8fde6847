kernel void k(global int *a) {
    local int tile[8];
    a[0] = tile[7];
}
