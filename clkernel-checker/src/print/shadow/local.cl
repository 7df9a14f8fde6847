__attribute__((always_inline)) static uint ck_visit_local(private ck_shadow *shadow, ulong cell, ck_access access, private uint *scope) {
    volatile $WHERE uint *pair = shadow->local_words + (uint)cell;
    uint apart = shadow->local_cells;
    // Most reads find that several work-items have read the cell, and have nothing to add.
    if (access.agreeing_len != 0) {
        uint second = pair[apart];
        int is_present = second - (shadow->phase << $SHIFT) < shadow->items << $SHIFT;
        if (is_present & ((second & ($SHARED | $CODES)) - $SHARED - access.agreeing < access.agreeing_len)) return 0;
    }
    *scope = ck_in_local;
    return ck_rival_in_group_local(pair, apart, access, shadow->phase, shadow->items);
}
