/* A scan across a work-group, in plain OpenCL C 1.2. */

#define SINGLE_PASS 0

/* A few work-items each scan a segment, which takes fewer barriers than a tree. */
#define SEGMENT 16
#define SEGMENTS (GROUP / SEGMENT)

typedef struct {
    // The spare column puts the segments in different banks.
    Value items[SEGMENTS][SEGMENT + 1];
    Value segments[SEGMENTS + 1];
} Room;

typedef struct {
    Value before, total;
} Scanned;

/* Replaces each value with the total of those before it, and gives the total of all. */
INLINE Value scan_serially(Record record, local Value *values, uint count, Value identity) {
    Value total = identity;
    for (uint i = 0; i < count; i++) {
        Value value = values[i];
        values[i] = total;
        total = combine(record, total, value);
    }
    return total;
}

/* It has a barrier, and needs another before `room` is used again. */
INLINE Scanned scan_group(Record record, Value mine, Value identity, local Room *room) {
    local Value *item = &room->items[ME / SEGMENT][ME % SEGMENT];
    *item = mine;
    sync_group();
    if (ME < SEGMENTS) {
        room->segments[ME] = scan_serially(record, room->items[ME], SEGMENT, identity);
    }
    sync_group();
    if (ME == 0) {
        room->segments[SEGMENTS] = scan_serially(record, room->segments, SEGMENTS, identity);
    }
    sync_group();
    Value before = combine(record, room->segments[ME / SEGMENT], *item);
    return (Scanned){before, room->segments[SEGMENTS]};
}
