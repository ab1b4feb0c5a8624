#include "backends/dialect.h"
#include "workloads/matrix/hopper/device/product.h"

// A group for each multiprocessor, or for each pair of tiles if those are fewer.
#define PRODUCT_KERNEL(name, format)                            \
  extern "C" __global__ void __launch_bounds__(kHopperItems, 1) \
      name(Bands bands, const u8* a, const u8* b, uint2* c) {   \
    hopper_product(format, bands, a, b, c);                     \
  }
PRODUCT_KERNEL(product_bf16, kBf16)
PRODUCT_KERNEL(product_f16, kF16)
PRODUCT_KERNEL(product_tf32, kTf32)
PRODUCT_KERNEL(product_f8, kF8)
PRODUCT_KERNEL(product_i8, kI8)
