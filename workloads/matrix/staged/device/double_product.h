#pragma once

#include "backends/matrix/tensor.h"
#include "workloads/matrix/staged/device/stages.h"

// The product in f64, on the tensor cores. Eight warps make a tile, each 64 x 32 sums.

DEVICE void double_product(Bands bands, GLOBAL const uint4* a, GLOBAL const uint4* b,
                           GLOBAL uint4* c, LOCAL uint4* slots) {
#if PTX_LEVEL >= 80
  const u32 warp = item_id() / 32, lane = item_id() % 32;
  Stages stages;
  begin_stages(&stages, kF64, 256, bands, a, b, slots);
  double sums[4][4][4] = {{{0}}};
#pragma unroll 1
  for (u32 step = 0; step < stages.steps; ++step) {
    LOCAL const double* blocks = (LOCAL const double*)take_step(&stages) + lane;
    UNROLL for (u32 block = 0; block < 2 * kStepRuns; block += kBlockBytes / 8) {
      double left[8], right[4];
      UNROLL for (u32 i = 0; i < 8; ++i) left[i] = blocks[block + warp / 4 * 256 + 32 * i];
      UNROLL for (u32 j = 0; j < 4; ++j) right[j] =
          blocks[2 * kStepRuns + block + warp % 4 * 128 + 32 * j];
      UNROLL for (u32 i = 0; i < 4; ++i) UNROLL for (u32 j = 0; j < 4; ++j) {
        multiply_tall_double_tiles(sums[i][j], left[2 * i], left[2 * i + 1], right[j]);
      }
    }
  }
  const u32 row = stages.row + warp / 4 * 64 + lane / 4, column = stages.column + warp % 4 * 32;
  UNROLL for (u32 i = 0; i < 8; ++i) UNROLL for (u32 j = 0; j < 4; ++j) {
    GLOBAL double2* pair = (GLOBAL double2*)c + ((u64)(row + 8 * i) * bands.order + column) / 2;
    pair[4 * j + lane % 4].x = sums[i / 2][j][i % 2 * 2];
    pair[4 * j + lane % 4].y = sums[i / 2][j][i % 2 * 2 + 1];
  }
#endif
}
