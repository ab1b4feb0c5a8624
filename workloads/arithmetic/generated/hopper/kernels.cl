#include "backends/dialect.h"
#include "workloads/arithmetic/generated/hopper/device/forms.h"
// After the forms.
#include "workloads/arithmetic/generated/device/interpreter.h"

#define MOST_REGISTERS 255

// The kernel of ../kernels.cl, over the instructions that only Hopper has.
__kernel void run_program(ProgramLaunch launch, GLOBAL const u32* steps,
                          GLOBAL StreamRecord* records, GLOBAL Evaluation* trace,
                          GLOBAL u64* cells) {
  LOCAL u64 room[kLocalWords];
  LOCAL u32 totals[kTotals];
  interpret(launch, steps, records, trace, cells, set_up(cells, room), totals);
}
