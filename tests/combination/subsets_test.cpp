#include <gmock/gmock.h>

#include "tests/combination/brute_force.hpp"

namespace twinbench::combination {
namespace {

TEST(Subsets, CountsUpToTheEdgeOf64Bits) {
  EXPECT_EQ(choose(20, 3), 1140U);
  EXPECT_EQ(choose(400, 4), 1050739900U);
  EXPECT_EQ(choose(67, 33), 14226520737620288370U);
  EXPECT_EQ(choose(68, 34), std::nullopt);
  EXPECT_EQ(choose(65536, 65535), 65536U);
  EXPECT_EQ(choose(65536, 32768), std::nullopt);
}

void expect_agreement_with_definition(std::uint32_t columns, std::uint32_t strength) {
  const Subsets subsets(columns, strength);
  const auto all = every_subset(columns, strength);
  ASSERT_EQ(subsets.count(), all.size());
  Subset joined;
  std::uint64_t prefix = 0;
  for (std::uint64_t rank = 0; rank < all.size(); ++rank) {
    ASSERT_EQ(subsets.at(rank), all[rank]);
    ASSERT_EQ(subsets.prefixes_of({rank, rank + 1}), (Range{prefix, prefix + 1}));
    if (all[rank].back() + 1U == columns) ++prefix;
    if (rank >= all.size() / 3) joined.insert(joined.end(), all[rank].begin(), all[rank].end());
  }
  EXPECT_EQ(subsets.prefix_count(), prefix);
  Subset written(joined.size());
  subsets.write({all.size() / 3, all.size()}, std::as_writable_bytes(std::span(written)));
  EXPECT_EQ(written, joined);
}

TEST(Subsets, AgreeWithTheDefinitionForEverySmallSize) {
  for (std::uint32_t columns = 1; columns <= 11; ++columns) {
    for (std::uint32_t strength = 1; strength <= columns; ++strength) {
      SCOPED_TRACE(std::to_string(columns) + " choose " + std::to_string(strength));
      expect_agreement_with_definition(columns, strength);
    }
  }
}

}  // namespace
}  // namespace twinbench::combination
