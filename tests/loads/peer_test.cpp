#include "backends/discovery.hpp"
#include "tests/support/device_test.hpp"

namespace twinbench::testing {
namespace {

using Peer = DeviceTest;
TWINBENCH_ON_EVERY_DEVICE(Peer);

// A device is its own peers, so that one card is enough for the backend's side.
TEST_P(Peer, EveryWordArrivesHoweverTheJobIsCut) {
  if (device().info().backend == Backend::opencl && device().info().ptx_level > 0)
    GTEST_SKIP() << "NVIDIA's OpenCL refuses a context that has one card twice";
  const std::size_t index = std::stoul(GetParam().substr(GetParam().find(':') + 1));
  const auto with_peers = open_device(device().info().backend, index, {index, index});
  for (const auto& to_run : plan(workload("peer"), {})) {
    if (to_run->info().spans_hosts) continue;  // NCCL refuses one card twice
    for (const std::uint64_t seed : {0, 1, 2}) {
      const Outcome outcome = run_case(*to_run, *with_peers, {seed});
      EXPECT_FALSE(outcome.finding) << to_run->info().name;
      EXPECT_EQ(outcome.answer.size(), to_run->info().company == Company::all_peers ? 6U : 1U);
    }
  }
}

TEST_P(Peer, ALoneDeviceSkips) {
  EXPECT_THROW(run_case(*plan(workload("peer"), {}).at(0), device()), Skip);
}

}  // namespace
}  // namespace twinbench::testing
