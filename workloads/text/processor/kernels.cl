#include "backends/dialect.h"
#include "workloads/text/processor/device/lines.h"

// scan_text for a processor with vectors, and so without a twin in CUDA. One work-item reads a
// whole task. `columns` has room for `held_columns`, and a wider task is read in several sweeps.
__kernel void scan_text_on_processor(ScanLaunch launch, GLOBAL const u8* restrict bytes,
                                     GLOBAL const Task* restrict tasks, GLOBAL TaskRecord* records,
                                     GLOBAL Partial* partials, GLOBAL u32* bins, u32 held_columns,
                                     LOCAL HeldColumn* restrict columns) {
  const u32 index = launch.first_task + group_id();
  const Task task = tasks[index];
  GLOBAL const u8* const unit = bytes + (task.unit_position - launch.text_origin);
  Text text;
  describe_text(unit, tasks + index, &text);

  TaskRecord record = {launch.nonce, 0, 0};
  for (u32 word = task.begin / 4; word < task.end / 4; ++word) {
    record.checksum += weigh_word(((GLOBAL const u32*)unit)[word], word);
  }
  for (u32 first = 0; first < task.columns; first += held_columns) {
    const Sweep sweep = {columns, bins + (task.first_column + first) * (kBins * kBinWords), first,
                         min(held_columns, task.columns - first)};
    clear_columns(&sweep);
    record.rows = add_lines(&text, &sweep, task.begin, min(task.end, text.size));
    report_columns(&sweep, launch.nonce, partials + task.first_partial + first);
  }
  records[index] = record;
}
