#include "workloads/arithmetic/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <utility>

#include "backends/matrix/formats.hpp"
#include "platform/digest.hpp"
#include "programs/arithmetic.hpp"
#include "programs/arithmetic_hopper.hpp"
#include "workloads/audit/output_buffer.hpp"
#include "workloads/audit/random.hpp"

namespace twinbench::arithmetic {
namespace {

void require_unit(const Load& load, const DeviceInfo& device) {
  if (load.name == "f64" && !device.fp64) throw Skip("the device has no double precision");
  if (load.name == "f16" && !device.fp16) throw Skip("the device has no exact half precision");
  if (load.name == "f32" && device.embedded_profile) {
    throw Skip("OpenCL's embedded profile leaves the rounding open");
  }
  if (load.name == "tensor" && device.ptx_level < tensor_level(kF16)) {
    throw Skip("the device has no tensor cores that twinbench can reach");
  }
}

u32 local_words_for(const Load& load, const DeviceInfo& device) {
  if (load.name != "shared") return 4 * kLocalCounters;
  if (device.backend == Backend::cuda) return device.most_local_bytes / 16 * 4;
  // OpenCL's drivers keep a little for themselves, and a processor's is just its cache.
  return std::min<u64>(device.most_local_bytes - 256,
                       device.type == DeviceType::cpu ? 32 << 10 : ~0U) /
         16 * 4;
}

bool uses_wgmma(const Load& load, Device& device) {
  return load.name == "tensor" &&
         runs_hopper_programs(device.info(), Kernel(device, programs::arithmetic, "load_i32"));
}

class LoadJob final : public Job {
 public:
  LoadJob(const Load& load, u64 seed, std::optional<u32> rounds, Device& device, Launcher& launcher)
      : launcher_(launcher),
        has_wgmma_(uses_wgmma(load, device)),
        kernel_(device, has_wgmma_ ? programs::arithmetic_hopper : programs::arithmetic,
                fmt::format("load_{}", load.name)),
        input_(platform::digest_of(fmt::format("{} {} {}", load.name, seed, rounds.value_or(0)))),
        compute_units_(device.info().compute_units),
        processor_(device.info().type == DeviceType::cpu),
        // A processor's vectors are one work-item's. Many waves of groups keep a card evenly busy.
        group_size_(
            std::bit_floor(kernel_.group_size(!processor_    ? (load.name == "shared" ? 1024 : 256)
                                              : load.vectors ? 1
                                                             : 32))),
        groups_(compute_units_ * (processor_ ? 64 : 32)),
        work_{.seed = static_cast<u32>(Random(seed).next()),
              .rounds = rounds.value_or(device.info().shares_host_memory ? load.processor_rounds
                                                                         : load.card_rounds),
              .lanes =
                  static_cast<u32>(group_size_ * (load.vectors ? vector_width(device.info()) : 1)),
              .local_words = local_words_for(load, device.info()),
              .ptx_level = kernel_.ptx_level(),
              .has_wgmma = has_wgmma_},
        prediction_(load.predict(work_)),
        records_(device, launcher, groups_ * sizeof(GroupRecord)),
        extra_(device, launcher,
               sizeof(u32) * (prediction_.samples.size() + prediction_.additions.size())) {
    prediction_.seals.resize(kSeals, {"the group's report", 0});
  }

  JobFacts facts() const override {
    return {.units = groups_, .work = prediction_.operations * groups_, .input = input_};
  }

  void prepare(const Pass& /*pass*/) override {
    records_.poison();
    extra_.poison();
    counted_ = false;
  }

  void run(const Pass& pass) override {
    const Slicing slicing{.name = "load", .first = compute_units_, .multiple = compute_units_};
    launcher_.launch(slicing, pass.range, [&](Range slice) {
      const LoadLaunch launch{static_cast<u32>(slice.begin), work_.seed, work_.rounds, pass.nonce,
                              work_.local_words};
      kernel_.launch({slice.size(), group_size_, work_.local_words * sizeof(u32)}, launch, records_,
                     extra_);
    });
  }

  Json check(const Pass& pass, Depth /*depth*/, Audit& audit) override {
    check_outputs(pass, audit);
    // The scheduler may leave a multiprocessor out once. One that it always does is not ours.
    while (audit.passed() && pass.range.size() == groups_ && !groups_done_.empty() &&
           groups_done_.size() < compute_units_ && tries_left_ > 0) {
      --tries_left_;
      prepare(pass);
      run(pass);
      check_outputs(pass, audit);
    }
    return {{"wrong", audit.wrong()}};
  }

  Json details() const override {
    Json units = Json::array();
    for (const Seal& seal : prediction_.seals) {
      if (seal.value != 0U) units.push_back(seal.unit);
    }
    Json details = {{"units", units}};
    if (work_.has_wgmma) details[kImplementationKey] = "wgmma";
    return details;
  }

  std::map<u32, u64> groups_by_multiprocessor() const override { return groups_done_; }

 private:
  void check_outputs(const Pass& pass, Audit& audit) {
    records_.audit_surroundings(audit);
    extra_.audit_surroundings(audit);
    const auto records =
        records_.read_as<GroupRecord>(pass.range.size(), pass.range.begin * sizeof(GroupRecord));
    for (const GroupRecord& record : records)
      audit.expect_nonce("a work-group's nonce", record.nonce);
    // Seals that are not this pass's say nothing of the unit.
    if (audit.wrong() > 0) return;
    for (u32 seal = 0; seal < kSeals; ++seal) check_seal(seal, records, pass.range.begin, audit);
    check_samples(audit);
    check_counters(pass.range.size(), audit);
    if (std::exchange(counted_, true) || pass.range.size() != groups_) return;
    for (const GroupRecord& record : records) {
      if (named_multiprocessor(record.multiprocessor)) ++groups_done_[record.multiprocessor];
    }
  }

  // What most groups found, the first time. From then on they must also agree with that.
  u32 expected_seal(u32 seal, const std::vector<GroupRecord>& records) {
    std::optional<u32>& value = prediction_.seals[seal].value;
    if (value) return *value;
    std::map<u32, u64> votes;
    for (const GroupRecord& record : records) ++votes[record.seals[seal]];
    const auto [commonest, count] =
        *std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
    if (2 * count > groups_) value = commonest;
    return commonest;
  }

  void check_seal(u32 seal, const std::vector<GroupRecord>& records, u64 first_group,
                  Audit& audit) {
    const u32 expected = expected_seal(seal, records);
    u64 right = 0;
    for (std::size_t at = 0; at < records.size(); ++at) {
      const GroupRecord& record = records[at];
      if (record.seals[seal] == expected) {
        ++right;
        continue;
      }
      audit.blame(prediction_.seals[seal].unit, named_multiprocessor(record.multiprocessor));
      audit.add_wrong(Symptom::other, {fmt::format("the seal of work-group {}", first_group + at),
                                       fmt::format("{:#010x}", expected),
                                       fmt::format("{:#010x}", record.seals[seal])});
    }
    audit.add_checked(right);
  }

  // NVIDIA's instructions are good to about 2^-21 here. OpenCL's half_ functions may be 8192 ULP
  // off.
  void check_samples(Audit& audit) const {
    const double bound = work_.ptx_level > 0 ? 0x1p-19 : 0x1p-10;
    const auto values = extra_.read_as<float>(prediction_.samples.size());
    for (std::size_t at = 0; at < values.size(); ++at) {
      const auto [seal, operand, truth] = prediction_.samples[at];
      if (at / kSpecialFunctions % kWarp >= work_.lanes) continue;
      if (std::abs(values[at] - truth) <= bound * std::max(1.0, truth)) {
        audit.add_checked(1);
        continue;
      }
      audit.blame(prediction_.seals[seal].unit, std::nullopt);
      audit.add_wrong(Symptom::other, {fmt::format("its value at {}", operand),
                                       fmt::format("{:.9g} within {:.2g}", truth, bound),
                                       fmt::format("{}", values[at])});
    }
  }

  // They are added to the poison, in the cache that all multiprocessors share.
  void check_counters(u64 groups, Audit& audit) const {
    const auto counters = extra_.read_as<u32>(prediction_.additions.size());
    for (std::size_t at = 0; at < counters.size(); ++at) {
      const u32 expected = kPoisonWord + groups * prediction_.additions[at];
      if (!audit.expect("a counter that all groups add to", expected, counters[at])) {
        audit.blame("the 32-bit atomics on device memory", std::nullopt);
      }
    }
  }

  Launcher& launcher_;
  bool has_wgmma_;
  Kernel kernel_;
  std::string input_;
  u64 compute_units_;
  bool processor_;
  u64 group_size_;
  u64 groups_;
  GroupWork work_;
  Prediction prediction_;
  OutputBuffer records_;
  OutputBuffer extra_;
  std::map<u32, u64> groups_done_;  // by multiprocessor
  bool counted_ = false;            // this pass, in those
  int tries_left_ = 3;              // to reach the multiprocessors not yet seen
};

}  // namespace

std::unique_ptr<Job> make_job(const Load& load, std::uint64_t seed, std::optional<u32> rounds,
                              Device& device, Launcher& launcher) {
  require_unit(load, device.info());
  // A card may be running kernels that were built for an older one.
  const u32 least_level = load.name == "tensor" ? tensor_level(kF16) : load.name == "f16" ? 53 : 0;
  if (device.info().ptx_level > 0 &&
      Kernel(device, programs::arithmetic, "load_i32").ptx_level() < least_level) {
    throw Skip(
        fmt::format(
            "this build has no {} kernel for the card; build with its architecture in CUDAARCHS",
            load.name),
        SkipCause::unbuilt);
  }
  return std::make_unique<LoadJob>(load, seed, rounds, device, launcher);
}

}  // namespace twinbench::arithmetic
