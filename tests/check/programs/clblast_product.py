"""A matrix times a vector through CLBlast, whose Sgemv is one launch."""

import ctypes
from ctypes import byref, c_float, c_size_t, c_void_p

import numpy as np
import pyopencl as cl

ROW_MAJOR, NO_TRANSPOSE = 101, 111
ROWS, COLUMNS = 100, 70

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)


def upload(array):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array)


def view(buffer, stride):
    return c_void_p(buffer.int_ptr), c_size_t(0), c_size_t(stride)


matrix = (np.arange(ROWS * COLUMNS, dtype=np.float32) % 7 - 3).reshape(ROWS, COLUMNS)
vector = np.arange(COLUMNS, dtype=np.float32)
product = np.ones(ROWS, dtype=np.float32)
a, x, y = upload(matrix), upload(vector), upload(product)

status = ctypes.CDLL("libclblast.so.1").CLBlastSgemv(
    *(ROW_MAJOR, NO_TRANSPOSE, c_size_t(ROWS), c_size_t(COLUMNS)),
    *(c_float(1), *view(a, COLUMNS), *view(x, 1), c_float(2), *view(y, 1)),
    *(byref(c_void_p(queue.int_ptr)), None),
)
assert status == 0
cl.enqueue_copy(queue, product, y)
assert np.array_equal(product, matrix @ vector + 2)
