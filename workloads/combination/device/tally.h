#pragma once

#include "workloads/combination/device/launches.h"

// What both ways to count missing tuples share. A symbol is one value of one column; those of
// column c are numbered from first_symbol[c] to first_symbol[c + 1] - 1.

enum { kMostCoverColumns = 6, kTuplesAtOnce = 4, kRowsPerSet = 256 };

DEVICE void clear_tally(Tally* tally) {
  tally->sets = tally->rank_sum = tally->tuples = tally->missing = tally->missing_rank_sum = 0;
  tally->first_gap = ~(u64)0;
}

DEVICE void add_missing(Tally* tally, u64 rank, u32 missing) {
  if (missing == 0) return;
  tally->missing += missing;
  tally->missing_rank_sum += missing * rank;
  tally->first_gap = min(tally->first_gap, rank);
}

DEVICE void add_tally(Tally* total, Tally part) {
  total->sets += part.sets;
  total->rank_sum += part.rank_sum;
  total->tuples += part.tuples;
  total->missing += part.missing;
  total->missing_rank_sum += part.missing_rank_sum;
  total->first_gap = min(total->first_gap, part.first_gap);
}

DEVICE void report_group(Tally own, u32 opens_pass, u32 nonce, LOCAL Tally* scratch,
                         GLOBAL GroupTally* results) {
  // Each round, the upper half of the work-items that are left hand their tallies to the lower.
  for (u32 left = group_size(); left > 1; left = (left + 1) / 2) {
    const u32 kept = (left + 1) / 2;
    if (item_id() >= kept && item_id() < left) scratch[item_id()] = own;
    local_barrier();
    if (item_id() + kept < left) add_tally(&own, scratch[item_id() + kept]);
  }
  if (item_id() == 0) {
    GLOBAL GroupTally* result = results + group_id();
    if (opens_pass) {
      result->nonce = nonce;
    } else {
      add_tally(&own, result->tally);
    }
    result->tally = own;
  }
}
