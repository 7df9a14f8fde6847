/* For values that are too large to move in every pass of a sort: their indices move instead. */

KERNEL(number)(global Index *indices, ulong len, ulong span) {
    for (size_t i = part_start(span) + ME; i < part_end(span, len); i += GROUP) indices[i] = i;
}

/* A value is `words` of X. */
KERNEL(gather)(VIEW(to), global const X *from, global const Index *indices, ulong words,
                   ulong len, ulong span) {
    OPEN(X, to);
    for (size_t i = part_start(span) + ME; i < part_end(span, len); i += GROUP) {
        for (size_t word = 0; word < words; word++) {
            to[i * words + word] = from[indices[i] * words + word];
        }
    }
}
