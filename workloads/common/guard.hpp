#pragma once

#include <cstdint>

namespace twinbench {

// An OutputBuffer's payload starts this far into its Buffer. OpenCL kernels skip it with
// PAYLOAD(type, pointer) from prelude.cl; CUDA launches with payload<T>(pointer).
inline constexpr std::uint64_t kGuardBytes = 4096;

template <typename T>
T* payload(void* buffer_address) {
  return reinterpret_cast<T*>(static_cast<char*>(buffer_address) + kGuardBytes);
}

}  // namespace twinbench
