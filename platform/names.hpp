#pragma once

#include <array>
#include <string>

// What this system calls things that every system has.
namespace twinbench::platform {

#ifdef _WIN32
inline constexpr const char* kCudaLibrary = "nvcuda.dll";
inline constexpr const char* kNvmlLibrary = "nvml.dll";
inline constexpr const char* kNcclLibrary = "nccl.dll";
inline constexpr const char* kOpenClLoader = "OpenCL.dll";
inline constexpr const char* kNvidiaOpenClLibrary = "nvopencl64.dll";
inline constexpr std::array kCuptiLibraries = {"cupti64_*.dll"};
inline std::string cublas_library(int version) {
  return "cublasLt64_" + std::to_string(version) + ".dll";
}
inline constexpr const char* kHowToGetOpenCl = "install your card's driver from its maker";
// It names the libraries that run_command loads into a program, before any of the program's code.
inline constexpr const char* kPreloadVariable = "TWINBENCH_PRELOAD";
inline constexpr char kListSeparator = ';';  // between the paths of a variable
inline constexpr bool kCardsHaveLuids = true;
inline constexpr bool kHasIcdFiles = false;  // the loader finds its drivers in the registry
#else
inline constexpr const char* kCudaLibrary = "libcuda.so.1";
inline constexpr const char* kNvmlLibrary = "libnvidia-ml.so.1";
inline constexpr const char* kNcclLibrary = "libnccl.so.2";
inline constexpr const char* kOpenClLoader = "libOpenCL.so.1";
inline constexpr const char* kNvidiaOpenClLibrary = "libnvidia-opencl.so.1";
inline constexpr std::array kCuptiLibraries = {"libcupti.so.13", "libcupti.so.12", "libcupti.so"};
inline std::string cublas_library(int version) {
  return "libcublasLt.so." + std::to_string(version);
}
inline constexpr const char* kHowToGetOpenCl =
    "install ocl-icd-libopencl1, and your card's OpenCL driver or pocl-opencl-icd";
inline constexpr const char* kPreloadVariable = "LD_PRELOAD";
inline constexpr char kListSeparator = ':';
inline constexpr bool kCardsHaveLuids = false;
inline constexpr bool kHasIcdFiles = true;
#endif

}  // namespace twinbench::platform
