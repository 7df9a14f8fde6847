/* Selecting in serial runs, after `fold` has counted each. */

KERNEL(compact)(FOLD_PARAMETERS, VIEW(to), ulong capacity, VIEW(count) RECORD_PARAMETERS) {
    Record record = OWN_RECORD;
    OPEN(const X, x);
    OPEN(const Y, y);
    OPEN(X, to);
    OPEN(ulong, count);
    size_t next = fold_first_parts(record, parts, get_group_id(0), 0);
    ulong through = next + ((global const Value *)parts)[get_group_id(0)];
    if (is_last_part()) *count = through;

    // Every element is stored, and the next overwrites one that is not kept: a branch would be
    // mispredicted. The limits hold even if a predicate answers otherwise than in the count.
    size_t end = part_end(span, len), limit = min(through, capacity);
    for (size_t i = part_start(span); i < end && next < limit; i++) {
        X element = x[i];
        to[next] = element;
        next += term(record, element, y[i], i);
    }
}
