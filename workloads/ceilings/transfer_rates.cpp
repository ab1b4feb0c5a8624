#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "workloads/ceilings/measurements.hpp"
#include "workloads/ceilings/stopwatch.hpp"
#include "workloads/common/random.hpp"

namespace twinbench::ceilings {
namespace {

constexpr std::uint64_t kMiB = 1 << 20;
constexpr int kMostRounds = 6;
constexpr double kBudgetSeconds = 0.15;  // a slow device gets fewer rounds
constexpr std::uint64_t kSpots = 16;     // places in a buffer that show a round's work was done

std::uint64_t whole_mebibytes_available(Device& device, std::uint64_t wanted) {
  return std::min({wanted, device.info().max_buffer_bytes, device.free_memory() / 2}) / kMiB * kMiB;
}

// From the first word to the last.
std::uint64_t spot(std::uint64_t index, std::uint64_t words) {
  return index * (words - 1) / (kSpots - 1);
}

void check_fill(Device& device, const Buffer& buffer, std::uint8_t value, Audit& audit) {
  const std::uint64_t expected = value * 0x0101010101010101ULL;
  for (std::uint64_t index = 0; index < kSpots; ++index) {
    const std::uint64_t offset = spot(index, buffer.size() / 8) * 8;
    std::uint64_t word = ~expected;
    device.read(buffer, offset, std::as_writable_bytes(std::span(&word, 1)));
    audit.expect(fmt::format("the driver's fill at byte {}", offset), expected, word);
  }
}

// `piece` is the size of a launch, which grows from one call to the next.
double time_fill(Device& device, Launcher& launcher, Buffer& buffer, std::uint8_t value,
                 std::uint64_t& piece) {
  double seconds = 0;
  for (Range left{0, buffer.size()}; !left.empty();) {
    launcher.checkpoint();
    const Range bytes = left.first(piece);
    const Timing timing =
        time_launch(device, [&] { device.enqueue_fill(buffer, bytes.begin, bytes.size(), value); });
    if (timing.host < kLongEnoughSeconds && bytes.size() == piece) piece *= 4;
    seconds += timing.seconds();
    left.begin = bytes.end;
  }
  return seconds;
}

void check_round_trip(std::span<const std::uint64_t> words, std::uint64_t start, std::uint64_t step,
                      Audit& audit) {
  std::uint64_t expected = start;
  for (std::size_t index = 0; index < words.size(); ++index, expected += step) {
    if (words[index] == expected) continue;
    audit.expect(fmt::format("byte {} of a copy to the device and back", index * 8), expected,
                 words[index]);
    return;
  }
  audit.add_checked(words.size());
}

}  // namespace

Figures measure_fill(Device& device, Launcher& launcher, Audit& audit) {
  const DeviceInfo& info = device.info();
  const std::uint64_t bytes = whole_mebibytes_available(
      device, info.shares_host_memory ? std::clamp(4 * info.cache_bytes, 256 * kMiB, 1024 * kMiB)
                                      : 4096 * kMiB);
  if (bytes == 0 || bytes < 2 * info.cache_bytes) return {};
  const auto buffer = device.allocate(bytes);
  std::uint64_t piece = 4 * kMiB;
  // The first round maps the memory, and hides what it held before.
  auto value = static_cast<std::uint8_t>(audit.nonce());
  double spent = time_fill(device, launcher, *buffer, value, piece);
  double best = std::numeric_limits<double>::infinity();
  for (int round = 0; round < kMostRounds && (round == 0 || spent < kBudgetSeconds); ++round) {
    const double seconds = time_fill(device, launcher, *buffer, ++value, piece);
    check_fill(device, *buffer, value, audit);
    best = std::min(best, seconds);
    spent += seconds;
  }
  return {{"fill_bytes_per_second", static_cast<double>(bytes) / best}};
}

// Each round sends back up what the last one brought down, so damage lasts until the final check.
// The spots change in every round, so a copy that did nothing is damage too.
Figures measure_copies(Device& device, Launcher& launcher, Audit& audit) {
  const std::uint64_t bytes = whole_mebibytes_available(device, 64 * kMiB);
  if (bytes == 0) return {};
  const auto buffer = device.allocate(bytes);
  const auto pinned = device.allocate_pinned(bytes);
  const std::span words(reinterpret_cast<std::uint64_t*>(pinned->bytes().data()), bytes / 8);
  Random random(audit.nonce());
  const std::uint64_t start = random.next();
  const std::uint64_t step = random.next() | 1;
  for (std::size_t index = 0; index < words.size(); ++index) words[index] = start + index * step;
  const auto add_to_spots = [&](std::uint64_t key) {
    for (std::uint64_t index = 0; index < kSpots; ++index) words[spot(index, words.size())] += key;
  };

  double upload = std::numeric_limits<double>::infinity();
  double download = upload;
  for (int round = 0;
       round < kMostRounds && (round < 2 || round * (upload + download) < kBudgetSeconds);
       ++round) {
    launcher.checkpoint();
    const std::uint64_t key = random.next();
    add_to_spots(key);
    upload = std::min(upload, host_seconds([&] { device.write(*buffer, 0, pinned->bytes()); }));
    add_to_spots(random.next());
    download = std::min(download, host_seconds([&] { device.read(*buffer, 0, pinned->bytes()); }));
    add_to_spots(-key);
  }
  check_round_trip(words, start, step, audit);
  return {{"upload_bytes_per_second", static_cast<double>(bytes) / upload},
          {"download_bytes_per_second", static_cast<double>(bytes) / download}};
}

}  // namespace twinbench::ceilings
