"""PyOpenCL's arrays and reductions, used correctly. It prints how many kernels they launched."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

launches = 0
enqueue = cl._cl.enqueue_nd_range_kernel


def count_and_enqueue(*arguments, **options):
    global launches
    launches += 1
    return enqueue(*arguments, **options)


cl._cl.enqueue_nd_range_kernel = count_and_enqueue

queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
x = np.random.default_rng(1).random(5000, dtype=np.float32)
on_device = cl_array.to_device(queue, x)
doubled = on_device + on_device

assert np.array_equal(doubled.get(), 2 * x)
assert np.isclose(cl_array.sum(doubled).get(), 2 * x.sum(), rtol=1e-4)
print(launches, "launches")
