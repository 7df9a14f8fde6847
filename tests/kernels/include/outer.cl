#include "nested/inner.h"
#include <found.h>

kernel void from_file(global int *out) { *out = INNER + FOUND + GIVEN; }
