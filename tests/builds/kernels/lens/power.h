#pragma once
#define POWER 10
