#!/usr/bin/env python3
"""PyOpenCL, with its memory pool, on the device that the argument names. See peer.rs."""

import functools
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
import pyopencl as cl
from pyopencl import algorithm, array, scan, tools

device = next(d for p in cl.get_platforms() for d in p.get_devices() if d.name.strip() == sys.argv[1])
context = cl.Context([device])
queue = cl.CommandQueue(context)
pool = tools.MemoryPool(tools.ImmediateAllocator(queue))


@functools.lru_cache(maxsize=1)
def inputs(bits: int, length: int) -> tuple[array.Array, array.Array]:
    z = np.arange(1, length + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    keys = (z ^ z >> np.uint64(31)).astype(f"uint{bits}")
    indices = np.arange(length, dtype=np.uint32)
    return array.to_device(queue, keys, pool), array.to_device(queue, indices, pool)


@functools.cache
def kernel(name: str, bits: int) -> Callable:
    if name == "scan":
        return scan.InclusiveScanKernel(context, np.dtype(f"uint{bits}"), "a + b", neutral="0")
    keys = f"{'unsigned int' if bits == 32 else 'unsigned long'} *keys"
    if name == "sort":
        return algorithm.RadixSort(context, keys, "keys[i]", ["keys"], key_dtype=f"uint{bits}")
    both = f"{keys}, unsigned int *values"
    return algorithm.RadixSort(context, both, "keys[i]", ["keys", "values"], key_dtype=f"uint{bits}")


def run(name: str, bits: int, keys: array.Array, indices: array.Array) -> int | array.Array:
    if name == "reduce":
        return int(array.sum(keys).get())
    if name == "select":
        return int(algorithm.copy_if(keys, "ary[i] % 2 == 0")[1].get())
    if name == "scan":
        return kernel(name, bits)(keys, array.empty_like(keys), allocator=pool)
    given = [keys] if name == "sort" else [keys, indices]
    return kernel(name, bits)(*given, key_bits=bits, allocator=pool)[0][-1]


for request in sys.stdin:
    name, *numbers = request.split()
    bits, length, runs = map(int, numbers)
    keys, indices = inputs(bits, length)
    seconds = []
    for _ in range(runs):
        queue.finish()
        start = time.perf_counter()
        result = run(name, bits, keys, indices)
        queue.finish()
        seconds.append(time.perf_counter() - start)
    sample = result if isinstance(result, int) else result[length // 2].get()
    print(statistics.median(seconds), int(sample), flush=True)
