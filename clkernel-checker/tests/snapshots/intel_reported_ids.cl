kernel void k(global int *a) {
    a[a[0]] = sqrt((float)a[1]);
}
