#pragma once

#include "backends/matrix/tensor.h"
#include "workloads/matrix/staged/device/stages.h"

// The product by mma.sync. Four warps make a tile, each 64 x 64 sums.

#if PTX_LEVEL >= 75
// Four squares of 8 rows, from the row that each lane points to.
DEVICE void load_squares(u32* words, LOCAL const uint4* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(local_address(row))
               : "memory");
}
#endif

DEVICE void tensor_product(u32 format, Bands bands, GLOBAL const uint4* a, GLOBAL const uint4* b,
                           GLOBAL uint2* c, LOCAL uint4* slots) {
#if PTX_LEVEL >= 75
  if (tensor_level(format) > PTX_LEVEL) return;
  const u32 warp = item_id() / 32, lane = item_id() % 32;
  // A's registers go down 16 rows before they go along them.
  const u32 in_a = warp / 2 * 128 + lane / 8 % 2 * 16 + lane / 16 * 8 + lane % 8;
  const u32 in_b = kStepRuns + warp % 2 * 128 + lane;
  Stages stages;
  begin_stages(&stages, format, 128, bands, a, b, slots);
  u32 sums[4][8][4] = {{{0}}};
#pragma unroll 1
  for (u32 step = 0; step < stages.steps; ++step) {
    LOCAL const uint4* blocks = take_step(&stages);
    UNROLL for (u32 block = 0; block < kStepRuns; block += kBlockBytes / 16) {
      u32 left[4][4], right[16];
      UNROLL for (u32 i = 0; i < 4; ++i) {
        load_squares(left[i], blocks + block + in_a + 32 * i);
        load_squares(right + 4 * i, blocks + block + in_b + 32 * i);
      }
      UNROLL for (u32 j = 0; j < 8; ++j) UNROLL for (u32 i = 0; i < 4; ++i) {
        multiply_tiles(format, sums[i][j], left[i][0], left[i][1], left[i][2], left[i][3],
                       right[2 * j], right[2 * j + 1]);
      }
    }
  }
  const u32 row = stages.row + warp / 2 * 64 + lane / 4, column = stages.column + warp % 2 * 64;
  UNROLL for (u32 i = 0; i < 8; ++i) UNROLL for (u32 j = 0; j < 8; ++j) {
    uint2 pair;
    pair.x = sums[i / 2][j][i % 2 * 2];
    pair.y = sums[i / 2][j][i % 2 * 2 + 1];
    c[((u64)(row + 8 * i) * bands.order + column + 8 * j) / 2 + lane % 4] = pair;
  }
#endif
}
