kernel void k(global int *to, global const int *from) {
    to[0] = from[0];
}
