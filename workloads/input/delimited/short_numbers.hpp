#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

// Most fields are a few digits with a minus and a decimal mark. This finds every run of such bytes
// in a block of text and reads the short ones, on whole vectors and with no branch that depends on
// the text. It knows nothing of records: the caller sees whether a run is all of a field.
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
    if (at >= block_end_) [[unlikely]] {
      read_block(at);
      next_ = 0;
    }
    const std::ptrdiff_t offset = at - block_;
    while (edges_[2 * next_] < offset) ++next_;
    if (edges_[2 * next_] != offset) return {at};
    const std::size_t found = next_++;
    return {block_ + edges_[2 * found + 1], values_[found].digits, values_[found].decimals};
  }

  static constexpr std::size_t kBlockBytes = 2048;
  struct Value {
    std::int32_t digits;
    std::uint32_t decimals;
  };

 private:
  void read_block(const char* start);

  const char* block_;
  const char* block_end_;
  const char* end_;
  char decimal_;
  std::size_t next_ = 0;
  // Where each run starts and ends in the block, and then a place beyond it.
  std::array<std::uint16_t, kBlockBytes + 32> edges_;
  std::array<Value, kBlockBytes / 2 + 16> values_;
};

}  // namespace twinbench::input
