/* What sorting and merging runs share. */

/* Keys, with what moves beside them. */
typedef struct {
    global Key *keys;
    global Payload *payloads;
} Side;

#define OPEN_SIDES(first, second) \
    OPEN(Key, keys); \
    OPEN(Key, sorted_keys); \
    OPEN(Payload, payloads); \
    OPEN(Payload, sorted_payloads); \
    Side first = {keys, payloads}, second = {sorted_keys, sorted_payloads}

INLINE void move(Side to, size_t place, Side from, size_t origin) {
    to.keys[place] = from.keys[origin];
#ifdef PAIRS
    to.payloads[place] = from.payloads[origin];
#endif
}

INLINE bool precedes(Key a, Key b) {
    return ordered(a) < ordered(b);
}
