#include "backends/cuda/launch.hpp"
#include "workloads/common/guard.hpp"
#include "workloads/text/kernels.hpp"

namespace twinbench::text {
namespace {

using i64 = std::int64_t;

#define GLOBAL
#define LOCAL
#define DEVICE_FUNCTION __device__ __forceinline__

DEVICE_FUNCTION u32 trailing_zeros(u64 word) {
  return __popcll(~word & (word - 1));
}

DEVICE_FUNCTION u64 high_product(u64 left, u64 right) {
  return __umul64hi(left, right);
}

DEVICE_FUNCTION u32 add_atomically(u32* to, u32 value) {
  return atomicAdd(to, value);
}

DEVICE_FUNCTION void wait_for_group() {
  __syncthreads();
}

// In the order in which they build on each other.
// clang-format off
#include "workloads/text/text_fields.h"
#include "workloads/text/text_sums.h"
#include "workloads/text/text_task.h"
// clang-format on

static_assert(sizeof(Tally) == kTallyWords * sizeof(u64) &&
              sizeof(Wide) == kWideWords * sizeof(u64));

__global__ void __launch_bounds__(kLargestGroup)
    scan_text(const unsigned char* __restrict__ text, const Task* __restrict__ tasks,
              ScanLaunch launch, u64* scratch, TaskRecord* records, Partial* partials, u32* bins) {
  extern __shared__ u64 shared[];
  const u32 index = launch.first_task + blockIdx.x;
  const Task task = tasks[index];
  scan_task(text, &task, &launch, scratch, shared, records + index, partials, bins, threadIdx.x,
            blockDim.x);
}

class CudaKernels final : public Kernels {
 public:
  explicit CudaKernels(Device& device) : scan_(device, scan_text) {}

  std::size_t max_group_size() const override { return scan_.max_group_size(); }

  void enqueue_scan(const ScanBuffers& buffers, const ScanGrid& grid,
                    const ScanLaunch& launch) override {
    scan_.launch({grid.tasks, grid.group_size, grid.local_bytes},
                 cuda::pointer<unsigned char>(buffers.text), cuda::pointer<Task>(buffers.tasks),
                 launch, cuda::pointer<u64>(buffers.scratch),
                 payload<TaskRecord>(cuda::address(buffers.records)),
                 payload<Partial>(cuda::address(buffers.partials)),
                 payload<u32>(cuda::address(buffers.bins)));
  }

 private:
  cuda::KernelOf<scan_text> scan_;
};

}  // namespace

std::unique_ptr<Kernels> make_kernels(Cuda, Device& device) {
  return std::make_unique<CudaKernels>(device);
}

}  // namespace twinbench::text
