typedef struct { int a; float4 v; uchar bytes[3]; union { int i; float f; }; } Item;
typedef union { int i; uchar bytes[4]; } Bits;
typedef enum { RED, GREEN = 5, BLUE } Colour;
struct Fixed { const int a; };
struct Hidden;
constant int TABLE[] = {1, 2, 3};
constant sampler_t NEAREST = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
int twice(int a) { return 2 * a; }
void clear(int *p) { *p = 0; }
Item make(void) { Item item = {0}; return item; }
#define SQUARE(a) ((a) * (a))
#define KERNEL kernel void k(global int *g, global const float *r, constant int *c, local int *l, \
    global Item *items, read_only image2d_t in, write_only image2d_t out, int n, float x, \
    float4 v, int4 w, uchar4 u)
