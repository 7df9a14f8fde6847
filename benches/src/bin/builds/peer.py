"""One timed run of PyOpenCL. Arguments: the device's name, the source, the options, the length."""

import sys
import time

import numpy
import pyopencl as cl


def run(name: str, source: str, options: str, length: int) -> None:
    devices = (device for platform in cl.get_platforms() for device in platform.get_devices())
    context = cl.Context([next(device for device in devices if device.name.strip() == name)])
    queue = cl.CommandQueue(context)
    values = numpy.arange(length, dtype=numpy.uint32)
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, values.nbytes)
    cl.enqueue_copy(queue, buffer, values)

    start = time.perf_counter()
    program = cl.Program(context, source).build(options)
    built = time.perf_counter()
    program.mix1(queue, values.shape, None, buffer)
    cl.enqueue_copy(queue, values, buffer)
    print(built - start, time.perf_counter() - start, *values)


run(sys.argv[1], sys.argv[2], sys.argv[3], int(sys.argv[4]))
