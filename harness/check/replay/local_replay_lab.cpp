#include "harness/check/replay/local_replay_lab.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>
#include <tuple>
#include <utility>

#include "harness/supervisor/options.hpp"
#include "harness/supervisor/selection.hpp"
#include "platform/errors.hpp"
#include "platform/parallel.hpp"
#include "platform/quantities.hpp"
#include "platform/stopwatch.hpp"
#include "platform/system.hpp"
#include "results/text.hpp"

namespace twinbench::watch {
namespace {

// Memory must lie where it lay in the program, and a process may happen to use those addresses.
constexpr int kMostTries = 8;

// The driver takes addresses in such pieces.
constexpr std::uint64_t kAddressStep = 32 << 20;

bool is_cuda(const Stage& stage) {
  return stage.bench.backend == "cuda";
}

double seconds_of(const std::vector<Errand>& errands) {
  return std::accumulate(errands.begin(), errands.end(), 0.0,
                         [](double sum, const Errand& errand) { return sum + errand.seconds; });
}

Progress repeating(const std::string& title, double seconds_left) {
  return [=, since = Stopwatch()](const Tally& tally, double /*seconds*/) {
    const std::uint64_t last = tally.last_kernel;
    return fmt::format("{}: {} left, {} repeats, {}", title,
                       format_seconds(std::max(1.0, std::ceil(seconds_left - since.seconds()))),
                       format_count(tally.launches),
                       last == 0 ? "starting" : tally.kernels.at(last - 1).name.data());
  };
}

}  // namespace

int serve_as_player() {
  const auto play = reinterpret_cast<void (*)()>(platform::preloaded_symbol("twinbench_play"));
  if (play == nullptr) throw InputError("only `twinbench replay` starts a player");
  play();
  return kExitPass;
}

LocalReplayLab::LocalReplayLab(ReplayOptions options, Replay& replay)
    : options_(std::move(options)),
      replay_(replay),
      room_(platform::available_memory() / 2),
      file_(room_),
      store_(file_.path, room_) {
  const Inventory inventory =
      take_inventory(backends_for(options_.selectors), options_.host, RunOptions().timeout_seconds);
  stages_ = plan_stages(inventory, options_.selectors, false);
  // The program gets a card, if there is one.
  std::ranges::stable_partition(
      stages_, [](const Stage& stage) { return stage.devices[0].record.type != "cpu"; });
  if (!options_.selectors.empty()) return;
  for (const Absence& absence : inventory.failing_drivers()) {
    replay_.record.answer.doubts.push_back(
        {"", fmt::format("{} could not be used: {}", absence.source, absence.reason),
         "Run `twinbench devices` for the fix, or choose the devices with --device."});
  }
}

const Stage& LocalReplayLab::stage_of(const std::string& id) const {
  return *std::ranges::find(stages_, id, [](const Stage& stage) { return stage.bench.id; });
}

const DeviceRecord& LocalReplayLab::device_of(const std::string& id) const {
  return stage_of(id).devices[0].record;
}

WatchedRun LocalReplayLab::watch(const Stage& stage, platform::Command command, Plan plan,
                                 const Progress& progress) {
  const std::filesystem::path folder = scratch_.path() / std::to_string(&stage - stages_.data());
  std::filesystem::create_directory(folder);
  command.environment = stage.environment;
  command.has_fixed_addresses = false;  // or a player would take the program's for itself
  const bool is_player = !plan.replay.errands.empty() || plan.replay.graph;
  if (is_cuda(stage) && plan.setup.depth == Depth::captures)
    command.environment["CUDA_INJECTION64_PATH"] = watcher_library("cuda", folder);
  // Beside CUDA's, the OpenCL watcher shows nothing, and tells whether it was asked.
  if (is_player || !std::ranges::all_of(stages_, is_cuda))
    preload_watcher(is_player ? stage.bench.backend : "opencl", command, folder);
  plan.shown = stage.shown;
  plan.plain_buffers = true;
  plan.replay.store = file_.path;
  plan.replay.room = room_;
  WatchedRun watched = run_watched(command, plan, folder, progress);
  watched.run.device = stage.bench.id;
  return watched;
}

WatchedRun LocalReplayLab::run_program(const std::filesystem::path& input) {
  const auto run = [&](const Stage& stage, bool obliging) {
    return watch(stage,
                 {.words = replay_.record.command,
                  .timeout_seconds = options_.timeout_seconds,
                  .input = input},
                 {.setup = {Depth::captures},
                  .obliging = obliging,
                  .replay = {.patterns = options_.patterns}},
                 counting(stage.bench.id + ", for captures", options_.timeout_seconds));
  };
  const auto found_no_device = [](const WatchedRun& watched) {
    return watched.asked_opencl && !watched.run.opened_device &&
           watched.run.ending < Ending::stalled;
  };
  WatchedRun watched = run(stages_.front(), false);
  const auto opencl = std::ranges::find_if_not(stages_, is_cuda);
  if (opencl == stages_.end()) return watched;
  if (opencl != stages_.begin() && found_no_device(watched)) watched = run(*opencl, false);
  return found_no_device(watched) ? run(*opencl, true) : watched;
}

std::vector<ChosenLaunch> LocalReplayLab::step_through(const Stage& stage, const Blob& graph) {
  std::vector<ChosenLaunch> all;
  const GraphCapture whole = Json::parse(store_.bytes_of(graph));
  std::vector<Extent> extents;
  add_extents(extents, whole.memories);
  std::string failure;
  for (int tries = 0; tries < kMostTries; ++tries) {
    const WatchedRun watched =
        watch(stage,
              {.words = {platform::own_program().string(), kPlayerCommand},
               .timeout_seconds = options_.timeout_seconds},
              {.setup = {Depth::captures},
               .replay = {.patterns = options_.patterns,
                          .graph = graph,
                          .addresses = in_steps(extents, kAddressStep)}},
              counting(stage.bench.id + ", a graph step by step", options_.timeout_seconds));
    Repeats ending;
    for (const Json& fact : watched.facts) {
      if (fact.contains("chosen")) all.push_back(fact["chosen"]);
      if (fact.contains("repeats")) ending = fact["repeats"];
    }
    failure = watched.run.ending == Ending::clean ? ending.failure
                                                  : "its process " + watched.run.ending_text;
    if (!ending.needs_luck) break;
  }
  for (const GraphStep& step : whole.steps) {
    if (step.launch && !failure.empty() && is_wanted(step.launch->kernel, options_.patterns) &&
        std::ranges::count(all, step.launch->kernel, &ChosenLaunch::kernel) == 0) {
      all.push_back({.kernel = step.launch->kernel,
                     .obstacle = "its graph could not be taken step by step: " + failure});
    }
  }
  return all;
}

void LocalReplayLab::capture_program(const std::filesystem::path& input) {
  WatchedRun watched = run_program(input);
  const Stage& stage = stage_of(watched.run.device);
  std::vector<ChosenLaunch> all;
  for (const Json& fact : watched.facts) {
    const ChosenLaunch chosen = fact.at("chosen");
    const auto more =
        chosen.is_graph ? step_through(stage, chosen.capture.value()) : std::vector{chosen};
    all.insert(all.end(), more.begin(), more.end());
  }
  std::map<std::string, ReplayedCapture> idle;  // by kernel: one that changed nothing
  for (const ChosenLaunch& chosen : all) {
    if (!chosen.capture) {
      replay_.obstacles.emplace(chosen.kernel, chosen.obstacle);
      continue;
    }
    const ReplayedCapture replayed{Json::parse(store_.bytes_of(*chosen.capture)), chosen.answer};
    chosen.answer == kNoChange ? void(idle.emplace(chosen.kernel, replayed)) : add(replayed);
  }
  // A defect may be why it changed nothing, which only a twin can show.
  for (const auto& [kernel, replayed] : idle) {
    if (std::ranges::count(replay_.captures, kernel,
                           [](auto& one) { return one.capture.kernel; }) == 0)
      add(replayed);
  }
  std::cerr << printable(watched.run.output, true);
  say(fmt::format("{}: the program {}; {} of its {} captured", stage.bench.id,
                  watched.run.ending_text, replay_.captures.size(),
                  format_count(watched.run.launches) + " launches"));
  replay_.record.runs.push_back(std::move(watched.run));
}

void LocalReplayLab::add(const ReplayedCapture& replayed) {
  const auto blob = store_.keep(dump_json(replayed.capture, -1));
  if (!blob)
    throw EnvironmentError("the captures do not fit the host's memory; choose some with --kernel");
  captures_.push_back(*blob);
  replay_.captures.push_back(replayed);
}

void LocalReplayLab::choose_benches() {
  std::set<std::string> backends;
  for (const Run& run : replay_.record.runs) backends.insert(stage_of(run.device).bench.backend);
  for (const ReplayedCapture& one : replay_.captures) backends.insert(one.capture.backend);
  for (const Stage& stage : stages_) {
    if (backends.contains(stage.bench.backend)) replay_.record.benches.push_back(stage.bench);
  }
  for (const std::string& backend : backends) {
    if (std::ranges::count(replay_.record.benches, backend, &Bench::backend) > 0) continue;
    throw EnvironmentError(fmt::format(
        "a capture needs a device of the backend {}, and none is chosen. See 'twinbench devices'",
        backend));
  }
}

// A player that is lost costs the capture that it was at.
std::vector<Repeats> LocalReplayLab::play(const Stage& stage, std::vector<Errand> errands,
                                          std::uint32_t round, const Progress& progress) {
  constexpr std::size_t kMostAtOnce = 256;  // they travel in the environment
  std::vector<Repeats> all;
  int tries = 0;  // of the first errand
  while (!errands.empty()) {
    ReplayPlan plan{.round = round, .errands = errands};
    plan.errands.resize(std::min(errands.size(), kMostAtOnce));
    for (const Errand& errand : plan.errands) {
      plan.captures.push_back(captures_[errand.capture]);
      add_extents(plan.addresses, replay_.captures[errand.capture].capture.memories);
    }
    plan.addresses = in_steps(plan.addresses, kAddressStep);
    const WatchedRun watched =
        watch(stage,
              {.words = {platform::own_program().string(), kPlayerCommand},
               .timeout_seconds = seconds_of(plan.errands) + options_.timeout_seconds},
              {.setup = {Depth::bare}, .replay = plan}, progress);
    std::vector<Repeats> done;
    for (const Json& fact : watched.facts) done.push_back(fact.at("repeats"));
    if (done.empty() ||
        (done.size() < plan.errands.size() && watched.run.ending != Ending::clean)) {
      done.push_back({.capture = errands[done.size()].capture,
                      .failure = "the process that repeated it " + watched.run.ending_text,
                      .was_launched = true});
    }
    tries = done.size() > 1 ? 1 : tries + 1;
    if (done.back().needs_luck && tries < kMostTries) {
      done.pop_back();
    } else {
      tries = 0;
    }
    errands.erase(errands.begin(), errands.begin() + std::ssize(done));
    all.insert(all.end(), done.begin(), done.end());
  }
  for (Repeats& repeats : all)
    std::tie(repeats.device, repeats.round) = std::tie(stage.bench.id, round);
  return all;
}

std::vector<Repeats> LocalReplayLab::repeat(
    const std::map<std::string, std::vector<Errand>>& errands, std::uint32_t round) {
  if (errands.empty()) return {};
  const std::vector<std::pair<std::string, std::vector<Errand>>> lists(errands.begin(),
                                                                       errands.end());
  const std::string title =
      fmt::format("{}{}, round {}", lists[0].first,
                  lists.size() > 1 ? fmt::format(" and {} more", lists.size() - 1) : "", round + 1);
  if (round == 2) say("Answers differ, so more rounds follow, to rule out chance.");
  const Progress progress = repeating(title, seconds_of(lists[0].second) * (round == 0 ? 2 : 1));
  std::vector<std::vector<Repeats>> of_each(lists.size());
  platform::parallel_for(lists.size(), lists.size(), [&](std::uint64_t at, std::size_t /*thread*/) {
    of_each[at] =
        play(stage_of(lists[at].first), lists[at].second, round, at == 0 ? progress : nullptr);
  });
  std::vector<Repeats> all;
  for (const std::vector<Repeats>& own : of_each) all.insert(all.end(), own.begin(), own.end());
  return all;
}

}  // namespace twinbench::watch
