#define TILE 64

typedef struct {
    float4 position;
    float4 velocity;
} Body;

float4 pull(float4 from, float4 to, float softening) {
    float4 apart = to - from;
    apart.w = 0.0f;
    float inverse = rsqrt(dot(apart, apart) + softening);
    return apart * (to.w * inverse * inverse * inverse);
}

/// Moves every body on by one step.
kernel __attribute__((reqd_work_group_size(TILE, 1, 1)))
void advance(global const Body *before,
             global Body *after,
             local float4 *tile,
             uint count,
             float softening,
             float dt) {
    size_t i = get_global_id(0);
    size_t lane = get_local_id(0);
    Body body = before[min(i, (size_t)count - 1)];
    float4 acceleration = (float4)(0.0f);

    for (uint start = 0; start < count; start += TILE) {
        if (start + lane < count) {
            tile[lane] = before[start + lane].position;
        } else {
            tile[lane] = (float4)(0.0f);
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        #pragma unroll
        for (uint j = 0; j < TILE; j++) {
            acceleration += pull(body.position, tile[j], softening);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (i < count) {
        float mass = body.position.w;
        body.velocity += acceleration * dt;
        body.position += body.velocity * dt;
        body.position.w = mass;
        after[i] = body;
    }
}
