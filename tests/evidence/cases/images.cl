// Images, whose pixels are four floats.
//! optional

//: [4x4] [4x4] 0 0 over 4x4 -> same
//: [4x4] [4x4] 0 100 over 4x4 -> fault to
//: [4x4] [4x4] -1 0 over 4x4 -> fault to -1 4
//: [4x3] [4x4] 0 0 over 4x4 -> fault to 3 3
//: [4x4] [3x4] 0 0 over 4x4 -> fault from 3 3
kernel void shifts(write_only image2d_t to, read_only image2d_t from, int dx, int dy) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at + (int2)(dx, dy), read_imagef(from, at)); // <-
}

//: [5x3] over 8x4/4x4 -> same
kernel void asks_its_size(write_only image2d_t to) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < get_image_width(to) && y < get_image_height(to)) write_imagef(to, (int2)(x, y), x + y);
}

constant sampler_t unclamped = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

// This reads the pixel at the edge.
//: [1] [4x4] 2 over 1 -> gives 32
//: [1] [4x4] 100000 over 1 -> gives 48
kernel void without_addressing(global float *out, read_only image2d_t from, int y) {
    *out = read_imagef(from, unclamped, (int2)(0, y)).x;
}

// NVIDIA's assembler would negate `x` as a float.
//: [2] [4x4] 1 0 over 1 -> gives 8 4
kernel void mirrors(global float *out, read_only image2d_t from, int x, int y) {
    out[0] = read_imagef(from, unclamped, (int2)(3 - x, y)).x;
    out[1] = read_imagef(from, (int2)(2 - x, y)).x;
}

static float first_channel(read_only image2d_t from, sampler_t sampler, float2 at) {
    return read_imagef(from, sampler, at).x;
}

//: [1] [4x4] sampler 100 over 1 -> gives 60
kernel void with_a_sampler(global float *out, read_only image2d_t from, sampler_t sampler, float at) {
    *out = first_channel(from, sampler, (float2)(at));
}

//: [1] [2x3x4] 3 over 1 -> same
//: [1] [2x3x4] 4 over 1 -> fault from 4 4
kernel void volume(global float *out, read_only image3d_t from, int z) {
    *out = read_imagef(from, (int4)(1, 2, z, 0)).x; // <-
}

//: [2x2x3] [4] 2 3 over 1 -> same
//: [2x2x3] [4] 3 3 over 1 -> fault to 3 3
//: [2x2x3] [4] 2 4 over 1 -> fault from 4 4
kernel void layers(write_only image2d_array_t to, read_only image1d_t from, int layer, int x) {
    write_imagef(to, (int4)(1, 1, layer, 0), read_imagef(from, x)); // <-
}
