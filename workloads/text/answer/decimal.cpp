#include "workloads/text/answer/decimal.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>
#include <limits>

namespace twinbench::text {

using BigInteger = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                                 boost::multiprecision::et_off>;

struct Decimal::Integer {
  BigInteger value;
};

Decimal::Decimal(Integer integer, int exponent) {
  if (integer.value.is_zero()) return;
  integer_ = std::make_shared<Integer>(std::move(integer));
  exponent_ = exponent;
}

Decimal::Decimal(Int128 integer, int exponent) : Decimal(Integer{BigInteger(integer)}, exponent) {}

Decimal Decimal::from_words(std::span<const std::uint32_t> twos_complement, int exponent) {
  BigInteger value = static_cast<std::int32_t>(twos_complement.back());
  for (std::size_t word = twos_complement.size() - 1; word-- > 0;) {
    value = value * (std::uint64_t{1} << 32) + twos_complement[word];
  }
  return {Integer{std::move(value)}, exponent};
}

Decimal Decimal::from_digits(std::string_view digits_among_marks, bool negative, int exponent) {
  std::string digits;
  for (const char byte : digits_among_marks) {
    // Boost would read a leading 0 as the sign of an octal number.
    if (byte >= (digits.empty() ? '1' : '0') && byte <= '9') digits += byte;
  }
  if (digits.empty()) return {};
  const BigInteger value(digits);
  return {Integer{negative ? -value : value}, exponent};
}

Decimal Decimal::parse(std::string_view text) {
  const std::size_t point = text.find('.');
  const int decimals =
      point == std::string_view::npos ? 0 : static_cast<int>(text.size() - point - 1);
  return from_digits(text, text.starts_with('-'), -decimals);
}

std::string Decimal::str() const {
  if (!integer_) return "0";
  std::string text = abs(integer_->value).str();
  if (exponent_ >= 0) {
    text.append(exponent_, '0');
  } else {
    const std::size_t decimals = -exponent_;
    if (text.size() <= decimals) text.insert(0, decimals + 1 - text.size(), '0');
    text.insert(text.size() - decimals, 1, '.');
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
  }
  return integer_->value.sign() < 0 ? '-' + text : text;
}

// Through text, since from_chars rounds correctly and the sum itself may overflow a double.
double Decimal::divided_by(std::uint64_t count) const {
  constexpr int kSpareDigits = 50;
  const int exponent = exponent_ - (count == 1 ? 0 : kSpareDigits);
  const std::string text =
      (at_exponent(exponent).value / count).str() + 'e' + std::to_string(exponent);
  // What is out of range leaves it as it is.
  double quotient =
      Decimal(-1, 0) < *this && *this < Decimal(1, 0) ? 0 : std::numeric_limits<double>::infinity();
  std::from_chars(text.data(), text.data() + text.size(), quotient);
  return quotient;
}

Decimal::Integer Decimal::at_exponent(int exponent) const {
  if (!integer_) return {};
  if (exponent == exponent_) return *integer_;
  return {integer_->value * pow(BigInteger(10), static_cast<unsigned>(exponent_ - exponent))};
}

Decimal operator+(const Decimal& left, const Decimal& right) {
  if (!left.integer_ || !right.integer_) return left.integer_ ? left : right;
  const int exponent = std::min(left.exponent_, right.exponent_);
  return {Decimal::Integer{left.at_exponent(exponent).value + right.at_exponent(exponent).value},
          exponent};
}

std::strong_ordering Decimal::operator<=>(const Decimal& other) const {
  const int exponent = std::min(exponent_, other.exponent_);
  return at_exponent(exponent).value.compare(other.at_exponent(exponent).value) <=> 0;
}

}  // namespace twinbench::text
