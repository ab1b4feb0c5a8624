#pragma once

#include "workloads/text/device/fields.h"

// Cuts a stretch of text at every separator and line end, 64 bytes at a time, and reads the pieces
// that are short, plain numbers, eight at a time. It knows nothing of quotes and comments: a piece
// is a field only if one starts there.

enum { kMaskBytes = 64, kBatchBytes = 2048, kBatchRoom = kBatchBytes + 16 };

#define NOT_PLAIN 0x7FFFFFFFFFFFFFFFL
#define IN_BYTES(value) ((u64)(value)*0x0101010101010101UL)

typedef struct {
  u32 pieces;
  u32 starts[kBatchRoom];  // and then where the next batch would start
  i64 values[kBatchRoom];  // in multiples of 10^-kShortDecimals, or NOT_PLAIN
} Batch;

// For loads and stores at any address.
typedef struct __attribute__((packed)) {
  u64 word;
} LooseWord;
typedef struct __attribute__((packed)) {
  ulong8 words;
} LooseWords;
typedef struct __attribute__((packed)) {
  uint8 places;
} LoosePlaces;

DEVICE u64 word_from(const Text* text, u32 at) {
  return ((GLOBAL const LooseWord*)((GLOBAL const u8*)text->words + at))->word;
}

// The top bit of each byte tells whether its other seven differ from `byte`.
DEVICE ulong8 differs(ulong8 low_bits, u32 byte) {
  return (low_bits ^ IN_BYTES(byte)) + IN_BYTES(0x7F);
}

// The kMaskBytes from `at`, which lies within the text. Those past its end are arbitrary.
DEVICE ulong8 block_from(const Text* text, u32 at) {
  if (text->size - at >= kMaskBytes) {
    return ((GLOBAL const LooseWords*)((GLOBAL const u8*)text->words + at))->words;
  }
  LooseWords block;
  for (u32 word = 0; word < 8; ++word) {
    ((LooseWord*)&block)[word].word = word_from(text, min(at + 8 * word, text->size));
  }
  return block.words;
}

// A bit for each separator or line end in that block.
DEVICE u64 mask_of_ends(const Text* text, u32 at) {
  const u32 left = text->size - at;
  const ulong8 block = block_from(text, at);
  const ulong8 low_bits = block & IN_BYTES(0x7F);
  const ulong8 others =
      block | (differs(low_bits, text->separator) & differs(low_bits, '\n') &
               differs(low_bits, text->other_separator) & differs(low_bits, '\r'));
  // The product gathers the top bit of each byte in its own top byte.
  const u64 mask =
      as_ulong(convert_uchar8((~others & IN_BYTES(0x80)) * 0x0002040810204081UL >> 56));
  return left >= kMaskBytes ? mask : mask & (((u64)1 << left) - 1);
}

DEVICE void cut_pieces(const Text* text, u32 begin, u32 end, Batch* batch) {
  u32* next = batch->starts;
  *next++ = begin;
  for (u32 at = begin; at < end; at += kMaskBytes) {
    u64 mask = mask_of_ends(text, at);
    u32* const after = next + count_bits((u32)mask) + count_bits((u32)(mask >> 32));
    // Writing too many is cheaper than a branch that cannot be foreseen.
    for (; next < after; next += 12) {
      UNROLL for (u32 each = 0; each < 12; ++each, mask &= mask - 1) {
        next[each] = at + 1 + trailing_zeros64(mask);
      }
    }
    next = after;
  }
  batch->pieces = (u32)(next - batch->starts) - 1;
}

// Eight digits in each word, one to a byte and the first lowest.
DEVICE ulong8 values_of_digits(ulong8 digits) {
  const uint16 pairs = (as_uint16(digits) * 2561U >> 8) & 0x00FF00FFU;
  const ulong8 fours = as_ulong8(pairs * 6553601U >> 16);
  return (fours & 0xFFFFUL) * 10000UL + (fours >> 32);
}

// `factor` where `point` has one of these bits, and else 1.
DEVICE ulong8 factor_where(ulong8 point, u64 bits, u64 factor) {
  return (point & bits) != 0UL ? (ulong8)factor : (ulong8)1UL;
}

// Each word starts with a piece of that size.
DEVICE long8 values_of_pieces(ulong8 words, ulong8 sizes, u32 decimal) {
  const long8 negative = (words & 0xFFUL) == (u64)'-';
  // The sign becomes a 0, and more zeros come in before it.
  const ulong8 bytes = ((words ^ IN_BYTES('0')) & ~(as_ulong8(negative) & 0xFFUL))
                       << (64UL - 8UL * sizes);
  // The lowest bit of each byte that is no digit: adding 0x76 sets its top bit from 10 on.
  const ulong8 point = (((bytes + IN_BYTES(0x76)) | bytes) & IN_BYTES(0x80)) >> 7;
  const ulong8 point_byte = (point << 8) - point;
  const long8 has_point = point != 0UL;
  const ulong8 before = (point - 1UL) & as_ulong8(has_point);
  const ulong8 strays = (point & before) | ((bytes ^ IN_BYTES(decimal ^ '0')) & point_byte);
  const long8 plain =
      (strays == 0UL) & (sizes <= 8UL) & (as_long8(sizes) + negative + has_point > 0L);

  const ulong8 digits = (bytes & ~(before | point_byte)) | (bytes & before) << 8;
  // A point in byte b leaves 7 - b decimals, so the scale is 10^b.
  const ulong8 place = has_point ? point : (ulong8)((u64)1 << 56);
  const ulong8 scale = factor_where(place, 0xFF00FF00FF00FF00UL, 10) *
                       factor_where(place, 0xFFFF0000FFFF0000UL, 100) *
                       factor_where(place, 0xFFFFFFFF00000000UL, 10000);
  const long8 size = as_long8((values_of_digits(digits) & 0xFFFFFFFFUL) * (scale & 0xFFFFFFFFUL));
  return plain ? (size ^ negative) - negative : (long8)NOT_PLAIN;
}

// The pieces that end in about [begin, end), which is at most kBatchBytes of the text.
DEVICE void read_batch(const Text* text, u32 begin, u32 end, Batch* batch) {
  cut_pieces(text, begin, end, batch);
  const u32 pieces = batch->pieces;
  for (u32 each = 1; each <= 8; ++each) batch->starts[pieces + each] = begin;
  for (u32 first = 0; first < pieces; first += 8) {
    const u32* const at = batch->starts + first;
    const ulong8 words =
        (ulong8)(word_from(text, at[0]), word_from(text, at[1]), word_from(text, at[2]),
                 word_from(text, at[3]), word_from(text, at[4]), word_from(text, at[5]),
                 word_from(text, at[6]), word_from(text, at[7]));
    const uint8 sizes = ((const LoosePlaces*)(at + 1))->places - ((const LoosePlaces*)at)->places;
    ((LooseWords*)(batch->values + first))->words =
        as_ulong8(values_of_pieces(words, convert_ulong8(sizes - 1U), text->decimal));
  }
}

#undef IN_BYTES
