// Boost.Compute, on the device that the argument names.
#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>
#include <boost/compute/system.hpp>

#include "peer.hpp"

namespace compute = boost::compute;

static compute::command_queue *queue;

template <class Key> struct Work {
    size_t len;
    compute::vector<Key> input, output;
    compute::vector<uint32_t> indices, values;
    Key returned = 0;

    explicit Work(size_t len)
        : len(len), input(make_keys<Key>(len), *queue), output(len, queue->get_context()),
          indices(make_indices(len), *queue), values(len, queue->get_context()) {}

    void prepare(const std::string &algorithm) {
        if (algorithm == "sort" || algorithm == "pairs") {
            compute::copy(input.begin(), input.end(), output.begin(), *queue);
            compute::copy(indices.begin(), indices.end(), values.begin(), *queue);
        }
        queue->finish();
    }

    void run(const std::string &algorithm) {
        using compute::lambda::_1;
        if (algorithm == "reduce") {
            compute::reduce(input.begin(), input.end(), &returned, *queue);
        } else if (algorithm == "scan") {
            compute::inclusive_scan(input.begin(), input.end(), output.begin(), *queue);
        } else if (algorithm == "select") {
            auto end = compute::copy_if(input.begin(), input.end(), output.begin(), _1 % 2 == 0, *queue);
            returned = Key(end - output.begin());
        } else if (algorithm == "sort") {
            compute::sort(output.begin(), output.end(), *queue);
        } else {
            compute::stable_sort_by_key(output.begin(), output.end(), values.begin(), *queue);
        }
        queue->finish();
    }

    uint64_t sample(const std::string &algorithm) {
        if (algorithm == "reduce" || algorithm == "select") return returned;
        if (algorithm == "pairs") return (values.begin() + len / 2).read(*queue);
        return (output.begin() + len / 2).read(*queue);
    }
};

int main(int, char **arguments) {
    compute::device device = compute::system::find_device(arguments[1]);
    compute::context context(device);
    compute::command_queue own(context, device);
    queue = &own;
    serve<Work>();
}
