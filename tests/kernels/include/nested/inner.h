#include "../with space/sibling.h"
#define INNER (SIBLING + 20)
