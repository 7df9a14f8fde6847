/* Scanning in serial runs, after `fold`. */

#ifdef VECTOR
/* Sums eight elements in three steps, where a loop has eight that each wait for the last. It avoids
   shifting all lanes by one, which with AVX-512 becomes an instruction that stalls AMD's cores. */
INLINE VECTOR running_sums(VECTOR v) {
    Value zero = 0;
    v += (VECTOR)(zero, v.s0, zero, v.s2, zero, v.s4, zero, v.s6);
    v += (VECTOR)(zero, zero, v.s11, zero, zero, v.s55);
    return v + (VECTOR)(zero, zero, zero, zero, v.s3333);
}

INLINE VECTOR earlier_sums(VECTOR sums, VECTOR own) {
#ifdef ROUNDS
    return (VECTOR)((Value)0, sums.s012, sums.s3456);
#else
    return sums - own;
#endif
}

/* An output that no cache holds is written past them, which saves reading it first. */
#define UNCACHED_BYTES (32 << 20)

#ifdef __has_builtin
#if __has_builtin(__builtin_nontemporal_store)
#define store_uncached(vector, row, to) __builtin_nontemporal_store(vector, (global VECTOR *)to + row)
#endif
#endif
#ifndef store_uncached
#define store_uncached vstore8
#endif

INLINE Value scan_block(global const X *x, global Output *to, Value before, bool inclusive,
                        bool uncached) {
    VECTOR within = 0;
    for (size_t row = 0; row < BLOCK / 8; row++) {
        VECTOR own = vload8(row, x), sums = running_sums(own);
        VECTOR shown = inclusive ? sums : earlier_sums(sums, own);
        if (uncached) store_uncached(before + (within + shown), row, to);
        else vstore8(before + (within + shown), row, to);
        within += sums.s77777777;
    }
    return before + within.s0;
}
#endif

KERNEL(accumulate)(FOLD_PARAMETERS, VIEW(to), uint inclusive RECORD_PARAMETERS) {
    Record record = OWN_RECORD;
    OPEN(const X, x);
    OPEN(Output, to);
    size_t i = part_start(span), end = part_end(span, len);
    Value before = fold_first_parts(record, parts, get_group_id(0), IDENTITY);

#ifdef VECTOR
    bool uncached = len >= UNCACHED_BYTES / sizeof(Value) && to != x
        && (size_t)(to + i) % sizeof(VECTOR) == 0;
    // With constant arguments each case gets a loop of its own.
    for (; uncached && end - i >= BLOCK; i += BLOCK) {
        before = inclusive ? scan_block(x + i, to + i, before, true, true)
                           : scan_block(x + i, to + i, before, false, true);
    }
    for (; end - i >= BLOCK; i += BLOCK) {
        before = inclusive ? scan_block(x + i, to + i, before, true, false)
                           : scan_block(x + i, to + i, before, false, false);
    }
#endif
    for (; i < end; i++) {
        Value through = combine(record, before, term(record, x[i], x[i], i));
        to[i] = finish(inclusive ? through : before);
        before = through;
    }
}
