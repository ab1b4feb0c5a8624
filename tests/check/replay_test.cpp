// The judge of `replay`, on made-up devices.

#include "results/inquiry/replay/replay.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <random>
#include <string>
#include <utility>

#include "harness/check/watch/opencl/source_text.hpp"

namespace twinbench::watch {
namespace {

// The share of a device's repeats, in one round, that give an odd answer.
using OddShare = std::function<double(int device, std::uint32_t round)>;

class MadeUpTwins : public ReplayLab {
 public:
  MadeUpTwins(OddShare odd, unsigned seed) : odd_(std::move(odd)), random_(seed) {}

  std::vector<Repeats> repeat(const std::map<std::string, std::vector<Errand>>& errands,
                              std::uint32_t round) override {
    constexpr double kPerSecond = 10'000;
    std::vector<Repeats> all;
    for (const auto& [device, own] : errands) {
      for (const Errand& errand : own) {
        const auto count =
            std::min<std::uint64_t>(errand.most_repeats, errand.seconds * kPerSecond);
        const double share = errand.capture == 0 ? odd_(std::stoi(device), round) : 0;
        const std::uint64_t odd = std::binomial_distribution<std::uint64_t>(count, share)(random_);
        all.push_back({errand.capture,
                       device,
                       round,
                       {{"usual", count - odd}, {"odd", odd}},
                       count / kPerSecond});
        std::erase_if(all.back().answers, [](const auto& answer) { return answer.second == 0; });
      }
    }
    return all;
  }

 private:
  OddShare odd_;
  std::mt19937 random_;
};

// The first of two kernels is the odd one.
Answer replayed(int twins, const OddShare& odd, unsigned seed = 0,
                const Capture& first = {.kernel = "odd"}) {
  Replay replay{.seconds = 10, .captures = {{first}, {{.kernel = "sound"}}}};
  for (int at = 0; at < twins; ++at)
    replay.record.benches.push_back({.id = std::to_string(at), .name = "card"});
  MadeUpTwins lab(odd, seed);
  judge_replay(replay, lab);
  return replay.record.answer;
}

OddShare only_on(int bad, double share) {
  return [=](int device, std::uint32_t /*round*/) { return device == bad ? share : 0; };
}

TEST(ReplayJudge, ARareFaultIsPinnedOnItsCardAmongAnyTwins) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const int twins = 2 + static_cast<int>(seed % 7);
    const Answer answer = replayed(twins, only_on(1, 1 / 2000.0), seed);
    ASSERT_EQ(answer.conclusion, Cause::card) << seed;
    EXPECT_EQ(answer.device, "1");
    EXPECT_EQ(answer.findings.size(), 1U);
    EXPECT_EQ(replayed(1, only_on(0, 1 / 2000.0), seed).conclusion, Cause::undecided);
  }
}

// Counting repeats, and not rounds, would convict in most of these.
TEST(ReplayJudge, ARaceThatShowsInSomeProcessesBlamesNoCard) {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    std::mt19937 luck(seed);
    std::bernoulli_distribution shows(0.05 + 0.1 * (seed % 9));
    const double share = seed % 2 == 0 ? 0.01 : 1;
    const auto race = [&](int /*device*/, std::uint32_t /*round*/) {
      return shows(luck) ? share : 0;
    };
    ASSERT_NE(replayed(2 + static_cast<int>(seed % 5), race, seed).conclusion, Cause::card) << seed;
  }
}

TEST(ReplayJudge, ASteadyCardIsBlamedOnlyByAMajority) {
  EXPECT_EQ(replayed(2, only_on(0, 1)).conclusion, Cause::undecided);
  EXPECT_EQ(replayed(3, only_on(0, 1)).conclusion, Cause::card);
  EXPECT_EQ(replayed(4, [](int device, auto) { return device % 2; }).conclusion, Cause::undecided);
}

TEST(ReplayJudge, TwoBadCardsAmongEightDoNotExcuseEachOther) {
  const Answer answer = replayed(8, [](int device, auto) { return device % 4 == 1 ? 0.01 : 0; });
  EXPECT_EQ(answer.conclusion, Cause::card);
  EXPECT_THAT(answer.findings,
              ::testing::UnorderedElementsAre(::testing::Field(&Finding::device, "1"),
                                              ::testing::Field(&Finding::device, "5")));
}

TEST(ReplayJudge, AMajorityThatVariesBesideASteadyTwinIsNotClean) {
  EXPECT_EQ(replayed(3, [](int device, auto) { return device > 0 ? 0.01 : 0; }).conclusion,
            Cause::undecided);
  EXPECT_EQ(replayed(3, [](int, auto) { return 0.01; }).conclusion, Cause::clean);
}

TEST(ReplayJudge, OnlyAtomicsWhoseOrderMayShowAreAnExcuse) {
  for (const char* code : {"{ float atomic_mass = 1; }", "{ atomic_add(p, 1); }",
                           "{ if (f(x) == 1) atomic_inc(p); else atom_max(p, 2); }",
                           "{ for (;; ++i) atomic_or(p, i); }"})
    EXPECT_FALSE(order_of_atomics_may_show(code)) << code;
  for (const char* code : {"{ x[atomic_inc(p)] = 1; }", "{ int i = (int)atomic_add(p, 1); }",
                           "{ if (atomic_dec(p) == 1) f(); }", "{ atomic_xchg(p, i); }",
                           "{ if (a) i = (int)atomic_inc(p); }", "{ return atomic_inc(p); }"})
    EXPECT_TRUE(order_of_atomics_may_show(code)) << code;
}

TEST(ReplayJudge, AtomicsExcuseALoneCardButNotOneThatStandsOut) {
  const Capture with_atomics{.kernel = "odd", .has_atomics = true};
  const Answer lone = replayed(1, only_on(0, 0.5), 0, with_atomics);
  EXPECT_EQ(lone.conclusion, Cause::clean);
  EXPECT_FALSE(lone.kernels->front().judged);
  EXPECT_EQ(replayed(3, only_on(0, 0.5), 0, with_atomics).conclusion, Cause::undecided);
  EXPECT_EQ(replayed(3, only_on(0, 1), 0, with_atomics).conclusion, Cause::card);
}

// A lone card of 66 parts. A launch is odd with the mean of its parts' shares.
class MadeUpParts : public ReplayLab {
 public:
  using PartShare = std::function<double(std::uint32_t part, std::uint32_t round)>;
  MadeUpParts(PartShare odd, unsigned seed) : odd_(std::move(odd)), random_(seed) {}

  bool reaches_one_part = false;  // of a placement, as a launch of few groups does

  std::vector<Repeats> repeat(const std::map<std::string, std::vector<Errand>>& errands,
                              std::uint32_t round) override {
    std::vector<Repeats> all;
    for (const Errand& errand : errands.at("0")) {
      Repeats& repeats = all.emplace_back(
          Repeats{.capture = errand.capture, .device = "0", .round = round, .parts = kParts});
      for (const Placement& one : errand.placements)
        repeats.placed.push_back({one, {2 * one.first, 2 * one.first + 1}});
      const bool is_placed = !repeats.placed.empty();
      for (std::uint64_t batch = 1;
           repeats.seconds < errand.seconds && (!is_placed || repeats.answers.size() < 2);
           batch = std::min<std::uint64_t>(2 * batch, 256)) {
        for (PlacedRepeats& one : repeats.placed) take(repeats, one.placement, batch, one.answers);
        AnswerCounts unplaced;
        if (!is_placed) take(repeats, {0, kParts}, batch, unplaced);
      }
    }
    return all;
  }

 private:
  static constexpr std::uint32_t kParts = 66;

  void take(Repeats& repeats, const Placement& where, std::uint64_t count, AnswerCounts& own) {
    double share = 0;
    const bool is_swept = where.count == kParts;
    for (std::uint32_t at = 0; at < (reaches_one_part && !is_swept ? 1 : where.count); ++at)
      share += odd_(where.first + at, repeats.round);
    const std::uint64_t odd = repeats.capture > 0 ? 0
                                                  : std::binomial_distribution<std::uint64_t>(
                                                        count, std::min(share, 1.0))(random_);
    for (AnswerCounts* answers : {&own, &repeats.answers}) {
      if (odd > 0) (*answers)["odd " + std::to_string(random_() % 4)] += odd;
      if (odd < count) (*answers)["usual"] += count - odd;
    }
    repeats.seconds += 1e-5 * static_cast<double>(count);
  }

  PartShare odd_;
  std::mt19937 random_;
};

Answer placed(const MadeUpParts::PartShare& odd, unsigned seed,
              const Capture& first = {.kernel = "odd"}, bool is_small = false) {
  Replay replay{.record = {.benches = {{.id = "0"}}},
                .seconds = 4,
                .captures = {{first}, {{.kernel = "sound"}}}};
  MadeUpParts lab(odd, seed);
  lab.reaches_one_part = is_small;
  judge_replay(replay, lab);
  return replay.record.answer;
}

TEST(ReplayJudge, PlacementNamesTheMultiprocessorsOfALoneCard) {
  for (unsigned bad = 0; bad < 66; bad += 5) {
    for (const double share : {1.0, 1e-4}) {
      const Answer answer = placed([=](auto part, auto) { return part == bad ? share : 0; }, bad,
                                   {.kernel = "odd", .reads_clock = true});
      ASSERT_EQ(answer.conclusion, Cause::card) << bad << ' ' << share;
      EXPECT_THAT(answer.findings[0].multiprocessors, ::testing::ElementsAre(2 * bad, 2 * bad + 1));
    }
  }
  const Answer of_cluster = placed([](auto part, auto) { return part % 8 == 3 ? 1 : 0; }, 0);
  EXPECT_EQ(of_cluster.findings.at(0).multiprocessors.size(), 16U);
}

TEST(ReplayJudge, ASmallLaunchIsTriedOnEveryPart) {
  const Answer answer =
      placed([](auto part, auto) { return part == 28 ? 0.5 : 0; }, 0, {.kernel = "odd"}, true);
  ASSERT_EQ(answer.conclusion, Cause::card);
  EXPECT_THAT(answer.findings[0].multiprocessors, ::testing::ElementsAre(56, 57));
}

TEST(ReplayJudge, ARaceFollowsNoMultiprocessor) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const double share = seed % 2 == 0 ? 1e-4 : 0.1;
    // For a whole process, it may favour one part.
    const auto race = [=](std::uint32_t part, std::uint32_t round) {
      return seed % 4 < 2 || (seed + 29 * round * round) * 2654435761U / 256 % 66 == part ? share
                                                                                          : 0;
    };
    ASSERT_EQ(placed(race, seed).conclusion, Cause::undecided) << seed;
  }
}

TEST(ReplayJudge, TheClockExcusesAKernelOnlyIfItVariesWhereverItIsPlaced) {
  const Capture timed{.kernel = "odd", .reads_clock = true};
  EXPECT_EQ(placed([](auto, auto) { return 0.5; }, 0, timed).conclusion, Cause::clean);
  EXPECT_EQ(placed([](auto, auto round) { return round == 0 ? 0.01 : 0; }, 0, timed).conclusion,
            Cause::undecided);
}

TEST(ReplayJudge, WitnessesOfAnotherDriverOrSizeSayNothing) {
  Capture capture{
      .kernel = "odd",
      .witnesses = {{"far", "0", "card", "", "usual", 9}, {"far", "1", "card", "", "usual", 9}}};
  EXPECT_EQ(replayed(1, only_on(0, 1), 0, capture).conclusion, Cause::card);
  capture.witnesses[0].driver = "newer";
  capture.witnesses[1].compute_units = 4;
  EXPECT_EQ(replayed(1, only_on(0, 1), 0, capture).conclusion, Cause::clean);
}

}  // namespace
}  // namespace twinbench::watch
