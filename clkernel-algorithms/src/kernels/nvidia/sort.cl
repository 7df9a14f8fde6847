/* A radix sort that counts the digits of all passes at once, and then reads and writes the keys
   once in each: a tile learns where its keys go by looking back, as in carry.cl. `counts` has a row
   of DIGITS for each pass, one for each tile, and one for the counter of tickets, all cleared. A
   work-group takes the tile with the number of its ticket. GROUP is at least DIGITS. */

#ifdef WIDE
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define add_to_count atom_add
#else
#define add_to_count atomic_add
#endif

/* How many keys a work-item has in flight while it counts. */
#define COUNTED_AT_ONCE 8

INLINE void count_key(local uint *found, Key key) {
    UNROLLED for (uint pass = 0; pass < PASSES; pass++) {
        atomic_inc(&found[pass * DIGITS + digit_of(key, pass)]);
    }
}

KERNEL(count_all)(VIEW(keys), ulong len, ulong span, global Index *counts) {
    OPEN(const Key, keys);
    local uint found[PASSES * DIGITS];
    for (uint i = ME; i < PASSES * DIGITS; i += GROUP) found[i] = 0;
    sync_group();

    size_t start = part_start(span), end = part_end(span, len);
    for (; end - start >= COUNTED_AT_ONCE * GROUP; start += COUNTED_AT_ONCE * GROUP) {
        Key mine[COUNTED_AT_ONCE];
        UNROLLED for (uint k = 0; k < COUNTED_AT_ONCE; k++) mine[k] = (keys + start + ME)[k * GROUP];
        UNROLLED for (uint k = 0; k < COUNTED_AT_ONCE; k++) count_key(found, mine[k]);
    }
    for (size_t i = start + ME; i < end; i += GROUP) count_key(found, keys[i]);
    sync_group();

    for (uint i = ME; i < PASSES * DIGITS; i += GROUP) {
        if (found[i]) add_to_count(&counts[i], (Index)found[i]);
    }
}

/* A tile's count of a digit has a state in its low bits. The state of a running count changes with
   each pass, so that what the last pass left reads as not yet written. */
#define STATE_BITS 2
#define OWN_COUNT 3
#define RUNNING_COUNT(pass) (1 + (pass) % 2)

/* The work-item's digit's count in all earlier tiles, and all keys with lower digits. */
INLINE Index look_back(volatile global const Index *column, size_t own_tile, uint pass) {
    Index before = 0;
    for (size_t tile = own_tile - 1;;) {
        Index found = column[tile * DIGITS];
        uint state = found % (1 << STATE_BITS);
        if (state == RUNNING_COUNT(pass)) return before + (found >> STATE_BITS);
        if (state == OWN_COUNT) {
            before += found >> STATE_BITS;
            tile--;
        }
    }
}

/* Each hexadecimal digit of `selector` picks a byte: 0 to 3 from `low`, and 4 to 7 from `high`. The
   compiler cannot see through this, so it keeps no operand in a register for later. */
INLINE uint pick_bytes(uint low, uint high, uint selector) {
    uint bytes;
    asm volatile("prmt.b32 %0, %1, %2, %3;" : "=r"(bytes) : "r"(low), "r"(high), "r"(selector));
    return bytes;
}

/* `digit_of`, worked out anew at each use. */
INLINE uint fresh_digit(Key key, uint pass) {
    ulong bits = ordered(key);
    return pick_bytes(PASSES > 4 && pass >= 4 ? bits >> 32 : bits, 0, 0x4440 + pass % 4);
}

/* To leave room for more work-groups, two places share a register, and four digits. They are put in
   rising order of `k`. */
INLINE void put_place(uint *places, uint k, uint place) {
    places[k / 2] = k % 2 ? pick_bytes(places[k / 2], place, 0x5410) : place;
}

INLINE uint get_place(const uint *places, uint k) {
    return pick_bytes(places[k / 2], 0, k % 2 ? 0x4432 : 0x4410);
}

INLINE void put_digit(uint *digits, uint k, uint digit) {
    uint byte = k % 4, selector = 0x3210 + ((4 - byte) << 4 * byte);
    digits[k / 4] = byte ? pick_bytes(digits[k / 4], digit, selector) : digit;
}

INLINE uint get_digit(const uint *digits, uint k) {
    return (digits[k / 4] >> k % 4 * 8) % DIGITS;
}

INLINE uint lanes_with_digit(uint digit) {
    uint lanes = ~0u;
    UNROLLED for (uint bit = 1; bit < DIGITS; bit *= 2) {
        uint agreeing;
        asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                     "  vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
                     : "=r"(agreeing) : "r"(digit), "r"(bit));
        lanes &= agreeing;
    }
    return lanes;
}

/* Takes the next of a digit's places. Lanes with the same digit get theirs in order. */
INLINE uint take_place(local uint *places, uint digit) {
    uint peers = lanes_with_digit(digit), leader = highest_lane(peers);
    uint ahead = popcount(peers & ((1u << LANE) - 1)), first = 0;
    if (LANE == leader) first = atomic_add(&places[digit], ahead + 1);
    return word_of_lane(first, leader) + ahead;
}

/* A warp loads ITEMS rows of LANES in a row, and stores across the work-group. */
#define LOADED(k) (WARP * LANES * ITEMS + (k) * LANES + LANE)
#define STORED(k) ((k) * GROUP + ME)
#define HAS_DIGIT (GROUP == DIGITS || ME < DIGITS)

typedef struct {
    union {
        Key keys[TILE];
#ifdef PAIRS
        Payload payloads[TILE];
#endif
    } tile;
    /* Each warp's count of each digit, and then its next place for that digit in the tile. */
    uint places[WARPS][DIGITS];
    /* What is added to a key's place in the tile to give its place in the output. */
    Index shifts[DIGITS];
    Room room;
} Shared;

INLINE uint count_in_tile(local Shared *shared, const Key *keys, uint pass) {
    local uint *counts = shared->places[WARP];
    UNROLLED for (uint k = 0; k < DIGITS; k += LANES) counts[k + LANE] = 0;
    sync_warp();
    UNROLLED for (uint k = 0; k < ITEMS; k++) atomic_inc(&counts[fresh_digit(keys[k], pass)]);
    sync_group();

    uint count = 0;
    if (HAS_DIGIT) {
        UNROLLED for (uint warp = 0; warp < WARPS; warp++) count += shared->places[warp][ME];
    }
    return count;
}

/* Turns counts into places, and gives the first place of the work-item's digit. */
INLINE uint assign_places(local Shared *shared, uint count) {
    uint first = scan_group(NO_RECORD, count, 0, &shared->room).before, next = first;
    if (HAS_DIGIT) {
        UNROLLED for (uint warp = 0; warp < WARPS; warp++) {
            uint in_warp = shared->places[warp][ME];
            shared->places[warp][ME] = next;
            next += in_warp;
        }
    }
    sync_group();
    return first;
}

INLINE void sort_tile(local Shared *shared, const Key *keys, uint *places, uint pass) {
    local uint *next = shared->places[WARP];
#ifndef PAIRS
    // Bare keys have no order to keep before the first pass, but for the filling of the last tile.
    if (pass == 0 && !has_last_ticket(&shared->room)) {
        UNROLLED for (uint k = 0; k < ITEMS; k++) {
            shared->tile.keys[atomic_inc(&next[fresh_digit(keys[k], pass)])] = keys[k];
        }
        return;
    }
#endif
    UNROLLED for (uint k = 0; k < ITEMS; k++) {
        uint place = take_place(next, fresh_digit(keys[k], pass));
        shared->tile.keys[place] = keys[k];
#ifdef PAIRS
        put_place(places, k, place);
#endif
    }
}

/* `whole` is a constant in each copy, and spares whole tiles the tests. */
INLINE void scatter_tile(global const Key *from_keys, global Key *to_keys,
                         global const Payload *from_payloads, global Payload *to_payloads,
                         uint len, bool whole, uint pass, global Index *counts,
                         local Shared *shared) {
    Key keys[ITEMS];
    UNROLLED for (uint k = 0; k < ITEMS; k++) {
        keys[k] = whole || LOADED(k) < len ? (from_keys + LOADED(0))[k * LANES] : LAST_KEY;
    }

    // The first tile starts each digit's running count at the number of keys with lower digits.
    bool is_first = shared->room.ticket == 0;
    Index before = 0;
    if (is_first) {
        before = scan_group(NO_RECORD, HAS_DIGIT ? counts[pass * DIGITS + ME] : 0,
                            0, &shared->room).before;
    }

    volatile global Index *column = counts + PASSES * DIGITS + ME;
    volatile global Index *own = column + (size_t)shared->room.ticket * DIGITS;
    uint count = count_in_tile(shared, keys, pass);
    if (HAS_DIGIT) *own = (before + count) << STATE_BITS | (is_first ? RUNNING_COUNT(pass) : OWN_COUNT);

    uint first = assign_places(shared, count), places[(ITEMS + 1) / 2];
    sort_tile(shared, keys, places, pass);
#ifdef PAIRS
    // These loads overlap the look back.
    Payload payloads[ITEMS];
    UNROLLED for (uint k = 0; k < ITEMS; k++) {
        if (whole || LOADED(k) < len) payloads[k] = (from_payloads + LOADED(0))[k * LANES];
    }
#endif

    if (HAS_DIGIT && !is_first) {
        before = look_back(column, shared->room.ticket, pass);
        *own = (before + count) << STATE_BITS | RUNNING_COUNT(pass);
    }
    if (HAS_DIGIT) shared->shifts[ME] = before - first;
    sync_group();

    uint digits[(ITEMS + 3) / 4];
    UNROLLED for (uint k = 0; k < ITEMS; k++) {
        Key key = shared->tile.keys[STORED(k)];
        uint digit = fresh_digit(key, pass);
#ifdef PAIRS
        put_digit(digits, k, digit);
#endif
        if (whole || STORED(k) < len) to_keys[shared->shifts[digit] + STORED(k)] = key;
    }
#ifdef PAIRS
    sync_group();
    UNROLLED for (uint k = 0; k < ITEMS; k++) {
        if (whole || LOADED(k) < len) shared->tile.payloads[get_place(places, k)] = payloads[k];
    }
    sync_group();
    UNROLLED for (uint k = 0; k < ITEMS; k++) {
        Index place = shared->shifts[get_digit(digits, k)] + STORED(k);
        if (whole || STORED(k) < len) to_payloads[place] = shared->tile.payloads[STORED(k)];
    }
#endif
}

KERNEL(scatter)(SORT_PARAMETERS, uint pass, global Index *counts) {
    OPEN(const Key, keys);
    OPEN(Key, sorted_keys);
    OPEN(const Payload, payloads);
    OPEN(Payload, sorted_payloads);
    local Shared shared;
    share_ticket(draw_ticket(counts + (PASSES + get_num_groups(0)) * DIGITS), &shared.room);
    size_t start = (size_t)shared.room.ticket * TILE;
    uint filled = tile_len(start, len);
    keys += start;
    payloads += start;
    if (filled == TILE) {
        scatter_tile(keys, sorted_keys, payloads, sorted_payloads, filled, true, pass, counts, &shared);
    } else {
        scatter_tile(keys, sorted_keys, payloads, sorted_payloads, filled, false, pass, counts, &shared);
    }
}
