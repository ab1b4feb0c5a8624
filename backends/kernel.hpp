#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "backends/device.hpp"

namespace twinbench {

// Some drivers silently end a work-item's loops after 65,535 turns in all.
inline constexpr std::uint64_t kMostLoopTurns = 32768;

// A kernel of a program, found by name and launched alike on either backend:
//
//   Kernel fill(device, programs::fill, "fill_keyed");
//   fill.launch(fill.grid_for(items), output, begin, end, key);
//
// Making one builds its program, so that no launch waits for that. In a build with CUDA, the number
// and sizes of every launch's arguments are checked against kernels.cu on any device, so a mistake
// throws std::logic_error on PoCL too. Without CUDA only their number is.
class Kernel {
 public:
  Kernel(Device& device, const Program& program, std::string name);

  // `wanted`, or this kernel's limit if that is lower. It can be below the device's.
  std::uint64_t group_size(std::uint64_t wanted) const { return std::min(wanted, widest_); }
  std::uint64_t group_height(std::uint64_t wanted) const { return std::min(wanted, highest_); }
  // The dialect's PTX_LEVEL as this kernel was built, which may be for an older card than this.
  unsigned ptx_level() const { return loaded_->ptx_level(); }
  // One work-item for each of `items`, and up to a group more, in groups that suit most kernels.
  Grid grid_for(std::uint64_t items) const {
    const std::uint64_t size = group_size(256);
    return {(items + size - 1) / size, size};
  }

  // Queues it; call this inside Device::timed or Launcher::launch. Arguments are buffers, and plain
  // values of exactly the parameters' types. A grid with no groups does nothing.
  template <typename... Values>
  void launch(const Grid& grid, const Values&... values) {
    enqueue(grid, std::array<Argument, sizeof...(Values)>{argument(values)...});
  }

 private:
  template <typename Value>
  static Argument argument(const Value& value) {
    if constexpr (std::is_convertible_v<const Value&, const Buffer&>) {
      return {&static_cast<const Buffer&>(value)};
    } else {
      static_assert(std::is_trivially_copyable_v<Value> && !std::is_pointer_v<Value>);
      return {nullptr, std::as_bytes(std::span(&value, 1))};
    }
  }
  void enqueue(const Grid& grid, std::span<const Argument> arguments);

  std::string name_;
  std::vector<std::size_t> parameter_sizes_;  // empty in a build without CUDA
  std::unique_ptr<LoadedKernel> loaded_;
  std::uint64_t widest_;
  std::uint64_t highest_;
};

// A Kernel of this program will be made later.
void expect_program(Device& device, const Program& program);
// For CaseInfo::expect_programs.
template <const Program&... kPrograms>
void expects(Device& device) {
  (expect_program(device, kPrograms), ...);
}

// Whether the device can load the program of a folder named `hopper`. `other` is any kernel of it.
inline bool runs_hopper_programs(const DeviceInfo& device, const Kernel& other) {
  return device.ptx_level == 90 && other.ptx_level() == 90;
}

// The dialect's VECTOR_WIDTH on this device: 1, 2, 4, 8 or 16.
std::uint64_t vector_width(const DeviceInfo& device);

}  // namespace twinbench
