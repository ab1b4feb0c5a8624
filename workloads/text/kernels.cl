#include "backends/dialect.h"

#ifndef COLUMNS_OF_ITEM
#define COLUMNS_OF_ITEM 1
#define MOST_REGISTERS 72
#endif
#include "workloads/text/device/tiles.h"

// Parses and sums delimited text, a work-group to a task and a tile of 8 KiB at a time. Each
// work-item follows an automaton through 64 bytes, and together they list where the tile's fields
// start. Then each reads one column of some of the lines, so that its totals stay in registers.
__kernel void scan_text(ScanLaunch launch, GLOBAL const u8* restrict text,
                        GLOBAL const Task* restrict tasks, GLOBAL const Lookup* restrict lookups,
                        GLOBAL TaskRecord* records, GLOBAL Partial* partials, GLOBAL u32* bins,
                        LOCAL uint4* workspace) {
  const u32 index = launch.first_task + group_id();
  scan_task(text, tasks + index, &launch, lookups, (LOCAL Workspace*)workspace, records + index,
            partials, bins);
}
