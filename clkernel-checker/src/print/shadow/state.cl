typedef struct {
    $POINTERS
    // The work-item's linear id in its group, and the size of the group.
    uint item, items;
    // The linear id of the group's first work-item, counted group by group.
    ulong first;
    // The ticket of that work-item in the present phase. Each phase has `items` new ones.
    uint phase;
    // The work-item's first race: its own site, the other's shadow word, and where that word was.
    uint site, rival, scope, object;
    ulong offset;
} ck_shadow;

enum { ck_in_local, ck_in_group, ck_in_launch };

// An access, in the terms of shadow words. A word is a ticket, followed by a site's code.
typedef struct {
    // The words of the present scope lie from `scope` on. Any other word counts as empty.
    uint scope, scope_len;
    // Those of the work-items that cannot race with this one.
    uint party, party_len;
    // The codes of the sites that cannot race with this one.
    uint agreeing, agreeing_len;
    uint word;
} ck_access;

__attribute__((always_inline)) static void ck_open_shadow(private ck_shadow *shadow) {
    shadow->item = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    shadow->items = get_local_size(0) * get_local_size(1) * get_local_size(2);
    ulong group = ((ulong)get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
    shadow->first = group * shadow->items;
}

// It stops short of wrapping, which would make an old phase look like the present one.
__attribute__((always_inline)) static void ck_next_phase(private ck_shadow *shadow) {
    shadow->phase += shadow->phase >> 31 ? 0 : shadow->items;
}
