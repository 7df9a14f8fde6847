#if b
#undef b
#include "open.h"
#endif
kernel void c(a
