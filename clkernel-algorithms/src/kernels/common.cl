/* What every program starts with. The host has defined the tile's shape and the types:

   X, Y      the elements of the inputs         Index    a count of elements
   Value     what is combined                   Output   what a Value is stored as
   Key       the bits of a number               Payload  what moves with a key */

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll")
#define KERNEL(step) kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void NAMED(step)

#define TILE (GROUP * ITEMS)
#define ME ((uint)get_local_id(0))

/* A view comes as its whole buffer and an offset in bytes, since a sub-buffer cannot start just
   anywhere. */
#define VIEW(name) global uchar *name##_buffer, ulong name##_offset
#define OPEN(type, name) global type *name = (global type *)(name##_buffer + name##_offset)

/* The one element of a view. rusticl 22 crashes on a struct if it can tell that the index is 0. */
#define ONLY(view) view[get_group_id(1)]

/* A kernel's arguments have little room, so a large identity comes in a buffer. */
#ifdef LARGE_VALUE
#define IDENTITY_PARAMETER global const Value *identity_argument
#define IDENTITY (*identity_argument)
#else
#define IDENTITY_PARAMETER Value identity_argument
#define IDENTITY identity_argument
#endif

/* Where users' functions leave a fault. If none can have one, kernels get no record, and inlining
   removes it from the functions that pass it on. */
typedef global uint *Record;
#define NO_RECORD ((Record)0)
#ifdef CAN_FAULT
#define RECORD_PARAMETERS , ulong record_tag, Record records
#define OWN_RECORD (records + (record_tag >> 32))
#else
#define RECORD_PARAMETERS
#define OWN_RECORD NO_RECORD
#endif

/* The first parameters of a fold, a scan and a selection. `parts` passes totals between groups,
   on NVIDIA under a `stamp`. */
#define FOLD_PARAMETERS \
    VIEW(x), VIEW(y), ulong len, ulong span, IDENTITY_PARAMETER, global uchar *parts, uint stamp

/* The first parameters of a kernel that moves the keys of a sort. */
#define SORT_PARAMETERS \
    VIEW(keys), VIEW(sorted_keys), VIEW(payloads), VIEW(sorted_payloads), ulong len, ulong span

/* Each work-group has a part: `span` elements in a row, or what is left of `len`. */
INLINE size_t part_start(ulong span) {
    return get_group_id(0) * span;
}

INLINE size_t part_end(ulong span, ulong len) {
    return min(part_start(span) + span, len);
}

INLINE bool is_last_part(void) {
    return get_group_id(0) + 1 == get_num_groups(0);
}

/* How many elements the tile at `start` has. */
INLINE uint tile_len(size_t start, size_t end) {
    return min((ulong)(end - start), (ulong)TILE);
}

INLINE void sync_group(void) {
    barrier(CLK_LOCAL_MEM_FENCE);
}
