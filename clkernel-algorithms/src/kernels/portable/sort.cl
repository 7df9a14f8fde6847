/* A pass of a radix sort in plain OpenCL C 1.2, in three launches. `counts` has the total of each
   digit, and then for each digit a row with a count for each part. GROUP is DIGITS. */

#define ACROSS(k) ((k) * GROUP + ME)
#define ALONG(k) (ME * ITEMS + (k))

/* A tile is sorted by half a digit at a time, for which each work-item can have its own counters. */
#define NIBBLES 16

INLINE global Index *row_of(global Index *counts, uint digit, uint parts) {
    return counts + DIGITS + (size_t)digit * parts;
}

KERNEL(count)(VIEW(keys), ulong len, ulong span, uint pass, global Index *counts) {
    OPEN(const Key, keys);
    local uint found[DIGITS];
    found[ME] = 0;
    sync_group();

    size_t start = part_start(span), end = part_end(span, len);
    for (; end - start >= TILE; start += TILE) {
        Key mine[ITEMS];
        UNROLLED for (uint k = 0; k < ITEMS; k++) mine[k] = (keys + start + ME)[k * GROUP];
        UNROLLED for (uint k = 0; k < ITEMS; k++) atomic_inc(&found[digit_of(mine[k], pass)]);
    }
    for (size_t i = start + ME; i < end; i += GROUP) atomic_inc(&found[digit_of(keys[i], pass)]);
    sync_group();
    row_of(counts, ME, get_num_groups(0))[get_group_id(0)] = found[ME];
}

/* Each work-group scans one digit's row. */
KERNEL(place)(global Index *counts, uint parts) {
    local Room room;
    global Index *row = row_of(counts, get_group_id(0), parts);
    uint each = (parts + GROUP - 1) / GROUP, end = min((ME + 1) * each, parts);
    Index mine = 0;
    for (uint part = ME * each; part < end; part++) mine += row[part];

    Scanned scanned = scan_group(NO_RECORD, mine, 0, &room);
    for (uint part = ME * each; part < end; part++) {
        Index count = row[part];
        row[part] = scanned.before;
        scanned.before += count;
    }
    if (ME == 0) counts[get_group_id(0)] = scanned.total;
}

typedef struct {
    Key keys[TILE];
#ifdef PAIRS
    /* Where in the tile each key was at first. */
    ushort origins[TILE];
#endif
} Tile;

/* One for each nibble and work-item. Scanned in this order, they give the keys' places. */
typedef union {
    ushort by_nibble[NIBBLES][GROUP];
    ushort16 rows[GROUP];
} Counters;

INLINE void scan_counters(local Counters *counters, local Room *room) {
    union {
        ushort16 whole;
        ushort each[NIBBLES];
    } row = {counters->rows[ME]};
    ushort total = 0;
    UNROLLED for (uint k = 0; k < NIBBLES; k++) {
        ushort count = row.each[k];
        row.each[k] = total;
        total += count;
    }
    counters->rows[ME] = row.whole + (ushort)scan_group(NO_RECORD, total, 0, room).before;
}

/* Without `volatile`, PoCL 7 repeats loads after a barrier, when the memory has changed. */
INLINE void sort_by_nibble(volatile local Tile *tile, uint pass, uint shift,
                           volatile local Counters *counters, local Room *room) {
    Key keys[ITEMS];
    ushort ranks[ITEMS], origins[ITEMS];
    UNROLLED for (uint nibble = 0; nibble < NIBBLES; nibble++) counters->by_nibble[nibble][ME] = 0;
    UNROLLED for (uint k = 0; k < ITEMS; k++) {
        keys[k] = tile->keys[ALONG(k)];
        ranks[k] = counters->by_nibble[(digit_of(keys[k], pass) >> shift) % NIBBLES][ME]++;
#ifdef PAIRS
        origins[k] = shift == 0 ? ALONG(k) : tile->origins[ALONG(k)];
#endif
    }
    sync_group();
    scan_counters((local Counters *)counters, room);
    sync_group();

    UNROLLED for (uint k = 0; k < ITEMS; k++) {
        uint place = ranks[k] + counters->by_nibble[(digit_of(keys[k], pass) >> shift) % NIBBLES][ME];
        tile->keys[place] = keys[k];
#ifdef PAIRS
        tile->origins[place] = origins[k];
#endif
    }
    sync_group();
}

/* How many keys of a sorted tile have a digit below `digit`. */
INLINE uint keys_below(local const Tile *tile, uint len, uint pass, uint digit) {
    uint low = 0, high = len;
    while (low < high) {
        uint middle = (low + high) / 2;
        if (digit_of(tile->keys[middle], pass) < digit) low = middle + 1;
        else high = middle;
    }
    return low;
}

KERNEL(scatter)(SORT_PARAMETERS, uint pass, global Index *counts) {
    OPEN(const Key, keys);
    OPEN(Key, sorted_keys);
    OPEN(const Payload, payloads);
    OPEN(Payload, sorted_payloads);
    local Tile tile;
    local Counters counters;
    local Room room;
    // What is added to a key's place in the sorted tile to give its place in the output.
    local Index shifts[DIGITS];
    local ushort firsts[DIGITS + 1];

    // Each work-item keeps the place of the next key of one digit.
    Index next = scan_group(NO_RECORD, counts[ME], 0, &room).before;
    next += row_of(counts, ME, get_num_groups(0))[get_group_id(0)];

    size_t end = part_end(span, len);
    for (size_t start = part_start(span); start < end; start += TILE) {
        uint filled = tile_len(start, end);
        UNROLLED for (uint k = 0; k < ITEMS; k++) {
            Key key = keys[start + min(ACROSS(k), filled - 1)];
            tile.keys[ACROSS(k)] = ACROSS(k) < filled ? key : LAST_KEY;
        }
        sync_group();
        sort_by_nibble(&tile, pass, 0, &counters, &room);
        sort_by_nibble(&tile, pass, 4, &counters, &room);

        uint first = keys_below(&tile, filled, pass, ME);
        firsts[ME] = first;
        if (ME == 0) firsts[DIGITS] = filled;
        shifts[ME] = next - first;
        sync_group();
        next += firsts[ME + 1] - first;

        UNROLLED for (uint k = 0; k < ITEMS; k++) {
            if (ACROSS(k) < filled) {
                Key key = tile.keys[ACROSS(k)];
                Index place = shifts[digit_of(key, pass)] + ACROSS(k);
                sorted_keys[place] = key;
#ifdef PAIRS
                sorted_payloads[place] = payloads[start + tile.origins[ACROSS(k)]];
#endif
            }
        }
    }
}
