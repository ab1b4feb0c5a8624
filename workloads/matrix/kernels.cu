#include "backends/dialect.h"
#include "workloads/matrix/device/operands.h"
#include "workloads/matrix/device/tile_sums.h"

// Writes an operand in its format, a word a work-item.
extern "C" __global__ void __launch_bounds__(256)
    draw_operand(u32 format, u32 blocked_order, Operand operand, u32 begin, u32 end, u32* words) {
  const u32 word = begin + (u32)global_id();
  if (word < end) words[word] = operand_word(format, blocked_order, operand, word);
}

// The poison. Some drivers' own fill runs at half the memory's speed, and this one is timed.
extern "C" __global__ void __launch_bounds__(256) poison_rows(u64 first, uint4* c) {
  c[first + global_id()] = {0xA5A5A5A5, 0xA5A5A5A5, 0xA5A5A5A5, 0xA5A5A5A5};
}

// 256 work-items for each tile, in groups of any size, with plain multiply-adds.
#define Entry float
#define Sum float
#define plain_product plain_product_f32
#include "workloads/matrix/device/plain_product.h"
extern "C" __global__ void __launch_bounds__(128)
    product_f32(Bands bands, const float* __restrict__ a, const float* __restrict__ b,
                float* __restrict__ c) {
  plain_product_f32(bands, a, b, c);
}

#define Entry signed char
#define Sum i32
#define plain_product plain_product_i8
#include "workloads/matrix/device/plain_product.h"
extern "C" __global__ void __launch_bounds__(128)
    product_i8(Bands bands, const signed char* __restrict__ a, const signed char* __restrict__ b,
               i32* __restrict__ c) {
  plain_product_i8(bands, a, b, c);
}

#define Entry double
#define Sum double
#define plain_product plain_product_f64
#include "workloads/matrix/device/plain_product.h"
extern "C" __global__ void __launch_bounds__(128)
    product_f64(Bands bands, const double* __restrict__ a, const double* __restrict__ b,
                double* __restrict__ c) {
  plain_product_f64(bands, a, b, c);
}

// A group for each tile, which reduces it to a weighted sum that the host predicts.
extern "C" __global__ void __launch_bounds__(256)
    sum_tiles(Bands bands, const uint4* __restrict__ c, const u64* __restrict__ weights,
              TileRecord* records) {
  __shared__ u64 sums[256];
  __shared__ u32 flaws[256];
  sum_tile(bands, c, weights, records, sums, flaws);
}
