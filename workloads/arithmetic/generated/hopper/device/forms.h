#pragma once

#include "workloads/arithmetic/generated/device/bursts.h"
#include "workloads/arithmetic/generated/device/cells.h"
#include "workloads/arithmetic/generated/hopper/device/copies.h"
#include "workloads/arithmetic/generated/hopper/device/instructions.h"
#include "workloads/arithmetic/generated/hopper/device/products.h"

// With room to start the tiles at a multiple of 1,024.
enum { kLocalWords = (kTileBytes + 1024) / 8 };

// Returns the local memory that `interpret` is to have.
DEVICE LOCAL u64* set_up(GLOBAL u64* cells, LOCAL u64* room) {
  room += (0 - local_address(room)) % 1024 / 8;
  make_tensor_map(cells + group_id() * group_size() * kCells, room);
  return room;
}

// `instruction` is a row of the table, and the same in the whole group.
DEVICE u64 execute(u32 instruction, u64 a, u64 b, u64 c, Burst* burst, volatile GLOBAL u64* cell,
                   volatile LOCAL u64* local_cell) {
  volatile GLOBAL u64* words = cell - cell_of(c);
  volatile LOCAL u64* local_words = local_cell - cell_of(c);
  volatile LOCAL u32* tiles = (volatile LOCAL u32*)local_words;
  u64 of_a = descriptor_of(tiles, kPartOfA, 0), of_exchanged = descriptor_of(tiles, kPartOfA, 64);
  u64 of_b = descriptor_of(tiles, kPartOfB, 0);
  // The last step's readers are done.
  local_barrier();
  // NOLINTNEXTLINE(bugprone-macro-parentheses): a term of a sum
#define COUNT_PRODUCTS(group, form, name, columns, last) +((columns) > 0 ? 1 : 0)
  if (instruction < 0 HOPPER_INSTRUCTIONS(COUNT_PRODUCTS)) {
    write_tiles(tiles, a, b, c);
    show_to_engines();
    local_barrier();
  }
  enum { kFirstRow = __COUNTER__ + 1 };
#define EXECUTE(group, form, name, columns, last) \
  case __COUNTER__ - kFirstRow:                   \
    form(name, columns, last)
  switch (instruction) {
    HOPPER_INSTRUCTIONS(EXECUTE)  // NOLINT(bugprone-branch-clone): their PTX differs
    default:
      return 0;
  }
}
