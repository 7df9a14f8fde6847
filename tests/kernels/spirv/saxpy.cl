// The module adds a `MARK` that the source does not, so that a test can tell which one ran:
//
//     clang-15 -c -Xclang -no-opaque-pointers -target spir64 -emit-llvm -cl-std=CL1.2 -DMARK=100 saxpy.cl
//     llvm-spirv-15 saxpy.bc

#ifndef MARK
#define MARK 0
#endif

kernel void saxpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i] + MARK;
}
