#include "backends/dialect.h"
#include "workloads/matrix/staged/device/double_product.h"
#include "workloads/matrix/staged/device/tensor_product.h"

#define MOST_REGISTERS 255

// A group of 128 for each tile, on the tensor cores.
#define TENSOR_KERNEL(name, format)                                                                \
  __kernel void name(Bands bands, GLOBAL const uint4* a, GLOBAL const uint4* b, GLOBAL uint2* c) { \
    LOCAL uint4 slots[kStagedRuns];                                                                \
    tensor_product(format, bands, a, b, c, slots);                                                 \
  }
TENSOR_KERNEL(product_bf16, kBf16)
TENSOR_KERNEL(product_f16, kF16)
TENSOR_KERNEL(product_tf32, kTf32)
TENSOR_KERNEL(product_f8, kF8)
TENSOR_KERNEL(product_i8, kI8)

// A group of 256 for each tile, on the tensor cores.
__kernel void product_f64(Bands bands, GLOBAL const uint4* a, GLOBAL const uint4* b,
                          GLOBAL uint4* c) {
  LOCAL uint4 slots[kStagedRuns];
  double_product(bands, a, b, c, slots);
}
