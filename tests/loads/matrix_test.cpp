#include <gmock/gmock.h>

#include <cmath>
#include <tuple>

#include "backends/matrix/formats.hpp"
#include "platform/errors.hpp"
#include "tests/support/device_test.hpp"
#include "tests/support/tampering_device.hpp"
#include "workloads/audit/output_buffer.hpp"
#include "workloads/matrix/reference.hpp"

namespace twinbench::testing {
namespace {

using Matrix = DeviceTest;
TWINBENCH_ON_EVERY_DEVICE(Matrix);

std::unique_ptr<Case> product_of(std::string_view type, const char* order,
                                 const char* cublas = "on", const char* wgmma = "on") {
  return std::move(plan(workload("matrix"), {{"--type", std::string(type)},
                                             {"--order", order},
                                             {"--cublas", cublas},
                                             {"--wgmma", wgmma}})
                       .at(0));
}

TEST(MatrixProblem, TileSumsAreThoseOfTheProductWhichStaysExact) {
  constexpr u64 kOrder = 128;
  for (const auto& [format, limit] : {std::pair{kF32, 0x1p24}, {kF8, 0x1p13}, {kF64, 0x1p53}}) {
    const matrix::Problem problem = matrix::make_problem(format, kOrder, 3, [] {}).value();
    u64 sum = 0;
    double largest = 0;
    for (u64 row = 0; row < kOrder; ++row) {
      for (u64 column = 0; column < kOrder; ++column) {
        i64 entry = 0;
        i64 magnitudes = 0;
        for (u64 k = 0; k < kOrder; ++k) {
          const i64 term = i64{matrix::entry_of(problem.a, row * kOrder + k)} *
                           matrix::entry_of(problem.b, column * kOrder + k);
          entry += term;
          magnitudes += std::abs(term);
        }
        sum += problem.weights[row] * entry * problem.weights[kOrder + column];
        largest = std::max<double>(largest, magnitudes);
      }
    }
    EXPECT_EQ(problem.tile_sums.at(0), sum);
    EXPECT_LT(largest, limit);
    EXPECT_GT(largest, limit / 2);  // the entries are no smaller than they need be
  }
}

TEST(MatrixPlan, RefusesWhatCannotBeMultiplied) {
  EXPECT_THROW(product_of("f4", "128"), InputError);
  EXPECT_THROW(product_of("f32", "200"), InputError);
  EXPECT_THROW(product_of("f32", "128", "maybe"), InputError);
}

TEST_P(Matrix, EveryTypeIsExactOrSkipped) {
  const DeviceInfo& info = device().info();
  for (u32 format = 0; format < kFormats; ++format) {
    for (const auto& [cublas, wgmma] :
         {std::tuple<const char*, const char*>("on", "on"), {"off", "on"}, {"off", "off"}}) {
      if (wgmma == std::string("off") && info.ptx_level != 90) continue;
      if (cublas == std::string("on") && info.backend != Backend::cuda) continue;
      const auto to_run = product_of(kFormatNames[format], "384", cublas, wgmma);
      try {
        const Outcome outcome = run_case(*to_run, device(), {format});
        EXPECT_FALSE(outcome.finding)
            << to_run->info().name << ' ' << outcome.details << outcome.finding->message;
      } catch (const Skip&) {
        EXPECT_TRUE(format == kF64 ? !info.fp64 : format < kI8 && info.ptx_level < 90) << format;
      }
    }
  }
}

// Hopper's groups then take several pairs of tiles each, the last of which is only one.
TEST_P(Matrix, AnOddNumberOfBandsIsExactOnACard) {
  if (device().info().ptx_level < 80) GTEST_SKIP() << "the device has no tensor cores";
  for (const char* wgmma : {"on", "off"}) {
    const Outcome outcome = run_case(*product_of("bf16", "4224", "off", wgmma), device());
    EXPECT_FALSE(outcome.finding) << outcome.details << outcome.finding->message;
  }
}

// The product and its check are one launch, so the operand is what a test can reach.
TEST_P(Matrix, AWrongEntryIsFoundInItsTiles) {
  for (const float entry : {3.0F, 0.001F, NAN}) {
    TamperingDevice faulty(device());
    std::vector<Buffer*> operands;
    faulty.on_allocate = [&](Buffer& buffer) {
      if (buffer.size() == 256 * 256 * 4) operands.push_back(&buffer);
    };
    faulty.on_launch = [&](const auto& enqueue) {
      if (operands.size() == 2)
        device().write(*operands[0], 4 * 256 * 200, std::as_bytes(std::span(&entry, 1)));
      enqueue();
    };
    const auto finding = run_case(*product_of("f32", "256"), faulty).finding;
    ASSERT_TRUE(finding) << entry;
    EXPECT_EQ(finding->evidence->wrong, 2U);
    for (const WrongValue& value : finding->evidence->first_wrong) {
      EXPECT_THAT(value.where, ::testing::HasSubstr("128 to 255"));
      EXPECT_THAT(value.where, ::testing::HasSubstr(entry == 3 ? "weighted sum" : "not whole"));
    }
  }
}

}  // namespace
}  // namespace twinbench::testing
