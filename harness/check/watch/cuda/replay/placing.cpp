#include "harness/check/watch/cuda/replay/placing.hpp"

#include "harness/check/watch/cuda/probes.hpp"

namespace twinbench::watch {

#if CUDA_VERSION >= 12060

Placer::Placer(const CudaWorkbench& bench) : bench_(bench) {
  constexpr unsigned kLeastParts = 8;  // to set a suspect against
  try {
    CUdevResource whole{};
    TWINBENCH_MUST("placing it", cuDeviceGetDevResource, bench.device, &whole,
                   CU_DEV_RESOURCE_TYPE_SM);
    unsigned count = whole.sm.smCount;
    parts_.resize(count);
    TWINBENCH_MUST("placing it", cuDevSmResourceSplitByCount, parts_.data(), &count, &whole,
                   nullptr, CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING, 2);
    parts_.resize(count < kLeastParts ? 0 : count);
    if (!parts_.empty()) place_of(cut({0, count}, 2)[0]);
  } catch (const Refusal&) {
    parts_.clear();
  }
}

CUstream Placer::make_stream(const Placement& placement) {
  if (placement.first + placement.count > parts()) throw Refusal("it could not be placed again");
  CUdevResourceDesc share = nullptr;
  CUgreenCtx context = nullptr;
  CUstream stream = nullptr;
  TWINBENCH_MUST("placing it", cuDevResourceGenerateDesc, &share, &parts_[placement.first],
                 placement.count);
  TWINBENCH_MUST("placing it", cuGreenCtxCreate, &context, share, bench_.device,
                 CU_GREEN_CTX_DEFAULT_STREAM);
  TWINBENCH_MUST("placing it", cuGreenCtxStreamCreate, &stream, context, CU_STREAM_NON_BLOCKING, 0);
  return stream;
}

#else

Placer::Placer(const CudaWorkbench& bench) : bench_(bench) {}

CUstream Placer::make_stream(const Placement& /*placement*/) {
  throw Refusal("this build cannot place launches");
}

#endif

// The driver does not say which multiprocessors a part has, so a kernel looks.
const Placer::Place& Placer::place_of(const Placement& placement) {
  constexpr unsigned kBlocksForEachPart = 32, kThreads = 1024;
  if (const auto known = places_.find(placement); known != places_.end()) return known->second;
  Place place{make_stream(placement)};
  const Scratch seen(std::vector<unsigned>(kMostMultiprocessors), place.stream);
  launch_probe(probe_named(bench_.context, "twinbench_find_multiprocessors"),
               std::size_t{kBlocksForEachPart} * placement.count, kThreads, place.stream,
               seen.address);
  std::uint64_t id = 0;
  for (const unsigned mark : seen.read<unsigned>(kMostMultiprocessors, place.stream)) {
    if (mark != 0) place.multiprocessors.push_back(id);
    ++id;
  }
  return places_[placement] = place;
}

}  // namespace twinbench::watch
