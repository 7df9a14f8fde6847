kernel void k(int n, global int *to, constant int *from) {
    for (int i = 0; i < n; i++) to[i] = from[i] + 1;
}
