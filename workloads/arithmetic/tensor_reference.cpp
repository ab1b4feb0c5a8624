// The tensor load's products, which doubles hold exactly. backends/matrix/tensor.h says which lane
// holds what.

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "backends/matrix/formats.hpp"
#include "workloads/arithmetic/reference.hpp"
#include "workloads/audit/words.hpp"

namespace twinbench::arithmetic {
namespace {

// The order along a row does not matter to a dot product, as long as it is A's and B's alike.
using Tile = std::vector<std::vector<double>>;

double entry_from(u32 random, u32 largest) {
  if (largest != 0) return whole_number_from(random, largest);
  return std::ldexp(static_cast<double>(static_cast<i64>(random * 0x9E3779B97F4A7C15)), -63);
}

// Each lane fills `words` registers: first the lower rows of a column, if there are 16, then on.
std::vector<Tile> draw_tiles(u32 format, u32 rows, u32 largest, Warp& states,
                             u32 count = kTensorTiles) {
  const u32 entries = format == kF64 ? 1 : 4 / entry_bytes(format);
  const u32 words = format == kF64 ? 1 : rows / 4;
  const u32 bands = rows / 8;
  std::vector<Tile> tiles(count, Tile(rows));
  for (Tile& tile : tiles) {
    for (u32 word = 0; word < words; ++word) {
      for (u32 lane = 0; lane < kWarp; ++lane) {
        for (u32 entry = 0; entry < entries; ++entry) {
          tile[word % bands * 8 + lane / 4].push_back(entry_from(advance(states[lane]), largest));
        }
      }
    }
  }
  return tiles;
}

// Of a row of A, and the row of B that makes `column`.
double sum_of(const TensorPlan& plan, const std::vector<double>& a, const std::vector<double>& b,
              u32 column) {
  if (plan.largest_b != 0)
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) * plan.steps;
  double sum = 0;
  for (u32 step = 0; step < plan.steps; ++step) sum = std::fma(a[column % 4], b[column % 4], sum);
  return sum;
}

void absorb_sum(u32 format, double sum, u32& seal) {
  const auto add = [&](u32 bits) { seal = absorbed(seal, bits == 0x80000000 ? 0 : bits); };
  if (format == kI8) return add(static_cast<i32>(sum));
  if (format != kF64) return add(std::bit_cast<u32>(static_cast<float>(sum)));
  for (const u32 word : std::bit_cast<std::array<u32, 2>>(sum)) add(word);
}

// The group's B lies in squares of 8 rows and 4 words.
Tile draw_wgmma_tile(u32 format, u32 largest, u32 key) {
  Tile tile(kWgmmaRows);
  for (u32 at = 0; at < kWgmmaWords; ++at) {
    u32 state = scrambled(key + at);
    for (u32 entry = 0; entry < 4 / entry_bytes(format); ++entry)
      tile[at / 64 * 8 + at / 4 % 8].push_back(entry_from(advance(state), largest));
  }
  return tile;
}

// A lane's sums lie as in mma.sync, for one square of B after another.
void add_wgmma_seal(u32 format, const GroupWork& work, Prediction& prediction) {
  Warp states = lane_seeds(work);
  for (u32& state : states) state += kFormats + format;
  Warp seals{};
  for (u32 round = 0; round < work.rounds * kWgmmaShare; ++round) {
    TensorPlan plan{};
    plan_tensor(format, round, &plan);
    const Tile a = draw_tiles(format, 16, plan.largest_a, states, 1).front();
    const Tile b = draw_wgmma_tile(format, plan.largest_b, scrambled(work.seed + round));
    for (u32 at = 0; at < 16 * kWgmmaRows; ++at) {
      const u32 row = at / 8 % 16;
      const u32 column = at / 128 * 8 + at % 8;
      absorb_sum(format, sum_of(plan, a[row], b[column], column), seals[row % 8 * 4 + at % 8 / 2]);
    }
    prediction.operations +=
        2.0 * 16 * int{kWgmmaRows} * a[0].size() * plan.steps * work.lanes / u32{kWarp};
  }
  prediction.seals.push_back({fmt::format("the tensor cores in {}, by wgmma", kFormatNames[format]),
                              group_seal(seals, work)});
}

}  // namespace

Prediction predict_tensor(const GroupWork& work) {
  Prediction prediction;
  for (u32 format = 0; format < kF32; ++format) {
    Seal& seal = prediction.seals.emplace_back(
        Seal{fmt::format("the tensor cores in {}", kFormatNames[format]), 0});
    if (work.ptx_level < tensor_level(format)) continue;
    TensorPlan plan{};
    plan_tensor(format, 0, &plan);
    const u32 rows = format == kF64 ? 8 : 16;
    Warp states = lane_seeds(work);
    for (u32& state : states) state += format;
    Warp seals{};
    for (u32 round = 0; round < work.rounds * plan.share; ++round) {
      plan_tensor(format, round, &plan);
      const auto as = draw_tiles(format, rows, plan.largest_a, states);
      const auto bs = draw_tiles(format, 8, plan.largest_b, states);
      for (const Tile& a : as) {
        for (const Tile& b : bs) {
          for (u32 at = 0; at < rows * 8; ++at) {
            const u32 row = at / 8;
            const u32 column = at % 8;
            absorb_sum(format, sum_of(plan, a[row], b[column], column),
                       seals[row % 8 * 4 + column / 2]);
          }
          prediction.operations +=
              2.0 * rows * 8 * a[0].size() * plan.steps * work.lanes / u32{kWarp};
        }
      }
    }
    seal.value = group_seal(seals, work);
  }
  for (const u32 format : {kBf16, kI8}) {
    if (work.has_wgmma) add_wgmma_seal(format, work, prediction);
  }
  return prediction;
}

}  // namespace twinbench::arithmetic
