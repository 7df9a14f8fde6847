// kernels.cl as CUDA, for compute-sanitizer: `twins KERNEL LOG2_N` prints the kernel's seconds.
// scripts/bench-racecheck makes kernels.cuh, and sets RACY. The launches are those of main.rs.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <vector>

using uchar = unsigned char;
using Kernel = void (*)(uint *, const uint *, uint);

__device__ uint along(uint3 sizes, int dimension) { return dimension == 0 ? sizes.x : sizes.y; }

#define barrier(fences) __syncthreads()
#define atomic_add atomicAdd
#define get_local_id(d) along(threadIdx, d)
#define get_group_id(d) along(blockIdx, d)
#define get_global_id(d) (along(blockIdx, d) * along(blockDim, d) + along(threadIdx, d))
#define get_global_size(d) (along(gridDim, d) * along(blockDim, d))
#include "kernels.cuh"

int main(int count, char **arguments) {
    const std::map<std::string, Kernel> kernels = {
        {"reduction", reduction}, {"tiled_product", tiled_product}, {"histogram", histogram},
        {"stencil", stencil}, {"scatter", scatter}, {"scan", scan}, {"bytes", bytes}};
    if (count != 3 || kernels.count(arguments[1]) == 0) {
        std::fputs("usage: twins KERNEL LOG2_N\n", stderr);
        return 2;
    }
    const std::string name = arguments[1];
    const uint log2_len = std::stoul(arguments[2]), len = 1u << log2_len;

    std::vector<uint> permutation(len);
    std::iota(permutation.begin(), permutation.end(), 0);
    std::shuffle(permutation.begin(), permutation.end(), std::mt19937());
    uint *out, *in;
    cudaMalloc(&out, len * sizeof(uint));
    cudaMalloc(&in, len * sizeof(uint));
    cudaMemset(out, 0, len * sizeof(uint));
    cudaMemcpy(in, permutation.data(), len * sizeof(uint), cudaMemcpyHostToDevice);

    uint n = len;
    dim3 groups(len / 256 / (name == "histogram" ? 16 : 1)), group(256);
    if (name == "tiled_product") {
        n = 1u << (log2_len / 2 - 2);
        groups = dim3(n / 16, n / 16), group = dim3(16, 16);
    }
    double best = 1e9;
    for (int round = 0; round < 2; round++) {
        const auto start = std::chrono::steady_clock::now();
        kernels.at(name)<<<groups, group>>>(out, in, n);
        if (const cudaError_t error = cudaDeviceSynchronize()) {
            std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
            return 1;
        }
        best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::printf("seconds %g\n", best);
}
