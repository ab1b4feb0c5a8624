#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

// Programs write line after line of short numbers, each column with the same decimals throughout.
// This adds up a block of such lines, several columns at a time, or leaves all of the block.
namespace twinbench::input {

// Integers; the numbers are these times 10^-decimals.
struct ColumnSum {
  std::int64_t sum = 0;
  std::uint64_t count = 0;
  std::int32_t least = 0;
  std::int32_t most = 0;
  std::uint32_t decimals = 0;
};

class EvenLines {
 public:
  EvenLines(std::string_view text, char separator, char decimal)
      : text_(text), separator_(separator), decimal_(decimal) {}

  // If a block of even lines with `width` columns starts at the line `at`, moves `at` past them and
  // returns their sums. It always leaves the text's last line.
  std::span<const ColumnSum> take(const char*& at, std::size_t width) {
    const std::size_t offset = at - text_.data();
    if (offset < next_try_ || !read_block(offset, width)) return {};
    at = text_.data() + next_try_;
    return sums_;
  }

 private:
  bool read_block(std::size_t offset, std::size_t width);

  std::string_view text_;
  char separator_;
  char decimal_;
  std::size_t next_try_ = 0;  // an offset
  int misses_ = 0;            // in a row
  std::vector<ColumnSum> sums_;
};

}  // namespace twinbench::input
