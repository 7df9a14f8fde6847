/* Sums, and with PRODUCTS dot products. Integers come as unsigned, so that they wrap. */

#ifdef HALVES
INLINE Value widened(X bits) {
    return vload_half(0, (const half *)&bits);
}

INLINE Output finish(Value total) {
    Output bits;
    vstore_half_rte(total, 0, (half *)&bits);
    return bits;
}
#else
INLINE Value widened(X x) {
    return x;
}

INLINE Output finish(Value total) {
    return total;
}
#endif

INLINE Value term(Record record, X x, Y y, size_t index) {
#ifdef PRODUCTS
    // Two `ushort`s would otherwise be multiplied as `int`s, and overflow.
    return 1u * widened(x) * widened(y);
#else
    return widened(x);
#endif
}

INLINE Value combine(Record record, Value a, Value b) {
    return a + b;
}
