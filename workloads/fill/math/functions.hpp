#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "backends/device.hpp"
#include "backends/dialect.h"
#include "platform/quad.hpp"

// The host's table of the functions: their operands, their true values and their bounds.
namespace twinbench::fill::math {

#include "workloads/fill/math/device/samples.h"

using platform::Quad;
namespace quad = platform::quad;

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
  Quad (*precise)(Quad x, Quad y, Quad z);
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

#define OF_XYZ(value) \
  []([[maybe_unused]] Quad x, [[maybe_unused]] Quad y, [[maybe_unused]] Quad z) { return value; }

// In the order of the enum. NVIDIA's figures for library functions are measured, not promised,
// and change between toolkits, so CUDA gets OpenCL's bound where that is the wider one.
inline constexpr std::array<Function, kFunctions> kFunctionTable = {{
    {"add", OF_XYZ(x + y), 2, {-12, 12}, {-12, 12}, 0.5, 0.5, 0.5, 1},
    {"multiply", OF_XYZ(x* y), 2, {-16, 16}, {-16, 16}, 0.5, 0.5, 0.5, 1},
    {"fma", OF_XYZ(x* y + z), 3, {-6, 6}, {-6, 6}, 0.5, 0.5, 0.5, 1},
    {"divide", OF_XYZ(x / y), 2, {-16, 16}, {-16, 16}, 0.5, 2.5, 0.5, 3},
    {"sqrt", OF_XYZ(quad::sqrt(x)), 1, {-30, 30, false}, {}, 0.5, 3, 0.5, 4},
    {"rsqrt", OF_XYZ(1 / quad::sqrt(x)), 1, {-30, 30, false}, {}, 2.5, 2, 2, 4},
    {"erf", OF_XYZ(quad::erf(x)), 1, {-8, 1}, {}, 16, 16, 16, 16},
    {"hypot", OF_XYZ(quad::hypot(x, y)), 2, {-8, 8}, {-8, 8}, 4, 4, 4, 4},
    {"exp", OF_XYZ(quad::exp(x)), 1, {-8, 5}, {}, 3, 3, 3, 4},
    {"log", OF_XYZ(quad::log(x)), 1, {-30, 30, false}, {}, 3, 3, 3, 4},
    {"pow", OF_XYZ(quad::pow(x, y)), 2, {-4, 4, false}, {-4, 3}, 16, 16, 16, 16},
    {"sin", OF_XYZ(quad::sin(x)), 1, {-6, 20}, {}, 4, 4, 4, 4},
    {"cos", OF_XYZ(quad::cos(x)), 1, {-6, 20}, {}, 4, 4, 4, 4},
    {"tan", OF_XYZ(quad::tan(x)), 1, {-6, 20}, {}, 5, 5, 5, 5},
    {"atan2", OF_XYZ(quad::atan2(x, y)), 2, {-8, 8}, {-8, 8}, 6, 6, 6, 6},
    {"tanh", OF_XYZ(quad::tanh(x)), 1, {-8, 2}, {}, 5, 5, 5, 5},
}};
#undef OF_XYZ

}  // namespace twinbench::fill::math
