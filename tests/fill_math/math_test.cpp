#include <gmock/gmock.h>

#include <bit>
#include <cstring>
#include <limits>

#include "platform/errors.hpp"
#include "tests/support/device_test.hpp"
#include "tests/support/tampering_device.hpp"
#include "workloads/audit/output_buffer.hpp"
#include "workloads/fill/math/reference.hpp"

namespace twinbench::fill::math {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::Outcome;
using testing::run_case;
using testing::TamperingDevice;

template <typename Real>
Real stepped(Real value, int steps) {
  for (int i = 0; i < std::abs(steps); ++i)
    value = std::nextafter(value, steps > 0 ? 2 * value : 0);
  return value;
}

template <typename Real>
class MathSamples : public ::testing::Test {};
using Reals = ::testing::Types<float, double>;
TYPED_TEST_SUITE(MathSamples, Reals);

TYPED_TEST(MathSamples, AcceptWhatIsWithinTheBoundAndNothingElse) {
  using Limits = std::numeric_limits<TypeParam>;
  const Samples<TypeParam> samples(1);
  TypeParam poison{};
  std::memset(&poison, kPoisonByte, sizeof poison);
  for (std::uint32_t sample = 0; sample < kSamples; sample += 7) {
    const TypeParam nearest = samples.nearest(sample);
    ASSERT_TRUE(std::isnormal(nearest)) << sample;
    ASSERT_LE(samples.error_ulp(sample, nearest), 0.501) << sample;
    ASSERT_TRUE(samples.accepts(sample, nearest, kCorrectlyRounded));
    for (const int way : {-1, 1}) {
      ASSERT_FALSE(samples.accepts(sample, stepped(nearest, way), kCorrectlyRounded));
      ASSERT_TRUE(samples.accepts(sample, stepped(nearest, way), 2.5));
      ASSERT_FALSE(samples.accepts(sample, stepped(nearest, 8 * way), 3));
    }
    for (const TypeParam wrong :
         {Limits::quiet_NaN(), Limits::infinity(), TypeParam{0}, -nearest, poison}) {
      ASSERT_FALSE(samples.accepts(sample, wrong, 16));
      ASSERT_FALSE(samples.accepts(sample, wrong, kCorrectlyRounded));
    }
  }
}

// Only known values show that a name is true.
TEST(MathFunctions, AreWhatTheirNamesSay) {
  const std::map<std::string_view, double> at_2_3_5 = {
      {"add", 5},         {"multiply", 6},     {"fma", 11},         {"divide", 0.666667},
      {"sqrt", 1.414214}, {"rsqrt", 0.707107}, {"erf", 0.995322},   {"hypot", 3.605551},
      {"exp", 7.389056},  {"log", 0.693147},   {"pow", 8},          {"sin", 0.909297},
      {"cos", -0.416147}, {"tan", -2.185040},  {"atan2", 0.588003}, {"tanh", 0.964028}};
  for (unsigned id = 0; id < kFunctions; ++id) {
    EXPECT_NEAR(static_cast<double>(kFunctionTable[id].precise(2, 3, 5)),
                at_2_3_5.at(kFunctionTable[id].name), 1e-6)
        << id;
  }
}

std::vector<std::string> names(const std::map<std::string, std::string>& options) {
  std::vector<std::string> all;
  for (const auto& planned : testing::plan(testing::workload("fill"), options)) {
    all.push_back(planned->info().name);
  }
  return all;
}

TEST(MathPlan, HasACaseForEachPrecision) {
  EXPECT_THAT(names({}), ::testing::IsSupersetOf({"fill/math/f32", "fill/math/f64"}));
  EXPECT_THAT(names({{"--pattern", "math"}}), ElementsAre("fill/math/f32", "fill/math/f64"));
  EXPECT_THAT(names({{"--pattern", "math"}, {"--size", "1MiB"}}),
              ElementsAre("fill/math/f32/1MiB", "fill/math/f64/1MiB"));
  EXPECT_THAT(names({{"--size", "1MiB"}}), ElementsAre("fill/keyed/1MiB"));
  for (const char* size : {"0", "50%", "5GiB"}) {
    EXPECT_THROW(names({{"--pattern", "math"}, {"--size", size}}), InputError) << size;
  }
}

using Math = testing::DeviceTest;
TWINBENCH_ON_EVERY_DEVICE(Math);

Cases both_precisions(std::uint64_t elements, std::uint64_t seed = 1) {
  return testing::plan(testing::workload("fill"),
                       {{"--pattern", "math"}, {"--shape", std::to_string(elements)}}, seed);
}

void expect_healthy(Device& device, std::size_t precision) {
  for (const std::uint64_t elements : {1, 257, 2 * kSamples + 1001}) {
    const Outcome outcome =
        run_case(*both_precisions(elements, elements)[precision], device, {elements});
    EXPECT_FALSE(outcome.finding) << outcome.finding->message;
    EXPECT_EQ(outcome.answer, (Json{{"elements", elements}, {"wrong", 0}}));
    if (elements < kSamples) continue;
    EXPECT_EQ(outcome.details["functions"].size(), kFunctions);
    for (const Json& function : outcome.details["functions"]) {
      EXPECT_GT(function["max_ulp"], 0.49);
      EXPECT_LE(function["max_ulp"], outcome.details["max_ulp"]);
    }
  }
}

TEST_P(Math, FloatsPassAtAnySizeAndSlicing) {
  expect_healthy(device(), 0);
}

TEST_P(Math, DoublesPassAtAnySizeAndSlicing) {
  if (!device().info().fp64) GTEST_SKIP() << "the device has no doubles";
  expect_healthy(device(), 1);
}

TEST_P(Math, WhatTheDeviceLacksIsSkipped) {
  TamperingDevice limited(device());
  limited.reported.fp64 = false;
  EXPECT_THROW(run_case(*both_precisions(10)[1], limited), Skip);
  limited.reported.max_buffer_bytes = 1 << 20;
  EXPECT_THROW(run_case(*both_precisions(1 << 20)[0], limited), Skip);
}

// Runs the float case on one lap, changing the results as they are read.
Outcome run_changed(TamperingDevice& device, const std::function<void(std::span<float>)>& change) {
  device.on_read = [&](const Buffer&, std::uint64_t offset, std::span<std::byte> bytes) {
    if (offset == kGuardBytes && bytes.size() == kSamples * sizeof(float)) {
      change({reinterpret_cast<float*>(bytes.data()), kSamples});
    }
  };
  return run_case(*both_precisions(kSamples)[0], device);
}

TEST_P(Math, EachKindOfWrongValueIsNamed) {
  constexpr std::size_t kAt = kExp * kPoints + 5;
  TamperingDevice faulty(device());
  for (const auto& [kind, spoil] : std::map<FindingKind, float (*)(float)>{
           {FindingKind::nan, [](float) { return std::numeric_limits<float>::quiet_NaN(); }},
           {FindingKind::unwritten, [](float) { return std::bit_cast<float>(kPoisonWord); }},
           {FindingKind::bit_flip,
            [](float x) { return std::bit_cast<float>(std::bit_cast<int>(x) ^ 4096); }},
           {FindingKind::mismatch, [](float x) { return -x / 77; }}}) {
    const auto apply = spoil;
    const Outcome outcome = run_changed(faulty, [&](auto all) { all[kAt] = apply(all[kAt]); });
    ASSERT_TRUE(outcome.finding) << to_string(kind);
    EXPECT_EQ(outcome.finding->kind, kind);
    EXPECT_THAT(outcome.finding->evidence->first_wrong.at(0).where, HasSubstr("[65541] exp("));
    EXPECT_EQ(outcome.answer["wrong"], 1);
    EXPECT_TRUE(std::isfinite(outcome.details["max_ulp"].get<double>()));
  }
}

TEST_P(Math, WrongValuesThatFollowAMultiprocessorNameIt) {
  TamperingDevice faulty(device());
  faulty.reported.compute_units = 100;
  for (const std::size_t step : {100, 101}) {
    faulty.on_read = [&](const Buffer& from, std::uint64_t offset, std::span<std::byte> bytes) {
      const std::span words(reinterpret_cast<u32*>(bytes.data()), bytes.size() / 4);
      if (from.size() == sizeof(u32) * kSamples / kPlacedElements) {
        for (std::size_t group = 0; group < words.size(); ++group) words[group] = group % 100;
      } else if (offset == kGuardBytes && words.size() == kSamples) {
        for (std::size_t at = 0; at < 3; ++at) words[(57 + at * step) * kPlacedElements] ^= 1 << 20;
      }
    };
    const Finding finding = run_case(*both_precisions(kSamples)[0], faulty).finding.value();
    EXPECT_THAT(finding.message, HasSubstr("from multiprocessor 57"));
    EXPECT_EQ(finding.kind == FindingKind::arithmetic, step == 100);
    EXPECT_EQ(finding.multiprocessors.size(), step == 100 ? 1U : 0U);
  }
}

TEST_P(Math, AFlippedBitThatMakesANanIsABitFlip) {
  TamperingDevice faulty(device());
  const Outcome outcome = run_changed(faulty, [](auto all) {
    float& value = *std::ranges::find_if(all, [](float x) { return x > 1 && x < 2; });
    value = std::bit_cast<float>(std::bit_cast<int>(value) ^ (1 << 30));
    EXPECT_TRUE(std::isnan(value));
  });
  EXPECT_EQ(outcome.finding.value().kind, FindingKind::bit_flip);
  EXPECT_EQ(outcome.finding.value().evidence.value().flipped_bits.at(30), 1U);
}

TEST_P(Math, AStuckSignOrExponentBitIsNamedWhateverValuesItMakes) {
  TamperingDevice faulty(device());
  for (int bit = 23; bit < 32; ++bit) {
    const Outcome outcome = run_changed(faulty, [&](auto all) {
      for (float& x : all) x = std::bit_cast<float>(std::bit_cast<std::uint32_t>(x) | (1U << bit));
    });
    EXPECT_EQ(outcome.finding.value().kind, FindingKind::stuck_bit) << bit;
  }
}

TEST_P(Math, EarlierResultsAreStale) {
  TamperingDevice faulty(device());
  std::vector<float> first;
  const Outcome outcome = run_changed(faulty, [&](auto all) {
    if (first.empty()) first.assign(all.begin(), all.end());
    std::ranges::copy(first, all.begin());
  });
  EXPECT_EQ(outcome.finding.value().kind, FindingKind::stale);
}

TEST_P(Math, ErrorsWithinTheBoundPassAndAreReported) {
  TamperingDevice rough(device());
  const auto off_by = [&](int steps) {
    return run_changed(
        rough, [&](auto all) { all[kPow * kPoints] = stepped(all[kPow * kPoints], steps); });
  };
  const Outcome within = off_by(7);
  EXPECT_FALSE(within.finding);
  EXPECT_GT(within.details["functions"]["pow"]["max_ulp"], 3);
  EXPECT_TRUE(off_by(70).finding);
}

// That profile may round toward zero.
TEST_P(Math, OnlyTheEmbeddedProfileHasWiderBounds) {
  DeviceInfo info = device().info();
  info.embedded_profile = false;
  EXPECT_EQ(kFunctionTable[kAdd].bound(info, false), kCorrectlyRounded);
  EXPECT_EQ(kFunctionTable[kSqrt].bound(info, true), kCorrectlyRounded);
  if (info.backend == Backend::cuda) return;
  TamperingDevice embedded(device());
  embedded.reported.embedded_profile = true;
  const Outcome outcome = run_changed(embedded, [](auto) {});
  EXPECT_FALSE(outcome.finding);
  EXPECT_EQ(outcome.details["functions"]["add"]["bound_ulp"], 1);
}

}  // namespace
}  // namespace twinbench::fill::math
