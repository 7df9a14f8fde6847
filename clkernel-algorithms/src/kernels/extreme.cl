/* The least number, or with GREATEST the greatest, as the least of ranks. A NaN has the last rank,
   which is also the identity, and which reads back as a NaN. */

#ifdef GREATEST
#define REVERSAL ALL_ONES
#else
#define REVERSAL 0
#endif

INLINE Value term(X x, Y y, size_t index) {
    return is_nan(x) ? ALL_ONES : ordered(x) ^ REVERSAL;
}

INLINE Value combine(Value a, Value b) {
    return a < b ? a : b;
}

INLINE Output finish(Value rank) {
    return from_ordered(rank ^ REVERSAL);
}
