#include "workloads/text/job.hpp"

#include <fmt/format.h>

#include "platform/quantities.hpp"
#include "platform/stopwatch.hpp"
#include "results/statistics.hpp"
#include "workloads/text/answer/answer.hpp"
#include "workloads/text/scan/feeder.hpp"

namespace twinbench::text {
namespace {

// The check, which is the same however the text reaches the device.
class TextJob : public Job {
 public:
  TextJob(Device& device, Launcher& launcher, const Dataset& dataset, u64 launch_bytes)
      : dataset_(dataset), launcher_(launcher), scanner_(device, launcher, dataset, launch_bytes) {}

  JobFacts facts() const override {
    const auto bytes = static_cast<double>(dataset_.tree->bytes);
    JobFacts facts{.units = dataset_.units.size(),
                   .work = bytes,
                   .input = dataset_.digest,
                   .ceiling_work = bytes,
                   .keeps_upload = true};
    if (scanner_.batch_units() < facts.units) facts.batch_units = scanner_.batch_units();
    for (const DeviceText& text : texts_) facts.memory_bytes += text.buffer->size();
    return facts;
  }

  void prepare(const Pass& pass) override { scanner_.prepare(pass); }

  Json check(const Pass& pass, Depth, Audit& audit) override {
    const Totals found = scanner_.read_totals(audit);
    const Reference& reference = reference_for(pass.range);
    audit_totals(dataset_, reference.of_device, found, audit);
    return part_of_answer(dataset_, pass.range, found, reference.of_host);
  }

  Json details() const override {
    Json details = details_of(dataset_);
    if (scanner_.tries_plain_rows()) details["method"] = "plain rows";
    return details;
  }

 protected:
  const Dataset& dataset_;
  Launcher& launcher_;
  Scanner scanner_;
  std::vector<DeviceText> texts_;

 private:
  // That of part of the job is remembered, since shares and bisection come back to a range.
  const Reference& reference_for(Range units) {
    if (units == dataset_.all_units()) return *dataset_.reference;
    const std::pair key(units.begin, units.end);
    if (const auto known = references_.find(key); known != references_.end()) return known->second;
    if (cached_columns_ > 2 * kMaxTotalColumns) {
      references_.clear();
      cached_columns_ = 0;
    }
    Reference reference = reference_of(dataset_, units, [this] { launcher_.checkpoint(); });
    for (const auto& [index, table] : reference.of_device)
      cached_columns_ += 1 + table.columns.size();
    return references_[key] = std::move(reference);
  }

  std::map<std::pair<u64, u64>, Reference> references_;
  u64 cached_columns_ = 0;
};

class ResidentJob final : public TextJob {
 public:
  ResidentJob(Device& device, Launcher& launcher, const Dataset& dataset)
      : TextJob(device, launcher, dataset, dataset.positions(dataset.all_units()).size()) {
    // What the host keeps of many files or columns leaves less room for their text.
    constexpr u64 kHostBytesPerUnit = 256;
    constexpr u64 kHostBytesPerColumn = 4096;
    require_room_for_resident(device, dataset.positions(dataset.all_units()).size() +
                                          dataset.units.size() * kHostBytesPerUnit +
                                          dataset.total_columns() * kHostBytesPerColumn);
    Feeder feeder(device, launcher, dataset);
    const u64 buffer_bytes = device.info().max_buffer_bytes;
    for (const Range units : pack_units(dataset, dataset.all_units(), buffer_bytes)) {
      texts_.push_back({device.allocate(dataset.positions(units).size()), units});
      feeder.load(texts_.back());
    }
  }

  void run(const Pass& pass) override {
    for (const DeviceText& text : texts_) scanner_.scan(pass, text);
  }
};

class DiskJob final : public TextJob {
 public:
  DiskJob(Device& device, Launcher& launcher, const Dataset& dataset, Feeder feeder)
      : TextJob(device, launcher, dataset, feeder.batch_bytes()),
        device_(device),
        feeder_(std::move(feeder)) {
    constexpr int kBuffers = 2;  // one is copied to while the other is parsed
    require_memory(device, kBuffers * feeder_.batch_bytes());
    for (int made = 0; made < kBuffers; ++made) {
      texts_.push_back({device.allocate(feeder_.batch_bytes()), {}});
    }
  }

  void prepare(const Pass& pass) override {
    TextJob::prepare(pass);
    // Or a copy that never happened could find the last iteration's text in place.
    constexpr Slicing kSlicing{.name = "poison", .first = 4 << 20, .multiple = 4096};
    launcher_.launch(kSlicing, {0, feeder_.batch_bytes()}, [&](Range slice) {
      for (DeviceText& text : texts_)
        device_.enqueue_fill(*text.buffer, slice.begin, slice.size(), kPoisonByte);
    });
  }

  void run(const Pass& pass) override {
    feeder_.stream(pass.range, texts_, [&](const DeviceText& text) { scanner_.scan(pass, text); });
  }

  Json measure_ceiling() override {
    return {{"read_and_copy_bytes_per_second", measure_read_and_copy()}};
  }

 private:
  double measure_read_and_copy() {
    constexpr u64 kEnoughBytes = 512 << 20;
    constexpr std::size_t kLeastRuns = 3;
    constexpr std::size_t kMostRuns = 9;
    constexpr double kEnoughSeconds = 0.2;
    const Range units = pack_units(dataset_, dataset_.all_units(), kEnoughBytes).front();
    u64 bytes = dataset_.tree->bytes;  // with the headers, as in the case's own rate
    for (u64 index = units.end; index < dataset_.units.size(); ++index)
      bytes -= dataset_.units[index].file_bytes;
    std::vector<double> seconds;
    for (double total = 0; seconds.size() < (total < kEnoughSeconds ? kMostRuns : kLeastRuns);
         total += seconds.back()) {
      const Stopwatch stopwatch;
      feeder_.stream(units, texts_, [](const DeviceText&) {});
      seconds.push_back(stopwatch.seconds());
    }
    return static_cast<double>(bytes) / median(seconds);
  }

  Device& device_;
  Feeder feeder_;
};

}  // namespace

void require_room_for_resident(Device& device, std::uint64_t bytes) {
  if (device.info().shares_host_memory && bytes > kMaxSharedBytes) {
    throw Skip(fmt::format("needs {}, and takes at most {} where the device's memory is the host's",
                           format_bytes(bytes), format_bytes(kMaxSharedBytes)));
  }
  require_memory(device, bytes);
}

std::unique_ptr<Job> make_resident_job(Device& device, Launcher& launcher, const Dataset& dataset) {
  return std::make_unique<ResidentJob>(device, launcher, dataset);
}

std::unique_ptr<Job> make_disk_job(Device& device, Launcher& launcher, const Dataset& dataset) {
  return std::make_unique<DiskJob>(device, launcher, dataset, Feeder(device, launcher, dataset));
}

}  // namespace twinbench::text
