#include "backends/dialect.h"
#include "workloads/arithmetic/device/chains.h"
#include "workloads/arithmetic/device/local_memory.h"
#include "workloads/arithmetic/device/special.h"
#include "workloads/arithmetic/device/tensor.h"

// Every group of a load does the same work, in registers or local memory, and reports only its
// seals and its multiprocessor. So one wrong record names the place at fault. `extra` is a second
// output, for the two loads that have one.

#define LOAD(name)                                                                      \
  __kernel void name(LoadLaunch launch, GLOBAL GroupRecord* records, GLOBAL u32* extra, \
                     LOCAL u32* local_words)

// Eight chaotic chains of fused multiply-adds in each lane, reseeded every 256 operations.
LOAD(load_f32) {
  launch.began_on = multiprocessor_id();
  const u32 seal = chains_f32(launch);
  report_seals(launch, &seal, 1, local_words, records);
}

#if HAS_F64
// The same in doubles.
LOAD(load_f64) {
  launch.began_on = multiprocessor_id();
  const u32 seal = chains_f64(launch);
  report_seals(launch, &seal, 1, local_words, records);
}
#endif

#if HAS_F16
// The same in pairs of halves.
LOAD(load_f16) {
  launch.began_on = multiprocessor_id();
  const u32 seal = chains_f16(launch);
  report_seals(launch, &seal, 1, local_words, records);
}
#endif

// Chains of integer multiply-adds, shifts and logic.
LOAD(load_i32) {
  launch.began_on = multiprocessor_id();
  const u32 seal = chains_i32(launch);
  report_seals(launch, &seal, 1, local_words, records);
}

// Six functions of each random operand. The first group also writes some values out.
LOAD(load_special) {
  launch.began_on = multiprocessor_id();
  u32 seals[kSpecialFunctions + 1];
  special_seals(launch, seals, (GLOBAL float*)extra);
  report_seals(launch, seals, kSpecialFunctions + 1, local_words, records);
}

#if PTX_LEVEL != 90  // hopper/ has its own, and the compiler is slow
// Each warp keeps 16 independent tiles of sums going from registers, in one format after another.
LOAD(load_tensor) {
  launch.began_on = multiprocessor_id();
  const u32 seals[] = {tensor_seal(kBf16, launch), tensor_seal(kF16, launch),
                       tensor_seal(kTf32, launch), tensor_seal(kF8, launch),
                       tensor_seal(kI8, launch),   tensor_seal(kF64, launch)};
  report_seals(launch, seals, kF64 + 1, local_words, records);
}
#endif

// Writes and reads back all the local memory that one group can have.
__kernel void load_shared(LoadLaunch launch, GLOBAL GroupRecord* records, GLOBAL u32* extra,
                          LOCAL uint4* runs) {
  launch.began_on = multiprocessor_id();
  const u32 seal = shared_seal(launch, runs);
  report_seals(launch, &seal, 1, (LOCAL u32*)runs, records);
}

// Atomics on the group's own counters, and on counters that all groups contend for.
LOAD(load_atomic) {
  launch.began_on = multiprocessor_id();
  const u32 seal = atomic_seal(launch, local_words, extra);
  report_seals(launch, &seal, 1, local_words, records);
}
