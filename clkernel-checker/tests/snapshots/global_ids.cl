kernel void k(global int *a) {
    int size = get_local_size(0);
    int i = get_group_id(0) * (size_t)size + get_local_id(0);
    a[i] = 1;
}
