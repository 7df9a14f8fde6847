"""PyOpenCL's side of the benchmarks.

Takes a device's name and the kernel's source as arguments. For each line of input, such as
`launches 1000 256 1`, does that work, checks its result and prints the seconds it took.
"""

import functools
import sys
import time
from collections.abc import Callable

import numpy as np
import pyopencl as cl
import pyopencl.tools

NAME, SOURCE = sys.argv[1:]
DEVICE = next(d for p in cl.get_platforms() for d in p.get_devices() if d.name.strip() == NAME)
CONTEXT = cl.Context([DEVICE])
QUEUE = cl.CommandQueue(CONTEXT)
POOL = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(QUEUE))
TALLY = cl.Program(CONTEXT, SOURCE).build().tally
TALLY.set_scalar_arg_dtypes([np.uint32] * 3 + [None] * 2)


def upload(value: int) -> cl.Buffer:
    return cl.Buffer(CONTEXT, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.uint32([value]))


def download(buffer: cl.Buffer) -> int:
    value = np.uint32([0])
    cl.enqueue_copy(QUEUE, value, buffer)
    return int(value[0])


def timed(count: int, step: Callable[[int], object]) -> float:
    start = time.perf_counter()
    for n in range(count):
        step(n)
    QUEUE.finish()
    return time.perf_counter() - start


def launches(count: int, items: int, changing: int) -> float:
    x, y = [upload(1), upload(1)], [upload(0), upload(0)]

    def step(n: int) -> None:
        side = n & changing
        TALLY(QUEUE, (items,), None, side, side, side, x[side], y[side])

    seconds = timed(count, step)
    odd = count // 2 * changing
    assert [download(total) for total in y] == [count - odd, 4 * odd]
    return seconds


@functools.lru_cache(maxsize=1)
def memory(size: int) -> tuple[np.ndarray, cl.Buffer]:
    return np.ones(size, np.uint8), cl.Buffer(CONTEXT, cl.mem_flags.READ_WRITE, size)


def transfers(count: int, size: int, write: int) -> float:
    host, buffer = memory(size)
    stamp = host[0] % 200 + 1
    host[::4093] = stamp
    if not write:
        cl.enqueue_copy(QUEUE, buffer, host)
        host[::4093] = 0
    ends = (buffer, host) if write else (host, buffer)
    seconds = timed(count, lambda _: cl.enqueue_copy(QUEUE, *ends))
    if write:
        host[::4093] = 0
        cl.enqueue_copy(QUEUE, host, buffer)
    assert (host[::4093] == stamp).all()
    return seconds


def temporaries(count: int, items: int, size: int) -> float:
    total, zero = upload(0), np.uint32(0)

    def step(_: int) -> None:
        temporary = POOL.allocate(size)
        cl.enqueue_fill_buffer(QUEUE, temporary, zero, 0, size)
        TALLY(QUEUE, (items,), None, 1, 0, 0, temporary, total)

    seconds = timed(count, step)
    assert download(total) == count
    return seconds


WORK: dict[str, Callable[..., float]] = {f.__name__: f for f in (launches, transfers, temporaries)}
print(0.0, flush=True)
for line in sys.stdin:
    work, *numbers = line.split()
    print(WORK[work](*map(int, numbers)), flush=True)
