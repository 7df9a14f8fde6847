kernel void k(int n, global float *sum, constant float *terms) {
    for (int i = 0; i < n; i++) sum[0] += terms[i];
}
