#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "backends/device.hpp"

namespace twinbench::fill::math {

using std::atan2, std::cos, std::erf, std::exp, std::fma, std::hypot, std::log, std::pow, std::sin,
    std::sqrt, std::tan, std::tanh;

template <typename Real>
Real rsqrt(Real x) {
  return 1 / sqrt(x);
}

#define MATH_FUNCTION template <typename Real>
#include "workloads/fill/math/math_functions.h"

inline std::uint32_t sample_of(std::uint64_t element, std::uint32_t nonce) {
  return MATH_SAMPLE(element, nonce);
}

#undef MATH_FUNCTION
#undef MATH_SAMPLE

// Magnitudes from 2^lowest up to 2^highest.
struct Domain {
  int lowest = 0;
  int highest = 1;
  bool either_sign = true;
};

// A bound in ULP that only the nearest value, with ties to even, meets.
inline constexpr double kCorrectlyRounded = 0.5;

struct Function {
  std::string_view name;
  int operands;
  Domain x;
  Domain others;
  double cuda;
  double opencl_f32;
  double opencl_f64;
  double embedded;  // OpenCL's embedded profile

  double bound(const DeviceInfo& device, bool doubles) const {
    if (device.backend == Backend::cuda) return cuda;
    return device.embedded_profile ? embedded : doubles ? opencl_f64 : opencl_f32;
  }
};

// In the order of the enum. NVIDIA's figures for library functions are measured, not promised,
// and change between toolkits, so CUDA gets OpenCL's bound where that is the wider one.
inline constexpr std::array<Function, kFunctions> kFunctionTable = {{
    {"add", 2, {-12, 12}, {-12, 12}, 0.5, 0.5, 0.5, 1},
    {"multiply", 2, {-16, 16}, {-16, 16}, 0.5, 0.5, 0.5, 1},
    {"fma", 3, {-6, 6}, {-6, 6}, 0.5, 0.5, 0.5, 1},
    {"divide", 2, {-16, 16}, {-16, 16}, 0.5, 2.5, 0.5, 3},
    {"sqrt", 1, {-30, 30, false}, {}, 0.5, 3, 0.5, 4},
    {"rsqrt", 1, {-30, 30, false}, {}, 2.5, 2, 2, 4},
    {"erf", 1, {-8, 1}, {}, 16, 16, 16, 16},
    {"hypot", 2, {-8, 8}, {-8, 8}, 4, 4, 4, 4},
    {"exp", 1, {-8, 5}, {}, 3, 3, 3, 4},
    {"log", 1, {-30, 30, false}, {}, 3, 3, 3, 4},
    {"pow", 2, {-4, 4, false}, {-4, 3}, 16, 16, 16, 16},
    {"sin", 1, {-6, 20}, {}, 4, 4, 4, 4},
    {"cos", 1, {-6, 20}, {}, 4, 4, 4, 4},
    {"tan", 1, {-6, 20}, {}, 5, 5, 5, 5},
    {"atan2", 2, {-8, 8}, {-8, 8}, 6, 6, 6, 6},
    {"tanh", 1, {-8, 2}, {}, 5, 5, 5, 5},
}};

}  // namespace twinbench::fill::math
