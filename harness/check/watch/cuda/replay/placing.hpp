#pragma once

#include <map>
#include <vector>

#include "harness/check/watch/cuda/replay/workbench.hpp"

namespace twinbench::watch {

// Streams whose launches use only some of the multiprocessors: CUDA's green contexts. Its work
// throws Refusal.
class Placer {
 public:
  struct Place {
    CUstream stream = nullptr;
    std::vector<std::uint64_t> multiprocessors;
  };

  explicit Placer(const CudaWorkbench& bench);

  // 0 where the driver or the toolkit of this build cannot place launches.
  std::uint32_t parts() const { return parts_.size(); }
  const Place& place_of(const Placement& placement);

 private:
#if CUDA_VERSION < 12060
  using CUdevResource = int;
#endif
  CUstream make_stream(const Placement& placement);

  const CudaWorkbench& bench_;
  std::vector<CUdevResource> parts_;
  std::map<Placement, Place> places_;
};

}  // namespace twinbench::watch
