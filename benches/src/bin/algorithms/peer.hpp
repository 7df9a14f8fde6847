// What the peers in C++ share: the input, and the exchange that peer.rs describes.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

template <class Key> std::vector<Key> make_keys(size_t len) {
    std::vector<Key> keys(len);
    for (size_t n = 0; n < len; n++) {
        uint64_t z = (n + 1) * 0x9e3779b97f4a7c15;
        z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
        z = (z ^ z >> 27) * 0x94d049bb133111eb;
        keys[n] = Key(z ^ z >> 31);
    }
    return keys;
}

inline std::vector<uint32_t> make_indices(size_t len) {
    std::vector<uint32_t> indices(len);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}

// `prepare` and `run` both leave the device idle.
template <class Work>
void answer(std::unique_ptr<Work> &work, const std::string &algorithm, size_t len, int runs) {
    if (!work || work->len != len) work = std::make_unique<Work>(len);
    std::vector<double> seconds;
    for (int run = 0; run < runs; run++) {
        work->prepare(algorithm);
        auto start = std::chrono::steady_clock::now();
        work->run(algorithm);
        std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
        seconds.push_back(time.count());
    }
    std::sort(seconds.begin(), seconds.end());
    std::cout << seconds[runs / 2] << ' ' << work->sample(algorithm) << std::endl;
}

template <template <class> class Work> void serve() {
    std::unique_ptr<Work<uint32_t>> narrow;
    std::unique_ptr<Work<uint64_t>> wide;
    std::string algorithm;
    size_t len;
    for (int bits, runs; std::cin >> algorithm >> bits >> len >> runs;) {
        if (bits == 32) answer(narrow, algorithm, len, runs);
        else answer(wide, algorithm, len, runs);
    }
}
