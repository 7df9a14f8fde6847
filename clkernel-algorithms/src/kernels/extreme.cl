/* The least number, or with GREATEST the greatest, by ranks. A NaN has the rank that loses to all,
   which is also the identity, and which reads back as a NaN.

   The least of the ranks' complements would serve for the greatest, but Intel's CPU compiler makes
   wrong code of that. */

#ifdef GREATEST
#define BEATS >
#define LOSER 0
#else
#define BEATS <
#define LOSER ALL_ONES
#endif

INLINE Value term(Record record, X x, Y y, size_t index) {
    return is_nan(x) ? LOSER : ordered(x);
}

INLINE Value combine(Record record, Value a, Value b) {
    return a BEATS b ? a : b;
}

INLINE Output finish(Value rank) {
    return from_ordered(rank);
}
