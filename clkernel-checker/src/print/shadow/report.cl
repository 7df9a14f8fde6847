// The global id of the work-item with this linear id, which counts group by group.
static ulong3 ck_global_ids(ulong id, uint items) {
    ulong group = id / items, item = id % items;
    ulong width = get_local_size(0), height = get_local_size(1);
    ulong columns = get_num_groups(0), rows = get_num_groups(1);
    ulong3 ids;
    ids.x = get_global_offset(0) + group % columns * width + item % width;
    ids.y = get_global_offset(1) + group / columns % rows * height + item / width % height;
    ids.z = get_global_offset(2) + group / columns / rows * get_local_size(2) + item / width / height;
    return ids;
}

__attribute__((always_inline)) static void ck_report_race(private ck_shadow *shadow, global uint *record, uint tag) {
    if (atomic_cmpxchg(record + $TAG_WORD, 0u, tag) != 0) return;
    uint site, ticket;
    if (shadow->scope == ck_in_local) {
        $DECODE_LOCAL
    } else {
        $DECODE_GLOBAL
    }
    ulong id = shadow->scope == ck_in_launch ? ticket : shadow->first + ticket % shadow->items;
    if (id - shadow->first < shadow->items) site |= $RIVAL_IN_GROUP;
    ulong all = (ulong)get_num_groups(0) * get_num_groups(1) * get_num_groups(2) * shadow->items;
    if (shadow->scope != ck_in_local && all > $NAMED_ITEMS) site |= $RIVAL_UNNAMED;

    ulong3 own = ck_global_ids(shadow->first + shadow->item, shadow->items);
    ulong3 rival = ck_global_ids(id, shadow->items);
    atomic_or(record + $SITE_WORD, shadow->site);
    record[$OBJECT_WORD] = shadow->object;
    $PUT(record + $INDEX_WORD, shadow->offset);
    $PUT(record + $WORK_ITEM_WORD, own.x);
    $PUT(record + $WORK_ITEM_WORD + 2, own.y);
    $PUT(record + $WORK_ITEM_WORD + 4, own.z);
    record[$DISTANCE_WORD] = (uint)(rival.x - own.x);
    record[$DISTANCE_WORD + 1] = (uint)(rival.y - own.y);
    record[$DISTANCE_WORD + 2] = (uint)(rival.z - own.z);
    record[$RIVAL_SITE_WORD] = site;
}
