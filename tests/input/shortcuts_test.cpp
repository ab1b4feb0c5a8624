// The quick tests that spare a file's survey some reading, against that reading.
#include <gtest/gtest.h>

#include <string>

#include "workloads/audit/random.hpp"
#include "workloads/input/delimited/sample.hpp"

namespace twinbench::input {
namespace {

std::string text_from(std::string_view bytes, std::size_t size, Random& random) {
  std::string text(size, ' ');
  for (char& byte : text) byte = bytes[random.below(bytes.size())];
  return text;
}

TEST(Shortcuts, ABareNumberIsAnAmountWithoutASymbol) {
  Random random(1);
  for (int round = 0; round < 5000; ++round) {
    const std::string field = text_from("000159..--+,e/:", random.below(7), random);
    if (!is_bare_number(field)) continue;
    const auto amount = read_amount(field);
    EXPECT_TRUE(amount && amount->symbol.empty() && read_number(field, '.')) << field;
  }
}

TEST(Shortcuts, ASeparatorBeyondTheSampledLinesSplitsNoRow) {
  Random random(2);
  for (int round = 0; round < 100; ++round) {
    std::string text = text_from("1111111  #\n\n\n\r", 2200, random);
    for (const char byte : {'"', '"', ';', '\t'}) text[1000 + random.below(1200)] = byte;
    const std::string_view sampled = sampled_lines(text, true);
    for (const char separator : {';', '\t'}) {
      if (sampled.find(separator) != sampled.npos) continue;
      for (const Row& row : sample_rows(text, {separator, true})) ASSERT_EQ(row.fields.size(), 1U);
    }
  }
}

TEST(Shortcuts, NoNumberToRespellIsPassedOver) {
  std::string plain;
  while (plain.size() < 4200) plain += "-1.5;2\n";
  EXPECT_FALSE(may_respell(plain, {';'}, {}));
  for (const std::string field : {"5-", "(5)", "1 000", "1'000", "\u22125", "```"}) {
    // At either end, and all around the end of the quick test's first block.
    for (std::size_t at = 0; at < plain.size(); at = at == 4 ? 4085 : at + 1) {
      std::string text = plain.substr(0, at) + (at > 0 ? "\n" : "");
      text.append(field).append("\n").append(plain);
      text.resize(std::max(plain.size(), at + 1 + field.size()));
      ASSERT_TRUE(may_respell(text, {';'}, {})) << field << ' ' << at;
    }
  }
}

}  // namespace
}  // namespace twinbench::input
