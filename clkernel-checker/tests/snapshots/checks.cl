kernel void k(global int *a, constant int *at) {
    a[0] = a[at[0]];
}
