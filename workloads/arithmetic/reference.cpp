#include "workloads/arithmetic/reference.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "platform/vectorised.hpp"
#include "workloads/audit/words.hpp"

namespace twinbench::arithmetic {
namespace {

constexpr int kSteps = int{kTurnsPerRound} * kStepsPerTurn;  // of a chain, in a round

// Every chain of every lane, so that a step is one long loop.
template <typename State>
using Chains = std::array<State, std::size_t{kWarp} * kChains>;

TWINBENCH_VECTORISED void take_steps(Chains<float>& chains, const Chains<u32>& /*keys*/) {
  for (int step = 0; step < kSteps; ++step) {
    for (float& x : chains) x = std::fma(x, std::fma(x, x, kPull<float>), kPush<float>);
  }
}

TWINBENCH_VECTORISED void take_steps(Chains<double>& chains, const Chains<u32>& /*keys*/) {
  for (int step = 0; step < kSteps; ++step) {
    for (double& x : chains) x = std::fma(x, std::fma(x, x, kPull<double>), kPush<double>);
  }
}

TWINBENCH_VECTORISED void take_steps(Chains<u32>& chains, const Chains<u32>& keys) {
  for (int step = 0; step < kSteps; ++step) {
    for (std::size_t at = 0; at < chains.size(); ++at) {
      const u32 sum = chains[at] * (keys[at] | 1) + 0xD3E4C392;
      chains[at] = sum ^ sum >> 13;
    }
  }
}

// The power of two at or below `value`, but at least that of a half's subnormals.
double half_scale(double value) {
  return std::max(std::bit_cast<double>(std::bit_cast<u64>(value) & 0x7FFULL << 52), 0x1p-14);
}

// Doubles hold a multiply-add of halves exactly, so this is its only rounding.
double nearest_half(double value) {
  const double shift = half_scale(value) * 0x1.8p42;
  return std::copysign(value + shift - shift, value);
}

u32 bits_of_half(double value) {
  const double scale = half_scale(value);
  const u64 exponent = (std::bit_cast<u64>(scale) >> 52) - 1009;
  return (std::signbit(value) ? 0x8000 : 0) + (exponent << 10) +
         static_cast<u32>(std::abs(value) / scale * 1024);
}

// Adds the ends of each lane's chains of one half to its seal.
TWINBENCH_VECTORISED void add_ends(u32 shift, const Warp& keys, Warp& seals) {
  const auto pull_of = [](u32 bits) { return (1420 + bits % 64) / -512.0; };
  Chains<double> x{}, own{}, push{};
  for (std::size_t at = 0; at < x.size(); ++at) {
    const u32 key = keys[at / kChains] >> shift, chain = at % kChains;
    x[at] = ((key & 0x8000) != 0 ? -1 : 1) * (1024.0 + (key ^ chain * 0x8D) % 1024) / 2048;
    own[at] = pull_of(key >> 9);
    push[at] = (1024 + (chain * 0x1B5 + 0x93) % 1024) / 65536.0;
  }
  for (int step = 0; step < kStepsPerTurn; ++step) {
    Chains<double> pull = own;
    if (step % 8 != 4) pull.fill(pull_of(0x20 + step * 0x17 % 0x20));
    for (std::size_t at = 0; at < x.size(); ++at)
      x[at] = nearest_half(x[at] * nearest_half(x[at] * x[at] + pull[at]) + push[at]);
  }
  for (std::size_t at = 0; at < x.size(); ++at) seals[at / kChains] += bits_of_half(x[at]) << shift;
}

template <typename Seeded>
Prediction predict_chains(const GroupWork& work, const char* unit, int operations_per_round,
                          Seeded seeded) {
  Warp seals = lane_seeds(work);
  using State = decltype(seeded(0));
  Chains<State> chains{};
  Chains<u32> keys{};
  for (u32 round = 0; round < work.rounds; ++round) {
    for (std::size_t at = 0; at < keys.size(); ++at) keys[at] = absorbed(seals[at / kChains], 0);
    for (std::size_t at = 0; at < chains.size(); ++at)
      chains[at] = seeded(advance(seals[at / kChains]));
    take_steps(chains, keys);
    for (std::size_t at = 0; at < chains.size(); ++at) {
      for (const u32 word : std::bit_cast<std::array<u32, sizeof(State) / 4>>(chains[at])) {
        seals[at / kChains] = absorbed(seals[at / kChains], word);
      }
    }
  }
  return {.seals = {{unit, group_seal(seals, work)}},
          .operations = 1.0 * work.lanes * work.rounds * int{kChains} * operations_per_round};
}

float from_one_to_two(u32 bits) {
  return std::bit_cast<float>(bits >> 9 | 0x3F800000);
}

}  // namespace

Warp lane_seeds(const GroupWork& work) {
  Warp seeds{};
  for (u32 lane = 0; lane < kWarp; ++lane) seeds[lane] = scrambled(work.seed + lane);
  return seeds;
}

u32 group_seal(std::span<const u32> seals, const GroupWork& work) {
  u32 sum = 0;
  for (u32 lane = 0; lane < work.lanes; ++lane)
    sum += scrambled(seals[lane % seals.size()]) * (2 * lane + 1);
  return sum;
}

Prediction predict_f32(const GroupWork& work) {
  return predict_chains(work, "the f32 multiply-add", 4 * kSteps,
                        [](u32 bits) { return from_one_to_two(bits) - 1.5F; });
}

Prediction predict_f64(const GroupWork& work) {
  return predict_chains(work, "the f64 multiply-add", 4 * kSteps, [](u32 bits) {
    return static_cast<double>(bits * 0x9E3779B97F4A7C15 >> 12) * 0x1p-52 - 0.5;
  });
}

Prediction predict_f16(const GroupWork& work) {
  Warp seals = lane_seeds(work);
  for (u32 round = 0; round < work.rounds; ++round) {
    for (u32& seal : seals) seal = absorbed(seal, 0);
    const Warp keys = seals;
    for (const u32 shift : {0, 16}) add_ends(shift, keys, seals);
  }
  return {.seals = {{"the f16 multiply-add", group_seal(seals, work)}},
          .operations = 8.0 * work.lanes * work.rounds * int{kChains} * int{kStepsPerTurn}};
}

Prediction predict_i32(const GroupWork& work) {
  return predict_chains(work, "the i32 multiply-add, shift and logic", 4 * kSteps,
                        [](u32 bits) { return bits; });
}

Prediction predict_special(const GroupWork& work) {
  Prediction prediction{.operations = 1.0 * work.lanes * work.rounds * int{kTurnsPerRound} *
                                      int{kSpecialFunctions}};
  for (const std::string name : {"ex2", "lg2", "rsqrt", "rcp", "sin", "cos"}) {
    prediction.seals.push_back({"the special-function unit's f32 " + name});
  }
  Warp states = lane_seeds(work);
  for (u32 turn = 0; turn < work.rounds * kTurnsPerRound; ++turn) {
    for (u32& state : states) advance(state);
    for (u32 lane = 0; turn < u32{kSampledRounds} * kTurnsPerRound && lane < kWarp; ++lane) {
      const double x = from_one_to_two(states[lane]);
      u32 seal = 0;
      for (const double truth :
           {std::exp2(x), std::log2(x), 1 / std::sqrt(x), 1 / x, std::sin(x), std::cos(x)}) {
        prediction.samples.push_back({seal++, x, truth});
      }
    }
  }
  prediction.seals.push_back({"the i32 multiply-add", group_seal(states, work)});
  return prediction;
}

Prediction predict_shared(const GroupWork& work) {
  constexpr std::array<u32, 4> kFactors = {1, 0x6A09E667, 0xBB67AE85, 0x3C6EF373};
  const u32 runs = work.local_words / 4;
  std::vector<std::array<u32, 4>> fours(work.lanes);
  for (u32 round = 0; round < work.rounds; ++round) {
    const u32 key = scrambled(work.seed + round / 2), odd = 0 - round % 2;
    for (u32 at = 0; at < runs; ++at) {
      const u32 ramp = (runs - 1 - at) * 0x2545F491 + key;
      std::array<u32, 4>& four = fours[at % work.lanes];
      for (u32 word = 0; word < 4; ++word)
        four[word] = absorbed(four[word], (ramp ^ (ramp >> 15)) * kFactors[word] ^ odd);
    }
  }
  std::vector<u32> seals;
  for (const auto& four : fours)
    seals.push_back(std::accumulate(four.begin(), four.end(), 0U, absorbed));
  return {.seals = {{"the multiprocessor's shared memory", group_seal(seals, work)}},
          .operations = 2.0 * work.rounds * work.local_words};
}

Prediction predict_atomic(const GroupWork& work) {
  Prediction prediction{.operations = 5.0 * work.lanes * work.rounds,
                        .additions = std::vector<u32>(kGlobalCounters)};
  std::array<u32, kLocalCounters> sums{}, parities{}, greatest{};
  u32 tickets = 0;
  u32 ticket_sum = 0;
  for (u32 lane = 0; lane < work.lanes; ++lane) {
    u32 state = scrambled(work.seed + lane);
    for (u32 round = 0; round < work.rounds; ++round) {
      const u32 value = scrambled(advance(state));
      const std::size_t counter = u64{state} * kLocalCounters >> 32;
      sums[counter] += value;
      parities[counter] ^= value;
      greatest[counter] = std::max(greatest[counter], value);
      ticket_sum += scrambled(tickets++);
      prediction.additions[value % kGlobalCounters] += state;
    }
  }
  std::vector<u32> counters;
  for (const auto& kind : {sums, parities, greatest})
    counters.insert(counters.end(), kind.begin(), kind.end());
  counters.insert(counters.end(), {tickets, ticket_sum});
  std::vector<u32> seals(work.lanes);
  for (std::size_t at = 0; at < counters.size(); ++at) {
    seals[at % work.lanes] = absorbed(seals[at % work.lanes], counters[at]);
  }
  prediction.seals = {{"the 32-bit atomics on shared memory", group_seal(seals, work)}};
  return prediction;
}

}  // namespace twinbench::arithmetic
