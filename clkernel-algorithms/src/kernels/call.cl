/* One call of a user's function, which the host has wrapped as `user_function`. `Given` holds the
   bytes of its arguments, and `ARGUMENTS(given)` lists them, each after a comma. */

KERNEL(call)(global const Given *given, global Output *result RECORD_PARAMETERS) {
    ONLY(result) = user_function(OWN_RECORD ARGUMENTS(ONLY(given)));
}
