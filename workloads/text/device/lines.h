#pragma once

#include "workloads/text/device/column.h"
#include "workloads/text/device/index.h"
#include "workloads/text/device/long_number.h"
#include "workloads/text/device/plain_number.h"
#include "workloads/text/device/quoted_number.h"

// Adds up one column of some of a tile's lines: first the plain numbers, and then the odd fields.

// What a work-item reads: this column of every `lanes`-th line, from line `lane` of each tile.
typedef struct {
  u32 column;
  u32 lane;
  u32 lanes;
  bool active;
} Share;

// A turn is one line, and a word has a bit for each.
enum { kLinesAtOnce = COLUMNS_OF_ITEM == 1 ? 3 : 2, kMostTurns = 32 / kLinesAtOnce * kLinesAtOnce };

// Whether the line has the column within the tile. If so, `bit` is where it starts.
DEVICE bool find_field(const Text* text, LOCAL const Index* index, u32 tile_begin, u32 line,
                       u32 column, u32* bit) {
  // A field before the tile has a negative number, which this takes for a large one.
  const u32 field = (u32)index->first_fields[line] + column;
  const bool found = field < (u32)index->first_fields[line + 1];
  // No field starts later, unless a fault has damaged the padding.
  const u32 last_bit = 8 * (text->size - tile_begin - 2);
  *bit = min(found ? (u32)index->field_starts[field] : 0, last_bit);
  return found;
}

// Returns a bit for each turn whose field is no plain number. Nothing branches, so that the loads
// of several lines overlap.
DEVICE u32 add_plain_fields(const Text* text, LOCAL const Lookup* lookup, LOCAL const Index* index,
                            const Share* share, u32 tile_begin, u32 line, u32 last_line,
                            Shorts* shorts) {
  u32 odd = 0;
#pragma unroll 1
  for (u32 turn = 1; line <= last_line;) {
    UNROLL
    for (u32 each = 0; each < kLinesAtOnce; ++each, line += share->lanes, turn *= 2) {
      u32 bit = 0;
      const bool found =
          find_field(text, index, tile_begin, min(line, last_line), share->column, &bit) &
          (line <= last_line);
      PlainNumber number;
      read_plain_number(lookup, (GLOBAL const u32*)text->words + (tile_begin / 4 + bit / 32), bit,
                        text->bare_decimal, &number);
      const bool plain = number.valid & stops_field(lookup, number.stop);
      add_short_number_if(found & plain, shorts, number.value);
      if (found & !plain) odd |= turn;
    }
  }
  return odd;
}

// Reads the field and, if it is an empty first one, as many more as it takes to tell a row from
// none.
DEVICE void read_odd_field(const Text* text, u32 at, bool starts_line, LaneTotals* totals,
                           Field* field) {
  u32 read = 0;
  do {
    read_field_value(text, at, starts_line && read == 0, field);
    at = field->next;
    ++read;
  } while (starts_line && field->kind == kEmpty && !field->ends_line);
  if (read > 1 && field->kind != kEmpty) ++totals->late_rows;
  if (read > 1) field->kind = kEmpty;
}

// Bit i of `odd` stands for the line `first_line` + i * `lanes`. Returns whether all of them
// were odd indeed.
DEVICE_APART bool add_odd_fields(GLOBAL const u8* unit, GLOBAL const Task* task,
                                 LOCAL const Lookup* lookup, LOCAL const Index* index,
                                 u32 tile_begin, u32 column, u32 first_line, u32 lanes, u32 odd,
                                 Shorts* all_shorts, LaneTotals* totals, GLOBAL u32* bins) {
  Text text;
  describe_text(unit, task, &text);
  Shorts shorts = *all_shorts;
  bool were_odd = true;
  while (odd != 0) {
    const u32 turn = highest_bit(odd);
    odd ^= 1U << turn;
    u32 bit = 0;
    if (!find_field(&text, index, tile_begin, first_line + turn * lanes, column, &bit)) continue;
    const u32 at = tile_begin + bit / 8;
    const bool quoted = unit[at] == '"';
    const u32 first = unit[quoted ? at + 1 : at];
    Field field = {kUnread, 0, false, false, 0, 0};
    if (first > '9' && (quoted || first != text.separator)) {  // a word
      field.kind = kOther;
    } else if (quoted ? !read_quoted_number(&text, lookup, at, &field)
                      : !read_long_number(&text, at, &field)) {
      read_odd_field(&text, at, column == 0, totals, &field);
    }
    were_odd &= quoted || field.kind != kShort || field.next > at + kShortDigits + 1;
    add_field(&field, &shorts, totals, bins);
  }
  *all_shorts = shorts;
  return were_odd;
}

// NVIDIA's cards leave work-items that have parted to run apart, up to the next barrier.
DEVICE void gather_work_items() {
#if PTX_LEVEL >= 70
  asm volatile("bar.warp.sync 0xffffffff;");
#endif
}

DEVICE void add_lines(const Text* text, GLOBAL const Task* task, LOCAL const Lookup* lookup,
                      LOCAL const Index* index, const Share* share, u32 tile_begin, u32 last_line,
                      Lane* own, GLOBAL u32* bins) {
  const u32 stride = kMostTurns * share->lanes;
  for (u32 line = share->lane; share->active && line <= last_line; line += stride) {
    const u32 last = min(last_line, line + stride - 1);
    u32 odd = ~0U;
    if (!own->expects_odd)
      odd = add_plain_fields(text, lookup, index, share, tile_begin, line, last, &own->shorts);
    if (odd == 0) continue;
    const u32 turns = (last - line) / share->lanes + 1;
    odd &= ~0U >> (32 - turns);
    Shorts in_memory = own->shorts;
    const bool were_odd =
        add_odd_fields((GLOBAL const u8*)text->words, task, lookup, index, tile_begin,
                       share->column, line, share->lanes, odd, &in_memory, totals_of(own), bins);
    // Two columns leave no register for it.
    own->expects_odd = COLUMNS_OF_ITEM == 1 && were_odd && count_bits(odd) >= max(turns, 3U) - 1;
    own->shorts = in_memory;
  }
  // No tile has enough fields to overflow the other half.
  if (is_half_full((u64)own->shorts.sum)) move_short_sum(own, bins);
  gather_work_items();
}
