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

class CudaProbe : public Probe {
 public:
  explicit CudaProbe(Device& device) : kernel_(device, integer_probe) {}

  std::size_t lanes_per_item() const override { return 1; }
  std::size_t max_group_size() const override { return kernel_.max_group_size(); }

  void enqueue(const ProbeLaunch& launch, const Buffer& seeds, Buffer& results) override {
    kernel_.launch({dim3(launch.groups), dim3(launch.group_size)}, cuda::pointer<Lanes>(seeds),
                   launch.key, launch.factor, launch.turns, payload<Lanes>(cuda::address(results)));
  }

 private:
  cuda::KernelOf<integer_probe> kernel_;
};

}  // namespace

std::unique_ptr<Probe> make_probe(Cuda, Device& device) {
  return std::make_unique<CudaProbe>(device);
}

}  // namespace twinbench::ceilings
