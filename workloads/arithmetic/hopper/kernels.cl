#include "backends/dialect.h"
#include "workloads/arithmetic/hopper/device/wgmma.h"

#define MOST_REGISTERS 128

// The load of ../kernels.cl, and then two formats by `wgmma`.
__kernel void load_tensor(LoadLaunch launch, GLOBAL GroupRecord* records, GLOBAL u32* extra,
                          LOCAL u32* local_words) {
  LOCAL u32 b[kWgmmaWords] ALIGNED(128);
  launch.began_on = multiprocessor_id();
  const u32 seals[] = {tensor_seal(kBf16, launch),   tensor_seal(kF16, launch),
                       tensor_seal(kTf32, launch),   tensor_seal(kF8, launch),
                       tensor_seal(kI8, launch),     tensor_seal(kF64, launch),
                       wgmma_seal(kBf16, launch, b), wgmma_seal(kI8, launch, b)};
  report_seals(launch, seals, kSeals, local_words, records);
}
