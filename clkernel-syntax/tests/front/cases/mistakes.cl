// Each line is a program with one mistake, after context.cl. Its token follows the `@`, and the
// comment has a part of its message or help.

// Grammar
KERNEL { n = 1 @n = 2; n++; } // expected `;`
KERNEL { n = @1 \n n = 2; } // expected `;` after this
KERNEL { int a = @1 \n int b = a; n = a + b; } // expected `;` after this
KERNEL { int a = (1 + @; n = a; } // expected a value
KERNEL { int a[] = {1 @2}, b; n = a[0] + b; } // expected `,` or `}`
KERNEL { if (n @n) { n++; } else { n--; } } // expected `)`
KERNEL { if @n { n++; } else { n--; } } // expected `(`
KERNEL { for (int i = 0; i < n@) { g[i] = i; break; } } // expected `;`
KERNEL { for (int i = @; i < n; i++) g[i] = i; } // expected a value
KERNEL { n = twice(1@; n++; } // expected `,` or `)`
KERNEL { n++; @else n--; } // has no `if`
KERNEL { do { n++; } @(n); } // expected `while`
KERNEL { if (n) @int a = 1; } // expected a statement
KERNEL { int @for; } // expected a name
KERNEL { n = @int; } // expected a value
KERNEL { n = twice(@int); } // found a type
KERNEL { n = @09; } // not a number
KERNEL { x = @1f; } // not a number
KERNEL { @register int a; } // has no `register`
void f(void) { void h(void) @{ } } // defined in another
constant int A = @1 \n int f(void) { return A; } KERNEL { f(); } // expected `;` after this
struct S { int @a \n int b; }; void f(struct S s) { s.a = s.b; } // expected `;` after this

// Names
KERNEL { g[@get_gobal_id(0)] = get_gobal_id(1); } // did you mean `get_global_id`?
KERNEL { int count = 1; n = @cuont + twice(cuont); } // did you mean `count`?
KERNEL { n = @twcie(1); } // did you mean `twice`?
KERNEL { n = @SCALE; } // give it a default with `-DSCALE=...`
KERNEL { @flaot a = 1; x = a * 2; a.x = 1; } // did you mean `float`?
KERNEL { @Itme *p = 0; p->a = 1; } // did you mean `Item`?
KERNEL { x = (@flaot)n; } // did you mean `float`?
KERNEL { g = (@itn *)g; } // did you mean `int`?
KERNEL { @gloabl int *p = g; p[0] = 1; } // did you mean `global`?
KERNEL { @Fixed f; } // write `struct Fixed`
int f(int a) { @retrun a; } // did you mean `return`?
KERNEL { { int a; } n = @a; } // unknown name
KERNEL { for (int i = 0; i < n; i++) ; n = @i; } // unknown name
KERNEL { @later(); } void later(void) { } // defined further down
KERNEL { @work_group_reduce_add(n); } // needs OpenCL C 2.0
KERNEL { items->@bytse[0] = 1; } // did you mean `bytes`?
KERNEL { int a; float @a; } // already declared
KERNEL { int @n; } // already declared
KERNEL { goto @edn; end: ; } // did you mean `end`?
KERNEL { a: ; @a: ; } // already a label
KERNEL { float length = 1; x = @length(v); } // not a function
KERNEL { n = @twice; } // can only be called
enum { @GREEN }; // already declared
typedef float @Item; // already declared
typedef struct { float x, y, z; } @float3; // a type of OpenCL C
float @twice(int a); // declared again
int @twice(int a) { return a; } // defined twice
void f(int a, int @a) { } // already declared

// Statements
KERNEL { @break; } // not within a loop
KERNEL { switch (n) { default: @continue; } } // not within a loop
KERNEL { @case 1: ; } // not within a `switch`
KERNEL { switch (n) { case 5: @case GREEN: ; } } // already has a case for 5
KERNEL { switch (n) { default: @default: ; } } // already has a `default`
KERNEL { switch (n) { case @n: ; } } // must be a constant
KERNEL { switch (@x) { case 1: ; } } // needs an integer
KERNEL { if (@v < 1) ; } // `any(...)`
KERNEL { while (@*items) ; } // a condition cannot be
KERNEL { @return 1; } // cannot return a value
int f(void) { @return; } // must return `int`
float f(float4 a) { return @a; } // expected `float`, found `float4`
KERNEL { _Static_assert(@sizeof(int) == 8, "wide"); } // fails: wide

// Variables
KERNEL { int a[@n]; } // must be a constant
KERNEL { int @a[]; } // needs a size
KERNEL { int a[2][@-1]; } // cannot be -1
KERNEL { void @a; } // cannot be `void`
KERNEL { struct Hidden @h; } // not defined
KERNEL { global int @a; } // cannot be `global`
KERNEL { local int @a = 1; } // cannot have an initial value
KERNEL { constant int @a; } // needs an initial value
KERNEL { constant int a = @n; } // must be a constant
KERNEL { if (n) { local int @a; } } // outermost block
KERNEL { static constant int @a = 1; } // cannot be `static`
KERNEL { image2d_t @copy; } // only be a parameter
KERNEL { int (@*f)(int); } // no pointers to functions
void f(void) { local int @a[4]; } // only a kernel
void f(global int @a) { } // cannot be `global`
void f(int a, @...); // fixed number
const int @A = 1; // must be `constant`
local int @a; // -cl-std=CL2.0 // cannot be `local`
constant float ROOT = @sqrt(2.0f); // must be a constant
struct S { global int @a; }; // a field cannot be `global`

// Initialisers
KERNEL { int a[2] = @1; } // must stand in braces
KERNEL { int a[2] = {[@2] = 1}; } // no element 2
KERNEL { Item a = {.@b = 1}; } // no field `b`
KERNEL { Item a = {[@0] = 1}; } // not an array
KERNEL { Item a = @1; } // expected `Item`
KERNEL { Item a = {1, @w}; } // `convert_float4(...)`
KERNEL { float4 a = @{0}; } // needs 4 values, not 1
KERNEL { v = @(float4)(v.xy, 1); } // needs 4 values, not 3
KERNEL { v = (float4)(@w.xy, 1, 2); } // found `int2`

// Conversions
KERNEL { clear(@g); } // cannot change its address space
KERNEL { l = @g; } // expected `local int *`, found `global int *`
KERNEL { l = @(local int *)g; } // cannot be cast
KERNEL { int *p = @c; } // -cl-std=CL2.0 // address space
KERNEL { int *p = g; g = @p; } // -cl-std=CL2.0 // address space
KERNEL { clear(@n); } // write `&`
KERNEL { n = @g; } // write `*`
KERNEL { v = @w; } // `convert_float4(...)`
KERNEL { v = @(float4)w; } // `convert_float4(...)`
KERNEL { x = @(float)g; } // cannot be cast
KERNEL { n = @clear(&n); } // found `void`
KERNEL { n = twice(1, @2); } // takes 1 argument, not 2
KERNEL { n = twice(@); } // takes 1 argument, not 0
KERNEL { write_imagef(@in, w.xy, v); } // write_imagef

// Operators
KERNEL { x = x @% 2; } // `fmod`
KERNEL { x @|= 1; } // needs integers
KERNEL { x = @~x; } // cannot take `float`
KERNEL { v = v @* 2.0; } // end a literal with `f`
KERNEL { u @+= 1; } // cast the number to `uchar`
KERNEL { v = v @+ w; } // convert one of them
KERNEL { x @+= v; } // cannot take
KERNEL { n = n @<< w; } // cannot take
KERNEL { v@++; } // cannot take `float4`
KERNEL { g = g @+ g; } // cannot take
KERNEL { g = g @+ x; } // cannot take
KERNEL { n = g @== l; } // cannot take
KERNEL { n = *items @== *items; } // cannot take
KERNEL { n = x @? 1 : 2; } // compare it with zero
KERNEL { v = n @? v : w; } // cannot choose
KERNEL { v = u @? v : v; } // of the same size
KERNEL { n = @*n; } // cannot take `int`
KERNEL { n = n@[0]; } // cannot take an index
KERNEL { n = g[@x]; } // must be an integer
KERNEL { n = items.@a; } // write `->`
KERNEL { n = items[0]@->a; } // write `.`
KERNEL { x = v.@s9; } // its last lane is `.s3`
KERNEL { x = v.@xs0; } // name lanes by
KERNEL { x = x.@x; } // has no field
KERNEL { n = 2 @(1); } // only a function
KERNEL { clear(@&1); } // has no address
KERNEL { float *p = @&v.x; } // has no address
KERNEL { n = @sizeof(struct Hidden); } // not defined

// Changing what cannot be changed
KERNEL { const int a = 1; a @= 2; } // cannot change `a`, because it is `const`
KERNEL { r[0] @+= 1; } // it is `const`
KERNEL { c[0]@++; } // `constant` memory
KERNEL { const Item a = {0}; a.v.x @= 1; } // it is `const`
KERNEL { struct Fixed a = {1}; a @= a; } // a `const` field
KERNEL { int a[2]; a @= 0; } // it is an array
KERNEL { n + 1 @= 2; } // it is a value
KERNEL { (int)n @= 2; } // it is a value
KERNEL { make().a @= 2; } // it is a value
KERNEL { RED @= 2; } // it is a value
KERNEL { v.xx @= 1; } // names a lane twice
