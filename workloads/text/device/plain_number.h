#pragma once

#include "workloads/text/device/bytes.h"
#include "workloads/text/device/lookup.h"

// Reads the start of a field as up to 8 bytes of sign, digits and point. Which of the bytes are
// digits decides all else, so that is looked up.

typedef struct {
  bool valid;  // if it starts like a number and `stop` ends one
  u32 stop;    // its lowest byte is the one after the number
  u32 size;
  i64 value;  // as a short number
} PlainNumber;

// The top bit of each byte that is no digit: adding 0x76 sets it from 10 on.
DEVICE u32 non_digits(u32 digits) {
  return ((digits + 0x76767676U) | digits) & 0x80808080U;
}

// `others` is 0x80 times a pattern.
DEVICE LOCAL const u32* find_spelling(LOCAL const Lookup* lookup, u32 others) {
  return (LOCAL const u32*)((LOCAL const u8*)lookup->spellings + others / (0x80 / 4));
}

// The number starts at bit `shift` % 32 of the first word.
DEVICE void read_plain_words(LOCAL const Lookup* lookup, u32 first, u32 second, u32 third,
                             u32 shift, u32 point, PlainNumber* number) {
  const u32 low = word_across(first, second, shift);
  const u32 high = word_across(second, third, shift);
  const u32 low_digits = low ^ 0x30303030U;
  const u32 high_digits = high ^ 0x30303030U;
  // Each byte that is no digit adds 0x80 times its weight.
  u32 others = dot_bytes(non_digits(high_digits), 0x08040201U * kHighWeight,
                         dot_bytes(non_digits(low_digits), 0x08040201U, 0));

  // The first byte cannot end a number, so the ninth takes its place.
  const u32 low_stops = pick_bytes(low, word_across(third, 0, shift), 0x3214);
  if ((pick_bytes(low_stops, high, *find_spelling(lookup, others)) & 0xFF) == point)
    others += 0x80 * 2 * kPatterns;
  LOCAL const u32* const spelling = find_spelling(lookup, others);
  const u32 scale_and_stop = spelling[0];
  const u32 places = spelling[kPatterns];
  const u32 digits = value_of_eight(pick_bytes(low_digits, high_digits, places),
                                    pick_bytes(low_digits, high_digits, places >> 16));
  number->stop = pick_bytes(low_stops, high, scale_and_stop);
  number->size = (scale_and_stop - 1) % 8 + 1;
  number->value = (i64)(i32)digits * ((i32)scale_and_stop >> 4);
  number->valid = ((low ^ '-') & 0xFF & (u32)((i32)scale_and_stop >> 31)) == 0;
}

DEVICE void read_plain_number(LOCAL const Lookup* lookup, GLOBAL const u32* words, u32 shift,
                              u32 point, PlainNumber* number) {
  read_plain_words(lookup, words[0], words[1], words[2], shift, point, number);
}
