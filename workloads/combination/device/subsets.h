#pragma once

#include "workloads/combination/device/launches.h"

// Finds the set of a rank, and the set after it.

typedef struct {
  GLOBAL const u64* terms;  // Subsets::binomials
  u64 after;                // sets that follow, less those that earlier positions account for
  u32 width;                // of a row of terms
  u32 highest;              // of the next position's index
  u32 slack;                // how far the last index taken lay below its highest
  u32 left;                 // positions
} Unranker;

DEVICE void start_unranking(Unranker* unranker, SubsetSpace space, GLOBAL const u64* binomials,
                            u64 rank) {
  unranker->terms = binomials;
  unranker->after = space.count - 1 - rank;
  unranker->highest = space.columns - space.strength;
  unranker->width = unranker->highest + 1;
  unranker->slack = unranker->highest;
  unranker->left = space.strength;
}

// The largest slack whose term, in the row for j positions, is at most `after`. A term is close to
// a constant times (slack + (j - 1) / 2) to the power j, and the row's last term gives the
// constant. That guess saves a binary search; the table then makes it exact.
DEVICE u32 find_slack(GLOBAL const u64* terms, u32 width, u32 j, u64 after) {
  const u32 first = (j - 1) * width;
  const u32 last = first + width - 1;
  const float offset = 0.5f * (float)(j - 1);
  const float share = rough_divide((float)after + 0.5f, (float)terms[last] + 0.5f);
  const float root = rough_power(share, rough_divide(1.0f, (float)j));
  u32 at = first + min((u32)fmax(((float)(width - 1) + offset) * root - offset, 0.0f), width - 1);
  while (at < last && terms[at + 1] <= after) ++at;
  while (at > first && terms[at] > after) --at;
  return at - first;
}

DEVICE u32 take_index(Unranker* unranker) {
  const u32 j = unranker->left--;
  if (j == 1) {
    unranker->slack = (u32)unranker->after;
  } else {
    unranker->slack = find_slack(unranker->terms, unranker->width, j, unranker->after);
    unranker->after -= unranker->terms[(j - 1) * unranker->width + unranker->slack];
  }
  return unranker->highest++ - unranker->slack;
}

// No subscript depends on the data, so with a constant strength the set stays in registers.
DEVICE void step_set(u32* set, u32 columns, u32 strength) {
  if (++set[strength - 1] < columns) return;
  const u32 slack = columns - strength;
  for (u32 i = strength - 1; i > 0; --i) set[i - 1] += set[i] > slack + i;
  for (u32 i = 1; i < strength; ++i) set[i] = set[i] > slack + i ? set[i - 1] + 1 : set[i];
}
