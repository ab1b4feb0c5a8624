#pragma once

#include <cuda.h>

#include <memory>
#include <string>

#include "backends/device.hpp"
#include "backends/driver_call.hpp"
#include "platform/names.hpp"

// CUDA's driver API, found at run time, with errors turned into DeviceError.
namespace twinbench::cuda {

inline constexpr const char* kDriverLibrary = platform::kCudaLibrary;

// Calls a function of the driver, and gives its status.
#define TWINBENCH_CUDA_TRY(function, ...) \
  TWINBENCH_DRIVER_CALL(::twinbench::cuda::kDriverLibrary, function, __VA_ARGS__)

// The same, but throws unless it succeeds.
#define TWINBENCH_CUDA(function, ...)                                                           \
  ::twinbench::cuda::check(TWINBENCH_CUDA_TRY(function, __VA_ARGS__), #function, __FILE_NAME__, \
                           __LINE__)

void check(CUresult status, const char* call, const char* file, int line);
std::string describe_status(CUresult status);  // "out of memory (CUDA_ERROR_OUT_OF_MEMORY)"
// What to do about an error that says nothing against the card; nothing for any other.
std::optional<std::string> fix_on_host(CUresult status);

DeviceInfo describe(CUdevice card);

// Null if cuBLASLt is not installed, or was not when this was built.
std::unique_ptr<MatrixLibrary> load_cublas(Device& device);
// Null if NCCL is not installed.
std::unique_ptr<Collective> load_nccl(Device& device);

// For libraries that launch kernels of their own. The device's context becomes the current one.
CUstream stream(Device& device);
// The launch that is being timed also loads a kernel, and so is no measurement.
void note_compilation(Device& device);
CUdeviceptr address(const Buffer& buffer);

}  // namespace twinbench::cuda
