/* Replaces the two calls of a launch with nothing. Every other call is found in the real loader,
   to which this library is linked. */
#include <stddef.h>

unsigned long null_driver_launches;

int clSetKernelArg(void *kernel, unsigned index, size_t size, const void *value) {
    return 0;
}

int clEnqueueNDRangeKernel(void *queue, void *kernel, unsigned dimensions, const size_t *offset,
                           const size_t *global, const size_t *local, unsigned waits,
                           const void *wait_list, void *event) {
    null_driver_launches++;
    return 0;
}
