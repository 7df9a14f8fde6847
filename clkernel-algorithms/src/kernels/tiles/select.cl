/* Selecting in tiles. A predicate's answers only ever count elements that are there, and every
   store is held to `capacity`, so one that faults or changes its mind does no harm. */

INLINE void load_tile(local X *tile, global const X *x, uint len) {
    X elements[ITEMS];
    EACH_ACROSS(len, elements[k] = (x + ME)[k * GROUP])
    EACH_ACROSS(len, tile[ACROSS(k)] = elements[k])
    sync_group();
}

/* Reads the work-item's row, and gives a bit for each element that is kept. */
INLINE uint judge_row(Record record, X *row, local const X *tile, global const Y *y, uint len) {
    uint kept = 0;
    UNROLLED for (uint k = 0; k < ITEMS; k++) {
        if (ALONG(k) < len) {
            row[k] = tile[ALONG(k)];
            kept |= (uint)term(record, row[k], y[ALONG(k)], 0) << k;
        }
    }
    return kept;
}

KERNEL(compact)(FOLD_PARAMETERS, VIEW(to), ulong capacity, VIEW(count) RECORD_PARAMETERS) {
    Record record = OWN_RECORD;
    OPEN(const X, x);
    OPEN(const Y, y);
    OPEN(X, to);
    OPEN(ulong, count);
    local X tile[TILE];
    local Room room;
    Carry carry = first_carry(record, parts, stamp, 0, &room);
    ulong through;

    size_t start = take_part(parts, &room) * span, end = min(start + span, len);
    do {
        X row[ITEMS];
        uint filled = tile_len(start, end);
        load_tile(tile, x + start, filled);
        uint kept = judge_row(record, row, tile, y + start, filled);
        Scanned rows = scan_group(record, popcount(kept), 0, &room);

        uint next = rows.before;
        UNROLLED for (uint k = 0; k < ITEMS; k++) {
            if (kept >> k & 1) tile[next++] = row[k];
        }
        ulong before = carry_on(record, &carry, rows.total, 0, &room);
        through = before + rows.total;

        uint stored = min(through, capacity) - min(before, capacity);
        for (uint i = ME; i < stored; i += GROUP) to[before + i] = tile[i];
        if (!SINGLE_PASS) sync_group();
        start += TILE;
    } while (!SINGLE_PASS && start < end);

    if (end == len && ME == 0) *count = through;
}
