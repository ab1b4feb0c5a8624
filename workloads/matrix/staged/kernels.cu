#include "backends/dialect.h"
#include "workloads/matrix/staged/device/double_product.h"
#include "workloads/matrix/staged/device/tensor_product.h"

// A group of 128 for each tile, on the tensor cores.
#define TENSOR_KERNEL(name, format)                                 \
  extern "C" __global__ void __launch_bounds__(128, 2)              \
      name(Bands bands, const uint4* a, const uint4* b, uint2* c) { \
    __shared__ uint4 slots[kStagedRuns];                            \
    tensor_product(format, bands, a, b, c, slots);                  \
  }
TENSOR_KERNEL(product_bf16, kBf16)
TENSOR_KERNEL(product_f16, kF16)
TENSOR_KERNEL(product_tf32, kTf32)
TENSOR_KERNEL(product_f8, kF8)
TENSOR_KERNEL(product_i8, kI8)

// A group of 256 for each tile, on the tensor cores.
extern "C" __global__ void __launch_bounds__(256, 1)
    product_f64(Bands bands, const uint4* a, const uint4* b, uint4* c) {
  __shared__ uint4 slots[kStagedRuns];
  double_product(bands, a, b, c, slots);
}
