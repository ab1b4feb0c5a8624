#pragma once

#include "backends/matrix/hopper.h"
#include "workloads/matrix/device/blocks.h"
#include "workloads/matrix/hopper/device/records.h"

// The product by `wgmma`. A group takes one pair of neighbouring tiles after another, and each of
// its two warpgroups has half of the rows. A ninth warp has the copy engine fill a ring of slots
// ahead of them, also while they store their sums.

enum {
  kStepBlocks = 4,  // of each band
  kSlots = 4,
  kSlotBytes = kStepBlocks * 3 * kBlockBytes,
  kSums = 128,  // of a work-item
};

typedef struct {
  u32 slots;  // the address of the first; their barriers follow the last
  u32 steps;  // of a tile
  u32 taken;  // over all tiles
} Ring;

// A slot is filled in one phase of the first barrier, and is left in that phase of the second.
DEVICE u32 filled_barrier(const Ring* ring, u32 step) {
  return ring->slots + kSlots * kSlotBytes + step % kSlots * 16;
}

DEVICE u32 left_barrier(const Ring* ring, u32 step) {
  return filled_barrier(ring, step) + 8;
}

// Only PTX for sm_90a can declare more than 48 KiB, which is all that OpenCL gives.
DEVICE void make_ring(Ring* ring) {
  ring->slots = ring->taken = 0;
  asm volatile(SM_90A("{.shared .align 128 .b8 ring[%1];\nmov.u32 %0, ring;}")
               : "+r"(ring->slots)
               : "n"(kSlots * (kSlotBytes + 16)));
  if (item_id() < kSlots) {
    make_arrivals(filled_barrier(ring, item_id()), 1);
    make_arrivals(left_barrier(ring, item_id()), kMultiplyingItems / 32);
  }
  show_to_engines();
  local_barrier();
}

DEVICE void fetch_block(u32 to, GLOBAL const u8* from, u32 barrier) {
  asm volatile(
      SM_90A(
          "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];")
      :
      : "r"(to), "l"((u64)from), "r"((u32)kBlockBytes), "r"(barrier)
      : "memory");
}

// Each block of A is followed by those of B, which make one tile of twice the rows.
DEVICE void fetch_tiles(Ring* ring, GLOBAL const u8* a, GLOBAL const u8* b,
                        GLOBAL const u8* next_b) {
#pragma unroll 1
  for (u32 step = 0; step < ring->steps; ++step, ++ring->taken) {
    // Before its first phase, a barrier says that the one before has ended.
    await_phase(left_barrier(ring, ring->taken), ring->taken / kSlots + 1);
    const u32 barrier = filled_barrier(ring, ring->taken);
    expect_bytes(barrier, kSlotBytes);
    u32 to = ring->slots + ring->taken % kSlots * kSlotBytes;
    UNROLL for (u32 block = 0; block < kStepBlocks; ++block, to += kSlotBytes / kStepBlocks) {
      const u32 from = (step * kStepBlocks + block) * kBlockBytes;
      fetch_block(to, a + from, barrier);
      fetch_block(to + kBlockBytes, b + from, barrier);
      fetch_block(to + 2 * kBlockBytes, next_b + from, barrier);
    }
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are texts of asm
#define PRODUCT(types, last)                                                          \
  asm volatile(SM_90A("wgmma.mma_async.sync.aligned.m64n256" types " {" SUMS_TEXT_256 \
                      "}, %136, %137, 1" last ";")                                    \
               : ONLY_SUMS(256, sums, spare)                                          \
               : "l"(of_a), "l"(of_b))
// NOLINTEND(bugprone-macro-parentheses)

DEVICE void multiply_blocks(u32 format, u32* sums, u64 of_a, u64 of_b) {
  u32 spare = 0;
  if (format == kBf16) PRODUCT("k16.f32.bf16.bf16", ", 1, 1, 0, 0");
  if (format == kF16) PRODUCT("k16.f32.f16.f16", ", 1, 1, 0, 0");
  if (format == kTf32) PRODUCT("k8.f32.tf32.tf32", ", 1, 1");
  if (format == kF8) PRODUCT("k32.f32.e4m3.e4m3", ", 1, 1");
  if (format == kI8) PRODUCT("k32.s32.s8.s8", "");
}

DEVICE void multiply_tiles_in(u32 format, Ring* ring, u32* sums) {
  const bool speaks = item_id() % 32 == 0;
  UNROLL for (u32 at = 0; at < kSums; ++at) sums[at] = 0;
#pragma unroll 1
  for (u32 step = 0; step < ring->steps; ++step, ++ring->taken) {
    await_phase(filled_barrier(ring, ring->taken), ring->taken / kSlots);
    const u32 slot = ring->slots + ring->taken % kSlots * kSlotBytes;
    const u64 of_a = squares_descriptor(slot + item_id() / 128 * (kBlockBytes / 2));
    const u64 of_b = squares_descriptor(slot + kBlockBytes);
    begin_products();
    UNROLL for (u32 at = 0; at < kSlotBytes; at += kSlotBytes / kStepBlocks) {
      multiply_blocks(format, sums, of_a + at / 16, of_b + at / 16);
    }
    end_products();
    // For the last step's, so that the tensor cores always have work.
    asm volatile(SM_90A("wgmma.wait_group.sync.aligned 1;") : : : "memory");
    if (speaks && step > 0) arrive_at(left_barrier(ring, ring->taken - 1));
  }
  await_products(sums, kSums);
  if (speaks) arrive_at(left_barrier(ring, ring->taken - 1));
}

DEVICE void store_sums(const u32* sums, GLOBAL uint2* corner, u32 order, bool has_second_tile) {
  corner += (item_id() / 32 * 16 + item_id() % 32 / 4) * (order / 2) + item_id() % 4;
  UNROLL for (u32 at = 0; at < kSums; at += 2) {
    uint2 pair;
    pair.x = sums[at];
    pair.y = sums[at + 1];
    if (at < 64 || has_second_tile) corner[at / 2 % 2 * 4 * order + at / 4 * 4] = pair;
  }
}

DEVICE void hopper_product(u32 format, Bands bands, GLOBAL const u8* a, GLOBAL const u8* b,
                           GLOBAL uint2* c) {
  const u32 blocks = blocks_of_band(format, bands.order);
  const u64 band_bytes = (u64)blocks * kBlockBytes;
  const u32 across = (bands.order / kTile + 1) / 2;
  Ring ring;
  ring.steps = blocks / kStepBlocks;
  make_ring(&ring);
#pragma unroll 1
  for (u32 pair = group_id(); pair < bands.count * across; pair += group_count()) {
    u32 band, column;
    place_tile(bands, across, pair, &band, &column);
    column *= 2;
    const bool has_second_tile = (column + 1) * kTile < bands.order;
    if (item_id() < kMultiplyingItems) {
      u32 sums[kSums];
      multiply_tiles_in(format, &ring, sums);
      store_sums(sums, c + ((u64)band * bands.order + column) * (kTile / 2), bands.order,
                 has_second_tile);
    } else if (item_id() == kMultiplyingItems) {
      fetch_tiles(&ring, a + band * band_bytes, b + column * band_bytes,
                  b + (has_second_tile ? column + 1 : column) * band_bytes);
    }
  }
}
