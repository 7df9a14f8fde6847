/* affine.spv is this file, compiled by:
 *
 *   clang -c -target spir64 -cl-std=CL1.2 -O2 -emit-llvm affine.cl -o affine.bc
 *   llvm-spirv --spirv-max-version=1.0 affine.bc -o affine.spv
 */
#ifndef BIAS
#define BIAS 0
#endif

kernel void affine(int a, global const int *x, int b, global int *y) {
    size_t i = get_global_id(0);
    y[i] = a * x[i] + b + BIAS;
}
