// The first pair of a cell lasts for the launch. If the kernel has barriers, it takes each group for
// one party, and the group that came first tells its own work-items apart in a second pair.
__attribute__((always_inline)) static uint ck_visit_global(private ck_shadow *shadow, ulong cell, ck_access access, private uint *scope) {
    volatile global uint *pair = shadow->global_words + cell;
    ulong apart = shadow->global_cells;
    // An id that is too long for a ticket is hashed.
    uint first_ticket = (uint)shadow->first + (uint)(shadow->first >> (32 - $SHIFT)) * 0x9e3779b1u;
    ck_access in_launch = access;
    in_launch.scope = 0;
    in_launch.scope_len = UINT_MAX;
    in_launch.word += first_ticket << $SHIFT;
    in_launch.party = (first_ticket << $SHIFT) + ($HAS_PHASES ? 0 : access.party);
    in_launch.party_len = $HAS_PHASES ? shadow->items << $SHIFT : access.party_len;

    // These words never change once they are set, so any cache may serve them.
    global const uint *cached = (global const uint *)pair;
    uint first = ck_claim_global(pair, cached[0], in_launch);
    uint rival = ck_rival_global(pair, apart, first, cached[apart], in_launch);
    *scope = rival != 0 ? ck_in_launch : ck_in_group;
    if (!$HAS_PHASES || rival != 0 || first - in_launch.party >= in_launch.party_len) return rival;
    return ck_rival_in_group_global(pair + 2 * apart, apart, access, shadow->phase, shadow->items);
}
