#pragma once

#include "workloads/text/device/sums.h"

// A work-item's totals of the one column that it reads.

// Short numbers, in multiples of 10^-kShortDecimals. They stay in registers.
typedef struct {
  i64 sum;
  i64 least;
  i64 most;
  u32 count;
} Shorts;

#define NO_SHORTS \
  { 0, LARGEST_I64, -LARGEST_I64, 0 }

// A sum that has not been added to its bin yet.
typedef struct {
  u64 low;
  u64 high;
  u64 bin;  // so that the struct has no padding, which Oclgrind takes for uninitialised
} Part;

// So many neighbouring bins can take turns without atomics: any 48 powers of ten.
enum { kWays = 4 };

// All else. The parts stand in for the sum of `wide`: bin b has the part b % kWays.
typedef struct {
  Wide wide;
  Part parts[kWays];
  u32 count;
  u32 other;
  u64 late_rows;  // rows whose first field is empty
} LaneTotals;

DEVICE_APART void clear_totals(LaneTotals* totals) {
  const Wide empty = EMPTY_WIDE;
  totals->wide = empty;
  for (u32 way = 0; way < kWays; ++way) {
    totals->parts[way].low = totals->parts[way].high = 0;
    totals->parts[way].bin = way;
  }
  totals->count = totals->other = totals->late_rows = 0;
}

// Totals lie in the device's memory, and tidy text needs none, so they are cleared at first use.
typedef struct {
  Shorts shorts;
  LaneTotals* totals;
  bool has_totals;
  bool expects_odd;  // the last tile had hardly a plain number
} Lane;

DEVICE LaneTotals* totals_of(Lane* lane) {
  if (!lane->has_totals) clear_totals(lane->totals);
  lane->has_totals = true;
  return lane->totals;
}

// Makes a Wide of one part, with no extremes.
DEVICE void load_way(const LaneTotals* totals, u32 way, Wide* wide) {
  const Wide empty = EMPTY_WIDE;
  *wide = empty;
  wide->low = totals->parts[way].low, wide->high = totals->parts[way].high;
  wide->bin = (u32)totals->parts[way].bin;
}

DEVICE void store_way(LaneTotals* totals, u32 way, const Wide* wide) {
  totals->parts[way].low = wide->low, totals->parts[way].high = wide->high;
  totals->parts[way].bin = wide->bin;
  lower_least(&totals->wide, wide->least_rank, wide->least_digits);
  raise_most(&totals->wide, wide->most_rank, wide->most_digits);
}

DEVICE_APART void add_part(LaneTotals* totals, u32 bin, u64 low, u64 high, GLOBAL u32* bins) {
  Wide wide;
  load_way(totals, bin % kWays, &wide);
  add_to_sum(&wide, bin, low, high, bins);
  store_way(totals, bin % kWays, &wide);
}

DEVICE void add_short_number_if(bool wanted, Shorts* shorts, i64 value) {
  if (wanted) shorts->sum += value, ++shorts->count;
  if (wanted & (value < shorts->least)) shorts->least = value;
  if (wanted & (value > shorts->most)) shorts->most = value;
}

DEVICE void move_short_sum(Lane* lane, GLOBAL u32* bins) {
  add_part(totals_of(lane), kShortBin, (u64)lane->shorts.sum, (u64)(lane->shorts.sum >> 63), bins);
  lane->shorts.sum = 0;
}

DEVICE void add_field(const Field* field, Shorts* shorts, LaneTotals* totals, GLOBAL u32* bins) {
  add_short_number_if(field->kind == kShort, shorts,
                      (i64)(field->negative ? 0 - field->digits : field->digits));
  if (field->kind == kLong) {
    const u32 way = (u32)(field->exponent - kLowestExponent) / kBinDigits % kWays;
    Wide wide;
    load_way(totals, way, &wide);
    add_long_number(&wide, field, bins);
    store_way(totals, way, &wide);
    ++totals->count;
  }
  if (field->kind == kOther) ++totals->other;
  if (field->kind == kDeferred) ++totals->wide.deferred;
}

// Adds the short numbers of `lanes` work-items, which lie `stride` apart.
DEVICE void join_shorts(LaneTotals* totals, LOCAL const Shorts* each, u32 lanes, u32 stride,
                        GLOBAL u32* bins) {
  Shorts all = NO_SHORTS;
  u64 low = 0;
  u64 high = 0;
  for (u32 lane = 0; lane < lanes; ++lane) {
    const Shorts more = each[lane * stride];
    low += (u64)more.sum;
    high += (u64)(more.sum >> 63) + (low < (u64)more.sum ? 1 : 0);
    all.least = min(all.least, more.least);
    all.most = max(all.most, more.most);
    all.count += more.count;
  }
  if (all.count == 0) return;
  add_part(totals, kShortBin, low, high, bins);
  add_short_extreme(&totals->wide, all.least);
  add_short_extreme(&totals->wide, all.most);
  totals->count += all.count;
}

DEVICE void join_totals(LaneTotals* totals, LOCAL const LaneTotals* more, GLOBAL u32* bins) {
#pragma unroll 1
  for (LOCAL const Part* part = more->parts; part != more->parts + kWays; ++part) {
    if ((part->low | part->high) != 0)
      add_part(totals, (u32)part->bin, part->low, part->high, bins);
  }
  lower_least(&totals->wide, more->wide.least_rank, more->wide.least_digits);
  raise_most(&totals->wide, more->wide.most_rank, more->wide.most_digits);
  totals->wide.deferred += more->wide.deferred;
  totals->count += more->count;
  totals->other += more->other;
  totals->late_rows += more->late_rows;
}

// The sums go to the bins, and the rest to `to`.
DEVICE void report_column(const LaneTotals* totals, u32 nonce, GLOBAL u32* bins,
                          GLOBAL Partial* to) {
#pragma unroll 1
  for (u32 way = 0; way < kWays; ++way) {
    Wide part;
    load_way(totals, way, &part);
    if ((part.low | part.high) != 0) spill(&part, bins);
  }
  const Wide* const wide = &totals->wide;
  Partial partial = {wide->least_digits, wide->most_digits, wide->least_rank, wide->most_rank,
                     totals->count,      totals->other,     wide->deferred,   0};
  partial.seal = seal_of(&partial, nonce);
  *to = partial;
}
