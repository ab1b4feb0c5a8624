#pragma once

#include "workloads/text/device/fields.h"
#include "workloads/text/device/index.h"
#include "workloads/text/device/plain_number.h"

// Reads what spreadsheets most often put between quotes: a plain number, one with a mark for its
// thousands, or text that starts with a number.

DEVICE u32 word_at(const Text* text, u32 at) {
  GLOBAL const u32* const words = (GLOBAL const u32*)text->words + at / 4;
  return word_across(words[0], words[1], 8 * at);
}

// Whether a word starts with so many digits, from 1 to 3, and no more.
DEVICE bool starts_with_digits(u32 word, u32 count) {
  return count - 1 < 3 && non_digits(word ^ 0x30303030U) << (24 - 8 * count) == 0x80000000U;
}

// False if the field with a quote at `at` is anything else, or lies too near the end of its unit.
DEVICE bool read_quoted_number(const Text* text, LOCAL const Lookup* lookup, u32 at, Field* field) {
  if (++at + 20 > text->size) return false;
  GLOBAL const u8* const bytes = (GLOBAL const u8*)text->words;
  PlainNumber number;
  read_plain_number(lookup, (GLOBAL const u32*)text->words + at / 4, 8 * at, text->decimal,
                    &number);
  if (!number.valid) return false;
  i64 value = number.value;
  u32 end = at + number.size;
  if ((number.stop & 0xFF) == (text->decimal == '.' ? (u32)',' : (u32)'.')) {
    const u32 first = value < 0 ? at + 1 : at;
    if (bytes[first] == '0' || !starts_with_digits(word_at(text, first), end - first) ||
        !starts_with_digits(word_at(text, ++end), 3))
      return false;
    read_plain_number(lookup, (GLOBAL const u32*)text->words + end / 4, 8 * end, text->decimal,
                      &number);
    value = 1000 * value + (value < 0 ? -number.value : number.value);
    end += number.size;
  }
  const u32 stop = number.stop & 0xFF, next = bytes[end + 1];
  field->kind = stop == '"' ? kShort : kOther;
  field->digits = (u64)value;
  return stop == '"' ? stops_field(lookup, next) : stop == ' ' && next > '9';
}
