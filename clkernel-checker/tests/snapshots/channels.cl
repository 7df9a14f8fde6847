kernel void k(read_only image2d_t image, global int4 *a) {
    *a = read_imagei(image, (int2)(0));
}
