#include "harness/check/lab/sanitizers.hpp"

#include <fmt/format.h>

#include <optional>
#include <string>

#include "harness/check/lab/watched_run.hpp"
#include "platform/errors.hpp"
#include "results/inquiry/sanitizer_logs.hpp"

namespace twinbench::watch {
namespace {

// Nothing if it is not installed.
std::optional<WatchedRun> run_under(const std::string& name, const std::vector<std::string>& words,
                                    platform::Command command, const Bench& bench,
                                    Depth depth = Depth::bare) try {
  command.words.insert(command.words.begin(), words.begin(), words.end());
  WatchedRun watched =
      run_watched(command,
                  {.setup = {depth},
                   .values = (command.log.parent_path() / "values").string(),
                   .show_all = true,
                   .plain_buffers = true},
                  command.log.parent_path(), counting("under " + name, command.timeout_seconds));
  watched.run.device = bench.id;
  watched.run.sanitizer = name;
  say(fmt::format("under {}: {}", name, watched.run.ending_text));
  return watched;
} catch (const InputError&) {
  std::filesystem::remove(command.log);
  return std::nullopt;
}

bool has_logged(const WatchedRun& watched, const char* words) {
  return watched.log.find(words) != std::string::npos;
}

std::vector<Run> run_oclgrind(platform::Command command, const Bench& bench, Scrutiny scrutiny) {
  command.environment["PYOPENCL_NO_CACHE"] = "1";  // a cached binary would miss the build's options
  std::vector<std::string> words = {
      "oclgrind",
      scrutiny == Scrutiny::unset_memory ? "--uninitialized" : "--data-races",
      "--check-api",
      "--max-errors",
      "5000",
      "--log",
      command.log.string()};
  if (scrutiny == Scrutiny::full_fences)
    words.insert(words.end(), {"--build-options", "-Dbarrier(fence)=barrier(3)"});
  // The watcher goes before Oclgrind's library, to tell whether the program reached it.
  words.insert(words.end(), {"/bin/sh", "-c", R"(LD_PRELOAD="$0:$LD_PRELOAD" exec "$@")",
                             watcher_library("opencl", command.log.parent_path())});
  // With every buffer filled, only local and private memory is left unset.
  auto watched = run_under("Oclgrind", words, command, bench,
                           scrutiny == Scrutiny::unset_memory ? Depth::transfers : Depth::bare);
  if (!watched) return {};
  Run& run = watched->run;
  run.incidents = read_oclgrind_log(watched->log);
  if (run.incidents.empty() && has_logged(*watched, "suppressing further errors")) {
    run.ending = Ending::killed;
    run.ending_text = "raised so many false alarms that its log ended";
  }
  if (const auto refusal = oclgrind_refusal(run.output)) run.incidents.push_back(*refusal);
  return {run};
}

// Its tools share the time limit.
std::vector<Run> run_compute_sanitizer(platform::Command command, const Bench& bench) {
  std::vector<Run> runs;
  for (const std::string tool : {"memcheck", "racecheck", "synccheck"}) {
    std::optional<WatchedRun> watched;
    for (const char* program : {"compute-sanitizer", "/usr/local/cuda/bin/compute-sanitizer"}) {
      if (watched) break;
      watched = run_under("compute-sanitizer's " + tool,
                          {program, "--tool", tool, "--target-processes", "all",
                           "--report-api-errors", "no", "--log-file", command.log.string()},
                          command, bench);
    }
    if (!watched) break;
    Run& run = runs.emplace_back(watched->run);
    run.incidents = read_compute_sanitizer_log(watched->log);
    run.opened_device = has_logged(*watched, "SUMMARY") &&
                        !has_logged(*watched, "before first instrumented") &&
                        !has_logged(*watched, "not supported");
    // The other tools would get no further.
    if (!run.opened_device || run.ending >= Ending::stalled) break;
    command.timeout_seconds = std::max(3.0, std::floor(command.timeout_seconds - run.seconds));
  }
  return runs;
}

}  // namespace

std::vector<Run> run_sanitizers(platform::Command command, const Bench& bench, Scrutiny scrutiny,
                                const std::filesystem::path& folder) {
  command.log = folder / "log";
  if (bench.backend == "opencl") return run_oclgrind(command, bench, scrutiny);
  return scrutiny == Scrutiny::usual ? run_compute_sanitizer(command, bench) : std::vector<Run>();
}

}  // namespace twinbench::watch
