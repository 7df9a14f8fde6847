// A barrier that nobody can reach does not forbid an early return.

#define SHARED 0

static int meet(void) {
    barrier(CLK_LOCAL_MEM_FENCE);
    return 1;
}

static void meet_if_shared(void) {
    if (!SHARED) return;
    meet();
}

//: [6] over 8/4 -> gives 7 7 7 7 7 7
kernel void never_meets(global int *x) {
    const bool shared = SHARED;
    size_t i = get_global_id(0);
    if (i >= 6) return;
    if (shared) meet();
    if (x[i] < 0) x[i] = 0; else if (SHARED) meet();
    if (x[i] > 2 && SHARED) meet();
    if (!(i > 1 && (x[i] || !SHARED) || true)) meet();
    x[i] = SHARED && meet() ? meet() : SHARED && meet();
    while (SHARED) meet();
    if (SHARED * 0.5f) meet();
    for (;; meet()) break;
    switch (SHARED) {
        case 1: meet();
        case 0: x[i] += 3;
        case 2: x[i] += 4; break;
        default: meet();
    }
    meet_if_shared();
    goto end;
    meet();
end:
    return;
    meet();
}

//: [8] 8 over 8/4 -> same
//: [8] 6 over 8/4 -> fault
kernel void still_meets(global int *x, uint n) {
    if (get_global_id(0) >= n) return;
    switch (SHARED) {
        case 1: return;
        default: x[get_global_id(0)] = 5;
        case 2: if (SHARED || meet()) break;
    }
}
