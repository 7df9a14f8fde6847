kernel void k(global int *a) {
    if (get_local_id(0) < 2) a[0] = sub_group_shuffle(1, 0u);
}
