// How far the id `to` lies from `from` in each dimension, if both count through this width and height.
// Intel's CPU compiler divides for every work-item, raced or not, so these are only 32 bits wide.
static uint3 ck_distance(uint from, uint to, uint width, uint height) {
    uint from_row = from / width, to_row = to / width;
    uint3 start = (uint3)(from % width, from_row % height, from_row / height);
    return (uint3)(to % width, to_row % height, to_row / height) - start;
}

__attribute__((always_inline)) static void ck_report_race(private ck_shadow *shadow, global uint *record, uint tag) {
    uint owner = atomic_cmpxchg(record + $TAG_WORD, 0u, tag);
    if (owner != 0) {
        // The race takes the place of a use of an undefined value, whose site is written last.
        uint earlier = atomic_or(record + $SITE_WORD, 0u);
        if (owner != tag || earlier >> $AXIS_SHIFT != $USE_AXIS) return;
        if (atomic_cmpxchg(record + $SITE_WORD, earlier, 0u) != earlier) return;
    }
    uint site, ticket;
    if (shadow->scope == ck_in_local) {
        $DECODE_LOCAL
    } else {
        $DECODE_GLOBAL
    }
    uint group = (uint)shadow->first / shadow->items;
    uint rival_group = shadow->scope == ck_in_launch ? ticket / shadow->items : group;
    ulong all = (ulong)get_num_groups(0) * get_num_groups(1) * get_num_groups(2) * shadow->items;
    if (rival_group == group) site |= $RIVAL_IN_GROUP;
    if (shadow->scope != ck_in_local && all > $NAMED_ITEMS) site |= $RIVAL_UNNAMED;

    uint3 size = (uint3)(get_local_size(0), get_local_size(1), get_local_size(2));
    uint3 apart = ck_distance(shadow->item, ticket % shadow->items, size.x, size.y)
        + size * ck_distance(group, rival_group, get_num_groups(0), get_num_groups(1));

    atomic_or(record + $SITE_WORD, shadow->site);
    record[$OBJECT_WORD] = shadow->object;
    ck_put(record + $INDEX_WORD, shadow->offset);
    ck_put(record + $WORK_ITEM_WORD, get_global_offset(0) + get_group_id(0) * size.x + get_local_id(0));
    ck_put(record + $WORK_ITEM_WORD + 2, get_global_offset(1) + get_group_id(1) * size.y + get_local_id(1));
    ck_put(record + $WORK_ITEM_WORD + 4, get_global_offset(2) + get_group_id(2) * size.z + get_local_id(2));
    record[$DISTANCE_WORD] = apart.x;
    record[$DISTANCE_WORD + 1] = apart.y;
    record[$DISTANCE_WORD + 2] = apart.z;
    record[$RIVAL_SITE_WORD] = site;
}
