#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

// Most fields are a few digits with a minus and a decimal mark. This finds every run of such bytes
// in a block of text and reads the short ones, on whole vectors and with no branch that depends on
// the text. It knows no quotes or padding: the caller sees whether a run is all of a field.
namespace twinbench::input {

inline constexpr int kShortNumberBytes = 8;

// Digits, minus signs and decimal marks.
struct NumericRun {
  const char* end = nullptr;
  std::int32_t digits = 0;  // with their sign; the value is these times 10^-decimals
  std::uint32_t decimals = kShortNumberBytes;

  // Whether it is a number of at most kShortNumberBytes. Only then do the two above hold.
  bool is_short_number() const { return decimals < kShortNumberBytes; }
};

class ShortNumbers {
 public:
  // `decimal` is '-' for text in which no mark can be part of a run.
  ShortNumbers(std::string_view text, char decimal)
      : block_(text.data()), block_end_(block_), end_(block_ + text.size()), decimal_(decimal) {}

  // A run that starts there, which may be empty or cut short. Each call is for a later place.
  NumericRun run_at(const char* at) {
    if (!finds_run_at(at)) return {at};
    const std::size_t found = next_++;
    return {block_ + edges_[2 * found + 1], values_[found].digits, values_[found].decimals};
  }

  // Calls take(values) for each line from `at` on that is nothing but `width` short numbers with a
  // separator between any two. Returns the start of the first line that it leaves.
  template <typename Take>
  const char* take_plain_lines(const char* at, std::size_t width, char separator, Take take) {
    if (!finds_run_at(at)) return at;
    const char* const block = block_;
    const std::size_t last_end = block_end_ - block - 1;
    std::size_t run = next_, start = at - block;
    for (; run + width <= runs_; run += width) {
      const std::uint16_t* edges = &edges_[2 * run];
      const std::size_t end = edges[2 * width - 1];
      if (end >= last_end) break;
      std::size_t flaws = 0, expected = start;
      for (std::size_t column = 0;; edges += 2) {
        flaws |= (edges[0] ^ expected) | (values_[run + column].decimals / kShortNumberBytes);
        if (++column == width) break;
        flaws |= static_cast<unsigned char>(block[edges[1]] ^ separator);
        expected = edges[1] + 1;
      }
      const std::size_t feed = block[end] == '\r' ? end + 1 : end;
      if (flaws != 0 || block[feed] != '\n') break;
      take(&values_[run]);
      start = feed + 1;
    }
    next_ = run;
    return block + start;
  }

  static constexpr std::size_t kBlockBytes = 2048;
  struct Value {
    std::int32_t digits;
    std::uint32_t decimals;
  };

 private:
  void read_block(const char* start);

  bool finds_run_at(const char* at) {
    if (at >= block_end_) [[unlikely]] {
      read_block(at);
      next_ = 0;
    }
    const std::ptrdiff_t offset = at - block_;
    while (edges_[2 * next_] < offset) ++next_;
    return edges_[2 * next_] == offset;
  }

  const char* block_;
  const char* block_end_;
  const char* end_;
  char decimal_;
  std::size_t runs_ = 0;  // of the block
  std::size_t next_ = 0;
  // Where each run starts and ends in the block, and then a place beyond it.
  std::array<std::uint16_t, kBlockBytes + 32> edges_;
  std::array<Value, kBlockBytes / 2 + 16> values_;
};

}  // namespace twinbench::input
