#pragma once

#include "backends/matrix/hopper.h"
#include "workloads/arithmetic/device/tensor.h"

// The rounds of tensor.h by `wgmma`, which alone reaches Hopper's peak. Each warp draws a tile of A
// into its registers, and the group one of B into local memory.

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are texts of asm
#define PRODUCT(types, last)                                                          \
  asm volatile(SM_90A("wgmma.mma_async.sync.aligned.m64n128" types " {" SUMS_TEXT_128 \
                      "}, {%72,%73,%74,%75}, %76, 1" last ";")                        \
               : ONLY_SUMS(128, sums, spare)                                          \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(of_b))
// NOLINTEND(bugprone-macro-parentheses)

DEVICE u32 wgmma_round(u32 format, TensorPlan plan, u32* state, u32 key, LOCAL u32* b, u32 seal) {
  u32 a[4];
  UNROLL for (u32 at = 0; at < 4; ++at) a[at] = draw_word(format, plan.largest_a, state);
  // The last round's readers are done.
  local_barrier();
  for (u32 at = item_id(); at < kWgmmaWords; at += group_size()) {
    u32 own = scramble(key + at);
    b[at] = draw_word(format, plan.largest_b, &own);
  }
  show_to_engines();
  local_barrier();
  const u64 of_b = squares_descriptor(local_address(b));
  u32 sums[kWgmmaRows / 2] = {0};
  u32 spare = 0;
#pragma unroll 1
  for (u32 step = 0; step < plan.steps; step += 5) {
    begin_products();
    UNROLL for (u32 turn = 0; turn < 5; ++turn) {
      if (format == kBf16) PRODUCT("k16.f32.bf16.bf16", ", 1, 1, 0");
      if (format == kI8) PRODUCT("k32.s32.s8.s8", "");
    }
    end_products();
  }
  await_products(sums, kWgmmaRows / 2);
  UNROLL for (u32 at = 0; at < kWgmmaRows / 2; ++at) seal = absorb_sum(seal, sums[at]);
  return seal;
}

// `format` is kBf16 or kI8, whose steps come in fives. `b` starts at a multiple of 128 bytes.
DEVICE u32 wgmma_seal(u32 format, LoadLaunch launch, LOCAL u32* b) {
  u32 state = seed_of_lane(launch, item_id()) + kFormats + format;
  u32 seal = 0;
#pragma unroll 1
  for (u32 round = 0; round < launch.rounds * kWgmmaShare; ++round) {
    TensorPlan plan;
    plan_tensor(format, round, &plan);
    seal = wgmma_round(format, plan, &state, scramble(launch.seed + round), b, seal);
  }
  return weighted_seal(seal, item_id());
}
