// The time of cuBLAS for the product of two `float` matrices of 2,048 by 2,048, without TF32.
// nvcc -O2 cublas.cu -lcublas -o cublas && ./cublas
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <cublas_v2.h>
#include <cuda_runtime.h>

template <class Status> void require(Status status, const char *what) {
    if (status != 0) {
        std::fprintf(stderr, "%s failed with status %d\n", what, static_cast<int>(status));
        std::exit(1);
    }
}

int main() {
    const int n = 2048, launches = 20, rounds = 7;
    std::vector<float> host(n * n);
    std::generate(host.begin(), host.end(), [] { return std::rand() / float(RAND_MAX); });

    const size_t bytes = host.size() * sizeof(float);
    float *matrices[3];
    for (float *&matrix : matrices) {
        require(cudaMalloc(&matrix, bytes), "cudaMalloc");
        require(cudaMemcpy(matrix, host.data(), bytes, cudaMemcpyHostToDevice), "cudaMemcpy");
    }
    cublasHandle_t handle;
    require(cublasCreate(&handle), "cublasCreate");
    cudaEvent_t start, end;
    require(cudaEventCreate(&start), "cudaEventCreate");
    require(cudaEventCreate(&end), "cudaEventCreate");

    const float one = 1, zero = 0;
    std::vector<float> milliseconds(rounds);
    for (float &time : milliseconds) {
        cudaEventRecord(start);
        for (int launch = 0; launch < launches; launch++) {
            require(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, matrices[0], n,
                                matrices[1], n, &zero, matrices[2], n),
                    "cublasSgemm");
        }
        cudaEventRecord(end);
        require(cudaEventSynchronize(end), "cudaEventSynchronize");
        require(cudaEventElapsedTime(&time, start, end), "cudaEventElapsedTime");
    }
    std::sort(milliseconds.begin(), milliseconds.end());
    std::printf("cuBLAS: %.1f microseconds\n", 1000 * milliseconds[rounds / 2] / launches);
}
