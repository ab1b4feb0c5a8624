#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "backends/device.hpp"
#include "backends/driver_call.hpp"

// What a workload's CUDA implementation needs to launch its kernels.
namespace twinbench::cuda {

void check(cudaError_t status, const char* call, const char* file, int line);

#define TWINBENCH_CUDA_CHECK(call)                                    \
  do {                                                                \
    const ::twinbench::DriverCall in_driver;                          \
    ::twinbench::cuda::check((call), #call, __FILE_NAME__, __LINE__); \
  } while (false)

cudaStream_t stream(Device& device);
void* address(const Buffer& buffer);

template <typename T>
T* pointer(const Buffer& buffer) {
  return static_cast<T*>(address(buffer));
}

struct Grid {
  dim3 groups;
  dim3 group_size;
  std::size_t shared_bytes = 0;
};

// A kernel, loaded on construction so that no launch waits for the driver's compiler.
template <typename... Parameters>
class Kernel {
 public:
  Kernel(Device& device, void (*function)(Parameters...))
      : function_(reinterpret_cast<const void*>(function)), stream_(stream(device)) {
    const Compilation compilation;
    TWINBENCH_CUDA_CHECK(cudaFuncGetAttributes(&attributes_, function_));
  }

  std::size_t max_group_size() const { return attributes_.maxThreadsPerBlock; }

  // How many groups of this shape one multiprocessor holds at once.
  int resident_groups(int group_size, std::size_t shared_bytes = 0) const {
    int groups = 0;
    TWINBENCH_CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&groups, function_,
                                                                       group_size, shared_bytes));
    return groups;
  }

  void launch(const Grid& grid, Parameters... arguments) const {
    void* addresses[] = {static_cast<void*>(&arguments)..., nullptr};
    TWINBENCH_CUDA_CHECK(cudaLaunchKernel(function_, grid.groups, grid.group_size, addresses,
                                          grid.shared_bytes, stream_));
  }

 private:
  const void* function_;
  cudaStream_t stream_;
  cudaFuncAttributes attributes_{};
};

// The Kernel type for a function: `KernelOf<scan> scan_{device, scan};`
template <auto Function>
using KernelOf = decltype(Kernel(std::declval<Device&>(), Function));

}  // namespace twinbench::cuda
