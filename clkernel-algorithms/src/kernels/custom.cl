/* Folding with users' functions, which the host has wrapped as `user_operator` and `user_map`. */

INLINE Value term(X x, Y y, size_t index) {
#if defined(MAPS_ONE)
    return user_map(x, index);
#elif defined(MAPS_TWO)
    return user_map(x, y, index);
#else
    return x;
#endif
}

INLINE Value combine(Value a, Value b) {
    return user_operator(a, b);
}

INLINE Output finish(Value total) {
    return total;
}
