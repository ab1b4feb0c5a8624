#pragma once

#include "backends/matrix/formats.h"

// What the host and the kernels share.

enum {
  kSeals = 8,  // a load has one for each format or function, so that a wrong one names it
  kWarp = 32,  // lane i has the data of lane i % kWarp, so that the host repeats little of the work
  kChains = 8,         // independent ones in a lane, which keep the pipes full
  kStepsPerTurn = 16,  // unrolled
  kTurnsPerRound = 8,  // then every chain is sealed and reseeded
  kSpecialFunctions = 6,
  kSampledRounds = 8,   // whose special functions' values go to the host
  kTensorTiles = 4,     // of A, and of B: a warp keeps the square of this many sums going
  kLocalCounters = 32,  // for each atomic operation
  kGlobalCounters = 1024,
};

typedef struct {
  u32 first_group;
  u32 seed;
  u32 rounds;
  u32 nonce;
  u32 local_words;
  u32 began_on;  // the kernel puts its multiprocessor here
} LoadLaunch;

// What one work-group reports. A seal is the sum of its lanes' seals, each with an odd weight.
typedef struct {
  u32 seals[kSeals];
  u32 multiprocessor;
  u32 nonce;
} GroupRecord;

// How a round loads a tensor-core format. The two operands take turns at filling their mantissas,
// and the other one and the number of steps are what the accumulator can then hold exactly. Steps
// are odd, so that an error which comes in each of them cannot cancel.
typedef struct {
  u32 largest_a;
  u32 largest_b;
  u32 steps;
  u32 share;  // of the rounds: the quick formats get most, and draw the most power
} TensorPlan;

// On Hopper, `wgmma` follows with the plans of two formats. Its B has this many rows.
enum { kWgmmaRows = 128, kWgmmaWords = 8 * kWgmmaRows, kWgmmaShare = 12 };

// f8 and f64 have too little room for that, so in every third round both operands are full. f8 then
// takes one step. f64 has real numbers, marked by a largest of 0, and one product in each sum:
// whatever its order, a step is then one fused multiply-add.
HOST_AND_DEVICE void plan_tensor(u32 format, u32 round, TensorPlan* plan) {
  const TensorPlan kPlans[] = {{255, 63, 65, 6}, {2047, 7, 65, 4},  {2047, 15, 65, 1},
                               {15, 1, 17, 1},   {127, 127, 65, 4}, {1 << 23, 1 << 21, 65, 1}};
  *plan = kPlans[format];
  if (round % 2 != 0) {
    plan->largest_a = kPlans[format].largest_b;
    plan->largest_b = kPlans[format].largest_a;
  }
  if (round % 3 != 0) return;
  if (format == kF8) {
    plan->largest_a = plan->largest_b = 15;
    plan->steps = 1;
  }
  if (format == kF64) plan->largest_a = plan->largest_b = 0;
}
