#include "backends/dialect.h"
#include "workloads/matrix/staged/floats/device/product.h"

// A group of 128 for each tile, with plain multiply-adds. It is a program of its own so that a
// quick run on Hopper need not wait for the compiler to build the others.
extern "C" __global__ void __launch_bounds__(128, 2)
    product_f32(Bands bands, const uint4* a, const uint4* b, uint4* c) {
  __shared__ uint4 slots[kStagedRuns];
  float_product(bands, a, b, c, slots);
}
