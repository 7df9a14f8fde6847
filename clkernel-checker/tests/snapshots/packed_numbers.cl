kernel void k(global int *a, constant int *at) {
    a[at[0]] = 1;
}
