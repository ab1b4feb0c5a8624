#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

// What counts as a number, on the host. Nothing is rounded, and no locale is consulted.
namespace twinbench::input {

inline constexpr int kMaxExponent = 400;
inline constexpr int kWordDigits = 19;  // the most that 64 bits always hold

// Its value is its digits times 10^exponent.
struct Number {
  std::string_view mantissa;  // as written, with its marks but not its sign
  std::uint64_t digits = 0;   // valid if there are at most kWordDigits
  int digit_count = 0;        // from the first that is not 0
  int exponent = 0;
  bool negative = false;
  bool grouped = false;
  bool has_fraction = false;
};

constexpr bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}

constexpr bool has_digit(std::string_view text) {
  return std::ranges::any_of(text, is_digit);
}

constexpr bool is_letter(char byte) {
  return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

// Digits with at most a minus and a point. Most fields are, and it is quick to tell.
constexpr bool is_bare_number(std::string_view field) {
  std::size_t digits = 0, points = 0;
  for (const char byte : field) {
    digits += is_digit(byte) ? 1 : 0;
    points += byte == '.' ? 1 : 0;
  }
  return digits > 0 && points <= 1 && digits + points + (field[0] == '-' ? 1 : 0) == field.size();
}

// Reads a field that is wholly a decimal number. Thousands may be grouped by no-break spaces, or
// by whichever of '.' and ',' is not the decimal mark.
class NumberReader {
 public:
  NumberReader(std::string_view field, char decimal) : rest_(field), decimal_(decimal) {}

  std::optional<Number> read() {
    number_.negative = take_sign();
    const std::string_view start = rest_;
    const int whole = take_digits();
    // Groups of exactly three may follow one to three digits that do not start with 0.
    if (!rest_.empty() && rest_[0] != decimal_ && whole >= 1 && whole <= 3 && start[0] != '0') {
      for (; take_group_mark(); number_.grouped = true) {
        if (take_digits() != 3) return std::nullopt;
      }
    }
    const int fraction = take(decimal_) ? take_digits() : 0;
    if (whole + fraction == 0) return std::nullopt;
    number_.mantissa = {start.data(), start.size() - rest_.size()};
    number_.has_fraction = fraction > 0;
    number_.exponent = -fraction;
    if (!rest_.empty() && !take_exponent()) return std::nullopt;
    return number_;
  }

 private:
  bool take(char byte) {
    if (rest_.empty() || rest_[0] != byte) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool take_sign() {
    if (take('-')) return true;
    take('+');
    return false;
  }

  int take_digits() {
    std::size_t count = 0;
    for (; count < rest_.size() && is_digit(rest_[count]); ++count) {
      number_.digit_count += (number_.digit_count | (rest_[count] - '0')) != 0 ? 1 : 0;
      number_.digits = number_.digits * 10 + (rest_[count] - '0');
    }
    rest_.remove_prefix(count);
    return static_cast<int>(count);
  }

  bool take_group_mark() {
    // No-break spaces: the usual and the narrow one in UTF-8, and the usual one in Windows-1252.
    for (const std::string_view space : {"\xC2\xA0", "\xE2\x80\xAF", "\xA0"}) {
      if (!rest_.starts_with(space)) continue;
      rest_.remove_prefix(space.size());
      return true;
    }
    return take(decimal_ == '.' ? ',' : '.');
  }

  bool take_exponent() {
    if (!take('e') && !take('E')) return false;
    const bool negative = take_sign();
    int value = 0;
    for (const char byte : rest_) {
      value = value * 10 + (byte - '0');
      if (!is_digit(byte) || value > kMaxExponent) return false;
    }
    number_.exponent += negative ? -value : value;
    return !rest_.empty();
  }

  std::string_view rest_;
  char decimal_;
  Number number_;
};

inline std::optional<Number> read_number(std::string_view field, char decimal) {
  return NumberReader(field, decimal).read();
}

}  // namespace twinbench::input
