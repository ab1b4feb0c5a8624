#include "backends/dialect.h"
#include "workloads/arithmetic/hopper/device/wgmma.h"

extern __shared__ u32 local_words[];

// The load of ../kernels.cu, and then two formats by `wgmma`.
extern "C" __global__ void __launch_bounds__(256, 2)
    load_tensor(LoadLaunch launch, GroupRecord* records, u32* /*extra*/) {
  __shared__ u32 b[kWgmmaWords] ALIGNED(128);
  launch.began_on = multiprocessor_id();
  const u32 seals[] = {tensor_seal(kBf16, launch),   tensor_seal(kF16, launch),
                       tensor_seal(kTf32, launch),   tensor_seal(kF8, launch),
                       tensor_seal(kI8, launch),     tensor_seal(kF64, launch),
                       wgmma_seal(kBf16, launch, b), wgmma_seal(kI8, launch, b)};
  report_seals(launch, seals, kSeals, local_words, records);
}
