#include "backends/dialect.h"

#ifndef COLUMNS_OF_ITEM
#define COLUMNS_OF_ITEM 1
#define MOST_REGISTERS 72
#endif
#include "workloads/text/device/tiles.h"

static_assert(sizeof(Workspace) <= (TRIES_PLAIN_ROWS ? kPlainWorkspaceBytes : kWorkspaceBytes));

extern __shared__ uint4 workspace[];

// Parses and sums delimited text, a work-group to a task and a tile of 8 KiB at a time. Each
// work-item follows an automaton through 64 bytes, and together they list where the tile's fields
// start. Then each reads one column of some of the lines, so that its totals stay in registers.
extern "C" __global__ void __launch_bounds__(kLargestGroup,
                                             (64 << 10) / kLargestGroup / MOST_REGISTERS)
    scan_text(ScanLaunch launch, const u8* __restrict__ text, const Task* __restrict__ tasks,
              const Lookup* __restrict__ lookups, TaskRecord* records, Partial* partials,
              u32* bins) {
  const u32 index = launch.first_task + group_id();
  scan_task(text, tasks + index, &launch, lookups, (Workspace*)workspace, records + index, partials,
            bins);
}
