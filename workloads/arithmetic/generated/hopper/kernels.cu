#include "backends/dialect.h"
#include "workloads/arithmetic/generated/hopper/device/forms.h"
// After the forms.
#include "workloads/arithmetic/generated/device/interpreter.h"

// The kernel of ../kernels.cu, over the instructions that only Hopper has.
extern "C" __global__ void __launch_bounds__(kMostItems, 1)
    run_program(ProgramLaunch launch, const u32* steps, StreamRecord* records, Evaluation* trace,
                u64* cells) {
  __shared__ u64 room[kLocalWords];
  __shared__ u32 totals[kTotals];
  interpret(launch, steps, records, trace, cells, set_up(cells, room), totals);
}
