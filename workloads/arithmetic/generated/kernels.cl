#include "backends/dialect.h"
// Before the choice, since a header is put in place only once.
#include "workloads/arithmetic/generated/device/bursts.h"
#if PTX_LEVEL > 0
#include "workloads/arithmetic/generated/device/ptx_forms.h"
#else
#include "workloads/arithmetic/generated/device/opencl_forms.h"
#endif
#include "workloads/arithmetic/generated/device/interpreter.h"

// Each group runs one stream of a program, and seals every result.
__kernel void run_program(ProgramLaunch launch, GLOBAL const u32* steps,
                          GLOBAL StreamRecord* records, GLOBAL Evaluation* trace,
                          GLOBAL u64* cells) {
  LOCAL u64 local_cells[kMostItems * kCells] ALIGNED(16);
  LOCAL u32 totals[kTotals];
  interpret(launch, steps, records, trace, cells, local_cells, totals);
}
