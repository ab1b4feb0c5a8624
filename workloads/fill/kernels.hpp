#pragma once

#include <cstdint>
#include <memory>

#include "backends/dispatch.hpp"
#include "workloads/range.hpp"

namespace twinbench::fill {

// Every buffer starts at a multiple of this many elements, so that wide stores are aligned.
inline constexpr std::uint64_t kAlignment = 1024;

struct Target {
  Buffer& buffer;      // an OutputBuffer's
  std::uint64_t base;  // the element at the start of its payload
  Range elements;
};

class Kernels {
 public:
  virtual ~Kernels() = default;
  // One work-group of 1 x `width` for each row of that many elements, where the device allows.
  virtual void enqueue_ones(const Target& target, std::uint32_t width) = 0;
  virtual void enqueue_keyed(const Target& target, std::uint32_t key) = 0;
};

std::unique_ptr<Kernels> make_kernels(Cuda, Device& device);
std::unique_ptr<Kernels> make_kernels(OpenCl, Device& device);

}  // namespace twinbench::fill
