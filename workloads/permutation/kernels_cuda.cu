#include <algorithm>

#include "backends/cuda/launch.hpp"
#include "workloads/common/guard.hpp"
#include "workloads/permutation/kernels.hpp"

// The words that the shared kernel sources use, in CUDA.
#define DEVICE __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define LOCAL_ID threadIdx.x
#define GROUP_ID blockIdx.x
#define GROUP_SIZE blockDim.x
#define BARRIER __syncthreads()
#define LEADING_ZEROS __clz
#define UNROLL _Pragma("unroll")
#define UNROLL_HEADS _Pragma("unroll 4")  // unrolled wholly, the loop is slower
#define LANES 1
#define LOAD_LANES(index, values) (values)[index]
#define SUM_OF_LANES
#define LEAST_OF_LANES
#define MOST_OF_LANES

namespace twinbench::permutation {
namespace {

using Lanes = u32;

#include "workloads/permutation/permutation_orders.h"
#include "workloads/permutation/permutation_scan.h"

__global__ void scan_kernel(ScanLaunch launch, const u32* all_distances, const u64* splits,
                            Totals* partials) {
  __shared__ u32 distances[kMostCities * kMostCities];
  extern __shared__ Totals shared[];
  scan(launch, all_distances, splits, partials, distances, shared);
}

__global__ void gather_kernel(ScanLaunch launch, const u32* all_distances, const u64* splits,
                              const Totals* partials, Totals* result) {
  __shared__ u32 distances[kMostCities * kMostCities];
  extern __shared__ Totals shared[];  // NOLINT(readability-redundant-declaration)
  gather(launch, all_distances, splits, partials, result, distances, shared);
}

class CudaKernels : public Kernels {
 public:
  explicit CudaKernels(Device& device)
      : scan_(device, scan_kernel), gather_(device, gather_kernel) {}

  u64 max_group_size() const override {
    return std::min(scan_.max_group_size(), gather_.max_group_size());
  }

  void enqueue(const ScanLaunch& launch, u32 group_size, const ScanBuffers& buffers) override {
    const auto* distances = cuda::pointer<u32>(buffers.distances);
    const auto* splits = cuda::pointer<u64>(buffers.splits);
    auto* partials = payload<Totals>(cuda::address(buffers.partials));
    auto* result = payload<Totals>(cuda::address(buffers.result));
    const std::size_t shared = group_size * sizeof(Totals);
    scan_.launch({launch.groups, group_size, shared}, launch, distances, splits, partials);
    gather_.launch({1, group_size, shared}, launch, distances, splits, partials, result);
  }

 private:
  cuda::KernelOf<scan_kernel> scan_;
  cuda::KernelOf<gather_kernel> gather_;
};

}  // namespace

std::unique_ptr<Kernels> make_kernels(Cuda, Device& device) {
  return std::make_unique<CudaKernels>(device);
}

}  // namespace twinbench::permutation
