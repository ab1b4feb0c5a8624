#include "backends/dialect.h"
#include "workloads/matrix/staged/floats/device/product.h"

#define MOST_REGISTERS 255

// A group of 128 for each tile, with plain multiply-adds. It is a program of its own so that a
// quick run on Hopper need not wait for the compiler to build the others.
__kernel void product_f32(Bands bands, GLOBAL const uint4* a, GLOBAL const uint4* b,
                          GLOBAL uint4* c) {
  LOCAL uint4 slots[kStagedRuns];
  float_product(bands, a, b, c, slots);
}
