#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "backends/device.hpp"

// What a workload's OpenCL implementation needs to build and launch its kernels.
namespace twinbench::opencl {

struct Grid {
  std::array<std::size_t, 2> groups{1, 1};
  std::array<std::size_t, 2> group_size{1, 1};

  static Grid linear(std::size_t groups, std::size_t group_size) {
    return {{groups, 1}, {group_size, 1}};
  }
};

// A `__local` pointer argument of this size.
struct LocalBytes {
  std::size_t size;
};

class Kernel {
 public:
  struct State;
  explicit Kernel(std::shared_ptr<State> state) : state_(std::move(state)) {}

  // The limit for this kernel along one dimension; it can be below the device's.
  std::size_t max_group_size(std::size_t dimension = 0) const;

  // Arguments are Buffers, LocalBytes and plain values of exactly the kernel's types.
  template <typename... Arguments>
  void launch(const Grid& grid, const Arguments&... arguments) {
    unsigned index = 0;
    (set(index++, arguments), ...);
    enqueue(grid);
  }

 private:
  void set(unsigned index, const Buffer& buffer);
  void set(unsigned index, LocalBytes bytes) { set_bytes(index, bytes.size, nullptr); }
  template <typename T>
  std::enable_if_t<std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>> set(unsigned index,
                                                                                 const T& value) {
    set_bytes(index, sizeof value, &value);
  }
  void set_bytes(unsigned index, std::size_t size, const void* value);
  void enqueue(const Grid& grid);

  std::shared_ptr<State> state_;
};

// The sources, joined in order and built. A device builds each text once and keeps it.
class Program {
 public:
  struct State;
  Program(Device& device, std::initializer_list<std::string_view> sources,
          const std::string& options = "");
  Kernel kernel(const char* name) const;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace twinbench::opencl
