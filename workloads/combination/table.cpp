#include "workloads/combination/table.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>

#include "platform/digest.hpp"
#include "workloads/common/random.hpp"

namespace twinbench::combination {
namespace {

// Changes the last of `width` random columns in every row that holds one random tuple of them.
void remove_tuple(Table& table, std::uint32_t width, Random& random) {
  std::set<std::uint64_t> chosen;
  while (chosen.size() < width) chosen.insert(random.below(table.columns.size()));
  const std::uint64_t tuple = random.below(1U << width);
  for (std::uint32_t row = 0; row < table.rows(); ++row) {
    std::uint64_t held = 0;
    for (const auto column : chosen) held = held * 2 + table.columns[column].cells[row];
    if (held == tuple) table.columns[*chosen.rbegin()].cells[row] ^= 1;
  }
}

}  // namespace

std::vector<std::uint32_t> Table::first_symbols() const {
  std::vector<std::uint32_t> firsts = {0};
  for (const Column& column : columns) firsts.push_back(firsts.back() + column.values.size());
  return firsts;
}

double Table::most_tuples() const {
  std::vector<double> levels(columns.size());
  std::ranges::transform(columns, levels.begin(), [](auto& each) { return each.values.size(); });
  std::ranges::sort(levels, std::greater());
  return std::accumulate(levels.begin(), levels.begin() + strength, 1.0, std::multiplies());
}

double Table::all_tuples() const {
  std::vector<double> of_width = {1};
  of_width.resize(strength + 1);
  for (const Column& column : columns) {
    for (std::size_t width = strength; width > 0; --width) {
      of_width[width] += of_width[width - 1] * column.values.size();
    }
  }
  return of_width[strength];
}

std::string Table::digest() const {
  std::uint64_t hash = strength;
  for (const Column& column : columns) {
    for (const std::string& value : column.values) hash = platform::hash_bytes(value, hash);
    hash = platform::hash_bytes({reinterpret_cast<const char*>(column.cells.data()),
                                 column.cells.size() * sizeof(std::uint16_t)},
                                hash);
  }
  return platform::digest_of("cover " + std::to_string(hash));
}

Table generate_table(std::uint32_t columns, std::uint32_t strength, std::uint64_t seed) {
  constexpr int kRemovalsOfEachWidth = 3;
  Random random(seed);
  Table table{std::vector(columns, Column{"", {"0", "1"}, std::vector<std::uint16_t>(256)}),
              strength};
  for (Column& column : table.columns) {
    for (auto& cell : column.cells) cell = random.below(2);
  }
  for (std::uint32_t width = 2; width <= strength; ++width) {
    for (int removal = 0; removal < kRemovalsOfEachWidth; ++removal) {
      remove_tuple(table, width, random);
    }
  }
  return table;
}

}  // namespace twinbench::combination
