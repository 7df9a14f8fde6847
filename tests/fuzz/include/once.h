#pragma once
#include "guarded.h"
struct S { a b; };
