kernel void k(global int *a, int i, int j) {
    int own[4];
    own[i] = 1;
    *a = own[j];
}
