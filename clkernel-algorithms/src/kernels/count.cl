/* Counting: the elements that a selection keeps, or the keys of a sort. */

#if defined(BY_PREDICATE)
INLINE Value term(Record record, X x, Y y, size_t index) {
    return user_predicate(record, x);
}
#elif defined(BY_FLAGS)
INLINE Value term(Record record, X x, Y flag, size_t index) {
    return !is_zero(flag);
}
#endif

INLINE Value combine(Record record, Value a, Value b) {
    return a + b;
}

INLINE Output finish(Value total) {
    return total;
}
