/* Folding with users' functions, which the host has wrapped as `user_operator` and `user_map`. */

INLINE Value term(Record record, X x, Y y, size_t index) {
#if defined(MAPS_ONE)
    return user_map(record, x, index);
#elif defined(MAPS_TWO)
    return user_map(record, x, y, index);
#else
    return x;
#endif
}

INLINE Value combine(Record record, Value a, Value b) {
    return user_operator(record, a, b);
}

INLINE Output finish(Value total) {
    return total;
}
