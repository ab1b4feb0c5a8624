#pragma once

#include "workloads/text/device/sums.h"
#include "workloads/text/processor/device/batch.h"

// Follows lines through batches, and adds their fields to their columns.

// kHeldColumnBytes in processor/kernel.cpp is its size.
typedef struct {
  i64 sum;  // these four are of short numbers
  i64 least;
  i64 most;
  u32 shorts;
  u32 longs;
  u64 other;
  Wide wide;
} HeldColumn;

// The columns that one reading of a task adds up.
typedef struct {
  LOCAL HeldColumn* columns;
  GLOBAL u32* bins;
  u32 first;
  u32 width;
} Sweep;

DEVICE GLOBAL u32* bins_at(const Sweep* sweep, u32 slot) {
  return sweep->bins + slot * (kBins * kBinWords);
}

DEVICE void clear_columns(const Sweep* sweep) {
  const HeldColumn empty = {0, LARGEST_I64, -LARGEST_I64, 0, 0, 0, EMPTY_WIDE};
  for (u32 slot = 0; slot < sweep->width; ++slot) sweep->columns[slot] = empty;
}

DEVICE void widen_short_sum(const Sweep* sweep, u32 slot) {
  LOCAL HeldColumn* const held = sweep->columns + slot;
  Wide wide = held->wide;
  add_to_sum(&wide, kShortBin, (u64)held->sum, (u64)(held->sum >> 63), bins_at(sweep, slot));
  held->wide = wide;
  held->sum = 0;
}

// At most kBatchBytes numbers.
DEVICE void hold_shorts(const Sweep* sweep, u32 slot, u32 count, i64 sum, i64 least, i64 most) {
  LOCAL HeldColumn* const held = sweep->columns + slot;
  held->sum += sum;
  held->least = min(held->least, least);
  held->most = max(held->most, most);
  held->shorts += count;
  // Each is below 2^50.
  if (held->shorts % 4096 < count) widen_short_sum(sweep, slot);
}

DEVICE void hold_short(const Sweep* sweep, u32 slot, i64 value) {
  hold_shorts(sweep, slot, 1, value, value, value);
}

DEVICE void hold_field(const Sweep* sweep, u32 slot, const Field* field) {
  LOCAL HeldColumn* const held = sweep->columns + slot;
  if (field->kind == kShort) {
    hold_short(sweep, slot, field->negative ? -(i64)field->digits : (i64)field->digits);
  } else if (field->kind == kLong) {
    Wide wide = held->wide;
    add_long_number(&wide, field, bins_at(sweep, slot));
    held->wide = wide;
    ++held->longs;
  }
  held->other += field->kind == kOther ? 1 : 0;
  held->wide.deferred += field->kind == kDeferred ? 1 : 0;
}

// The sums go to the bins, and the rest to `to`.
DEVICE void report_columns(const Sweep* sweep, u32 nonce, GLOBAL Partial* to) {
  for (u32 slot = 0; slot < sweep->width; ++slot) {
    widen_short_sum(sweep, slot);
    HeldColumn held = sweep->columns[slot];
    if (held.shorts > 0) {
      add_short_extreme(&held.wide, held.least);
      add_short_extreme(&held.wide, held.most);
    }
    spill(&held.wide, bins_at(sweep, slot));
    Partial partial = {
        held.wide.least_digits,   held.wide.most_digits, held.wide.least_rank, held.wide.most_rank,
        held.shorts + held.longs, (u32)held.other,       held.wide.deferred,   0};
    partial.seal = seal_of(&partial, nonce);
    to[slot] = partial;
  }
}

// Where a reading stands.
typedef struct {
  u32 at;  // the start of a field
  u32 column;
  u32 filled;  // 1 if the line has held anything so far
  u32 rows;    // the lines that did
} Progress;

// Tells whether the task is done: the lines that start from `end` on are the next one's.
DEVICE bool pass_field(Progress* progress, u32 next, bool ends_line, u32 end) {
  progress->at = next;
  ++progress->column;
  if (!ends_line) return false;
  progress->rows += progress->filled;
  progress->column = progress->filled = 0;
  return next >= end;
}

// Whether the line from this piece on is `width` plain numbers.
DEVICE bool is_plain_row(const Text* text, const Batch* batch, u32 piece, u32 width) {
  GLOBAL const u8* const bytes = (GLOBAL const u8*)text->words;
  const i64* value = batch->values + piece;
  const u32* next = batch->starts + piece + 1;
#pragma unroll 1
  for (const u32* const last = next + width - 1; next != last; ++next, ++value) {
    if (*value == NOT_PLAIN || bytes[*next - 1] != text->separator) return false;
  }
  return *value != NOT_PLAIN && is_line_end(bytes[*next - 1]);
}

// Such as the one between CR and LF.
DEVICE bool is_empty_line(const Text* text, const Batch* batch, u32 piece) {
  return is_line_end(((GLOBAL const u8*)text->words)[batch->starts[piece]]);
}

// Adds the full rows of plain numbers from `first`, which starts a line, and returns the piece
// after them. It goes a column at a time, so that the totals stay in registers.
DEVICE u32 add_plain_rows(const Text* text, const Batch* batch, const Sweep* sweep, u32 first,
                          u32 end, Progress* progress) {
  const u32 width = sweep->width;
  if (sweep->first != 0 || first + width >= batch->pieces) return first;
  const u32 stride = width + (is_empty_line(text, batch, first + width) ? 1 : 0);
  u32 rows = 0;
  u32 after = first;
  for (; after + stride <= batch->pieces && batch->starts[after] < end &&
         is_plain_row(text, batch, after, width) &&
         (stride == width || is_empty_line(text, batch, after + width));
       after += stride) {
    ++rows;
  }
  for (u32 slot = 0; rows > 0 && slot < width; ++slot) {
    i64 sum = 0;
    i64 least = LARGEST_I64;
    i64 most = -LARGEST_I64;
#pragma unroll 2
    for (u64 piece = first + slot; piece < after; piece += stride) {
      const i64 value = batch->values[piece];
      sum += value;
      least = min(least, value);
      most = max(most, value);
    }
    hold_shorts(sweep, slot, rows, sum, least, most);
  }
  progress->rows += rows;
  progress->at = batch->starts[after];
  return after;
}

// Adds the batch's fields, and at least one. Tells whether the task is done.
DEVICE bool add_batch(const Text* text, const Batch* batch, const Sweep* sweep, u32 end,
                      Progress* progress) {
  GLOBAL const u8* const bytes = (GLOBAL const u8*)text->words;
  const u32 pieces = batch->pieces;
  for (u32 piece = 0;;) {
    for (; piece < pieces; ++piece) {
      if (progress->column == 0 && batch->values[piece] != NOT_PLAIN) {
        piece = add_plain_rows(text, batch, sweep, piece, end, progress);
        if (progress->at >= end) return true;
        if (piece == pieces) break;
      }
      const u32 next = batch->starts[piece + 1];
      const u32 stop = bytes[next - 1];
      const u32 slot = progress->column - sweep->first;
      if (batch->values[piece] != NOT_PLAIN) {
        if (slot < sweep->width) hold_short(sweep, slot, batch->values[piece]);
        progress->filled = 1;
      } else if (next != progress->at + 1 || (text->separator == ' ' && !is_line_end(stop))) {
        break;  // it is not simply empty
      }
      if (pass_field(progress, next, is_line_end(stop), end)) return true;
    }
    if (piece == pieces && piece > 0) return false;

    Field field = {kUnread, 0, false, false, 0, 0};
    read_short_field(text, progress->at, &field);
    if (field.kind == kUnread) read_any_field(text, progress->at, progress->column == 0, &field);
    const u32 slot = progress->column - sweep->first;
    if (slot < sweep->width) hold_field(sweep, slot, &field);
    if (field.kind != kEmpty) progress->filled = 1;
    if (pass_field(progress, field.next, field.ends_line, end)) return true;
    while (piece < pieces && batch->starts[piece] < field.next) ++piece;
    if (piece == pieces) return false;
  }
}

// Reads the lines that start in [begin, end), and returns how many of them hold anything.
DEVICE u32 add_lines(const Text* text, const Sweep* sweep, u32 begin, u32 end) {
  Progress progress = {find_line_start(text, begin, end), 0, 0, 0};
  Batch batch;
  for (bool done = progress.at >= end; !done && progress.at < text->size;) {
    // Little is read ahead past the task's end, where its last line may soon stop.
    const u32 reach = min(progress.at + kBatchBytes, max(progress.at, end) + 2 * kMaskBytes);
    read_batch(text, progress.at, min(reach, text->size), &batch);
    done = add_batch(text, &batch, sweep, end, &progress);
  }
  return progress.rows;
}
