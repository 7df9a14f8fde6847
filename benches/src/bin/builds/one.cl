#define MIXER(name, factor)                          \
    kernel void name(global uint *x) {               \
        size_t i = get_global_id(0);                 \
        uint value = x[i];                           \
        for (uint round = 0; round < 8; round++)     \
            value = (value ^ value >> 3) * factor;   \
        x[i] = value;                                \
    }

MIXER(mix1, 3u)
