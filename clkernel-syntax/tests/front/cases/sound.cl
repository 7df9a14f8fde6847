// Each line is a program that clang accepts, after context.cl.

// Statements
KERNEL { for (;;) break; for (int i = 0, j = 1; i < j; i++, j--) continue; do n--; while (n); }
KERNEL { if (n) ; else if (x) n++; else if (g) n--; else { } while (l) ; }
KERNEL { switch (n) { int a; case 0: case RED + 1: a = 1; { case 'a': break; } default: ; case 7 ... 9: ; } }
KERNEL { switch (u.x) case 1: n++; for (;;) switch (n) { default: continue; } }
KERNEL { goto end; again: n++; if (n) goto again; end: ; Item: goto Item; }
KERNEL { return clear(&n); }
KERNEL { __attribute__((opencl_unroll_hint(2))) for (;;) ; __attribute__((unused)) int a; }
KERNEL { _Pragma("unroll 2 * 2") for (;;) ; _Pragma("nounroll") while (n) ; _Pragma("vendor ( (") }
KERNEL { switch (n) { case 1: n++; __attribute__((fallthrough)); case 2: ; } }
KERNEL { _Static_assert(sizeof(Item) == 48, "size"); __extension__ int a = __extension__ 1; }
KERNEL { switch (get_image_channel_order(in)) { case CLK_RGBA: case CLK_R: ; } }

// Scopes
KERNEL { int Item = 1; Item * n; { typedef float Item; Item *n; } Item++; }
KERNEL { Item Item; Item.a = 1; float float4 = 1; float4 *= 2; }
KERNEL { for (int n = 0; n < 1; n++) { float n; } { int x = 1; { float2 x = 0; } x %= 2; } }
KERNEL { struct Fixed { float b; } s = {1}; s.b = 2; enum { RED = 9 }; int a[RED]; }
KERNEL { int later(int); later(1); } int later(int a) { return a; }
KERNEL { extern constant int TABLE[]; n = TABLE[1]; }
KERNEL { int a = sizeof(a), *p = &a; float min = fmin(x, x), step = min; }
int Late; typedef int Early; void f(int Early) { Early * 2; } // -cl-std=CL2.0
void f(void) { int Late = 1; Late * 2; } typedef int Late; void h(void) { Late * p; }
void f(struct Own { int a; } own) { struct Own other = own; }
extern constant int N; int f(void) { return N; } constant int N = 2;
typedef unsigned int uint; typedef Item Item; int twice(const int); static inline void f();

// Initialisers
KERNEL { Item a = {1, v, {1, 2}, {3}}, b = {1, 2.0f, 3, 4, 5, 6}, d = {.f = 1, .bytes[1] = 2, 3}, e = a; }
KERNEL { int a[][2] = {1, 2, 3}, b[] = {[4] = 1, 2, [0] = 3}, d[8] = {[1 ... 3] = 1}, e = {1}, f[2] = {}; }
KERNEL { char a[] = "abc", b[3] = "abc", d[][4] = {"a", {"b"}}; uchar e[] = {"a" "b"}; constant char *s = "a"; }
KERNEL { float4 a = {1, 2, 3, 4}, b = {v.xy, 1, n}, d[2] = {1, v}, e = 1, f = {v}; }
KERNEL { Item both[] = {make(), [2].v = v}; Bits bits = {.bytes = {1}}; int extra[1] = {1, 2}; }
KERNEL { n = (int[]){1, 2}[n] + (Item){.a = 1}.a + sizeof (int[]){1, 2, 3}; (int){1} = 2; }
KERNEL { const int size = 2 * 2; int a[size + GREEN]; constant int own[] = {size}; local float tile[4][size]; }
constant int *constant FIRST = &TABLE[1]; constant float2 PAIRS[] = {(float2)(1, 2), (float2)(M_PI_F)};
constant Item ITEM = (Item){1}; constant char *constant NAME = "name";
constant float FAR = __builtin_inff(), NEAR = -INFINITY;

// Vectors
KERNEL { v = (float4)(v.xy, 1, n) + (float4)(x) + (float4)x + (float4)(v) + 2 * v / x; }
KERNEL { x = (float4)(1, 2, 3, 4).y + (float2)(x).x + ((float8)(v, v)).hi.odd.S1 + v[n]; }
KERNEL { v.xz = v.ww; v.lo.y++; v.wzyx.x = 1; items->v.s01 += 1; (&v)->x = 1; v[1] = 2; float3 t; t.hi = 1; }
KERNEL { w = v < v; w = !v; w = v && x; w = ~w % 2; w++; w <<= u; u >>= n; u = u + (uchar)1; char4 m = u == u; }
KERNEL { v = w ? v : 0; v = w ? 1.0f : n; v = n ? v : x; w = w > 0 ? 1 : 2; v = true; }
KERNEL { typedef float Lanes __attribute__((ext_vector_type(4))); Lanes a = (Lanes)(v.lo, v.hi); v = a; }
KERNEL { v = __builtin_convertvector(w, float4) + __builtin_astype(w, float4) + as_float4(w); }

// Pointers
KERNEL { g = g + n; g = 1 + g - true; n = g - g + 2[g] + *g++ + !g + (g && x) + (g == 0) + (NULL != l); }
KERNEL { global void *any = g; g = any; any++; g = 0; l = NULL; bool b = g; r = (global float *)g; }
KERNEL { global float *drops = r; global uint *other = g; n = g == r; n = g > 1; }
KERNEL { g = n ? g : 0; r = n ? r : (global float *)g; n = (size_t)g % 4; g = (global int *)(ulong)n; }
KERNEL { int m[2][3], (*row)[3] = m, *p = *m, **q = &p; row[1][2] = (*&m)[0][1] + **q; global int *all[2] = {g}; }
KERNEL { global struct Hidden *h = 0; h = &*h; n = make().bytes[1] + (items + 1)->i + (n ? *items : make()).a; }
KERNEL { event_t events[2] = {0}; events[1] = async_work_group_copy(l, g, 1, 0); wait_group_events(2, events); }
KERNEL { int *p = g; p = l; p = &n; g = (global int *)p; clear(g); n = p == g; g = to_global(p); } // -cl-std=CL2.0
global int count = 1; int other; KERNEL { static int own; own = count++ + other; } // -cl-std=CL2.0
atomic_int count = ATOMIC_VAR_INIT(0); KERNEL { atomic_fetch_add_explicit(&count, 1, memory_order_relaxed); } // -cl-std=CL2.0
kernel void k(read_only pipe int p) { int a; read_pipe(p, &a); clk_event_t e = CLK_NULL_EVENT; } // -cl-std=CL2.0

// Other expressions
KERNEL { n = ({ int a = n; a * 2; }) + SQUARE(({ 1; })); ({ if (n) return; }); n = n ?: 1; }
KERNEL { n = (n, x); n += x; x *= 2.0; n = n ? (clear(&n), 1) : 'a'; (void)v; n ? clear(&n) : (void)0; }
KERNEL { Colour colour = 7; colour++; colour = RED | BLUE; bool b = x; b++; b |= 2; (n) = 1; }
KERNEL { __typeof__(n) a; __typeof__(*g) *p = g; local __typeof__(x + 1) y; n = _Generic(x, float: 1, default: v); }
KERNEL { int a[__builtin_offsetof(Item, bytes[1]) + vec_step(v) + __alignof__(x) + sizeof *g]; }
KERNEL { printf("%d %v4hlf %s\n", n, v, __func__); n = __builtin_expect(n, 0) + __builtin_choose_expr(1, n, v); }
KERNEL { sampler_t s = CLK_ADDRESS_NONE | CLK_FILTER_LINEAR; write_imagef(out, w.xy, read_imagef(in, s, v.xy)); }
KERNEL { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); n = 1ULL << 40 >> 39; x = 0x1p-3f + 1e3 + .5F; }
KERNEL { ulong a = n * 6364136223846793005ULL + 1; n = a < (1ULL << n) && ((a * 3ULL) & 0xff) == 1; }

// Functions
#define O __attribute__((overloadable)) \n O int f(int a) { return 1; } O float4 f(float4 a) { return a; } KERNEL { v = f(v) + f(n); }
__attribute__((overloadable)) Item min(Item a, Item b) { return a; } KERNEL { n = min(make(), *items).a; }
float dot(Item a) { return a.f; } KERNEL { x = dot(*items); }
void f(int a[3], global float m[][2], read_only image2d_t i, sampler_t s) { a++; } KERNEL { f(&n, 0, in, NEAREST); }
kernel void inner(global int *p) { } KERNEL { inner(g); }
int f(int a) { return a ? f(a - 1) : 0; } int h(void) { } global int *i(global int *p) { return p; }
