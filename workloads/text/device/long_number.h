#pragma once

#include "workloads/text/device/fields.h"
#include "workloads/text/device/plain_number.h"

// Reads what programs print of a double or a time: a minus, up to 19 digits around a point, and an
// exponent. It has no loop, so work-items with numbers of different shapes keep in step.

enum { kLongWords = 7, kLongDigits = 19, kDigitWords = 5 };

// A bit for each byte from `at` on that is no digit, and for all beyond kLongWords.
DEVICE u32 find_non_digits(const Text* text, u32 at) {
  GLOBAL const u32* const words = (GLOBAL const u32*)text->words + at / 4;
  u32 others = 0;
  UNROLL for (u32 word = 0; word <= kLongWords; word += 2) {
    const u32 low = dot_bytes(non_digits(words[word] ^ 0x30303030U), 0x08040201U, 0);
    const u32 pair = dot_bytes(non_digits(words[word + 1] ^ 0x30303030U), 0x80402010U, low);
    others += pair / 0x80 << 4 * word;
  }
  return others >> at % 4 | ~0U << 4 * kLongWords;
}

DEVICE u32 lowest_bit(u32 word) {
  return highest_bit(word & (0 - word));
}

// The top so many bits of a word: none below 0, and all above 32.
DEVICE u32 top_bits(i32 count) {
#if PTX_LEVEL >= 35
  u32 bits = 0;
  asm("shf.r.clamp.b32 %0, 0, -1, %1;" : "=r"(bits) : "r"(max(count, 0)));
  return bits;
#else
  return (u32)(0xFFFFFFFF00000000UL >> min(max(count, 0), 32));
#endif
}

// Of the `count` digits before `end`, where a point lies before the last `after_point` of them.
DEVICE u64 value_of_digits(const Text* text, u32 end, i32 count, i32 after_point) {
  GLOBAL const u32* const words = (GLOBAL const u32*)text->words + (end / 4 - kDigitWords);
  u32 digits[kDigitWords];
  u32 earlier = 0;
  UNROLL for (i32 word = 0; word < kDigitWords; ++word) {
    const i32 later_bits = 32 * (kDigitWords - 1 - word);
    const u32 own = word_across(words[word], words[word + 1], 8 * end);
    const u32 stay = top_bits(8 * after_point - later_bits);
    digits[word] = ((own & stay) | (word_across(earlier, own, 24) & ~stay)) & 0x0F0F0F0FU &
                   top_bits(8 * count - later_bits);
    earlier = own;
  }
  const u64 upper =
      (u64)value_of_eight(0, digits[0]) * 100000000 + value_of_eight(digits[1], digits[2]);
  return upper * 100000000 + value_of_eight(digits[3], digits[4]);
}

// False if the field at `at` is anything else, or lies too near an end of its unit.
DEVICE bool read_long_number(const Text* text, u32 at, Field* field) {
  if (at < 4 * kDigitWords || at + 4 * (kLongWords + 1) > text->size) return false;
  GLOBAL const u8* const bytes = (GLOBAL const u8*)text->words + at;
  field->negative = bytes[0] == '-';
  const u32 signs = field->negative ? 1 : 0;
  u32 others = find_non_digits(text, at) & ~signs;
  const u32 point = lowest_bit(others);
  const bool has_point = bytes[point] == text->bare_decimal;
  if (has_point) others &= others - 1;
  const u32 end = lowest_bit(others);
  const i32 count = (i32)(end - signs) - (has_point ? 1 : 0);
  const i32 decimals = has_point ? (i32)(end - point) - 1 : 0;
  if (count < 1 || count > kLongDigits) return false;

  const bool has_exponent = (bytes[end] | 0x20) == 'e';
  const u32 sign = bytes[end + 1];
  const u32 first = !has_exponent ? end : sign == '-' || sign == '+' ? end + 2 : end + 1;
  const u32 length = lowest_bit(others >> first);
  if (length > 2 || (has_exponent && length == 0) || !ends_field(text, bytes[first + length]))
    return false;
  const i32 leading = bytes[first] - '0';
  const i32 exponent = length == 2 ? 10 * leading + bytes[first + 1] - '0' : leading * (i32)length;
  field->exponent = (sign == '-' ? -exponent : exponent) - decimals;
  field->next = at + first + length + 1;
  field->digits = value_of_digits(text, at + end, count, has_point ? decimals : count);
  choose_kind(field, count);
  // The extremes need all 19 digits, and would get them in a loop.
  const u32 zeros = field->kind == kLong ? min((u32)(kLongDigits - count), 15U) : 0;
  field->digits *= power_of_ten(zeros);
  field->exponent -= (i32)zeros;
  return true;
}
