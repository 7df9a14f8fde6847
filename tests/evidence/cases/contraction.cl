// 0.1f * 10 - 1 is 0 if the product is rounded, and not if it is contracted with the sum.

#define EXACTLY(statement) { _Pragma("STDC FP_CONTRACT OFF") statement }

//: [5] 0.1 10 -1 1 over 1 -> gives 0 0 0 0 0
kernel void in_blocks(global float *out, float a, float b, float c, int n) {
    {
        #pragma OPENCL FP_CONTRACT OFF
    again:
        if (n == 1) goto last;
        n = 1;
        goto again;
    last:
        out[0] = a * b + c;
    }
    switch (n) {
        #pragma OPENCL FP_CONTRACT OFF
        case 0: break;
        case 1: out[1] = a * b + c;
    }
    out[2] = ({
        #pragma OPENCL FP_CONTRACT OFF
        a * b + c;
    });
    EXACTLY(out[3] = a * b + c;)
    {
        #pragma clang fp contract(off)
        out[4] = a * b + c;
    }
}

// The pragmas of the function above end with their blocks.
//: [1] 0.1 10 -1 over 1 -> same
kernel void after_a_function(global float *out, float a, float b, float c) {
    *out = a * b + c;
}

#pragma clang fp contract(off)

//: [1] 0.1 10 -1 over 1 -> gives 0
kernel void at_file_scope(global float *out, float a, float b, float c) {
    *out = a * b + c;
}
