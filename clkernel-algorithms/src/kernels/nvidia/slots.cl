/* Values that work-groups pass to each other within a launch. NVIDIA starts work-groups in order
   and keeps them running, so one may wait for an earlier one.

   A slot has a tag beside each word of its value, so that neither needs a fence. The tag is a state
   and the launch's stamp, so what earlier launches left reads as EMPTY. */

typedef struct {
    volatile global ulong *words;
    uint stamp;
} Slots;

enum { EMPTY, OWN_TOTAL, RUNNING_TOTAL, STATES = 4 };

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

/* Takes this part's total. The last work-group gets that of all parts. */
INLINE Value join_parts(Slots slots, Value total, Value identity, local Room *room) {
    uint earlier = get_group_id(0);
    if (!is_last_part()) {
        if (ME == 0) publish(slots, earlier, total, OWN_TOTAL);
        return total;
    }
    uint each = (earlier + GROUP - 1) / GROUP, end = min((ME + 1) * each, earlier);
    Value mine = identity, theirs;
    for (uint part = ME * each; part < end; part++) {
        while (peek(slots, part, &theirs) == EMPTY) {}
        mine = combine(mine, theirs);
    }
    sync_group();
    return combine(scan_group(mine, identity, room).total, total);
}
