#pragma once

#include "workloads/text/device/lines.h"
#include "workloads/text/device/plain_rows.h"

// The body of scan_text. Its program defines COLUMNS_OF_ITEM, which one sweep reads, and
// MOST_REGISTERS: left alone, compilers take as many as the odd fields could use, and too few
// groups run at once. It may define TRIES_PLAIN_ROWS.

#ifndef TRIES_PLAIN_ROWS
#define TRIES_PLAIN_ROWS 0
#endif

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare
#define EACH_COLUMN(at) UNROLL for (u32 at = 0; at < COLUMNS_OF_ITEM; ++at)

typedef struct {
  Lookup lookup;
  Exchange exchange;
  u32 checksum;
  u32 any_totals;
  u32 any_odd_row;
  union {
#if TRIES_PLAIN_ROWS
    StagedText text;
#endif
    Index index;
    Shorts shorts[kLargestGroup];  // after the last tile
    LaneTotals totals[kLargestGroup / 2];
  } stage;
} Workspace;

// Within a line any state will do: that line is another task's, and its end resets them all.
DEVICE u32 first_step_of(const Text* text, u32 at) {
  GLOBAL const u8* const bytes = (GLOBAL const u8*)text->words;
  while (at > 0 && (bytes[at - 1] == ' ' || (bytes[at - 1] == '\t' && text->separator != '\t'))) {
    --at;
  }
  return step_into(at == 0 || is_line_end(bytes[at - 1]) ? kBeforeLine : kInField);
}

#if TRIES_PLAIN_ROWS
// Like read_tiles, but it sets `any_odd_row` instead, and leaves `own` alone, unless the task is
// all plain rows.
DEVICE u32 read_plain_tiles(const Text* text, GLOBAL const Task* task, LOCAL Workspace* space,
                            const Share* share, Shorts* own) {
  const u32 columns = min(max(task->columns, 1U), (u32)kPlainColumns);
  LOCAL const u32* const words = (LOCAL const u32*)&space->stage.text;
  Shorts totals[kPlainColumns];
  UNROLL for (u32 column = 0; column < kPlainColumns; ++column) totals[column] = *own;
  bool at_line = item_id() == 0 && first_step_of(text, task->begin) == step_into(kBeforeLine);
  u32 checksum = 0;
  u32 begin = task->begin;
  do {
    checksum +=
        stage_text(text, begin, min(task->end, begin + kPlainTileBytes), &space->stage.text);
    local_barrier();
    const u32 span = item_id() * kSpanBytes;
    const u32 end = min(task->end - begin, span + kSpanBytes + 1);
    const u32 first = at_line ? span : find_line_end(words, span, end) + 1;
    if (!add_plain_rows(text, &space->lookup, words, first, end, columns, totals))
      set_atomically(&space->any_odd_row, 1);
    local_barrier();
    begin += kPlainTileBytes;
    at_line = false;
  } while (begin < task->end && space->any_odd_row == 0);
  deal_columns(totals, columns, share, space->any_odd_row == 0, space->stage.shorts, own);
  return checksum;
}
#endif

// Reads the task's lines tile by tile, and returns this work-item's part of its checksum.
DEVICE u32 read_tiles(const Text* text, GLOBAL const Task* task, LOCAL Workspace* space,
                      const Share* shares, Lane* own, GLOBAL u32* const* bins) {
  LOCAL Exchange* const exchange = &space->exchange;
  const u32 unit_bytes = text->size + kSlackBytes;
  const u32 end = task->end;
  const u32 columns = task->columns;
  Tile tile = {task->begin, first_step_of(text, task->begin), columns};
  u32 checksum = 0;
  bool more = true;
  do {
    const u32 weight = index_tile((GLOBAL const uint4*)text->words, unit_bytes, &space->lookup,
                                  &tile, exchange, &space->stage.index);
    // The task's last line may run past its end. Lines that start there are the next task's.
    const u32 chunks = exchange->chunks;
    const u32 bytes_left = end - min(end, tile.begin);
    const u32 own_chunks = min(chunks, (bytes_left + kChunkBytes - 1) / kChunkBytes);
    const u32 own_lines = own_chunks == 0 ? 0 : LINES_IN(exchange->counts[0][own_chunks - 1]);
    if (item_id() < own_chunks) checksum += weight;
    EACH_COLUMN(at) {
      add_lines(text, task, &space->lookup, &space->stage.index, shares + at, tile.begin, own_lines,
                own + at, bins[at]);
    }

    const u32 counts = exchange->counts[0][chunks - 1];
    const i32 open = (i32)FIELDS_IN(counts) - space->stage.index.first_fields[LINES_IN(counts)];
    tile.begin += chunks * kChunkBytes;
    tile.first_step = exchange->last_steps[chunks - 1];
    tile.open_fields = min((u32)open, columns);
    const bool unfinished = LINES_IN(counts) == own_lines && tile.open_fields < columns;
    more = tile.begin < (unfinished ? unit_bytes : end);
  } while (more);
  return checksum;
}

// Brings all that the work-items know of each column into the totals of its lane 0.
DEVICE void join_lanes(const Share* share, u32 width, LOCAL Workspace* space, Lane* own,
                       GLOBAL u32* bins) {
  const u32 slot = item_id();
  local_barrier();
  LOCAL Shorts* const shared = space->stage.shorts + slot;
  shared->sum = own->shorts.sum, shared->count = own->shorts.count;
  shared->least = own->shorts.least, shared->most = own->shorts.most;
  if (own->has_totals) space->any_totals = 1;
  local_barrier();
  if (share->active && share->lane == 0) {
    join_shorts(totals_of(own), shared, share->lanes, width, bins);
  }
  // Each round, the upper half of the lanes that are left hand their totals to the lower.
  for (u32 left = space->any_totals != 0 ? share->lanes : 1; left > 1; left = (left + 1) / 2) {
    const u32 kept = (left + 1) / 2;
    LaneTotals* const totals = totals_of(own);
    local_barrier();
    if (share->active && share->lane >= kept && share->lane < left) {
      space->stage.totals[slot - kept * width] = *totals;
    }
    local_barrier();
    if (share->active && share->lane + kept < left) {
      join_totals(totals, space->stage.totals + slot, bins);
    }
  }
}

DEVICE void prepare_workspace(GLOBAL const Lookup* lookup, u32 columns, LOCAL Workspace* space) {
  for (u32 at = item_id(); at < sizeof(Lookup) / kVectorBytes; at += group_size()) {
    ((LOCAL uint4*)&space->lookup)[at] = ((GLOBAL const uint4*)lookup)[at];
  }
  if (item_id() == 0) {
    space->checksum = space->any_totals = 0;
    space->any_odd_row = columns == 0 || columns > kPlainColumns || group_size() != kLargestGroup;
  }
  local_barrier();
}

DEVICE void scan_task(GLOBAL const u8* bytes, GLOBAL const Task* task, const ScanLaunch* launch,
                      GLOBAL const Lookup* lookups, LOCAL Workspace* space,
                      GLOBAL TaskRecord* record, GLOBAL Partial* partials, GLOBAL u32* bins) {
  Text text;
  describe_text(bytes + (task->unit_position - launch->text_origin), task, &text);
  prepare_workspace(lookups + task->lookup, task->columns, space);

  const u32 width = max(1U, min(task->columns, group_size()));
  const u32 lanes = group_size() / width;
  const u32 lane = item_id() / width;
  const u32 place = item_id() - lane * width;
  u32 rows = 0;
  for (u32 first = 0; first < max(1U, task->columns); first += COLUMNS_OF_ITEM * width) {
    Share shares[COLUMNS_OF_ITEM];
    GLOBAL u32* own_bins[COLUMNS_OF_ITEM];
    LaneTotals totals[COLUMNS_OF_ITEM];
    Lane own[COLUMNS_OF_ITEM];
    EACH_COLUMN(at) {
      const u32 column = first + at * width + place;
      const Share share = {column, lane, lanes, lane < lanes && column < task->columns};
      const Lane fresh = {NO_SHORTS, totals + at, false, false};
      shares[at] = share;
      own[at] = fresh;
      own_bins[at] = bins + (task->first_column + column) * (kBins * kBinWords);
    }
#if TRIES_PLAIN_ROWS
    u32 checksum = read_plain_tiles(&text, task, space, shares, &own->shorts);
    if (space->any_odd_row != 0) checksum = read_tiles(&text, task, space, shares, own, own_bins);
#else
    const u32 checksum = read_tiles(&text, task, space, shares, own, own_bins);
#endif
    if (first == 0) add_atomically(&space->checksum, checksum);
    EACH_COLUMN(at) {
      join_lanes(shares + at, width, space, own + at, own_bins[at]);
      if (!shares[at].active || lane != 0) continue;
      const LaneTotals* const all = totals + at;
      if (shares[at].column == 0)
        rows = all->count + all->other + all->wide.deferred + (u32)all->late_rows;
      report_column(all, launch->nonce, own_bins[at],
                    partials + task->first_partial + shares[at].column);
    }
  }
  if (item_id() == 0) {
    const TaskRecord done = {launch->nonce, space->checksum, rows};
    *record = done;
  }
}
