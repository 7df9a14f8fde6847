/* The tests know the position of the literal below. */
int one(void) {
    int n = 1.5f;
    return n;
}
