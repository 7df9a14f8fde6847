// Macros whose values differ between devices.
#define __STDC_VERSION__ 199901L
#define __DATE__ "Jan  1 1970"
#define __TIME__ "00:00:00"
#define __clang_major__ 15
#define __clang_minor__ 0
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define FP_ILOGB0 INT_MIN
#define FP_ILOGBNAN INT_MAX
