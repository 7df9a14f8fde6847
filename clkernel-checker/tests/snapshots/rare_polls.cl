kernel void k(uint n) {
    while (n != 1) n *= 3;
}
