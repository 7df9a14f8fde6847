// Edit and save this while the example runs.
kernel void wave(float time, global float *heights) {
    size_t i = get_global_id(0);
    heights[i] = 0.5f + 0.5f * sin(0.3f * i + time);
}
