// Whatever the reader accepts must survive the comparison, every format, and a round trip.

#include <cstdint>

#include "platform/errors.hpp"
#include "results/export/formats.hpp"
#include "results/json.hpp"
#include "results/summary.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace twinbench;
  std::vector<RunResult> runs;
  try {
    runs.push_back(parse_result({reinterpret_cast<const char*>(data), size}));
  } catch (const InputError&) {
    return 0;
  }
  // A slower twin, so that speeds are judged too.
  RunResult twin = parse_result(serialize(runs[0]));
  twin.device.host += '2';
  for (CaseResult& result : twin.cases) {
    for (double& sample : result.seconds) sample *= 2;
  }
  runs.push_back(twin);
  const Comparison comparison = compare_runs(runs, {.baseline = {runs[0]}});
  render_summary(comparison);
  for (const auto& [format, render] : export_formats()) {
    try {
      render(comparison);
    } catch (const InputError&) {
      if (format != "github") throw;
    }
  }
  return 0;
}
