kernel void k(global uint *a) {
    a[get_global_id(0)] = get_global_size(0);
}
