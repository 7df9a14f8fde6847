// Private memory for the whole work-group lies on one stack of a CPU device.
//! optional

//: [1024] over 1024 -> safe
//: [1024] over 1024/1024 -> safe
kernel void large_private_array(global uint *x) {
    uint notes[4096];
    size_t i = get_global_id(0);
    for (uint k = 0; k < 4096; k++) notes[k] = k ^ x[i];
    x[i] = notes[(x[i] + 5) % 4096];
}

//: [1] over 1 -> safe
kernel void huge_private_array(global uint *x) {
    uint notes[1 << 22];
    for (uint k = 0; k < 1 << 22; k += 1 << 10) notes[k] = k ^ *x;
    *x = notes[*x % 4096];
}

static uint stir(uint seed) {
    uint notes[56];
    for (uint k = 0; k < 56; k++) notes[k] = seed * k + get_global_id(0);
    return notes[seed % 56];
}

#define THRICE(x) stir(stir(stir(x)))

// Each call gets an array of its own once it is inlined.
//: [16384] over 16384 -> safe
kernel void many_small_arrays(global uint *x) {
    size_t i = get_global_id(0);
    x[i] = THRICE(THRICE(THRICE(THRICE(x[i]))));
}
