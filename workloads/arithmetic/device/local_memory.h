#pragma once

#include "workloads/arithmetic/device/seals.h"

// A keyed pattern in even rounds, and its complement in odd ones. Each work-item reads what others
// wrote, from the far end. It moves 16 bytes at a time, and has a seal for each of those words, so
// that none waits for another.
DEVICE u32 shared_seal(LoadLaunch launch, LOCAL uint4* runs) {
  const u32 count = launch.local_words / 4;
  uint4 seals = {0, 0, 0, 0};
  for (u32 round = 0; round < launch.rounds; ++round) {
    const u32 key = scramble(launch.seed + round / 2), odd = 0 - round % 2;
#if PTX_LEVEL > 0
#pragma unroll 4
#endif
    for (u32 at = item_id(); at < count; at += group_size()) {
      const u32 ramp = at * 0x2545F491u + key;
      const u32 word = ramp ^ (ramp >> 15);
#if PTX_LEVEL > 0 || defined(__CUDACC__)
      const uint4 run = {word ^ odd, word * 0x6A09E667u ^ odd, word * 0xBB67AE85u ^ odd,
                         word * 0x3C6EF373u ^ odd};
#else  // as a whole: Oclgrind cannot follow a vector that is put together in registers
      const uint4 run = word * (uint4)(1, 0x6A09E667u, 0xBB67AE85u, 0x3C6EF373u) ^ odd;
#endif
      runs[at] = run;
    }
    local_barrier();
#if PTX_LEVEL > 0
#pragma unroll 4
#endif
    for (u32 at = item_id(); at < count; at += group_size()) {
      const uint4 run = runs[count - 1 - at];
      seals.x = absorb(seals.x, run.x);
      seals.y = absorb(seals.y, run.y);
      seals.z = absorb(seals.z, run.z);
      seals.w = absorb(seals.w, run.w);
    }
    local_barrier();
  }
  u32 seal = absorb(seals.x, seals.y);
  seal = absorb(seal, seals.z);
  return weighted_seal(absorb(seal, seals.w), item_id());
}

// Adds, xors and maxima at random counters, whose ends do not depend on the order. Tickets show
// that the values returned are right too: each is given out once, so their sum is known.
DEVICE u32 atomic_seal(LoadLaunch launch, LOCAL u32* counters, GLOBAL u32* global_counters) {
  enum { kNextTicket = 3 * kLocalCounters, kTicketSum, kCounters };
  for (u32 at = item_id(); at < kCounters; at += group_size()) counters[at] = 0;
  local_barrier();
  u32 state = scramble(launch.seed + item_id());
  u32 tickets = 0;
  for (u32 round = 0; round < launch.rounds; ++round) {
    const u32 value = scramble(next_random(state));
    LOCAL u32* counter = counters + state / (0x80000000u / kLocalCounters * 2);
    add_atomically(counter, value);
    xor_atomically(counter + kLocalCounters, value);
    raise_atomically(counter + 2 * kLocalCounters, value);
    tickets += scramble(add_atomically(counters + kNextTicket, 1u));
    add_atomically(global_counters + value % kGlobalCounters, state);
  }
  add_atomically(counters + kTicketSum, tickets);
  local_barrier();
  u32 seal = 0;
  for (u32 at = item_id(); at < kCounters; at += group_size()) seal = absorb(seal, counters[at]);
  return weighted_seal(seal, item_id());
}
