#pragma once

#include "workloads/text/device/fields.h"

// Exact totals of one column. Short numbers share one scale and add up in 64 bits. Long ones are
// scaled to the bin of their exponent and add up in 128, and both end in the column's bins.

enum { kShortBin = (-kShortDecimals - kLowestExponent) / kBinDigits };

#define LARGEST_I32 0x7FFFFFFF
#define LARGEST_I64 0x7FFFFFFFFFFFFFFFL

// What a work-item knows of a column's long numbers. The sum is a 128-bit part of one bin that has
// not been added to it yet.
typedef struct {
  u64 low;
  u64 high;
  u64 least_digits;
  u64 most_digits;
  i32 least_rank;
  i32 most_rank;
  u32 bin;
  u32 deferred;
} Wide;

#define EMPTY_WIDE \
  { 0, 0, 0, 0, LARGEST_I32, -LARGEST_I32, kShortBin, 0 }

DEVICE bool is_half_full(u64 top_word) {
  return (u32)(top_word >> 32) + 0x20000000U >= 0x40000000U;
}

// Adds the sum to its bin, word by word. Carries commute, so the order among groups is free.
DEVICE void spill(Wide* wide, GLOBAL u32* bins) {
  u64 carry = 0;
  for (u32 word = 0; word < kBinWords; ++word) {
    const u64 pair = word < 2 ? wide->low : word < 4 ? wide->high : (u64)((i64)wide->high >> 63);
    carry += (u32)(pair >> (word % 2 * 32));
    const u32 added = (u32)carry;
    carry >>= 32;
    if (added != 0 && add_atomically(bins + wide->bin * kBinWords + word, added) + added < added) {
      ++carry;
    }
  }
  wide->low = 0;
  wide->high = 0;
}

DEVICE void add_to_sum(Wide* wide, u32 bin, u64 low, u64 high, GLOBAL u32* bins) {
  if (bin != wide->bin || is_half_full(wide->high)) spill(wide, bins);
  wide->bin = bin;
  wide->low += low;
  wide->high += high + (wide->low < low ? 1 : 0);
}

DEVICE void lower_least(Wide* wide, i32 rank, u64 digits) {
  if (!is_below(rank, digits, wide->least_rank, wide->least_digits)) return;
  wide->least_rank = rank;
  wide->least_digits = digits;
}

DEVICE void raise_most(Wide* wide, i32 rank, u64 digits) {
  if (!is_below(wide->most_rank, wide->most_digits, rank, digits)) return;
  wide->most_rank = rank;
  wide->most_digits = digits;
}

DEVICE void add_to_extremes(Wide* wide, bool negative, u64 digits, i32 exponent) {
  i32 rank = 0;
  if (digits != 0) {
    rank = exponent + kRankBias;
    for (; digits < 1000000000000000UL; rank -= 4) digits *= 10000;
    for (; digits < 1000000000000000000UL; --rank) digits *= 10;
    if (negative) {
      rank = -rank;
      digits = ~digits;
    }
  }
  lower_least(wide, rank, digits);
  raise_most(wide, rank, digits);
}

DEVICE void add_long_number(Wide* wide, const Field* field, GLOBAL u32* bins) {
  const u32 place = (u32)(field->exponent - kLowestExponent);
  const u64 scale = power_of_ten(place % kBinDigits);
  u64 low = field->digits * scale;
  u64 high = high_product(field->digits, scale);
  if (field->negative) {
    high = ~high + (low == 0 ? 1 : 0);
    low = 0 - low;
  }
  add_to_sum(wide, place / kBinDigits, low, high, bins);
  add_to_extremes(wide, field->negative, field->digits, field->exponent);
}

DEVICE void add_short_extreme(Wide* wide, i64 value) {
  add_to_extremes(wide, value < 0, (u64)(value < 0 ? -value : value), -kShortDecimals);
}
