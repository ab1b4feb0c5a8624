#include "workloads/input/delimited/even_lines.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <string>
#include <vector>

#include "workloads/audit/random.hpp"
#include "workloads/input/delimited/number.hpp"
#include "workloads/input/delimited/records.hpp"

namespace twinbench::input {
namespace {

struct EvenText {
  char separator;
  char decimal;
  std::size_t width;
  std::string text;

  EvenText(Random& random, std::size_t lines)
      : separator(";\t ,"[random.below(4)]),
        decimal(separator == ',' ? '.' : ".,"[random.below(2)]),
        width(1 + random.below(9)) {
    const char* const line_end = random.below(2) == 0 ? "\n" : "\r\n";
    std::vector<std::size_t> tails;  // the bytes of a column's mark and decimals
    while (tails.size() < width) tails.push_back(random.below(3) == 0 ? 0 : random.below(9));
    for (std::size_t field = 0; field < lines * width; ++field) {
      const std::size_t tail = tails[field % width], least = tail < 2 ? tail + 1 : tail;
      std::string number(least + random.below(9 - least), '9');
      if (random.below(4) > 0) {
        for (char& digit : number) digit = static_cast<char>('0' + random.below(10));
      }
      if (tail > 0) number[number.size() - tail] = decimal;
      if (number.size() > least && random.below(2) == 0) number[0] = '-';
      text += number + ((field + 1) % width == 0 ? line_end : std::string(1, separator));
    }
  }

  // Takes all that it can, checks it against the general readers, and returns its size.
  std::size_t take_and_check() const {
    const std::vector<char> exact(text.begin(), text.end());  // for a sanitizer
    EvenLines even({exact.data(), exact.size()}, separator, decimal);
    for (const char* at = exact.data();;) {
      const char* const start = at;
      const auto sums = even.take(at, width);
      if (sums.empty()) return at - exact.data();
      check({start, at}, sums);
    }
  }

  void check(std::string_view block, std::span<const ColumnSum> sums) const {
    std::vector<std::vector<std::int64_t>> columns(width);
    for (RecordReader reader(block, {separator}); !reader.done();) {
      const Line line = reader.next([&](std::size_t column, const Field& field) {
        const auto number = read_number(field.text, decimal);
        ASSERT_TRUE(number && column < width) << field.text;
        ASSERT_EQ(-number->exponent, sums[column].decimals) << field.text;
        const auto digits = static_cast<std::int64_t>(number->digits);
        columns[column].push_back(number->negative ? -digits : digits);
      });
      ASSERT_EQ(line, Line::record);
    }
    for (std::size_t column = 0; column < width; ++column) {
      const auto& values = columns[column];
      ASSERT_EQ(sums[column].count, count_line_ends(block));
      ASSERT_EQ(sums[column].count, values.size());
      ASSERT_EQ(sums[column].sum, std::reduce(values.begin(), values.end()));
      ASSERT_EQ(sums[column].least, std::ranges::min(values));
      ASSERT_EQ(sums[column].most, std::ranges::max(values));
    }
  }
};

TEST(EvenLines, AreAddedAsTheGeneralReadersAddThem) {
  Random random(1);
  for (int round = 0; round < 60; ++round) {
    const EvenText even(random, 100 + random.below(1000));
    const std::size_t left = even.text.size() - even.take_and_check();
    EXPECT_GT(left, 0U);
    EXPECT_LT(left, 800U);
  }
}

TEST(EvenLines, AreLeftOrAddedRightlyWhateverDamagesThem) {
  using std::string_literals::operator""s;
  const std::string bytes = "--..,,;;\t \r\r\n\n09/:e+#\"\x1D\x7F\x80\xB5\xFF\0"s;
  Random random(2);
  int taken = 0;
  for (int round = 0; round < 100; ++round) {
    const EvenText whole(random, 45);
    for (int damage = 0; damage < 100; ++damage) {
      EvenText even = whole;
      for (auto left = 1 + random.below(2); left > 0; --left) {
        const std::size_t at = random.below(even.text.size() / (1 + random.below(9)) - 1);
        if (random.below(4) == 0) {
          std::swap(even.text[at], even.text[at + 1]);
        } else {
          even.text.replace(at, random.below(3), random.below(2),
                            bytes[random.below(bytes.size())]);
        }
      }
      taken += even.take_and_check() > 0 ? 1 : 0;
      ASSERT_FALSE(HasFailure()) << even.text;
    }
  }
  EXPECT_GT(taken, 500);
}

TEST(EvenLines, LeaveAFieldWithoutDigits) {
  for (const auto& [usual, odd] :
       {std::pair("1", ""), {"1", "-"}, {"1.", "."}, {"1.", "-."}, {"1.5", "-5"}}) {
    std::string text;
    for (int line = 0; line < 50; ++line)
      text += std::string("7;") + (line == 9 ? odd : usual) + '\n';
    const char* at = text.data();
    EXPECT_TRUE(EvenLines(text, ';', '.').take(at, 2).empty()) << odd;
  }
}

}  // namespace
}  // namespace twinbench::input
