#include "backends/cuda/launch.hpp"
#include "workloads/ceilings/probe.hpp"
#include "workloads/common/guard.hpp"

namespace twinbench::ceilings {
namespace {

using Lanes = unsigned;
#define CHAIN_FUNCTION __device__ __forceinline__
#include "workloads/ceilings/integer_chains.h"

__global__ void integer_probe(const Lanes* seeds, unsigned key, unsigned factor, unsigned turns,
                              Lanes* results) {
  const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;
  results[item] = run_chains(seeds[item % kSeeds] + key, factor, turns);
}

__global__ void store_probe(uint4* to, unsigned word) {
  to[blockIdx.x * blockDim.x + threadIdx.x] = {word, word, word, word};
}

class CudaProbe : public Probe {
 public:
  explicit CudaProbe(Device& device)
      : integers_(device, integer_probe), stores_(device, store_probe) {}

  std::size_t lanes_per_item() const override { return 1; }
  std::size_t max_group_size() const override {
    return std::min(integers_.max_group_size(), stores_.max_group_size());
  }

  void enqueue(const ProbeLaunch& launch, const Buffer& seeds, Buffer& results) override {
    integers_.launch({dim3(launch.groups), dim3(launch.group_size)}, cuda::pointer<Lanes>(seeds),
                     launch.key, launch.factor, launch.turns,
                     payload<Lanes>(cuda::address(results)));
  }

  void enqueue_stores(Buffer& buffer, Range bytes, std::uint32_t word) override {
    const std::uint64_t first = bytes.begin / sizeof(uint4);
    stores_.launch({dim3(bytes.size() / sizeof(uint4) / group_size()), dim3(group_size())},
                   cuda::pointer<uint4>(buffer) + first, word);
  }

 private:
  cuda::KernelOf<integer_probe> integers_;
  cuda::KernelOf<store_probe> stores_;
};

}  // namespace

std::unique_ptr<Probe> make_probe(Cuda, Device& device) {
  return std::make_unique<CudaProbe>(device);
}

}  // namespace twinbench::ceilings
