#pragma once

#include <cstdint>
#include <memory>

#include "backends/dispatch.hpp"
#include "workloads/range.hpp"

namespace twinbench::fill::math {

enum class Precision { f32, f64 };

class Kernel {
 public:
  virtual ~Kernel() = default;
  // `out` is an OutputBuffer's, and has fewer than 2^31 elements.
  virtual void enqueue(const Buffer& out, const Buffer& operands, Range elements,
                       std::uint32_t nonce) = 0;
};

std::unique_ptr<Kernel> make_kernel(Cuda, Device& device, Precision precision);
std::unique_ptr<Kernel> make_kernel(OpenCl, Device& device, Precision precision);

}  // namespace twinbench::fill::math
