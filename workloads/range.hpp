#pragma once

#include <algorithm>
#include <cstdint>

namespace twinbench {

// The units [begin, end) of a job.
struct Range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  std::uint64_t size() const { return end - begin; }
  bool empty() const { return end == begin; }
  Range first(std::uint64_t count) const { return {begin, begin + std::min(count, size())}; }
  friend bool operator==(const Range&, const Range&) = default;
};

constexpr std::uint64_t divide_up(std::uint64_t value, std::uint64_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

}  // namespace twinbench
