kernel void k(global int *a) {
    int seen = a[1];
    barrier(1);
    a[get_local_id(0)] = seen;
}
