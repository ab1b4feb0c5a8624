#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "backends/dispatch.hpp"

namespace twinbench::combination {

using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

#include "workloads/combination/device/combination_launches.h"

struct Shape {
  std::size_t groups = 1;
  std::size_t group_size = 1;
  std::size_t local_bytes = 0;
};

// A table on the device, in the form that its method of counting reads.
struct DeviceTable {
  std::unique_ptr<Buffer> binomials;
  std::unique_ptr<Buffer> first_symbol;
  std::unique_ptr<Buffer> column_of;  // bit sets only
  std::unique_ptr<Buffer> contents;   // the RowSets, or the cells column by column
};

class Kernels {
 public:
  virtual ~Kernels() = default;
  virtual std::size_t max_group_size() const = 0;
  virtual void list(const Shape& shape, const ListLaunch& launch, const Buffer& binomials,
                    Buffer& output) = 0;
  virtual void cover_by_bit_sets(const Shape& shape, const CoverLaunch& launch,
                                 const DeviceTable& table, Buffer& results) = 0;
  virtual void cover_by_marks(const Shape& shape, const CoverLaunch& launch,
                              const DeviceTable& table, Buffer& results) = 0;
};

std::unique_ptr<Kernels> make_kernels(Cuda, Device& device);
std::unique_ptr<Kernels> make_kernels(OpenCl, Device& device);

// A processor runs a group's items one after another, so one item with a long loop suits it best.
inline std::size_t group_size_for(const DeviceInfo& device, const Kernels& kernels,
                                  std::size_t wanted) {
  return device.type == DeviceType::cpu ? 1 : std::min(wanted, kernels.max_group_size());
}

// Drivers keep a little local memory for themselves.
inline std::size_t local_bytes_for(const DeviceInfo& device, std::size_t wanted) {
  return std::min<std::size_t>(wanted, device.local_memory_bytes * 15 / 16);
}

}  // namespace twinbench::combination
