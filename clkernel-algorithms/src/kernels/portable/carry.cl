/* What precedes a tile, from the totals that an earlier launch of `fold` left. No work-group
   waits for another. */

typedef Value Carry;

INLINE size_t take_part(global const uchar *parts, local Room *room) {
    return get_group_id(0);
}

INLINE Carry first_carry(Record record, global const uchar *parts, uint stamp, Value identity,
                         local Room *room) {
    return fold_first_parts(record, parts, get_group_id(0), identity, room);
}

/* Takes the total of this tile, and gives that of all before it. It has a barrier. */
INLINE Value carry_on(Record record, Carry *carry, Value total, Value identity, local Room *room) {
    Value before = *carry;
    *carry = combine(record, before, total);
    sync_group();
    return before;
}
