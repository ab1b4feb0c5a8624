#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "harness/check/watch/plan.hpp"
#include "platform/command.hpp"
#include "results/inquiry/record.hpp"

// One run of the user's program with the watchers in it.
namespace twinbench::watch {

struct WatchedRun {
  Run run;
  bool asked_opencl = false;
  bool needs_plain_buffers = false;
  std::string log;
  std::vector<Json> facts;  // those of its trace that are no part of the run
};

// A line that says how far a run has come after so many seconds.
using Progress = std::function<std::string(const Tally&, double seconds)>;
// After the title: its time, launches and results.
Progress counting(const std::string& title, double timeout_seconds);

// Makes the plan's trace and tally in `folder`, and takes them away again. Throws RunStopped on
// Ctrl-C, and InputError if the command cannot be started. A terminal shows its progress, unless
// that is empty.
WatchedRun run_watched(platform::Command command, Plan plan, const std::filesystem::path& folder,
                       const Progress& progress);

// A line on standard error.
void say(const std::string& line);

// The watcher of a backend, under a name that the dynamic linker can take: it splits its lists at
// blanks and colons. Throws EnvironmentError if it is not installed beside this program.
std::string watcher_library(const std::string& backend, const std::filesystem::path& folder);

// Has the command load the OpenCL watcher, before any library of the user's.
void preload_watcher(const std::string& backend, platform::Command& command,
                     const std::filesystem::path& folder);

}  // namespace twinbench::watch
