kernel void k(global uint *bins, constant uchar *bytes) {
    atomic_inc(&bins[bytes[get_global_id(0)]]);
}
