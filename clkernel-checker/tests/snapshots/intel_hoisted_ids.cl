kernel void k(global int *a) {
    if (get_global_id(0) == 3) a[get_global_id(0)] = 1;
}
