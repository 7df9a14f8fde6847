/* A pass of a radix sort in serial runs. `counts` has a row of DIGITS for each run. */

KERNEL(count)(VIEW(keys), ulong len, ulong span, uint pass, global Index *counts) {
    OPEN(const Key, keys);
    size_t i = part_start(span), end = part_end(span, len);

    // With one table, equal neighbours would each wait for the other's store.
    Index found[4][DIGITS] = {0};
    for (; end - i >= 4; i += 4) {
        UNROLLED for (uint k = 0; k < 4; k++) found[k][digit_of(keys[i + k], pass)]++;
    }
    for (; i < end; i++) found[0][digit_of(keys[i], pass)]++;

    global Index *row = counts + get_group_id(0) * DIGITS;
    for (uint digit = 0; digit < DIGITS; digit++) {
        row[digit] = found[0][digit] + found[1][digit] + found[2][digit] + found[3][digit];
    }
}

/* Finds where this run's first key of each digit goes. */
INLINE void first_places(Index *places, global const Index *counts) {
    Index before = 0;
    for (uint digit = 0; digit < DIGITS; digit++) {
        for (uint run = 0; run < get_num_groups(0); run++) {
            if (run == get_group_id(0)) places[digit] = before;
            before += counts[run * DIGITS + digit];
        }
    }
}

KERNEL(scatter)(PASS_PARAMETERS) {
    OPEN(const Key, keys);
    OPEN(Key, sorted_keys);
    OPEN(const Payload, payloads);
    OPEN(Payload, sorted_payloads);
    Index places[DIGITS];
    first_places(places, counts);

    size_t end = part_end(span, len);
    for (size_t i = part_start(span); i < end; i++) {
        Key key = keys[i];
        Index place = places[digit_of(key, pass)]++;
        sorted_keys[place] = key;
#ifdef PAIRS
        sorted_payloads[place] = payloads[i];
#endif
    }
}
