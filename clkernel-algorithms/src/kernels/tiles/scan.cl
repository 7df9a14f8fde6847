/* Scanning in tiles. A tile is read before it is written, so `to` may be `x`. */

INLINE void scan_row(Record record, local Value *tile, Value before, bool inclusive) {
    UNROLLED for (uint k = 0; k < ITEMS; k++) {
        Value through = combine(record, before, tile[ALONG(k)]);
        tile[ALONG(k)] = inclusive ? through : before;
        before = through;
    }
}

KERNEL(accumulate)(FOLD_PARAMETERS, VIEW(to), uint inclusive RECORD_PARAMETERS) {
    Record record = OWN_RECORD;
    OPEN(const X, x);
    OPEN(Output, to);
    local Value tile[TILE];
    local Room room;
    Carry carry = first_carry(record, parts, stamp, IDENTITY, &room);

    size_t start = take_part(parts, &room) * span, end = min(start + span, len);
    do {
        uint filled = tile_len(start, end);
        Value terms[ITEMS];
        load_terms(record, terms, x, x, start, filled, IDENTITY);
        Scanned rows = scan_group(record, fold_row(record, tile, terms), IDENTITY, &room);

        Value before_tile = carry_on(record, &carry, rows.total, IDENTITY, &room);
        scan_row(record, tile, combine(record, before_tile, rows.before), inclusive);
        sync_group();

        global Output *mine = to + start + ME;
        EACH_ACROSS(filled, mine[k * GROUP] = finish(tile[ACROSS(k)]))
        start += TILE;
    } while (!SINGLE_PASS && start < end);
}
