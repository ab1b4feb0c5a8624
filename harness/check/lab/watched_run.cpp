#include "harness/check/lab/watched_run.hpp"

#include <fmt/format.h>

#include <iostream>
#include <limits>
#include <memory>

#include "harness/check/lab/source_lines.hpp"
#include "harness/supervisor/worker_handle.hpp"
#include "platform/errors.hpp"
#include "platform/guest.hpp"
#include "platform/names.hpp"
#include "platform/quantities.hpp"
#include "platform/stopwatch.hpp"
#include "platform/system.hpp"
#include "results/inquiry/record_json.hpp"
#include "results/text.hpp"

namespace twinbench::watch {
namespace {

void take_tally(const Tally& tally, Run& run) {
  run.launches = tally.launches;
  run.results = tally.results;
  run.questions = tally.questions;
  run.answers = tally.answers;
  run.opened_device = tally.opened_device;
  run.overridden = tally.overridden;
  run.overlaps = tally.overlaps;
  run.ended_in_driver = run.ending == Ending::crashed && tally.inside > 0;
  for (std::size_t gap = 0; gap < spellings(Gap{}).size(); ++gap) {
    if ((tally.gaps >> gap & 1) != 0) run.gaps.insert(static_cast<Gap>(gap));
  }
  for (const Tally::Kernel& kernel : tally.kernels) {
    if (kernel.launches == 0) continue;
    run.kernels.push_back(
        {kernel.name.data(), kernel.launches, 1e-9 * static_cast<double>(kernel.longest_ns),
         kernel.has_atomics || kernel.is_unread, kernel.reads_clock, kernel.has_local_memory});
  }
}

Ending ending_of(const platform::CommandEnd& end, bool silent, bool waiting) {
  if (!end.status)
    return silent && (waiting || !end.was_computing) ? Ending::stalled : Ending::working;
  if (end.crashed) return Ending::crashed;
  if (end.status->kind == platform::ExitStatus::Kind::failed) return Ending::failed;
  return end.status->clean() ? Ending::clean : Ending::killed;
}

}  // namespace

Progress counting(const std::string& title, double timeout_seconds) {
  return [=](const Tally& tally, double seconds) {
    return fmt::format("{}: {:.0f} s of at most {}, {} launched{}", title, seconds,
                       format_seconds(timeout_seconds), format_count(tally.launches),
                       tally.results > 0 ? ", " + format_count(tally.results) + " read back" : "");
  };
}

WatchedRun run_watched(platform::Command command, Plan plan, const std::filesystem::path& folder,
                       const Progress& progress) {
  plan.program = platform::own_program().string();
  plan.trace = (folder / "trace").string();
  plan.tally = (folder / "tally").string();
  platform::write_new_file(plan.trace, "");
  platform::write_new_file(plan.tally, std::string(sizeof(Tally), '\0'));
  const std::shared_ptr<Tally> tally(
      static_cast<Tally*>(platform::map_shared_file(plan.tally, sizeof(Tally))),
      [](Tally* memory) { platform::unmap_shared_file(memory, sizeof(Tally)); });
  if (!tally) throw EnvironmentError(fmt::format("cannot share {} with the program", plan.tally));
  tally->last_progress = monotonic_seconds();
  command.environment[kPlanVariable] = dump_json(plan, -1);
  bool silent = false;
  command.at_timeout = [&] {
    silent = monotonic_seconds() - tally->last_progress > command.timeout_seconds / 2;
  };

  const auto width = platform::error_terminal_width();
  double drawn = 0;
  command.meanwhile = [&](double seconds) {
    if (!width || !progress || seconds < drawn + 0.25) return;
    drawn = seconds;
    std::cerr << '\r' + shorten(printable(progress(*tally, seconds)), *width - 1) + "\033[K";
  };

  const platform::CommandEnd end = platform::run_command(command);
  if (drawn > 0) std::cerr << "\r\033[K";
  if (platform::interrupted()) throw RunStopped();
  // A full disk would lose the very steps in which the runs part.
  if (platform::is_full(folder))
    throw EnvironmentError(
        fmt::format("{} is full; name another place in TMPDIR", folder.string()));

  const bool waiting = tally->waiting > 0;
  Run run{.setup = plan.setup,
          .ending = ending_of(end, silent, waiting),
          .ending_text = end.status
                             ? end.status->describe()
                             : "had not ended after " + format_seconds(command.timeout_seconds),
          .aborted = end.aborted,
          .read_input = end.read_input,
          .output = end.output,
          .seconds = end.seconds,
          .peak_memory_bytes = end.peak_memory_bytes};
  take_tally(*tally, run);
  if (end.missed_a_process) run.gaps.insert(Gap::unwatched_process);
  const bool hung = run.ending == Ending::stalled && waiting;
  run.awaits_host = hung && tally->user_events > 0;
  if (tally->last_kernel > 0 &&
      (hung ? !run.awaits_host : run.ending == Ending::crashed && tally->queued > 0)) {
    run.unfinished_kernel = tally->kernels.at(tally->last_kernel - 1).name.data();
    run.queued = tally->queued;
  }
  std::vector<Json> facts =
      read_trace(platform::read_file(plan.trace, std::numeric_limits<std::uint32_t>::max()), run);
  for (const std::filesystem::path& used : {{plan.trace}, {plan.tally}, command.log})
    std::filesystem::remove(used);
  for (Incident& incident : run.incidents) {
    for (auto* stack : {&incident.stack, &incident.other_stack}) *stack = with_source_lines(*stack);
  }
  return {run, tally->asked_opencl, tally->needs_plain_buffers, end.log, std::move(facts)};
}

void preload_watcher(const std::string& backend, platform::Command& command,
                     const std::filesystem::path& folder) {
  const auto put_first = [&](const char* variable, const std::string& value) {
    const auto own = platform::environment(variable);
    command.environment[variable] = own ? value + platform::kListSeparator + *own : value;
  };
  put_first(platform::kPreloadVariable, watcher_library(backend, folder));
  put_first("ASAN_OPTIONS", "verify_asan_link_order=0");
}

void say(const std::string& line) {
  std::cerr << printable(line) + '\n';
}

std::string watcher_library(const std::string& backend, const std::filesystem::path& folder) {
  return platform::own_library("twinbench_watch_" + backend, folder).string();
}

}  // namespace twinbench::watch
