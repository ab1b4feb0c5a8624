#include "workloads/ceilings/ceilings.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <thread>

#include "tests/support/device_test.hpp"
#include "tests/support/tampering_device.hpp"
#include "workloads/ceilings/timing.hpp"

namespace twinbench::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::uint64_t kBufferBytes = 4 << 20;

// Little memory, to keep the tests quick, and faults that the base class has no hook for.
class ProbedDevice : public TamperingDevice, public Launcher {
 public:
  explicit ProbedDevice(Device& real) : TamperingDevice(real) {
    reported_free_memory = 2 * kBufferBytes;
    reported.cache_bytes = 1 << 20;
    reported.compute_units = 1;
  }

  bool drops_fills = false;
  std::chrono::milliseconds fill_delay{0};
  int uploads_until_dropped = -1;
  std::optional<double> claimed_seconds;

  void enqueue_fill(Buffer& buffer, std::uint64_t offset, std::uint64_t bytes,
                    std::uint8_t value) override {
    if (buffer.size() == kBufferBytes) std::this_thread::sleep_for(fill_delay);
    if (!drops_fills || buffer.size() != kBufferBytes)
      TamperingDevice::enqueue_fill(buffer, offset, bytes, value);
  }
  void write(Buffer& to, std::uint64_t offset, std::span<const std::byte> from) override {
    if (uploads_until_dropped-- != 0) TamperingDevice::write(to, offset, from);
  }
  LaunchTime timed(const std::function<void()>& enqueue) override {
    const LaunchTime time = TamperingDevice::timed(enqueue);
    return {claimed_seconds.value_or(time.device_seconds), time.compiled};
  }

  void launch(const Slicing&, Range range, const std::function<void(Range)>& enqueue) override {
    native().timed([&] { enqueue(range); });
  }
  void checkpoint() const override {}
};

class Ceilings : public DeviceTest {
 protected:
  // The keys that were left out.
  std::vector<std::string> measure(ProbedDevice& probed) {
    figures = measure_ceilings(probed, probed, audit);
    std::vector<std::string> absent = {"fill_bytes_per_second", "upload_bytes_per_second",
                                       "download_bytes_per_second", "integer_ops_per_second",
                                       "launch_latency_seconds"};
    std::erase_if(absent, [&](const std::string& key) { return figures.contains(key); });
    return absent;
  }

  std::string complaint() const { return audit.finding().value_or(Finding{}).message; }

  std::map<std::string, double> figures;
  Audit audit{12345};
};
TWINBENCH_ON_EVERY_DEVICE(Ceilings);

TEST_P(Ceilings, AHealthyDeviceGetsEveryKey) {
  ProbedDevice probed(device());
  EXPECT_THAT(measure(probed), ElementsAre());
  EXPECT_TRUE(audit.passed()) << complaint();
  for (const auto& [key, value] : figures) EXPECT_TRUE(std::isfinite(value) && value > 0) << key;
}

TEST_P(Ceilings, AFillThatWouldFitTheCacheIsNotMeasured) {
  ProbedDevice probed(device());
  probed.reported.cache_bytes = kBufferBytes;
  EXPECT_THAT(measure(probed), ElementsAre("fill_bytes_per_second"));
  EXPECT_TRUE(audit.passed()) << complaint();
}

TEST_P(Ceilings, WorkThatWasNotDoneGivesNoFigure) {
  ProbedDevice probed(device());
  probed.drops_fills = true;
  probed.uploads_until_dropped = 1;
  EXPECT_THAT(measure(probed), ElementsAre("fill_bytes_per_second", "upload_bytes_per_second",
                                           "download_bytes_per_second"));
  EXPECT_THAT(complaint(), HasSubstr("the driver's fill at byte 0"));
}

TEST_P(Ceilings, PlainStoresThatMayStandInForASlowFillAreCheckedToo) {
  ProbedDevice probed(device());
  probed.fill_delay = std::chrono::milliseconds(50);
  // The slow fill gets one checked round, of 16 reads; the kernel's first comes next.
  int reads = 0;
  probed.on_launch = [&](const std::function<void()>& enqueue) {
    if (reads < 16 || reads >= 32) enqueue();
  };
  probed.on_read = [&](const Buffer&, std::uint64_t, std::span<std::byte>) { ++reads; };
  EXPECT_THAT(measure(probed), ElementsAre("fill_bytes_per_second"));
  EXPECT_THAT(complaint(), HasSubstr("a kernel's fill at byte 0"));
}

TEST_P(Ceilings, OneFlippedBitInOneDownloadIsFound) {
  ProbedDevice probed(device());
  int downloads = 0;
  probed.on_read = [&](const Buffer&, std::uint64_t, std::span<std::byte> bytes) {
    if (bytes.size() == kBufferBytes && downloads++ == 0) bytes[1000] ^= std::byte{4};
  };
  EXPECT_THAT(measure(probed), ElementsAre("upload_bytes_per_second", "download_bytes_per_second"));
  EXPECT_THAT(complaint(), HasSubstr("byte 1000 of a copy"));
}

TEST_P(Ceilings, AProbeThatNeverRanGivesNoFigure) {
  ProbedDevice probed(device());
  probed.reported_free_memory = 0;
  int launches = 0;
  probed.on_launch = [&](const std::function<void()>& enqueue) {
    if (++launches != 4) enqueue();
  };
  EXPECT_EQ(measure(probed).size(), 5U);
  EXPECT_THAT(complaint(), HasSubstr("lane 0 of the integer probe"));
}

TEST_P(Ceilings, ALyingTimerGivesNoFigureOfItsOwn) {
  ProbedDevice probed(device());
  probed.claimed_seconds = 1e-12;
  EXPECT_THAT(measure(probed), ElementsAre());
  EXPECT_LT(figures["fill_bytes_per_second"], 1e15);
  EXPECT_LT(figures["integer_ops_per_second"], 1e16);
  EXPECT_GT(figures["launch_latency_seconds"], 1e-9);
}

TEST(Timing, EventsCountOnlyWhereTheHostAgrees) {
  EXPECT_EQ((ceilings::Timing{0.95, 1}.seconds()), 0.95);
  for (const double claimed : {0.0, -1.0, 0.5, 1.1, std::nan("")}) {
    EXPECT_EQ((ceilings::Timing{claimed, 1}.seconds()), 1);
  }
}

}  // namespace
}  // namespace twinbench::testing
