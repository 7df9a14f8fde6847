/* Warps through inline PTX, since NVIDIA's OpenCL has no sub-group functions, and a scan across a
   work-group from them. All lanes of a warp must call these together. */

#define SINGLE_PASS 1

#define LANES 32
#define WARPS (GROUP / LANES)
#define LANE (ME % LANES)
#define WARP (ME / LANES)

/* A bit for each lane whose condition holds. */
INLINE uint ballot(bool condition) {
    uint lanes;
    asm volatile("{ .reg .pred holds; setp.ne.u32 holds, %1, 0;"
                 "  vote.sync.ballot.b32 %0, holds, 0xffffffff; }"
                 : "=r"(lanes) : "r"((uint)condition));
    return lanes;
}

INLINE uint highest_lane(uint lanes) {
    uint lane;
    asm("bfind.u32 %0, %1;" : "=r"(lane) : "r"(lanes));
    return lane;
}

INLINE void sync_warp(void) {
    asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
}

INLINE uint word_of_lane(uint mine, uint lane) {
    uint theirs;
    asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;"
                 : "=r"(theirs) : "r"(mine), "r"(lane));
    return theirs;
}

#define WORDS ((sizeof(Value) + 3) / 4)

typedef union {
    uint words[WORDS];
    Value value;
} Words;

INLINE Words words_of(Value value) {
    Words all = {{0}};
    all.value = value;
    return all;
}

/* `lane` counts modulo LANES. */
INLINE Value value_of_lane(Value mine, uint lane) {
    Words all = words_of(mine);
    UNROLLED for (uint k = 0; k < WORDS; k++) all.words[k] = word_of_lane(all.words[k], lane);
    return all.value;
}

/* The total of this lane and those below it. */
INLINE Value scan_warp(Record record, Value mine) {
    UNROLLED for (uint distance = 1; distance < LANES; distance *= 2) {
        Value earlier = value_of_lane(mine, LANE - distance);
        if (LANE >= distance) mine = combine(record, earlier, mine);
    }
    return mine;
}

typedef struct {
    Value warps[WARPS];
    /* For `carry_on`. */
    Value earlier_tiles, earlier_batches;
    uint ticket;
} Room;

typedef struct {
    Value before, total;
} Scanned;

/* It has a barrier, and needs another before it is called again. */
INLINE Scanned scan_group(Record record, Value mine, Value identity, local Room *room) {
    Value through = scan_warp(record, mine), in_warp = value_of_lane(through, LANE - 1);
    if (LANE == LANES - 1) room->warps[WARP] = through;
    sync_group();

    Scanned scanned = {identity, room->warps[0]};
    UNROLLED for (uint warp = 1; warp < WARPS; warp++) {
        if (warp == WARP) scanned.before = scanned.total;
        scanned.total = combine(record, scanned.total, room->warps[warp]);
    }
    if (LANE > 0) scanned.before = combine(record, scanned.before, in_warp);
    return scanned;
}

KERNEL(clear)(global uint4 *memory, ulong len) {
    if (get_global_id(0) < len) memory[get_global_id(0)] = 0;
}
