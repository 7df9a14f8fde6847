#include "pipeline.h"

/** Writes the steepness of the brightness at each pixel, times `gain`, as grey. */
kernel void sobel(read_only image2d_t from, write_only image2d_t to, float gain) {
    int2 at = here();
    if (outside(at, get_image_dim(to))) return;
    float2 slope = 0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            float4 colour = read_imagef(from, AT_EDGE, at + (int2)(x, y));
            float brightness = dot(colour.xyz, (float3)(0.2126f, 0.7152f, 0.0722f));
            slope += brightness * (float2)(x * (2 - y * y), y * (2 - x * x));
        }
    }
    write_imagef(to, at, (float4)((float3)(gain * length(slope)), 1));
}
