kernel void k(global float4 *a, read_only image2d_t image, sampler_t sampler, int x) {
    a[0] = read_imagef(image, sampler, (int2)(2 - x, 0));
}
