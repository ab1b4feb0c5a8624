#pragma once

#include "workloads/text/device/lines.h"

// The body of scan_text.

// Left alone, compilers take as many as the odd fields could use, and too few groups run at once.
#define MOST_REGISTERS 72

typedef struct {
  Lookup lookup;
  Exchange exchange;
  u32 checksum;
  u32 any_totals;
  union {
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

// Reads the task's lines tile by tile, and returns this work-item's part of its checksum.
DEVICE u32 read_tiles(const Text* text, GLOBAL const Task* task, LOCAL Workspace* space,
                      const Share* share, Lane* own, GLOBAL u32* bins) {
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
    add_lines(text, task, &space->lookup, &space->stage.index, share, tile.begin, own_lines, own,
              bins);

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

DEVICE void prepare_workspace(GLOBAL const Lookup* lookup, LOCAL Workspace* space) {
  for (u32 at = item_id(); at < sizeof(Lookup) / kVectorBytes; at += group_size()) {
    ((LOCAL uint4*)&space->lookup)[at] = ((GLOBAL const uint4*)lookup)[at];
  }
  if (item_id() == 0) space->checksum = space->any_totals = 0;
  local_barrier();
}

DEVICE void scan_task(GLOBAL const u8* bytes, GLOBAL const Task* task, const ScanLaunch* launch,
                      GLOBAL const Lookup* lookups, LOCAL Workspace* space,
                      GLOBAL TaskRecord* record, GLOBAL Partial* partials, GLOBAL u32* bins) {
  Text text;
  describe_text(bytes + (task->unit_position - launch->text_origin), task, &text);
  prepare_workspace(lookups + task->lookup, space);

  // More columns than work-items take several sweeps, each of `width` columns.
  const u32 sweeps = max(1U, (task->columns + group_size() - 1) / group_size());
  const u32 width = max(1U, (task->columns + sweeps - 1) / sweeps);
  const u32 lanes = group_size() / width;
  const u32 lane = item_id() / width;
  const u32 place = item_id() - lane * width;
  u32 rows = 0;
  for (u32 sweep = 0; sweep < sweeps; ++sweep) {
    const u32 column = sweep * width + place;
    const Share share = {column, lane, lanes, lane < lanes && column < task->columns};
    GLOBAL u32* const own_bins = bins + (task->first_column + column) * (kBins * kBinWords);
    LaneTotals totals;
    Lane own = {NO_SHORTS, &totals, false};
    const u32 checksum = read_tiles(&text, task, space, &share, &own, own_bins);
    if (sweep == 0) add_atomically(&space->checksum, checksum);
    join_lanes(&share, width, space, &own, own_bins);
    if (share.active && lane == 0) {
      if (column == 0)
        rows = totals.count + totals.other + totals.wide.deferred + (u32)totals.late_rows;
      report_column(&totals, launch->nonce, own_bins, partials + task->first_partial + column);
    }
  }
  if (item_id() == 0) {
    const TaskRecord done = {launch->nonce, space->checksum, rows};
    *record = done;
  }
}
