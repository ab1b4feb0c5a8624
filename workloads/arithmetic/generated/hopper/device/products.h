#pragma once

#include "backends/matrix/hopper.h"

// The forms of `wgmma`. As with mma.sync, a warp's A is of a and b and its B of c, and a second
// product has a and b exchanged. A warpgroup's four warps share one B, so each writes every fourth
// block of its columns, and the host can check a warp against its own operands.

// A row has four parts of 32 bytes: the B of two warpgroups, and then their A.
enum { kTileRows = 256, kTileBytes = kTileRows * 128, kPartOfB = 0, kPartOfA = 2 };

// The two words that lane 4g + t holds of the row g, as backends/matrix/tensor.h has them.
DEVICE void write_rows(volatile LOCAL u32* tiles, u32 part, u32 first_row, u32 low, u32 high) {
  const u32 row = first_row + item_id() % 32 / 4, piece = 2 * (part + item_id() / 128);
  tiles[swizzled(row, piece) / 4 + item_id() % 4] = low;
  tiles[swizzled(row, piece + 1) / 4 + item_id() % 4] = high;
}

DEVICE void write_tiles(volatile LOCAL u32* tiles, u64 a, u64 b, u64 c) {
  const u32 warp = item_id() / 32 % 4;
#pragma unroll 1
  for (u32 block = 0; block < kTileRows / 32; ++block) {
    const u64 words = block % 3 == 0 ? c : block % 3 == 1 ? a : b;
    write_rows(tiles, kPartOfB, block * 32 + warp * 8, (u32)words, (u32)(words >> 32));
  }
  write_rows(tiles, kPartOfA, warp * 16, (u32)a, (u32)b);
  write_rows(tiles, kPartOfA, warp * 16 + 8, (u32)(a >> 32), (u32)(b >> 32));
  write_rows(tiles, kPartOfA, 64 + warp * 16, (u32)b, (u32)a);
  write_rows(tiles, kPartOfA, 64 + warp * 16 + 8, (u32)(b >> 32), (u32)(a >> 32));
}

DEVICE u64 descriptor_of(volatile LOCAL u32* tiles, u32 part, u32 row) {
  return tile_descriptor(local_address(tiles) + row * 128 + (part + item_id() / 128) * 32);
}

// The low word is the sum that b chooses, of the four in the warp's own first block. The high one
// is a hash of all the lane's sums.
DEVICE u64 result_of_sums(const u32* sums, u32 count, u64 b) {
  const u32 chosen = item_id() / 32 % 4 * 4 + ((u32)b & 3);
  u32 own = 0, hash = 0;
  UNROLL for (u32 at = 0; at < count; ++at) {
    own = at < 16 && at == chosen ? sums[at] : own;
    hash = hash * 0x9E3779B1u + sums[at];
  }
  return (u64)hash << 32 | own;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are texts and operands of asm
#define PRODUCT(name, columns, a, last) name " {" SUMS_TEXT_##columns "}, " a ", %6, 1" last ";\n"
#define PRODUCTS(name, columns, first_a, second_a, last)                                    \
  {                                                                                         \
    u32 sums[columns / 2] = {0};                                                            \
    u32 words[5] = {(u32)a, (u32)(a >> 32), (u32)b, (u32)(b >> 32), 0};                     \
    asm volatile(                                                                           \
        SM_90A("wgmma.fence.sync.aligned;\n" PRODUCT(name, columns, first_a, last) PRODUCT( \
            name, columns, second_a,                                                        \
            last) "wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;")     \
        : "+r"(words[0]), "+r"(words[1]), "+r"(words[2]), "+r"(words[3]), "+l"(of_a),       \
          "+l"(of_exchanged), "+l"(of_b), "+r"(words[4]), SUMS_##columns(sums)              \
        :                                                                                   \
        : "memory");                                                                        \
    return result_of_sums(sums, columns / 2, b);                                            \
  }
#define FROM_REGISTERS(name, columns, last) \
  PRODUCTS(name, columns, "{%0,%1,%2,%3}", "{%2,%3,%0,%1}", last)
#define FROM_MEMORY(name, columns, last) PRODUCTS(name, columns, "%4", "%5", last)
// NOLINTEND(bugprone-macro-parentheses)
