#include "offset.h"

kernel void offset(global int *x) { x[get_global_id(0)] += OFFSET; }
