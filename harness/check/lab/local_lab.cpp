#include "harness/check/lab/local_lab.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <thread>
#include <utility>

#include "harness/check/lab/own_cases.hpp"
#include "harness/check/lab/sanitizers.hpp"
#include "harness/check/watch/summary.hpp"
#include "harness/supervisor/options.hpp"
#include "harness/supervisor/selection.hpp"
#include "platform/errors.hpp"
#include "platform/names.hpp"
#include "platform/system.hpp"
#include "results/report/check.hpp"
#include "results/text.hpp"

namespace twinbench::watch {
namespace {

constexpr const char* kLoader = platform::kOpenClLoader;

std::optional<std::string> values_in(const std::filesystem::path& file) try {
  constexpr std::uint64_t kMostBytes = std::uint64_t{2} << 30;
  const std::string name = file.filename().string();
  if (name.find_first_not_of("0123456789") != std::string::npos) return std::nullopt;
  std::string bytes = platform::read_file(file, kMostBytes);
  Step found;
  summarise(bytes, found);
  return std::to_string(found.digest) == name ? std::optional(std::move(bytes)) : std::nullopt;
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace

bool holds_kept_values(const std::filesystem::path& file) {
  return values_in(file).has_value();
}

LocalLab::LocalLab(LabOptions options) : options_(std::move(options)) {
  if (options_.command.empty()) return;
  std::error_code absent;
  if (!options_.input.empty() && (!std::filesystem::is_regular_file(options_.input, absent) ||
                                  !std::ifstream(options_.input))) {
    throw InputError(
        fmt::format("--stdin {}: is no file that each run can read", options_.input.string()));
  }
  std::filesystem::create_directory(scratch_.path() / "values");
  platform::write_new_file(scratch_.path() / "line", "\n");
  // Every backend is listed, since another stack can tell a card from its driver.
  backends_for(options_.selectors);
  inventory_ = take_inventory(backends_for({}), options_.host, RunOptions().timeout_seconds);
  if (!inventory_.devices.empty() || !options_.selectors.empty())
    stages_ = plan_stages(inventory_, options_.selectors, options_.together);
  if (platform::why_unloadable(kLoader)) unused_backends_.insert("opencl");
}

std::vector<Bench> LocalLab::benches() const {
  std::vector<Bench> benches;
  for (const Stage& stage : stages_) benches.push_back(stage.bench);
  return benches;
}

std::vector<std::string> LocalLab::absences() const {
  std::vector<std::string> lines;
  if (!options_.selectors.empty()) return lines;
  for (const Absence& absence : inventory_.failing_drivers()) {
    lines.push_back(fmt::format("{} could not be used: {}", absence.source, absence.reason));
  }
  return lines;
}

const Stage& LocalLab::stage_of(const Bench& bench) const {
  return *std::ranges::find_if(stages_,
                               [&](const Stage& stage) { return stage.bench.id == bench.id; });
}

platform::Command LocalLab::command_on(const Stage& stage) const {
  return {.words = options_.command,
          .environment = stage.environment,
          .timeout_seconds = options_.timeout_seconds,
          .input = options_.input};
}

WatchedRun LocalLab::watch(const Stage& stage, const Setup& setup, bool obliging) {
  platform::Command command = command_on(stage);
  if (setup.probes_input) command.input = scratch_.path() / "line";
  if (setup.depth == Depth::order) {
    command.timeout_seconds =
        std::min(command.timeout_seconds, 20 + 10 * seconds_.at(stage.bench.id));
    // Memory that is freed then changes.
    command.environment["MALLOC_PERTURB_"] = "165";
  }
  const bool cuda = stage.bench.backend == "cuda";
  if (cuda) command.environment["CUDA_INJECTION64_PATH"] = watcher_library("cuda", scratch_.path());
  // Beside CUDA's, the OpenCL watcher shows nothing, and tells whether it was asked.
  if (!cuda || (stages_.back().bench.backend == "opencl" && !platform::why_unloadable(kLoader)))
    preload_watcher("opencl", command, scratch_.path());
  const Plan plan{.setup = setup,
                  .values = (scratch_.path() / "values").string(),
                  .shown = stage.shown,
                  .obliging = obliging,
                  .plain_buffers = plain_buffers_};
  WatchedRun watched =
      run_watched(command, plan, scratch_.path(),
                  counting(stage.bench.id + ", " + setup_words(setup), command.timeout_seconds));
  if (watched.needs_plain_buffers && !std::exchange(plain_buffers_, true))
    return watch(stage, setup, obliging);
  watched.run.device = stage.bench.id;
  watched.run.overridden |= obliging;
  return watched;
}

std::optional<Run> LocalLab::run(const Bench& bench, const Setup& setup) {
  if (unused_backends_.contains(bench.backend)) return std::nullopt;
  // A seed from the clock's seconds must show.
  if (first_end_ && setup.filling != kFillings[0])
    std::this_thread::sleep_until(*first_end_ + std::chrono::milliseconds(1020));
  const Stage& stage = stage_of(bench);
  const auto [known, is_first] = obliging_.emplace(bench.id, false);
  WatchedRun watched = watch(stage, setup, known->second);
  if (is_first && bench.backend == "cuda" && stages_.back().bench.backend == "opencl") {
    const bool used = watched.run.opened_device || watched.run.gaps.contains(Gap::no_cupti);
    if (!watched.asked_opencl) unused_backends_.insert("opencl");
    if (!used && watched.asked_opencl) {
      unused_backends_.insert("cuda");
      return std::nullopt;
    }
  } else if (is_first && watched.asked_opencl && !watched.run.opened_device &&
             watched.run.ending < Ending::stalled) {
    WatchedRun obliged = watch(stage, setup, true);
    known->second = obliged.run.opened_device;
    if (known->second) watched = std::move(obliged);
  }
  if (!first_end_)
    first_end_ = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  seconds_.emplace(bench.id, watched.run.seconds);
  say(fmt::format("{}, {}: {}", bench.id, setup_words(setup), watched.run.ending_text));
  return std::move(watched.run);
}

std::vector<Run> LocalLab::sanitize(const Bench& bench, Scrutiny scrutiny) {
  if (!options_.sanitizers) return {};
  platform::Command command = command_on(stage_of(bench));
  // Long enough for a small program, which is where a sanitizer gets to the end. Most of a large
  // CUDA program's time goes to its start, which a sanitizer slows less.
  const double factor = bench.backend == "cuda" ? 4 : 100;
  command.timeout_seconds =
      std::min(command.timeout_seconds, std::clamp(factor * seconds_.at(bench.id), 20.0, 120.0));
  return run_sanitizers(command, bench, scrutiny, scratch_.path());
}

std::vector<Trial> LocalLab::test(const Bench& bench) {
  std::vector<Trial> trials;
  for (const ListedDevice& device : stage_of(bench).devices) {
    say(fmt::format("{}: twinbench's own cases", device.record.id));
    trials.push_back(run_own_cases(device.record, inventory_, scratch_.path() / "cases"));
  }
  return trials;
}

std::optional<std::string> LocalLab::values(const Step& step) {
  std::vector<std::filesystem::path> folders = options_.kept_values;
  folders.insert(folders.begin(), scratch_.path() / "values");
  for (const std::filesystem::path& folder : folders) {
    const std::filesystem::path file = folder / std::to_string(step.digest);
    std::error_code absent;
    if (std::filesystem::file_size(file, absent) != step.bytes) continue;
    if (auto bytes = values_in(file)) return bytes;
  }
  return std::nullopt;
}

}  // namespace twinbench::watch
