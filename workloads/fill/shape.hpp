#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace twinbench::fill {

inline constexpr std::uint64_t kElementBytes = 4;

// The extents of an array of 32-bit elements, slowest first.
struct Shape {
  std::vector<std::uint64_t> extents;

  std::uint64_t elements() const;
  std::string name() const;                       // "750x56x56"
  std::string locate(std::uint64_t index) const;  // "[12, 3, 55]"
};

// Throws InputError.
Shape parse_shape(std::string_view text);

// Exact, and the same however the user spelled it: "4GiB", "400MB", "1004B".
std::string size_name(std::uint64_t bytes);

}  // namespace twinbench::fill
