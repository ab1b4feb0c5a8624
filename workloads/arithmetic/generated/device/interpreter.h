#pragma once

#include "workloads/arithmetic/device/seals.h"
#include "workloads/arithmetic/generated/device/bursts.h"
#include "workloads/arithmetic/generated/device/cells.h"
#include "workloads/arithmetic/generated/device/operands.h"

// Runs a program of the host's, with the `execute` of the device's forms. Which instruction comes
// next is loaded and never computed, so that a lane that computes wrongly stays with its warp.

enum { kSealTotal, kStepTotal, kDissentTotal, kTotals };

// Writes the evaluation into the trace, or compares it with the trace. A group's first dissent
// goes behind the trace.
DEVICE void watch(ProgramLaunch launch, Evaluation* evaluation, GLOBAL Evaluation* trace,
                  LOCAL u32* totals) {
  GLOBAL Evaluation* traced = trace + evaluation->place;
  evaluation->check = check_of(evaluation, launch.nonce);
  if (launch.watch == kTraceLap) {
    *traced = *evaluation;
  } else if (traced->check != evaluation->check &&
             set_atomically(totals + kDissentTotal, 1u) == 0) {
    trace[kProgramSteps * launch.watched_items + launch.first_group + group_id()] = *evaluation;
  }
}

DEVICE void interpret(ProgramLaunch launch, GLOBAL const u32* steps, GLOBAL StreamRecord* records,
                      GLOBAL Evaluation* trace, GLOBAL u64* cells, LOCAL u64* local_cells,
                      LOCAL u32* totals) {
  const u32 began_on = multiprocessor_id();
  const u32 group = launch.first_group + group_id();
  const u32 key = launch.key + group / launch.copies * launch.key_step;
  const bool watched = item_id() < launch.watched_items &&
                       (launch.watch == kCompareLap || group == launch.watched_group);
  cells += group_id() * group_size() * kCells;
  steps += launch.first_step;
  if (item_id() == 0) totals[kSealTotal] = totals[kStepTotal] = totals[kDissentTotal] = 0;
  local_barrier();

  u32 seal = 0;
  u32 taken = 0;
  Evaluation drawn = {0};
  Burst burst = {1, 0, varying_bits(launch.format), 0};
  u64 result = 0;
  const u32 first = launch.first_lap * kProgramSteps;
#pragma unroll 1
  for (u32 turn = first; turn < first + launch.laps * kProgramSteps; ++turn) {
    if (turn % kStepsPerDraw == 0) {
      draw_operands(launch.format, key, turn / kStepsPerDraw, item_id(), &drawn);
      burst.stride = scramble(key + turn) | 1;
      const u64 twist = twist_of(&burst, launch.own_variant);
      drawn.a ^= twist, drawn.b ^= twist, drawn.c ^= twist;
      result = drawn.a;
    }
    const u32 step = steps[step_taken(turn, launch.diverges, drawn.c)];
    taken += step / kCounts;
    const u64 a = (step & kFeeds) != 0 ? result : drawn.a;
    const u32 cell = cell_of(drawn.c);
    burst.variants = (step & kBursts) != 0 ? launch.variants : 1;
    burst.sum = 0;
    result = execute(step % kFeeds, a, drawn.b, drawn.c, &burst, cells + cell, local_cells + cell);
    seal = with_result(absorb(seal, burst.sum), result);
    if (watched && turn / kProgramSteps == launch.watched_lap) {
      const u32 place = turn % kProgramSteps * launch.watched_items + item_id();
      Evaluation evaluation = {a, drawn.b, drawn.c, result, launch.first_traced + place, 0};
      watch(launch, &evaluation, trace, totals);
    }
    const u64 turning = drawn.a;
    drawn.a = drawn.b;
    drawn.b = drawn.c;
    drawn.c = turning;
  }

  add_atomically(totals + kSealTotal, weighted_seal(seal, item_id()));
  add_atomically(totals + kStepTotal, taken);
  local_barrier();
  if (item_id() != 0) return;
  // A group that was preempted may have moved, and then none can be named.
  const StreamRecord record = {totals[kSealTotal], totals[kStepTotal], totals[kDissentTotal],
                               multiprocessor_id() == began_on ? began_on : 0xFFFFFFFFu,
                               launch.nonce};
  records[group] = record;
}
