/* What precedes a tile, found within the one launch by looking back at what earlier work-groups
   have published.

   Tiles form batches of LANES. One warp combines the earlier tiles of its batch, and another the
   earlier batches, strictly from left to right. So the grouping does not depend on who was ready
   when, and a scan of floats gives the same bits every time. */

/* A slot for each tile, and then one for each batch. */
typedef Slots Carry;

/* The last lane gets the total of the first `count` tiles. */
INLINE Value await_tiles(Record record, Slots tiles, uint count, Value identity) {
    Value value = identity;
    bool waits = LANE < count;
    do {
        if (waits) waits = peek(tiles, LANE, &value) == EMPTY;
    } while (ballot(waits));
    return scan_warp(record, value);
}

/* The total of the first `count` batches. The last lane looks at the last of them. */
INLINE Value await_batches(Record record, Slots batches, uint count, Value identity) {
    int batch = (int)(count + LANE) - LANES;
    Value value = identity;
    uint state = RUNNING_TOTAL, running, empty;
    do {
        if (batch >= 0) state = peek(batches, batch, &value);
        running = ballot(state == RUNNING_TOTAL);
        empty = ballot(state == EMPTY);
        // Of two disjoint sets of lanes, the greater has the highest lane.
    } while (running <= empty);

    uint lane = highest_lane(running);
    Value total = value_of_lane(value, lane);
    while (++lane < LANES) total = combine(record, total, value_of_lane(value, lane));
    return total;
}

/* The work-group's part is the tile with the number of its ticket. It has a barrier. */
INLINE size_t take_part(global uchar *parts, local Room *room) {
    share_ticket(draw_ticket(parts), room);
    return room->ticket;
}

INLINE Carry first_carry(Record record, global uchar *parts, uint stamp, Value identity,
                         local Room *room) {
    return slots_in(parts, stamp);
}

/* Takes the total of this tile, and gives that of all before it. It has a barrier. */
INLINE Value carry_on(Record record, Carry *carry, Value total, Value identity, local Room *room) {
    uint tile = room->ticket, batch = tile / LANES, place = tile % LANES;
    Slots tiles = slots_from(*carry, batch * LANES), batches = slots_from(*carry, get_num_groups(0));
    bool speaks = LANE == LANES - 1, closes_batch = ME == LANES - 1 && place == LANES - 1;

    if (WARP == 0) {
        if (speaks) publish(tiles, place, total, OWN_TOTAL);
        Value earlier = await_tiles(record, tiles, place, identity);
        total = combine(record, earlier, total);
        if (closes_batch) publish(batches, batch, total, OWN_TOTAL);
        if (speaks) room->earlier_tiles = earlier;
    } else if (WARP == 1) {
        Value earlier = await_batches(record, batches, batch, identity);
        if (speaks) room->earlier_batches = earlier;
    }
    sync_group();

    Value earlier = room->earlier_batches;
    if (closes_batch) publish(batches, batch, combine(record, earlier, total), RUNNING_TOTAL);
    return combine(record, earlier, room->earlier_tiles);
}
