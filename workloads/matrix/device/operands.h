#pragma once

#include "backends/matrix/tensor.h"
#include "workloads/audit/device/hash.h"
#include "workloads/matrix/device/blocks.h"

DEVICE i32 entry_at(Operand operand, u32 index) {
  return whole_number(scramble(index ^ operand.key), operand.largest);
}

// The bits of a whole number as a double, without needing doubles.
DEVICE u64 double_bits(i32 value) {
  if (value == 0) return 0;
  const u32 magnitude = (u32)abs(value);
  const u32 top = 31 - leading_zeros(magnitude);
  return ((u64)(value < 0) << 63) + ((u64)(1022 + top) << 52) + ((u64)magnitude << (52 - top));
}

// `blocked_order` is the operand's if it is in blocks, and else 0.
DEVICE u32 operand_word(u32 format, u32 blocked_order, Operand operand, u32 word) {
  if (blocked_order != 0) word = word_in_rows(format, blocked_order, word);
  if (format == kF64) return (u32)(double_bits(entry_at(operand, word / 2)) >> (word % 2 * 32));
  const u32 bytes = entry_bytes(format);
  const u32 entries = bytes == 1 ? 4 : bytes == 2 ? 2 : 1;
  u32 bits = 0;
  for (u32 at = 0; at < entries; ++at) {
    bits |= entry_bits(format, entry_at(operand, word * entries + at)) << (8 * bytes * at);
  }
  return bits;
}
