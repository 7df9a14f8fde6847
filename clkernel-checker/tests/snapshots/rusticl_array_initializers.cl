kernel void k(global int *a) {
    int long_one[512], short_one[4];
    long_one[1] = short_one[1] = 1;
}
