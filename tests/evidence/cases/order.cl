// Operands are evaluated in clang's order, also where a call changes a variable that they read.

typedef struct { int a, b; } Pair;

static int bump(int *n) {
    return ++*n;
}

static int advance(global int **p) {
    return *++*p;
}

static int set(global int *p, int value) {
    return *p = value;
}

static int alter(Pair *pair) {
    return pair->a += 10;
}

static int weigh(Pair pair, int last) {
    return pair.a * 100 + last;
}

static Pair pair_of(int a) {
    return (Pair){a, a};
}

//: [24] over 1 -> same
kernel void scalars(global int *x) {
    int n = 1;
    x[bump(&n)] = n;
    x[bump(&n)] += n * 3;
    x[8] = n * 7 - (x[1] ? bump(&n) : 0);
    x[9] = max(n + 1, x[1] && bump(&n));
    x[10] = n + ({ n = 6; 1; });
    x[11] = ((int2)(n, bump(&n))).x;
    x[12] = __builtin_expect(n, bump(&n));
    x[13] = n;

    // The address is taken only after the text that reads the variable.
    int late = 1, other = 0, *p = &other;
    for (int i = 0; i < 2; i++) {
        x[14 + i] = late + bump(p);
        p = &late;
    }
    float whole = 0.5f;
    x[16] = whole * 4 + fract(7.0f, &whole);
}

//: [24] over 1 -> same
kernel void addresses(global int *x) {
    int n = 1;
    set(x + n, 50 + bump(&n));
    (x + n)[bump(&n)] = 60;
    bump(&n)[x + n] = 70;
    *(bump(&n) + (x + n)) = 80;
    global int *p = x + 12;
    set(p, advance(&p));
    x[20] = p - (x + advance(&p));
    vstore2((int2)n, 0, x + 16 + bump(&n));
}

//: [24] over 1 -> same
kernel void structs(global int *x) {
    int n = 0;
    Pair pair = {1, 2}, pairs[3] = {{0}};
    x[0] = weigh(pair, alter(&pair));
    pairs[n] = pair_of(bump(&n));
    pairs[bump(&n)] = pair_of(n);
    Pair turned = {.b = bump(&n), .a = bump(&n)};
    int twice[2] = {[1] = bump(&n), [0] = n, [1] = 9};
    for (int i = 0; i < 3; i++) x[1 + i] = pairs[i].a;
    vstore4((int4)(turned.a, turned.b, twice[0], n), 1, x);
}

// PoCL's vectoriser would move the first store down to the last.
//: [128] 3 over 64/64 -> gives 5 78 74 3 1 78
kernel void strided_stores(global int *x, int value) {
    size_t i = get_global_id(0);
    x[2 * i + 1] = value;
    x[2 * i + (0xd5d5d5d5u >> i % 32 & 1)] ^= 77;
    x[2 * i] ^= 5;
}

// It would move the last load up to the first.
//: [128] 3 over 64/64 -> gives 7 7 7 6 15 11
kernel void strided_loads(global int *x, int value) {
    size_t i = get_global_id(0);
    x[2 * i + 1] += value;
    x[2 * i + (0xd5d5d5d5u >> i % 32 & 1)] ^= value;
    x[2 * i] += x[2 * i + 1];
}

static global int *in_pair(global int *x, size_t pair, uint place) {
    return x + 2 * pair + place;
}

//: [128] 3 over 64/64 -> gives 5 78 74 3 1 78
kernel void strided_through_a_helper(global int *x, int value) {
    size_t i = get_global_id(0);
    *in_pair(x, i, 1) = value;
    *in_pair(x, i, 0xd5d5d5d5u >> i % 32 & 1) ^= 77;
    *in_pair(x, i, 0) ^= 5;
}
