// A pair of words holds two accesses that between them conflict with all that any access in the
// scope conflicts with. Each word is set once in a scope, so no schedule can hide a race.
//
// A cell's words lie `apart` from each other, so that those of neighbouring cells are adjacent. A GPU
// then serves several of a warp's atomics at once.

// Fills a word unless it is taken, and gives what it then holds. `seen` is what it held at some time
// within the scope.
static uint ck_claim_$NAME(volatile $WHERE uint *at, uint seen, ck_access access) {
    if (seen != 0 && seen - access.scope < access.scope_len) return seen;
    uint found = atomic_cmpxchg(at, seen, access.word);
    return found != 0 && found - access.scope < access.scope_len ? found : access.word;
}

// Gives the word of an earlier access that races with this one, or 0. `first` is the first word,
// and `seen` is as above for the second.
static uint ck_rival_$NAME(volatile $WHERE uint *pair, $INDEX apart, uint first, uint seen, ck_access access) {
    int is_own = first - access.party < access.party_len;
    int agrees = (first & $CODES) - access.agreeing < access.agreeing_len;
    if (!is_own && !agrees) return first;
    if (is_own && (agrees || (first & $CODES) <= $LAST_WRITE)) return 0;

    access.word |= is_own ? 0 : $SHARED;
    uint second = ck_claim_$NAME(pair + apart, seen, access);
    is_own = second - access.party < access.party_len;
    agrees = (second & $CODES) - access.agreeing < access.agreeing_len;
    return is_own || agrees ? 0 : second;
}

// The same among the work-items of one group, between two barriers.
static uint ck_rival_in_group_$NAME(volatile $WHERE uint *pair, $INDEX apart, ck_access access, uint phase, uint items) {
    // After this many barriers, the tickets have run out.
    if (phase + items >= 1u << (32 - $SHIFT)) return 0;
    access.scope = phase << $SHIFT;
    access.scope_len = items << $SHIFT;
    access.party += access.scope;
    access.word += access.scope;
    // Both words are loaded at once, so that a GPU waits for them together.
    uint first = pair[0], second = pair[apart];
    return ck_rival_$NAME(pair, apart, ck_claim_$NAME(pair, first, access), second, access);
}
