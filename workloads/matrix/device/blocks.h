#pragma once

#include "backends/matrix/formats.h"
#include "workloads/matrix/device/records.h"

// The operands of the kernels for NVIDIA's cards. A block has 32 bytes of each row of a band, in
// the order in which local memory needs them, so a plain copy stages it. A band's blocks follow
// each other.

enum { kBlockBytes = 32 * kTile, kBlockWords = kBlockBytes / 4 };

DEVICE u32 blocks_of_band(u32 format, u32 order) {
  return order * entry_bytes(format) / 32;
}

// Where a word of the blocks would lie row by row. Floats go column by column, doubles row by row,
// and the rest in the tensor cores' squares of 8 rows and 16 bytes.
DEVICE u32 word_in_rows(u32 format, u32 order, u32 word) {
  const u32 blocks = blocks_of_band(format, order);
  const u32 block = word / kBlockWords, band = block / blocks, at = word % kBlockWords;
  const u32 row = format == kF32 ? at % kTile : format == kF64 ? at / 8 : at / 64 * 8 + at / 4 % 8;
  const u32 column = format == kF32   ? at / kTile
                     : format == kF64 ? at % 8
                                      : at / 32 % 2 * 4 + at % 4;
  return ((band * kTile + row) * blocks + block - band * blocks) * 8 + column;
}

// Tiles go down 16 bands and then across, so that those at work together share their operands in
// the cache.
DEVICE void place_tile(Bands bands, u32 across, u32 tile, u32* band, u32* column) {
  const u32 top = tile / (16 * across) * 16, height = min(16u, bands.count - top);
  tile -= top * across;
  *column = tile / height;
  *band = bands.first_band + top + tile - *column * height;
}
