/* Folding in serial runs: a work-group is one work-item, and there is no barrier. */

/* Totals that a commutative fold keeps side by side, to fill a CPU's vectors. */
#define LANES (128 / sizeof(Value))

/* Floats are summed in blocks, since a term is lost in a total that is 2^24 times as large. */
#define BLOCK 4096

/* A core reads memory faster from several places at once, which changes the order of the terms. */
#ifdef COMMUTES
#define STREAMS 4
#else
#define STREAMS 1
#endif
#define STRETCH (BLOCK / STREAMS)

INLINE Value across_streams(Record record, global const X *x, global const Y *y, size_t i,
                            size_t apart) {
    Value total = term(record, x[i], y[i], i);
    UNROLLED for (uint stream = 1; stream < STREAMS; stream++) {
        i += apart;
        total = combine(record, total, term(record, x[i], y[i], i));
    }
    return total;
}

/* A block is a stretch of each stream. */
INLINE Value fold_block(Record record, global const X *x, global const Y *y, size_t start,
                        size_t apart,
                        Value identity) {
    Value total = identity;
#ifdef ROUNDS
    Value lanes[LANES];
    UNROLLED for (uint k = 0; k < LANES; k++) lanes[k] = identity;
    for (size_t i = start; i < start + STRETCH; i += LANES) {
        UNROLLED for (uint k = 0; k < LANES; k++) {
            lanes[k] = combine(record, lanes[k], across_streams(record, x, y, i + k, apart));
        }
    }
    for (uint k = 0; k < LANES; k++) total = combine(record, total, lanes[k]);
#else
    for (size_t i = start; i < start + STRETCH; i++) {
        total = combine(record, total, across_streams(record, x, y, i, apart));
    }
#endif
    return total;
}

INLINE Value fold_first_parts(Record record, global const uchar *parts, uint count,
                              Value identity) {
    Value total = identity;
    for (uint part = 0; part < count; part++) {
        total = combine(record, total, ((global const Value *)parts)[part]);
    }
    return total;
}

/* Leaves each part's total in `parts`, or with `finishes` the only one's in `to`. */
KERNEL(fold)(FOLD_PARAMETERS, VIEW(to), uint finishes RECORD_PARAMETERS) {
    Record record = OWN_RECORD;
    OPEN(const X, x);
    OPEN(const Y, y);
    OPEN(Output, to);
    size_t start = part_start(span), end = part_end(span, len);
    size_t apart = (end - start) / BLOCK * STRETCH;

    Value total = IDENTITY, rest = IDENTITY;
    for (size_t i = start; i < start + apart; i += STRETCH) {
        total = combine(record, total, fold_block(record, x, y, i, apart, IDENTITY));
    }
    for (size_t i = start + STREAMS * apart; i < end; i++) {
        rest = combine(record, rest, term(record, x[i], y[i], i));
    }
    total = combine(record, total, rest);

    if (finishes) ONLY(to) = finish(total);
    else ((global Value *)parts)[get_group_id(0)] = total;
}

#ifdef REDUCES
KERNEL(finish)(global const uchar *parts, uint count, IDENTITY_PARAMETER,
               VIEW(to) RECORD_PARAMETERS) {
    Record record = OWN_RECORD;
    OPEN(Output, to);
    ONLY(to) = finish(fold_first_parts(record, parts, count, IDENTITY));
}
#endif
