/* Values that work-groups pass to each other within a launch. One may wait only for those with
   lower tickets.

   A slot has a tag beside each word of its value, so that neither needs a fence. The tag is a state
   and the launch's stamp, so what earlier launches left reads as EMPTY. */

typedef struct {
    volatile global ulong *words;
    uint stamp;
} Slots;

enum { EMPTY, OWN_TOTAL, RUNNING_TOTAL, STATES = 4 };

/* `parts` starts with the counter of tickets, on a cache line of its own. */
INLINE Slots slots_in(global uchar *parts, uint stamp) {
    return (Slots){(volatile global ulong *)(parts + COUNTER_BYTES), stamp};
}

INLINE Slots slots_from(Slots slots, size_t first) {
    return (Slots){slots.words + first * WORDS, slots.stamp};
}

INLINE void publish(Slots slots, uint slot, Value value, uint state) {
    Words all = words_of(value);
    UNROLLED for (uint k = 0; k < WORDS; k++) {
        slots.words[slot * WORDS + k] = upsample(slots.stamp * STATES + state, all.words[k]);
    }
}

/* Gives the slot's state, which is EMPTY while it is being written. */
INLINE uint peek(Slots slots, uint slot, Value *value) {
    ulong found[WORDS];
    UNROLLED for (uint k = 0; k < WORDS; k++) found[k] = slots.words[slot * WORDS + k];

    Words all;
    uint tag = found[0] >> 32;
    bool is_whole = tag / STATES == slots.stamp;
    UNROLLED for (uint k = 0; k < WORDS; k++) {
        all.words[k] = found[k];
        is_whole &= found[k] >> 32 == tag;
    }
    *value = all.value;
    return is_whole ? tag % STATES : EMPTY;
}

/* Takes this part's total. The work-group with the last ticket gets that of all parts, which are
   grouped in the same way whichever work-group that is. */
INLINE Value join_parts(Record record, Slots slots, uint ticket, Value total, Value identity,
                        local Room *room) {
    uint own = get_group_id(0), parts = get_num_groups(0);
    if (ME == 0) publish(slots, own, total, OWN_TOTAL);
    share_ticket(ticket, room);
    if (!has_last_ticket(room)) return total;

    uint each = (parts + GROUP - 1) / GROUP, end = min((ME + 1) * each, parts);
    Value mine = identity;
    for (uint part = ME * each; part < end; part++) {
        Value theirs = total;
        while (part != own && peek(slots, part, &theirs) == EMPTY) {}
        mine = combine(record, mine, theirs);
    }
    return scan_group(record, mine, identity, room).total;
}
