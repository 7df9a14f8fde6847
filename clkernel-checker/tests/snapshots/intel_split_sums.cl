kernel void k(global float *a, float x, float y) {
    a[0] = y - x * x;
    {
#pragma OPENCL FP_CONTRACT OFF
        a[1] = x * x + y;
    }
}
