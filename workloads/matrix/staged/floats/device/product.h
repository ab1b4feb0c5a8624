#pragma once

#include "workloads/matrix/staged/device/stages.h"

// The product in f32. A work-item has squares of 4 x 4 sums, 16 rows and 32 columns apart, so that
// a warp's loads of a column are 16 bytes wide and meet no bank twice.

enum { kSquaresDown = 4 };

typedef union {
  uint4 run;
  float at[4];
} Floats;

DEVICE void float_product(Bands bands, GLOBAL const uint4* a, GLOBAL const uint4* b,
                          GLOBAL uint4* c, LOCAL uint4* slots) {
  const u32 warp = item_id() / 32, lane = item_id() % 32;
  // In fours.
  const u32 row = warp / 2 * 4 * kSquaresDown + lane / 2 % 4;
  const u32 column = warp % 2 * 16 + lane / 8 * 2 + lane % 2;
  Stages stages;
  begin_stages(&stages, kF32, 128, bands, a, b, slots);
  float sums[4 * kSquaresDown][8] = {{0}};
#pragma unroll 1
  for (u32 step = 0; step < stages.steps; ++step) {
    LOCAL const uint4* blocks = take_step(&stages);
    UNROLL for (u32 k = 0; k < kStepRuns; k += kTile / 4) {
      Floats left[kSquaresDown], right[2];
      UNROLL for (u32 i = 0; i < kSquaresDown; ++i) left[i].run = blocks[k + row + 4 * i];
      UNROLL for (u32 j = 0; j < 2; ++j) right[j].run = blocks[kStepRuns + k + column + 8 * j];
      UNROLL for (u32 i = 0; i < 4 * kSquaresDown; ++i)
          UNROLL for (u32 turn = 0; turn < 8; ++turn) {
        // To and fro, so that each multiply-add shares an operand with the last.
        const u32 j = i % 2 == 0 ? turn : 7 - turn;
        sums[i][j] = fma(left[i / 4].at[i % 4], right[j / 4].at[j % 4], sums[i][j]);
      }
    }
  }
  c += ((u64)(stages.row + 4 * row) * bands.order + stages.column) / 4 + column;
  UNROLL for (u32 i = 0; i < 4 * kSquaresDown; ++i) UNROLL for (u32 j = 0; j < 2; ++j) {
    Floats four;
    UNROLL for (u32 at = 0; at < 4; ++at) four.at[at] = sums[i][4 * j + at];
    c[(i / 4 * 16 + i % 4) * (bands.order / 4) + 8 * j] = four.run;
  }
}
