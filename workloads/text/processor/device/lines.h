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

DEVICE void hold_short(const Sweep* sweep, u32 slot, i64 value) {
  LOCAL HeldColumn* const held = sweep->columns + slot;
  held->sum += value;
  held->least = min(held->least, value);
  held->most = max(held->most, value);
  // Each is below 2^50.
  if (++held->shorts % 4096 == 0) widen_short_sum(sweep, slot);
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

// Adds the batch's fields, and at least one. Tells whether the task is done.
DEVICE bool add_batch(const Text* text, const Batch* batch, const Sweep* sweep, u32 end,
                      Progress* progress) {
  GLOBAL const u8* const bytes = (GLOBAL const u8*)text->words;
  const u32 pieces = batch->pieces;
  for (u32 piece = 0;;) {
    for (; piece < pieces; ++piece) {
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
