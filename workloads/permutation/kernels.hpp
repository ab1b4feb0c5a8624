#pragma once

#include <memory>

#include "backends/dispatch.hpp"
#include "workloads/permutation/totals.hpp"

namespace twinbench::permutation {

struct ScanBuffers {
  const Buffer& distances;
  const Buffer& splits;
  const Buffer& partials;  // the last two belong to OutputBuffers
  const Buffer& result;
};

class Kernels {
 public:
  virtual ~Kernels() = default;
  virtual u64 max_group_size() const = 0;
  // Scans a slice and adds what it finds to the result. The group size is a power of two.
  virtual void enqueue(const ScanLaunch& launch, u32 group_size, const ScanBuffers& buffers) = 0;
};

std::unique_ptr<Kernels> make_kernels(Cuda, Device& device);
std::unique_ptr<Kernels> make_kernels(OpenCl, Device& device);

}  // namespace twinbench::permutation
