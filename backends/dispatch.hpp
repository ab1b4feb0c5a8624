#pragma once

#include <stdexcept>

#include "backends/device.hpp"
#include "build_config.hpp"

namespace twinbench {

struct Cuda {};
struct OpenCl {};

// Calls make(Cuda{}) or make(OpenCl{}). The overload for a backend left out of the build is
// never instantiated, so it needs no definition.
template <typename Make>
auto on_backend(Backend backend, Make make) {
  if constexpr (kWithCuda) {
    if (backend == Backend::cuda) return make(Cuda{});
  }
  if constexpr (kWithOpenCl) {
    if (backend == Backend::opencl) return make(OpenCl{});
  }
  throw std::logic_error("this build lacks the device's backend");
}

}  // namespace twinbench
