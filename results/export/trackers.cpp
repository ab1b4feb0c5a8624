// The formats of services that track speed from commit to commit: Bencher and
// github-action-benchmark.

#include <fmt/format.h>

#include "platform/errors.hpp"
#include "results/export/formats.hpp"
#include "results/json/json.hpp"
#include "results/model/case_views.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

struct TrackedSpeed {
  std::string name;
  const DeviceRecord* device;
  const CaseResult* result;
  double rate;
};

std::vector<TrackedSpeed> tracked_speeds(const Judgement& judgement) {
  std::vector<TrackedSpeed> speeds;
  for (const DeviceRuns& device : judgement.devices) {
    for (const CaseResult& result : device.latest().cases) {
      const auto rate = judgement.trusted_rate(&result);
      if (!rate) continue;
      // Another mode is another series, since its speeds do not compare.
      const std::string mode = conditions_of(device.latest(), result).mode;
      speeds.push_back({device.label + ' ' + result.name + (mode == "alone" ? "" : ' ' + mode),
                        &device.record(), &result, *rate});
    }
  }
  return speeds;
}

}  // namespace

std::string render_bmf(const Judgement& judgement) {
  Json benchmarks = Json::object();
  for (const TrackedSpeed& speed : tracked_speeds(judgement)) {
    Json& measure = benchmarks[speed.name]["throughput"];
    measure["value"] = speed.rate;
    const auto samples = samples_of(*speed.result);
    if (!samples) continue;
    measure["lower_value"] = speed.rate * (samples->median / samples->most);
    measure["upper_value"] = speed.rate * (samples->median / samples->least);
  }
  return dump_json(benchmarks) + '\n';
}

std::string render_github(const Judgement& judgement) {
  Json entries = Json::array();
  for (const TrackedSpeed& speed : tracked_speeds(judgement)) {
    Json& entry = entries.emplace_back();
    entry["name"] = speed.name;
    entry["unit"] = speed.result->unit.text();
    entry["value"] = speed.rate;
    entry["extra"] = fmt::format("{}, driver {}, revision {}", speed.device->name,
                                 speed.device->driver, speed.result->revision);
    const auto samples = samples_of(*speed.result);
    if (!samples || samples->count < 2) continue;
    entry["range"] = fmt::format("± {:.4g}", speed.rate * samples->spread);
  }
  if (entries.empty()) {
    throw InputError("no case passed, and github-action-benchmark takes no empty list of speeds");
  }
  return dump_json(entries) + '\n';
}

}  // namespace twinbench
