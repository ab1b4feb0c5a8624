#include "results/text.hpp"

#include <gtest/gtest.h>

namespace twinbench {
namespace {

TEST(Printable, SpellsOutWhatCouldDriveATerminal) {
  EXPECT_EQ(printable("a\n\x1b[2J\x7f"), R"(a\n\x1b[2J\x7f)");
  EXPECT_EQ(printable("\xc2\x9b\xe2\x80\xa8"), R"(\u009b\u2028)");
  EXPECT_EQ(printable("\xe9 \xc0\x80 \xed\xa0\x80 \xe2\x82"),
            R"(\xe9 \xc0\x80 \xed\xa0\x80 \xe2\x82)");
  EXPECT_EQ(printable("Zürich 東京 😀"), "Zürich 東京 😀");
}

TEST(Text, IsCutAndWrappedByColumns) {
  EXPECT_EQ(shorten("üüüüü", 5), "üüüüü");
  EXPECT_EQ(shorten("東京東京", 6), "東...");
  EXPECT_EQ(wrap("- ", "one two three", 9), "- one two\n  three\n");
}

TEST(Text, FormatsRatesSharesAndLists) {
  EXPECT_EQ(format_rate(3.297e12, "B/s"), "3,297 GB/s");
  EXPECT_EQ(format_rate(6.9e9, "orders/s"), "6.90 G orders/s");
  EXPECT_EQ(format_rate(88.24e6, "B/s"), "88.2 MB/s");
  EXPECT_EQ(format_percent(0.004), "0.4%");
  EXPECT_EQ(format_percent(0.97), "97%");
  EXPECT_EQ(list_of({"a", "b", "c"}, 3), "a, b and c");
  EXPECT_EQ(list_of({"a", "b", "c"}, 2), "a, b and 1 more");
}

}  // namespace
}  // namespace twinbench
