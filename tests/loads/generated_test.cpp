#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "platform/errors.hpp"
#include "tests/support/device_test.hpp"
#include "tests/support/tampering_device.hpp"
#include "workloads/arithmetic/generated/reference.hpp"
#include "workloads/audit/output_buffer.hpp"
#include "workloads/audit/random.hpp"

namespace twinbench::generated {

#include "workloads/arithmetic/generated/device/operands.h"

namespace {

using namespace twinbench::testing;

using Generated = DeviceTest;
TWINBENCH_ON_EVERY_DEVICE(Generated);

std::unique_ptr<Case> generated_case(u64 seed) {
  return std::move(plan(workload("arithmetic"), {{"--rounds", "2"}}, seed).back());
}

// Changes what the host reads of the job's buffer with this many before it.
template <typename Item>
std::optional<Finding> run_with(Device& device, int earlier_buffers,
                                const std::function<void(std::span<Item>)>& spoil) {
  TamperingDevice faulty(device);
  const Buffer* chosen = nullptr;
  faulty.on_allocate = [&](Buffer& buffer) { chosen = earlier_buffers-- == 0 ? &buffer : chosen; };
  faulty.on_read = [&](const Buffer& from, u64 offset, std::span<std::byte> bytes) {
    if (&from == chosen && offset <= kGuardBytes && bytes.size() != kGuardBytes)
      spoil({reinterpret_cast<Item*>(bytes.data()), bytes.size() / sizeof(Item)});
  };
  return run_case(*generated_case(1), faulty).finding;
}

TEST_P(Generated, EveryInstructionKeepsItsPromiseHoweverItIsSliced) {
  for (const u64 seed : {0, 1, 2}) {
    const Outcome outcome = run_case(*generated_case(seed), device(), {seed});
    EXPECT_FALSE(outcome.finding) << outcome.finding->message;
  }
}

TEST_P(Generated, AGroupThatDissentsNamesItsClassAndMultiprocessor) {
  const auto finding = run_with<StreamRecord>(device(), 2, [](auto records) {
    records[1].seal ^= 1;
    records[1].multiprocessor = 57;
  });
  ASSERT_TRUE(finding);
  EXPECT_EQ(finding->kind, FindingKind::arithmetic);
  EXPECT_THAT(finding->units, ::testing::ElementsAre("the f32 arithmetic"));
  EXPECT_THAT(finding->multiprocessors, ::testing::ElementsAre(57));
  EXPECT_FALSE(finding->wrong_instruction);  // none was wrong
}

TEST_P(Generated, AMultiprocessorHasOneVoteHoweverManyGroupsItRan) {
  const auto finding = run_with<StreamRecord>(device(), 2, [](auto records) {
    for (StreamRecord& record : records) record.multiprocessor = 57;
    records[1].seal ^= 1;
    records[1].multiprocessor = 58;
  });
  EXPECT_THAT(finding.value().multiprocessors, ::testing::IsEmpty());
}

TEST(GeneratedSeal, NoTwoWrongBitsOfAResultCancel) {
  Random random(1);
  for (u32 pair = 0; pair < 64 * 64; ++pair) {
    const u32 seal = random.next();
    const u64 result = random.next(), flips = u64{1} << pair / 64 | u64{1} << pair % 64;
    EXPECT_NE(with_result(seal, result), with_result(seal, result ^ flips)) << flips;
  }
}

TEST_P(Generated, GroupsThatAllStopEarlyDoNotPass) {
  EXPECT_TRUE(run_with<StreamRecord>(device(), 2, [](auto records) {
    for (StreamRecord& record : records) record.steps /= 2;
  }));
}

TEST_P(Generated, DamageToATraceOrAProgramIsNotBlamedOnAnInstruction) {
  const auto of_trace = run_with<Evaluation>(device(), 3, [](auto trace) { trace[9].result ^= 4; });
  EXPECT_NE(of_trace.value().kind, FindingKind::nonconforming);
  const auto of_program = run_with<u32>(device(), 0, [](auto steps) { steps[9] ^= 4; });
  EXPECT_EQ(of_program.value().kind, FindingKind::transfer);
}

TEST(GeneratedOption, IsRefusedUnlessAFindingCouldHaveGivenIt) {
  for (const char* text : {"", "12", "0x12345678abcdef", "12345678abcdefgh"})
    EXPECT_THROW(plan(workload("arithmetic"), {{"--program", text}}), InputError) << text;
}

struct Example {
  const char* name;
  u64 a, b, c, result;
};

// From the definitions in IEEE 754 and PTX.
const std::vector<Example> kExamples = {
    {"add.rn.f32", 0x3F800000, 0x33800000, 0, 0x3F800000},  // a tie goes to the even one
    {"add.rp.f32", 0x3F800000, 0x00000001, 0, 0x3F800001},
    {"add.rm.f32", 0x3F800000, 0xBF800000, 0, 0x80000000},
    {"mul.rz.f32", 0x7F000000, 0x7F000000, 0, 0x7F7FFFFF},
    {"mul.rn.f32", 0x00800000, 0x3F000000, 0, 0x00400000},
    {"fma.rn.f32", 0x3F800001, 0x3F800001, 0xBF800002, 0x28800000},
    {"fma.rn.bf16", 0x3F81, 0x3FC0, 0x8001, 0x3FC1},  // a tiny addend breaks the tie
    {"div.rn.f64", 0x3FF0000000000000, 0x4008000000000000, 0, 0x3FD5555555555555},
    {"add.rn.f16x2", 0x7BFF3C00, 0x7BFF3C00, 0, 0x7C004000},
    {"setp.leu.f32", 0x7FC00000, 0, 77, 77},
    {"setp.lt.f32", 0x7FC00000, 0, 77, 0x7FC00000},
    {"cvt.rni.s32.f32", 0xC0200000, 0, 0, 0xFFFFFFFE},
    {"cvt.rzi.s32.f32", 0x7F800000, 0, 0, 0x7FFFFFFF},
    {"cvt.rn.f16.f32", 0x33000001, 0, 0, 0x0001},
    {"cvt.rn.bf16x2.f32", 0x3F808000, 0x3F818000, 0, 0x3F803F82},
    {"cvt.rn.satfinite.e4m3x2.f32", 0x7F800000, 0x3F800000, 0, 0x7E38},
    {"cvt.rp.f64.s64", 0x20000000000001, 0, 0, 0x4340000000000001},
    {"cvt.rn.f32.u64", ~u64{0}, 0, 0, 0x5F800000},
    {"mul.hi.s64", ~u64{0}, 2, 0, ~u64{0}},
    {"mul.wide.s32", 0xFFFFFFFF, 3, 0, ~u64{2}},
    {"div.s32", 0xFFFFFFF9, 2, 0, 0xFFFFFFFD},
    {"shf.l.wrap.b32", 0x80000000, 1, 33, 3},
    {"prmt.b32", 0x00008001, 0x7F, 0x4910, 0x7FFF8001},
    {"dp4a.s32.s32", 0x01FF, 0x0203, 10, 9},
    {"bfind.u32", 0, 0, 0, 0xFFFFFFFF},
    {"ld.global.s8", 0x8000000000, 0, 1, 0xFFFFFF80},
};

TEST(GeneratedReference, TakesTheRightResultAndNoNeighbour) {
  for (const auto& [name, a, b, c, result] : kExamples) {
    const Instruction instruction(name, true);
    for (const u64 flipped : {0, 1, 4, 0x80}) {
      const Evaluation evaluation{a, b, c, result ^ flipped};
      EXPECT_EQ(correction(instruction, {&evaluation, 1}, 0),
                flipped == 0 ? std::nullopt : std::optional(result))
          << name;
    }
  }
}

TEST(GeneratedReference, AllowsWhatTheSpecificationsLeaveOpen) {
  const auto allows = [](const char* name, bool is_ptx, const Evaluation& evaluation) {
    return !correction(Instruction(name, is_ptx), {&evaluation, 1}, 0);
  };
  const Evaluation flushed{0x00800000, 0x3F000000, 0, 0};
  EXPECT_TRUE(allows("mul.rn.f32", false, flushed));
  EXPECT_TRUE(allows("mul.rn.ftz.f32", true, flushed));
  EXPECT_FALSE(allows("mul.rn.f32", true, flushed));
  EXPECT_TRUE(allows("add.rn.f32", true, {0x7FC00000, 0, 0, 0xFF800001}));
  EXPECT_TRUE(allows("div.u32", true, {7, 0, 0, 12345}));
  EXPECT_TRUE(allows("rsqrt.approx.f32", true, {0x40800000, 0, 0, 0x3F000002}));
  EXPECT_FALSE(allows("rsqrt.approx.f32", true, {0x40800000, 0, 0, 0x3F000200}));
  EXPECT_TRUE(allows("sin.approx.f32", false, {0x42000000, 0, 0, 0x3F000000}));
  EXPECT_FALSE(allows("sin.approx.f32", false, {0x42000000, 0, 0, 0x40E00000}));
}

TEST(GeneratedReference, BoundsATensorCoresSums) {
  const Instruction instruction("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32", true);
  constexpr u64 kOnes = 0x3F803F803F803F80, kHalves = kOnes - 0x0080008000800080;
  for (const auto& [sum, right] : {std::pair(24.0F, true), {24.00001F, true}, {24.01F, false}}) {
    const std::vector<Evaluation> warp(
        32, {kOnes, kHalves, kOnes, std::bit_cast<u32>(sum) * 0x100000001U});
    EXPECT_EQ(!correction(instruction, warp, 5), right) << sum;
  }
}

TEST(GeneratedReference, KnowsWhichLaneGetsWhichEntryOfATile) {
  // Each entry is its lane, and then its place there.
  std::vector<Evaluation> warp(32);
  for (u64 lane = 0; lane < 32; ++lane) {
    const u64 own = lane * 0x0100010001000100;
    warp[lane] = {own + 0x0003000200010000, own + 0x0007000600050004};
  }
  const auto in_lane_6 = [&](const char* name) {
    return moved_result(Instruction(name, true), warp, 6);
  };
  EXPECT_EQ(in_lane_6("ldmatrix.b16"), 0x0905090401050104U);
  EXPECT_EQ(in_lane_6("ldmatrix.trans.b16"), 0x0D010C0105010401U);
  EXPECT_EQ(in_lane_6("stmatrix.b16"), 0x1901190018011800U);
  EXPECT_EQ(in_lane_6("movmatrix.trans.b16"), 0x14011001U);
}

// So the host knows each instruction of any card, and its check of each can fail.
TEST(GeneratedReference, RefusesSomeResultOfEveryInstruction) {
  using enum InstructionSet;
  for (const InstructionSet set : {ptx, hopper, opencl, matrix_units}) {
    for (const ClassProgram& program : draw_programs(set, {.fp64 = true, .fp16 = true}, 90, 1)) {
      std::set<const Instruction*> in_lap;
      for (u32 step = 0; step < kProgramSteps; ++step)
        in_lap.insert(&program.instruction_at(step, {}));
      EXPECT_EQ(in_lap.size(), program.instructions.size()) << program.name;
      for (const Instruction& instruction : program.instructions) {
        int refused = 0;
        for (u32 draw = 0; draw < 40; ++draw) {
          std::vector<Evaluation> warp(32, {.result = 0x1234123412341234});
          for (u32 lane = 0; lane < 32; ++lane)
            draw_operands(program.format, 1, draw, lane, &warp[lane]);
          if (const auto right = correction(instruction, warp, 3)) {
            ++refused;
            warp[3].result = *right;
            EXPECT_FALSE(correction(instruction, warp, 3)) << instruction.name;
          }
        }
        EXPECT_GE(refused, 5) << instruction.name;
      }
    }
  }
}

TEST(GeneratedOperands, HaveEveryExponentAndKindOfFloat) {
  std::set<u32> exponents;
  std::map<int, int> kinds;
  int sparse = 0, dense = 0;
  for (u32 draw = 0; draw < 20000; ++draw) {
    Evaluation drawn{};
    draw_operands({8, 23}, 7, draw, 5, &drawn);
    exponents.insert(drawn.a >> 23);
    ++kinds[std::fpclassify(std::bit_cast<float>(static_cast<u32>(drawn.a)))];
    sparse += std::popcount(drawn.a & 0x7FFFFF) <= 3 ? 1 : 0;
    dense += std::popcount(drawn.a & 0x7FFFFF) >= 20 ? 1 : 0;
  }
  EXPECT_EQ(exponents.size(), 512U);  // with either sign
  for (const int kind : {FP_ZERO, FP_SUBNORMAL, FP_INFINITE, FP_NAN})
    EXPECT_GT(kinds[kind], 200) << kind;
  EXPECT_GT(sparse, 1000);
  EXPECT_GT(dense, 1000);
}

}  // namespace
}  // namespace twinbench::generated
