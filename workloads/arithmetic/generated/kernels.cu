#include "backends/dialect.h"
#include "workloads/arithmetic/generated/device/ptx_forms.h"
// After the forms.
#include "workloads/arithmetic/generated/device/interpreter.h"

// Each group runs one stream of a program, and seals every result.
extern "C" __global__ void __launch_bounds__(kMostItems, 4)
    run_program(ProgramLaunch launch, const u32* steps, StreamRecord* records, Evaluation* trace,
                u64* cells) {
  __shared__ u64 local_cells[kMostItems * kCells] ALIGNED(16);
  __shared__ u32 totals[kTotals];
  interpret(launch, steps, records, trace, cells, local_cells, totals);
}
