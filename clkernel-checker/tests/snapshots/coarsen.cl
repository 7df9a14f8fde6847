kernel void k(int n, global float *to, constant float *from) {
    float sum = 0;
    for (int j = 0; j < n; j++) sum += from[j] * to[get_global_id(0)];
    to[get_global_id(0)] = sum;
}
