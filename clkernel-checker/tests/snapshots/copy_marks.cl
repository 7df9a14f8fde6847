kernel void k(global int *a, local int *tile) {
    async_work_group_copy(tile, a, 4, 0);
}
