/* Folding in serial runs: a work-group is one work-item, and there is no barrier. */

/* Totals that a commutative fold keeps side by side, to fill a CPU's vectors. */
#define LANES (128 / sizeof(Value))

/* Floats are summed in blocks, since a term is lost in a total that is 2^24 times as large. */
#define BLOCK 4096

INLINE Value fold_block(global const X *x, global const Y *y, size_t start, Value identity) {
    Value total = identity;
#ifdef ROUNDS
    Value lanes[LANES];
    UNROLLED for (uint k = 0; k < LANES; k++) lanes[k] = identity;
    for (size_t i = start; i < start + BLOCK; i += LANES) {
        UNROLLED for (uint k = 0; k < LANES; k++) {
            lanes[k] = combine(lanes[k], term(x[i + k], y[i + k], i + k));
        }
    }
    for (uint k = 0; k < LANES; k++) total = combine(total, lanes[k]);
#else
    for (size_t i = start; i < start + BLOCK; i++) total = combine(total, term(x[i], y[i], i));
#endif
    return total;
}

INLINE Value fold_first_parts(global const uchar *parts, uint count, Value identity) {
    Value total = identity;
    for (uint part = 0; part < count; part++) {
        total = combine(total, ((global const Value *)parts)[part]);
    }
    return total;
}

/* Leaves each part's total in `parts`, or with `finishes` the only one's in `to`. */
KERNEL(fold)(FOLD_PARAMETERS, VIEW(to), uint finishes) {
    OPEN(const X, x);
    OPEN(const Y, y);
    OPEN(Output, to);
    size_t i = part_start(span), end = part_end(span, len);

    Value total = IDENTITY, rest = IDENTITY;
    for (; end - i >= BLOCK; i += BLOCK) total = combine(total, fold_block(x, y, i, IDENTITY));
    for (; i < end; i++) rest = combine(rest, term(x[i], y[i], i));
    total = combine(total, rest);

    if (finishes) ONLY(to) = finish(total);
    else ((global Value *)parts)[get_group_id(0)] = total;
}

#ifdef REDUCES
KERNEL(finish)(global const uchar *parts, uint count, IDENTITY_PARAMETER, VIEW(to)) {
    OPEN(Output, to);
    ONLY(to) = finish(fold_first_parts(parts, count, IDENTITY));
}
#endif
