#pragma once

#include <memory>

#include "backends/dispatch.hpp"
#include "workloads/text/records.hpp"

namespace twinbench::text {

inline constexpr std::size_t kLargestGroup = 128;

// The last three are OutputBuffers' buffers.
struct ScanBuffers {
  const Buffer& text;
  const Buffer& tasks;
  const Buffer& scratch;
  const Buffer& records;
  const Buffer& partials;
  const Buffer& bins;
};

struct ScanGrid {
  u32 tasks;
  u32 group_size;
  std::size_t local_bytes;
};

class Kernels {
 public:
  virtual ~Kernels() = default;
  virtual std::size_t max_group_size() const = 0;
  virtual void enqueue_scan(const ScanBuffers& buffers, const ScanGrid& grid,
                            const ScanLaunch& launch) = 0;
};

std::unique_ptr<Kernels> make_kernels(Cuda, Device& device);
std::unique_ptr<Kernels> make_kernels(OpenCl, Device& device);

}  // namespace twinbench::text
