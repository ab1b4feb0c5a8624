#include "results/compare/vitals.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "results/compare/devices.hpp"

namespace twinbench {
namespace {

constexpr std::uint64_t kFastestRestingGeneration = 2;

// In the order in which they were taken.
std::vector<Telemetry> readings_of(const RunResult& run) {
  std::vector<Telemetry> readings;
  for (const CaseResult& result : run.cases) {
    if (const auto reading = result.telemetry.reading()) readings.push_back(*reading);
  }
  if (run.telemetry) readings.push_back(*run.telemetry);
  return readings;
}

// The last reading at which the link was not resting.
std::optional<PcieLink> link_of(const RunResult& run, const std::vector<Telemetry>& readings) {
  const Telemetry* chosen = nullptr;
  const auto alertness = [](const Telemetry* one) {
    return std::min(one->pcie_generation.value_or(0), kFastestRestingGeneration + 1);
  };
  for (const Telemetry& reading : readings) {
    if (!reading.pcie_generation && !reading.pcie_width) continue;
    if (chosen == nullptr || alertness(&reading) >= alertness(chosen)) chosen = &reading;
  }
  if (chosen == nullptr) return std::nullopt;
  PcieLink link{chosen->pcie_generation.value_or(0), chosen->pcie_width.value_or(0),
                chosen->pcie_max_generation.value_or(0), chosen->pcie_max_width.value_or(0)};
  for (const char* key : {"upload_bytes_per_second", "download_bytes_per_second"}) {
    if (const auto ceiling = run.ceilings.find(key); ceiling != run.ceilings.end()) {
      link.measured_bytes_per_second = std::max(link.measured_bytes_per_second, ceiling->second);
    }
  }
  // Files without a maximum are of a release that did not wait for load before it read the link.
  const bool may_have_rested = link.max_generation == 0 && link.generation > 0 &&
                               link.generation <= kFastestRestingGeneration;
  if (may_have_rested && (link.measured_bytes_per_second == 0 || link.carried_too_much()))
    return std::nullopt;
  return link;
}

}  // namespace

bool PcieLink::carried_too_much() const {
  constexpr double kFirstGenerationLaneBytesPerSecond = 250e6;  // each later one about doubles it
  if (generation == 0 || width == 0) return false;
  return measured_bytes_per_second > kFirstGenerationLaneBytesPerSecond *
                                         static_cast<double>(width) * std::pow(2, generation - 1);
}

std::vector<Vitals> vitals_of(const std::vector<const RunResult*>& runs) {
  std::map<double, Vitals> by_start;  // the views of one run share their start
  for (const RunResult* run : runs) {
    const std::vector<Telemetry> readings = readings_of(*run);
    if (readings.empty()) continue;
    Vitals& vitals = by_start[start_time(*run)];
    vitals.run = run;
    for (const Telemetry& reading : readings) {
      vitals.ecc_corrected = std::max(vitals.ecc_corrected, reading.ecc_corrected);
      vitals.ecc_uncorrected = std::max(vitals.ecc_uncorrected, reading.ecc_uncorrected);
      vitals.remap_pending = std::max(vitals.remap_pending, reading.remap_pending);
      vitals.remap_failed = std::max(vitals.remap_failed, reading.remap_failed);
      if (reading.xids) vitals.xids.insert(reading.xids->begin(), reading.xids->end());
    }
    const auto link = link_of(*run, readings);
    if (link && (!vitals.link || link->width < vitals.link->width ||
                 link->generation < vitals.link->generation))
      vitals.link = link;
  }
  std::vector<Vitals> history;
  for (auto& [start, vitals] : by_start) history.push_back(std::move(vitals));
  return history;
}

}  // namespace twinbench
