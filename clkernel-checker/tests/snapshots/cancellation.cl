kernel void k(uint n) {
    for (uint s = n; s > 0; s /= 2) {}
    while (n != 1) n *= 3;
    for (;;) barrier(CLK_LOCAL_MEM_FENCE);
}
