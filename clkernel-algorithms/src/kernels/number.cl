/* A number as its bits, so that no device needs `half` or `double` to compare it. The host has
   defined SIGNED for a signed integer, and INFINITE, the bits of infinity, for a float. */

#define KEY_BITS (8 * sizeof(Key))
#define SIGN ((Key)((Key)1 << (KEY_BITS - 1)))
#define ALL_ONES ((Key)~(Key)0)

/* Bits whose order as unsigned integers is the total order of the numbers. */
INLINE Key ordered(Key number) {
#if defined(INFINITE)
    return number ^ ((Key)-(number >> (KEY_BITS - 1)) | SIGN);
#elif defined(SIGNED)
    return number ^ SIGN;
#else
    return number;
#endif
}

INLINE Key from_ordered(Key bits) {
#ifdef INFINITE
    return bits & SIGN ? bits ^ SIGN : ~bits;
#else
    return ordered(bits);
#endif
}

INLINE bool is_nan(Key number) {
#ifdef INFINITE
    return (Key)(number & ~SIGN) > INFINITE;
#else
    return false;
#endif
}

INLINE bool is_zero(Key number) {
#ifdef INFINITE
    return (Key)(number & ~SIGN) == 0;
#else
    return number == 0;
#endif
}

/* A sort takes a byte in each pass, from the lowest. */
#define DIGITS 256
#define PASSES ((uint)sizeof(Key))

INLINE uint digit_of(Key key, uint pass) {
    return (uint)(ordered(key) >> (8 * pass)) & (DIGITS - 1);
}

/* What fills a sort's last tile. It stays behind all real keys. */
#define LAST_KEY from_ordered(ALL_ONES)
