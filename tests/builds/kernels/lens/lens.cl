#include "power.h"

typedef struct { int gain; } Lens;

kernel void focus(Lens lens, global int *x) {
    x[get_global_id(0)] = lens.gain * POWER;
}
