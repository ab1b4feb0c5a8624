#pragma once

#include "backends/local_copy.h"
#include "workloads/text/device/lines.h"

// Reads a task whose every line is a full row of plain numbers. That needs no index: a work-item
// takes the lines that follow the line ends in its span of a tile, and each number shows where the
// next begins. The totals of all columns stay in registers. Any other line spoils the attempt.

// A tile, and enough of the next for the end of its last line.
enum { kStagedVectors = 8 * kLargestGroup, kLongestPlainRow = kPlainColumns * (kShortDigits + 1) };
typedef struct {
  uint4 vectors[kStagedVectors];
} StagedText;

// Returns this work-item's part of the checksum of the bytes up to `end`.
DEVICE u32 stage_text(const Text* text, u32 begin, u32 end, LOCAL StagedText* staged) {
  const u32 last = min(text->size, end + kLongestPlainRow + kVectorBytes) / kVectorBytes;
  GLOBAL const uint4* const unit = (GLOBAL const uint4*)text->words;
  const u32 first = begin / kVectorBytes + item_id();
  LOCAL uint4* const own = staged->vectors + item_id();
  UNROLL_ON_CARDS
  for (u32 at = 0; at < kStagedVectors; at += kLargestGroup)
    start_local_copy(own + at, unit + min(first + at, last));
  fetch_into_cache(unit + min(end + 2 * kChunkBytes * item_id(), text->size) / kVectorBytes);
  finish_local_copies();
  u32 checksum = 0;
  UNROLL_ON_CARDS
  for (u32 at = 0; at < kStagedVectors; at += kLargestGroup) {
    const uint4 vector = own[at];
    const u32 word = 4 * (first + at);
    const u32 weight = weigh_word(vector.x, word) + weigh_word(vector.y, word + 1) +
                       weigh_word(vector.z, word + 2) + weigh_word(vector.w, word + 3);
    if (first + at < end / kVectorBytes) checksum += weight;
  }
  return checksum;
}

// The place of the first line end from the word at `at` on; `end` or more if none is before it.
DEVICE u32 find_line_end(LOCAL const u32* words, u32 at, u32 end) {
  u32 found = 0;
  for (; found == 0 && at < end; at += 4) {
    const u32 feeds = words[at / 4] ^ 0x0A0A0A0AU;
    const u32 returns = words[at / 4] ^ 0x0D0D0D0DU;
    found = (((feeds - 0x01010101U) & ~feeds) | ((returns - 0x01010101U) & ~returns)) & 0x80808080U;
  }
  return found == 0 ? end : at - 4 + lowest_bit(found) / 8;
}

// Adds the rows that start from `at` on and before `end`. False if one of them is not plain.
DEVICE bool add_plain_rows(const Text* text, LOCAL const Lookup* lookup, LOCAL const u32* words,
                           u32 at, u32 end, u32 columns, Shorts* totals) {
  LOCAL const u8* const bytes = (LOCAL const u8*)words;
  u32 flaws = 0;
  while (at < end) {
    // The second byte of a line end takes no turn, or half of a warp's work-items would idle.
    at += is_line_end(bytes[at]) ? 1 : 0;
    if (at == end || is_line_end(bytes[at])) continue;
    u32 stop = text->separator;
    UNROLL
    for (u32 column = 0; column < kPlainColumns; ++column) {
      if (column >= columns) continue;
      LOCAL const u32* const first = words + at / 4;
      PlainNumber number;
      read_plain_words(lookup, first[0], first[1], first[2], 8 * at, text->bare_decimal, &number);
      flaws |= number.valid ? stop ^ text->separator : 1;
      add_short_number_if(true, totals + column, number.value);
      stop = number.stop;
      at += number.size + 1;
    }
    if (!is_line_end(stop & 0xFF)) flaws = 1;
  }
  return (flaws & 0xFF) == 0;
}

// Hands each column's totals to the work-items whose share it is.
DEVICE void deal_columns(Shorts* totals, u32 columns, const Share* share, bool wanted,
                         LOCAL Shorts* all, Shorts* own) {
  const u32 rows = totals[0].count;
  u32 column = 0;
  do {
    LOCAL Shorts* const shared = all + item_id();
    shared->sum = totals[0].sum, shared->count = rows;
    shared->least = totals[0].least, shared->most = totals[0].most;
    // A subscript that varies would take the totals out of the registers.
    UNROLL for (u32 at = 1; at < kPlainColumns; ++at) totals[at - 1] = totals[at];
    local_barrier();
    const bool takes = wanted && share->active && share->column == column;
    for (u32 at = share->lane; takes && at < kLargestGroup; at += share->lanes) {
      own->sum += all[at].sum, own->count += all[at].count;
      own->least = min(own->least, all[at].least), own->most = max(own->most, all[at].most);
    }
    local_barrier();
  } while (++column < columns);
}
