kernel void k(global int *next) {
    int at = 0;
    while (at >= 0) at = next[at];
}
