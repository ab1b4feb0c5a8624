#pragma once

// What the kernel looks up: an automaton that finds where fields start, a byte at a time, and how
// short numbers are spelled. The host makes the tables (scan/lookup.hpp).

// Where in a line a byte leaves the reader. None after kAtHash can follow a field's first byte.
enum {
  kInField,
  kBeforeField,
  kBeforeLine,
  kInQuotes,
  kAtHash,
  kAfterQuote,
  kInHashWord,
  kInComment,
};

// A step is what a byte leads to: twice the state or, if a field starts at the byte, four times the
// state plus one of these. So its two lowest bits say all that the index needs.
enum { kStartsField = 1, kStartsLine = 3 };

// An odd number of words, so that the bytes of numbers lie in different banks of local memory.
enum { kSteps = 4 * kAtHash + kStartsLine + 1 };

// A pattern tells which of 8 bytes are no digits: four bits for the first four, plus kHighWeight
// times four for the rest. With 16, common patterns would share banks of local memory.
enum { kHighWeight = 19, kPatterns = 16 * kHighWeight, kNoPlace = 8 };

// Where the parts of a number lie, by its pattern. A place is a hexadecimal digit for pick_bytes.
typedef struct {
  // 16 times the signed factor that makes the digits a short number, plus the place of the byte
  // that follows them, % 8. Without digits, that place is kNoPlace.
  u32 scales_and_stops[kPatterns];
  u32 digit_places[kPatterns];  // eight, the lowest for 10^7
} Spellings;

typedef struct __attribute__((aligned(16))) {
  u8 next_steps[256 * kSteps];  // by the byte and then the last step
  Spellings spellings[2];       // without a point, and with one
} Lookup;

HOST_AND_DEVICE u32 step_into(u32 state) {
  return 2 * state;
}
