/* What the stages of the pipeline share. */
#pragma once

#define MAX_RADIUS 8

/** One side of a symmetric blur: `weights[0]` is the centre's. */
typedef struct {
    int radius;
    float weights[MAX_RADIUS + 1];
} Taps;

constant sampler_t AT_EDGE = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

static int2 here(void) {
    return (int2)(get_global_id(0), get_global_id(1));
}

static bool outside(int2 at, int2 size) {
    return at.x >= size.x || at.y >= size.y;
}
