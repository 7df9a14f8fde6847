/* Five arguments, and so little work that the launch is all there is to measure. */
kernel void tally(uint a, uint b, uint c, global const uint *x, global uint *y) {
    if (get_global_id(0) == 0) y[0] += a + b + c + x[0];
}
