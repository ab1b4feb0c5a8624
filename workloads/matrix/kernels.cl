#include "backends/dialect.h"
#include "workloads/matrix/device/operands.h"
#include "workloads/matrix/device/tile_sums.h"

// Writes an operand in its format, a word a work-item.
__kernel void draw_operand(u32 format, u32 blocked_order, Operand operand, u32 begin, u32 end,
                           GLOBAL u32* words) {
  const u32 word = begin + (u32)global_id();
  if (word < end) words[word] = operand_word(format, blocked_order, operand, word);
}

// The poison. Some drivers' own fill runs at half the memory's speed, and this one is timed.
__kernel void poison_rows(u64 first, GLOBAL uint4* c) {
  c[first + global_id()] = (uint4)(0xA5A5A5A5u);
}

#if PTX_LEVEL < 80  // later cards need none, and their compiler is slow
// 256 work-items for each tile, in groups of any size, with plain multiply-adds.
#define Entry float
#define Sum float
#define plain_product plain_product_f32
#include "workloads/matrix/device/plain_product.h"
__kernel void product_f32(Bands bands, GLOBAL const float* restrict a,
                          GLOBAL const float* restrict b, GLOBAL float* restrict c) {
  plain_product_f32(bands, a, b, c);
}

#define Entry char
#define Sum i32
#define plain_product plain_product_i8
#include "workloads/matrix/device/plain_product.h"
__kernel void product_i8(Bands bands, GLOBAL const char* restrict a, GLOBAL const char* restrict b,
                         GLOBAL i32* restrict c) {
  plain_product_i8(bands, a, b, c);
}

#if HAS_F64
#define Entry double
#define Sum double
#define plain_product plain_product_f64
#include "workloads/matrix/device/plain_product.h"
__kernel void product_f64(Bands bands, GLOBAL const double* restrict a,
                          GLOBAL const double* restrict b, GLOBAL double* restrict c) {
  plain_product_f64(bands, a, b, c);
}
#endif
#endif

// A group for each tile, which reduces it to a weighted sum that the host predicts.
__kernel void sum_tiles(Bands bands, GLOBAL const uint4* restrict c,
                        GLOBAL const u64* restrict weights, GLOBAL TileRecord* records) {
  LOCAL u64 sums[256];
  LOCAL u32 flaws[256];
  sum_tile(bands, c, weights, records, sums, flaws);
}
