/* Sorting a serial run. It is split by the highest bits in which its keys differ, and so is each
   bucket in turn, so that all but the first split or two happen in the cache. The last leaves
   about one key in a bucket, and an insertion sort does the rest. */

/* A bucket of no more keys than this is not split. */
#define SHORT 24

/* A split writes to 2^WIDEST_BITS places at once, or in the first-level cache to 2^LAST_BITS. */
#define NARROWEST_BITS 4
#define WIDEST_BITS 9
#define LAST_BITS 12

/* Keys that have been split: up to `end`, they are in the order of their bits in `mask`. */
typedef struct {
    size_t end;
    Key mask;
    bool is_in_spare;
} Level;

INLINE uint bit_length(ulong number) {
    return 64 - clz(number);
}

INLINE bool share_bucket(Key a, Key b, Key mask) {
    return ((ordered(a) ^ ordered(b)) & mask) == 0;
}

/* Inserts keys from `next` on into the sorted ones before them, until it meets a long bucket. */
INLINE size_t insert_short_buckets(Side to, Side from, size_t next, size_t end, Key mask) {
    size_t first = next;
    for (; next < end; next++) {
        Key key = from.keys[next];
        if (end - next > SHORT && share_bucket(key, from.keys[next + SHORT], mask)) break;
#ifdef PAIRS
        Payload payload = from.payloads[next];
#endif
        size_t place = next;
        for (; place > first && precedes(key, to.keys[place - 1]); place--) {
            move(to, place, to, place - 1);
        }
        to.keys[place] = key;
#ifdef PAIRS
        to.payloads[place] = payload;
#endif
    }
    return next;
}

INLINE size_t end_of_bucket(global const Key *keys, size_t start, size_t end, Key mask) {
    size_t low = start;
    while (low < end) {
        size_t middle = low + (end - low) / 2;
        if (share_bucket(keys[start], keys[middle], mask)) low = middle + 1;
        else end = middle;
    }
    return end;
}

/* How many low bits remain once those are dropped in which all keys agree. */
INLINE uint unsorted_bits(global const Key *keys, size_t start, size_t end) {
    Key first = ordered(keys[start]), differing = 0;
    for (size_t i = start; i < end; i++) differing |= ordered(keys[i]) ^ first;
    return bit_length(differing);
}

/* The last split has two buckets for each key. Those before it share the other bits evenly. */
INLINE uint bits_to_split(size_t len) {
    if (bit_length(len) <= LAST_BITS) return bit_length(len);
    uint wanted = bit_length(len + len / 2) - (LAST_BITS - 1);
    uint splits = (wanted + WIDEST_BITS - 1) / WIDEST_BITS;
    return max((wanted + splits - 1) / splits, (uint)NARROWEST_BITS);
}

INLINE void split(Side to, Side from, size_t start, size_t end, uint shift, uint bits) {
    Index places[1 << LAST_BITS];
    uint last = (1 << bits) - 1;
    for (uint bucket = 0; bucket <= last; bucket++) places[bucket] = 0;
    for (size_t i = start; i < end; i++) places[ordered(from.keys[i]) >> shift & last]++;

    Index next = start;
    for (uint bucket = 0; bucket <= last; bucket++) {
        Index count = places[bucket];
        places[bucket] = next;
        next += count;
    }
    for (size_t i = start; i < end; i++) {
        move(to, places[ordered(from.keys[i]) >> shift & last]++, from, i);
    }
}

/* Both sides are overwritten. The run ends up in `sorted_keys` if `ends_in_spare`. */
KERNEL(runs)(SORT_PARAMETERS, uint ends_in_spare) {
    OPEN_SIDES(own, spare);
    Side sorted = ends_in_spare ? spare : own;
    Level levels[KEY_BITS / NARROWEST_BITS + 1] = {{part_end(span, len), 0, false}};
    size_t next = part_start(span);

    for (int depth = 0; depth >= 0;) {
        Level level = levels[depth];
        Side from = level.is_in_spare ? spare : own, other = level.is_in_spare ? own : spare;
        next = insert_short_buckets(sorted, from, next, level.end, level.mask);
        if (next == level.end) {
            depth--;
            continue;
        }

        size_t end = end_of_bucket(from.keys, next, level.end, level.mask);
        uint unsorted = unsorted_bits(from.keys, next, end);
        if (unsorted == 0) {
            for (; next < end; next++) move(sorted, next, from, next);
            continue;
        }
        uint bits = min(bits_to_split(end - next), unsorted), shift = unsorted - bits;
        split(other, from, next, end, shift, bits);
        levels[++depth] = (Level){end, ALL_ONES << shift, !level.is_in_spare};
    }
}
