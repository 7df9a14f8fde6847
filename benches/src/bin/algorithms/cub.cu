// NVIDIA's CUB, with its temporary storage allocated beforehand.
#include <cub/cub.cuh>
#include <thrust/device_vector.h>

#include "peer.hpp"

struct IsEven {
    template <class Key> __device__ bool operator()(Key key) const { return key % 2 == 0; }
};

template <class T> T *raw(thrust::device_vector<T> &vector) { return vector.data().get(); }

template <class Key> struct Work {
    size_t len;
    thrust::device_vector<Key> input, keys, output, result;
    thrust::device_vector<uint32_t> indices, values, sorted_values;
    thrust::device_vector<char> storage;
    Key returned = 0;

    explicit Work(size_t len)
        : len(len), input(make_keys<Key>(len)), keys(len), output(len), result(1),
          indices(make_indices(len)), values(len), sorted_values(len),
          storage(16 * len + (1 << 20)) {}

    // The copies leave the cache as they do for the peers that sort in place.
    void prepare(const std::string &algorithm) {
        if (algorithm == "sort" || algorithm == "pairs") {
            keys = input;
            values = indices;
        }
        cudaDeviceSynchronize();
    }

    void run(const std::string &algorithm) {
        size_t bytes = storage.size();
        int n = int(len);
        if (algorithm == "reduce") {
            cub::DeviceReduce::Sum(raw(storage), bytes, raw(input), raw(result), n);
        } else if (algorithm == "scan") {
            cub::DeviceScan::InclusiveSum(raw(storage), bytes, raw(input), raw(output), n);
        } else if (algorithm == "select") {
            cub::DeviceSelect::If(raw(storage), bytes, raw(input), raw(output), raw(result), n, IsEven());
        } else if (algorithm == "sort") {
            cub::DeviceRadixSort::SortKeys(raw(storage), bytes, raw(keys), raw(output), n);
        } else {
            cub::DeviceRadixSort::SortPairs(raw(storage), bytes, raw(keys), raw(output), raw(values),
                                            raw(sorted_values), n);
        }
        if (algorithm == "reduce" || algorithm == "select") {
            cudaMemcpy(&returned, raw(result), sizeof returned, cudaMemcpyDeviceToHost);
        } else {
            cudaDeviceSynchronize();
        }
    }

    uint64_t sample(const std::string &algorithm) {
        if (algorithm == "reduce" || algorithm == "select") return returned;
        if (algorithm == "pairs") return uint32_t(sorted_values[len / 2]);
        return Key(output[len / 2]);
    }
};

int main() { serve<Work>(); }
