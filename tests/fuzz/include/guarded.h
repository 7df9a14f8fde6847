#ifndef G
#define G
#include "once.h"
#ifdef a
#include "open.h"
#endif
#endif
