// The parts of the watchers that need no device.

#include <gmock/gmock.h>

#include <fstream>
#include <random>
#include <set>
#include <sstream>
#include <vector>

#include "harness/check/watch/cuda/machine_code.hpp"
#include "harness/check/watch/guesses.hpp"
#include "harness/check/watch/opencl/source_text.hpp"
#include "harness/check/watch/order/past.hpp"

namespace twinbench::watch {
namespace {

TEST(Past, IsASetOfCommands) {
  std::mt19937 random(1);
  std::vector<std::pair<Past, std::set<std::uint64_t>>> lanes(5);
  for (std::uint64_t command = 1; command < 300; ++command) {
    auto& [past, set] = lanes[random() % lanes.size()];
    if (const auto other = lanes[random() % lanes.size()]; random() % 4 == 0) {
      past |= other.first;
      set.insert(other.second.begin(), other.second.end());
    }
    past.add(command);
    set.insert(command);
    for (std::uint64_t earlier = 1; earlier <= command + 1; ++earlier)
      ASSERT_EQ(past.has(earlier), set.contains(earlier));
  }
  Past late;
  late.add(Past::kReach + 1);
  EXPECT_TRUE(late.has(1));
  EXPECT_FALSE(late.has(2));
}

template <class Value>
ValueType guess_for(const std::vector<Value>& values) {
  return type_of_values(
      {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)},
      ValueType::unknown);
}

TEST(Guesses, TellFloatsFromWholeNumbers) {
  std::mt19937 random(1);
  std::vector<float> floats(500);
  std::vector<double> doubles(500);
  std::vector<std::uint32_t> bits(500);
  for (std::size_t at = 0; at < floats.size(); ++at) {
    floats[at] = doubles[at] = std::normal_distribution<>()(random);
    bits[at] = random();
  }
  EXPECT_EQ(guess_for(floats), ValueType::f32);
  EXPECT_EQ(guess_for(doubles), ValueType::f64);
  EXPECT_EQ(guess_for(bits), ValueType::unknown);
  EXPECT_EQ(guess_for<int>({3, 70000, -2}), ValueType::unknown);
  EXPECT_EQ(type_mentioned_in("reduce<c10::BFloat16, float>"), ValueType::bf16);
}

TEST(SourceText, GivesTypedefsAndAKernelsOwnWords) {
  const char* source = R"(typedef float3 point; typedef point place;
typedef struct { float x; } body;
void count(global int* n) { atomic_inc(n); }
kernel void one(global place* p) { if (p) { first(); } }
kernel void other(global body* b) { second(); })";
  EXPECT_EQ(typing_in(source, "place").type, ValueType::f32);
  EXPECT_TRUE(typing_in(source, "place").is_padded);
  EXPECT_FALSE(typing_in(source, "body").is_guessed);
  EXPECT_TRUE(typing_in(source, "from_a_header").is_guessed);
  EXPECT_THAT(source_of_kernel(source, "one"),
              testing::AllOf(testing::HasSubstr("atomic"), testing::HasSubstr("first"),
                             testing::Not(testing::HasSubstr("second"))));
}

// Empty where there is no CUDA compiler.
std::string cubin_named(const std::string& program) {
  std::ostringstream bytes;
  bytes << std::ifstream(CUBINS "/" + program + ".cubin").rdbuf();
  return bytes.str();
}

TEST(MachineCode, ShowsWhichKernelsMayWaitAndWhichVariablesThereAre) {
  const std::string cubin = cubin_named("cuda_replayed");
  if (cubin.empty()) GTEST_SKIP() << "there is no CUDA compiler";
  std::vector<std::string> waiting;
  for (const auto& [name, code] : traits_in(cubin)) {
    if (code.may_wait(9)) waiting.push_back(name);
  }
  EXPECT_THAT(waiting, testing::UnorderedElementsAre("_Z6add_upPKfPf", "_Z13wait_for_hostPVKiPf"));
  EXPECT_THAT(variables_in(cubin),
              testing::UnorderedElementsAre("factor", "turns", "flag", "marks"));
}

TEST(MachineCode, ShowsAtomicsAndTheClock) {
  const std::string cubin = cubin_named("cuda_modes");
  if (cubin.empty()) GTEST_SKIP() << "there is no CUDA compiler";
  std::string seen;
  for (const auto& [name, code] : traits_in(cubin))
    seen += name + (code.has_atomics ? " atomics" : "") + (code.reads_clock ? " clock" : "") + '\n';
  for (const char* line :
       {"amountPKiPii\n", "floatsPKfPf atomics\n", "exchangePi atomics\n", "clockPi clock\n"})
    EXPECT_THAT(seen, testing::HasSubstr(line));
  for (std::size_t size = 0; size < cubin.size(); size += 97)
    EXPECT_LE(traits_in(std::string_view(cubin).substr(0, size)).size(), traits_in(cubin).size());
}

}  // namespace
}  // namespace twinbench::watch
