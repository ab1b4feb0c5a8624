#pragma once

#include "backends/local_copy.h"
#include "workloads/matrix/device/blocks.h"

// A group's way along the two bands of its tile. Each step's blocks are copied to a slot of local
// memory some steps before their use.

// The slots fill the 48 KiB that every card gives a group.
enum {
  kStepBlocks = 2,
  kSlots = 3,
  kStepRuns = kStepBlocks * kBlockBytes / 16,  // of one operand
  kStagedRuns = kSlots * 2 * kStepRuns,
};

typedef struct {
  GLOBAL const uint4* a;  // what this work-item copies next
  GLOBAL const uint4* b;
  LOCAL uint4* slots;
  u32 items;  // of the group, as a constant
  u32 steps;
  u32 fetched;
  u32 slot;  // of the next step
  u32 row;   // of the tile's corner
  u32 column;
} Stages;

DEVICE void fetch_step(Stages* stages, u32 slot) {
  LOCAL uint4* to = stages->slots + slot * 2 * kStepRuns + item_id();
  if (stages->fetched++ < stages->steps) {
    UNROLL for (u32 at = 0; at < kStepRuns; at += stages->items) {
      start_local_copy(to + at, stages->a + at);
      start_local_copy(to + kStepRuns + at, stages->b + at);
    }
  }
  stages->a += kStepRuns;
  stages->b += kStepRuns;
#if PTX_LEVEL >= 80
  asm volatile("cp.async.commit_group;" : : : "memory");
#endif
}

DEVICE void begin_stages(Stages* stages, u32 format, u32 items, Bands bands, GLOBAL const uint4* a,
                         GLOBAL const uint4* b, LOCAL uint4* slots) {
  u32 band, column;
  place_tile(bands, bands.order / kTile, group_id(), &band, &column);
  stages->steps = blocks_of_band(format, bands.order) / kStepBlocks;
  stages->a = a + (u64)band * stages->steps * kStepRuns + item_id();
  stages->b = b + (u64)column * stages->steps * kStepRuns + item_id();
  stages->slots = slots;
  stages->items = items;
  stages->fetched = stages->slot = 0;
  stages->row = band * kTile;
  stages->column = column * kTile;
  UNROLL for (u32 slot = 0; slot < kSlots - 1; ++slot) fetch_step(stages, slot);
}

// Waits for the next step, and returns its blocks of A, which those of B follow.
DEVICE LOCAL const uint4* take_step(Stages* stages) {
#if PTX_LEVEL >= 80
  asm volatile("cp.async.wait_group %0;" : : "n"(kSlots - 2) : "memory");
#endif
  local_barrier();
  const u32 slot = stages->slot;
  // Everyone has left the last step's slot by now.
  fetch_step(stages, (slot == 0 ? kSlots : slot) - 1);
  stages->slot = slot == kSlots - 1 ? 0 : slot + 1;
  return stages->slots + slot * 2 * kStepRuns;
}
