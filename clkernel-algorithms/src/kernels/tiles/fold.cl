/* Folding in tiles. A work-group loads a tile side by side, which suits a GPU's memory, and then
   each work-item takes ITEMS in a row, which keeps their order. ITEMS is odd, so that neighbours
   use different banks of local memory. */

/* The place in a tile of a work-item's element number `k`: as it is loaded, and as it is used. */
#define ACROSS(k) ((k) * GROUP + ME)
#define ALONG(k) (ME * ITEMS + (k))

/* A whole tile has its own copy of a loop, in which no test keeps the loads from overlapping. */
#define EACH_ACROSS(len, statement) \
    if ((len) == TILE) { \
        UNROLLED for (uint k = 0; k < ITEMS; k++) statement; \
    } else { \
        UNROLLED for (uint k = 0; k < ITEMS; k++) if (ACROSS(k) < (len)) statement; \
    }

/* Gives the work-item its terms of the tile at `start`, and the identity past its end. */
INLINE void load_terms(Record record, Value *terms, global const X *x, global const Y *y,
                       size_t start, uint len,
                       Value identity) {
    size_t mine = start + ME;
    UNROLLED for (uint k = 0; k < ITEMS; k++) terms[k] = identity;
    EACH_ACROSS(len,
                terms[k] = term(record, (x + mine)[k * GROUP], (y + mine)[k * GROUP], mine + k * GROUP))
}

/* Puts the terms in `tile`, and gives the total of the work-item's row. */
INLINE Value fold_row(Record record, local Value *tile, const Value *terms) {
    UNROLLED for (uint k = 0; k < ITEMS; k++) tile[ACROSS(k)] = terms[k];
    sync_group();
    Value total = tile[ALONG(0)];
    UNROLLED for (uint k = 1; k < ITEMS; k++) total = combine(record, total, tile[ALONG(k)]);
    return total;
}

INLINE Value fold_first_parts(Record record, global const uchar *parts, uint count, Value identity,
                              local Room *room) {
    uint each = (count + GROUP - 1) / GROUP, end = min((ME + 1) * each, count);
    Value mine = identity;
    for (uint part = ME * each; part < end; part++) {
        mine = combine(record, mine, ((global const Value *)parts)[part]);
    }
    Value total = scan_group(record, mine, identity, room).total;
    sync_group();
    return total;
}

#if defined(REDUCES) || !SINGLE_PASS
/* Leaves each part's total in `parts`, and with `finishes` the whole total in `to`, which takes a
   single pass or a single part. */
KERNEL(fold)(FOLD_PARAMETERS, VIEW(to), uint finishes RECORD_PARAMETERS) {
    Record record = OWN_RECORD;
    OPEN(const X, x);
    OPEN(const Y, y);
    OPEN(Output, to);
    local Room room;
    size_t end = part_end(span, len);
    Value terms[ITEMS], total = IDENTITY;
#if SINGLE_PASS
    // It is not needed until the end, so the loads hide its latency.
    uint ticket = draw_ticket(parts);
#endif

#ifdef COMMUTES
    for (size_t start = part_start(span); start < end; start += TILE) {
        load_terms(record, terms, x, y, start, tile_len(start, end), IDENTITY);
        UNROLLED for (uint k = 1; k < ITEMS; k++) terms[0] = combine(record, terms[0], terms[k]);
        total = combine(record, total, terms[0]);
    }
    total = scan_group(record, total, IDENTITY, &room).total;
#else
    local Value tile[TILE];
    for (size_t start = part_start(span); start < end; start += TILE) {
        load_terms(record, terms, x, y, start, tile_len(start, end), IDENTITY);
        Value row = fold_row(record, tile, terms);
        total = combine(record, total, scan_group(record, row, IDENTITY, &room).total);
    }
#endif

#if SINGLE_PASS
    total = join_parts(record, slots_in(parts, stamp), ticket, total, IDENTITY, &room);
    bool has_whole = has_last_ticket(&room);
#else
    if (ME == 0) ((global Value *)parts)[get_group_id(0)] = total;
    bool has_whole = is_last_part();
#endif
    if (ME == 0 && finishes && has_whole) ONLY(to) = finish(total);
}
#endif

#if defined(REDUCES) && !SINGLE_PASS
KERNEL(finish)(global const uchar *parts, uint count, IDENTITY_PARAMETER,
               VIEW(to) RECORD_PARAMETERS) {
    Record record = OWN_RECORD;
    OPEN(Output, to);
    local Room room;
    Value total = fold_first_parts(record, parts, count, IDENTITY, &room);
    if (ME == 0) ONLY(to) = finish(total);
}
#endif
