#include "pipeline.h"

/** Blurs along one direction. Two passes make a Gaussian blur. */
kernel void blur(read_only image2d_t from, write_only image2d_t to, constant Taps *taps, int2 direction) {
    int2 at = here();
    if (outside(at, get_image_dim(to))) return;
    float4 sum = taps->weights[0] * read_imagef(from, AT_EDGE, at);
    for (int n = 1; n <= min(taps->radius, MAX_RADIUS); n++) {
        float4 pair = read_imagef(from, AT_EDGE, at - n * direction) + read_imagef(from, AT_EDGE, at + n * direction);
        sum += taps->weights[n] * pair;
    }
    write_imagef(to, at, sum);
}
